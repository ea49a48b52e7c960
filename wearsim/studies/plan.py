"""What a study asks of its runs, checked before the first of them."""

import math
from typing import NamedTuple

from wearsim.errors import fold, unknown
from wearsim.results import metrics
from wearsim.results.metrics import Metric
from wearsim.scenario.study import Study
from wearsim.studies import criteria, formulas
from wearsim.studies.design import StudyLayout
from wearsim.studies.ranges import scale_if_any
from wearsim.studies.unknown_costs import guard_of

_USUAL = ("qos", "accuracy", "availability", "node_life_s", "devices.gateway.projected_life_s")


class Target(NamedTuple):
    """A goal, resolved."""

    factor: int
    key: str
    order: list[int]  # the factor's levels, from the safest to the most wanted
    metric: Metric
    sign: int  # 1 if the metric must be at least the threshold, -1 if at most
    threshold: float
    share: float | None


class Plan:
    """A study that has been checked from end to end: its layout, and its questions."""

    def __init__(self, study: Study) -> None:
        self._study, self.layout = study, StudyLayout(study)
        self._names = names = self.layout.check()
        self.scales = {
            key: scale
            for factor in self.layout.factors
            for key, labels in factor.labels.items()
            if (scale := scale_if_any(labels))
        }
        usual = [
            *_USUAL,
            *(["cohort.meeting_target"] if self.layout.cohorts else []),
            *(["queries.cost"] if names["expert"] else []),
            *(f"changes.{change}.unrecovered_s" for change in names["change"][:2]),
        ]
        shown = [self._metric(name, "figures") for name in study.figures or usual]
        self.precision = dict(self._half_width(*wish) for wish in study.replications.until.items())
        self.pareto = [self._objective(*wish) for wish in study.pareto.items()]
        self.requirements = criteria.requirements(study, self._figure_or_key)
        self.goal = self._goal()
        deciding = {"goal": [self.goal.metric] if self.goal else [], "pareto": self.pareto}
        self.cost_guard = guard_of(study, deciding | {"require": criteria.terms(self.requirements)})
        asked = [
            *(metric for metric in self.pareto if metric.name not in self.scales),
            *shown,
            *self.precision,
            *deciding["goal"],
        ]
        by_name = {metric.name: metric for metric in reversed(asked)}
        self.metrics = [by_name[name] for name in dict.fromkeys(f.name for f in (*shown, *asked))]

    def key_values(self, key: str) -> list[float]:
        """By design."""
        index = next(index for index, factor in enumerate(self.layout.factors) if key in factor.labels)
        return [self.scales[key].numbers[self.layout.levels(d)[index]] for d in range(self.layout.designs)]

    def _figure_or_key(self, name: str) -> Metric:
        varied = {key: self.scales.get(key) for factor in self.layout.factors for key in factor.labels}
        return formulas.of_key(name, varied) or metrics.find(name, self._names)

    def _metric(self, name: str, *steps: str, or_key: bool = False) -> Metric:
        try:
            return self._figure_or_key(name) if or_key else metrics.find(name, self._names)
        except ValueError as error:
            raise self._study.mistake(str(error), *steps) from None

    def _value(self, metric: Metric, text: str, *steps: str) -> float:
        try:
            return metric.read(text)
        except ValueError as error:
            raise self._study.mistake(str(error), *steps) from None

    def _half_width(self, name: str, text: str) -> tuple[Metric, float]:
        steps = "replications", "until", name
        metric = self._metric(name, *steps)
        if (width := self._value(metric, text, *steps)) <= 0:
            raise self._study.mistake("must be above zero", *steps)
        return metric, width

    def _objective(self, name: str, better: str | None) -> Metric:
        metric = self._metric(name, "pareto", name, or_key=True)
        if not (better or metric.better):
            raise self._study.mistake(f"say which way is better, as in {{{name}: min}}", "pareto", name)
        return metric._replace(better=better or metric.better)

    def _goal(self) -> Target | None:
        study = self._study
        if not (goal := study.goal):
            return None
        way = "smallest" if goal.smallest else "largest"
        wanted = goal.smallest or goal.largest
        keys = {
            fold(key): (index, key)
            for index, factor in enumerate(self.layout.factors)
            for key in factor.labels
            if factor.points is None
        }
        if fold(wanted) not in keys:
            raise study.mistake(unknown("varied key", wanted, [key for _, key in keys.values()]), "goal", way)
        index, key = keys[fold(wanted)]
        if not (scale := scale_if_any(self.layout.factors[index].labels[key])):
            raise study.mistake(f"the values of {key} are not quantities of one kind", "goal", way)
        order = sorted(range(len(scale.numbers)), key=scale.numbers.__getitem__, reverse=way == "smallest")

        metric = self._metric(goal.figure, "goal", "figure")
        bound = "at_least" if goal.at_least else "at_most"
        threshold = self._value(metric, getattr(goal, bound), "goal", bound)
        if goal.share:
            fewest = math.ceil(math.log(1 - study.confidence) / math.log(goal.share) - 1e-9)
        else:
            fewest = 2 if len(self.layout.blocks) == 1 else 1
        if study.replications.at_least < fewest:
            raise study.mistake(
                f"cannot be shown with {100 * study.confidence:g}% confidence from fewer than {fewest} "
                f"replications, even if all succeed; the study has {study.replications.at_least}",
                "goal",
            )
        return Target(index, key, order, metric, 1 if goal.at_least else -1, threshold, goal.share)
