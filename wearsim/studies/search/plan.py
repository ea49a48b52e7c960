"""What a search asks, checked before its first run. Nothing here imports torch."""

import numpy as np

from wearsim.errors import InputError, fold, unknown
from wearsim.results import metrics
from wearsim.results.metrics import Metric
from wearsim.scenario.problem import Problem
from wearsim.scenario.schema import Scenario
from wearsim.seeds import stream
from wearsim.sim.prepare.checks import check
from wearsim.studies import criteria, formulas
from wearsim.studies.search import parts
from wearsim.studies.search.layout import SearchLayout
from wearsim.studies.unknown_costs import guard_of

_SAMPLES, _MOST_SAMPLES = 8, 100
_CONFIRMING_RUNS = 36  # by default, where the budget has room for them


class SearchPlan:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.layout = problem, SearchLayout(problem)
        self.space, blocks = self.layout.space, len(self.layout.blocks)
        self.seed = self.layout.base.seed if problem.seed is None else problem.seed
        self._check_prices(self._samples())
        self.objectives = [
            criteria.resolve(problem, self._find, sign, how.wearers, way, figure)
            for way, sign in (("minimise", -1), ("maximise", 1))
            for figure, how in getattr(problem, way).items()
        ]
        if len({objective.column for objective in self.objectives}) < len(self.objectives):
            raise problem.mistake("names a figure twice", "maximise" if problem.maximise else "minimise")
        self.requirements = criteria.requirements(problem, self._find)
        self.criteria = [*self.objectives, *self.requirements]
        deciding = {
            "minimise": [each for each in self.objectives if each.sign < 0],
            "maximise": [each for each in self.objectives if each.sign > 0],
            "require": self.requirements,
        }
        self.cost_guard = guard_of(problem, {key: criteria.terms(each) for key, each in deciding.items()})

        self.replications = problem.replications or (3 if blocks == 1 and problem.runs >= 300 else 1)
        usual = min(problem.runs // 15, _CONFIRMING_RUNS) // blocks
        self.confirmations = problem.confirm or int(np.clip(usual, 3 if blocks == 1 else 2, 10))
        self.runs_to_judge, self.runs_to_confirm = blocks * self.replications, blocks * self.confirmations
        if problem.runs < (fewest := 2 * self.runs_to_judge + self.runs_to_confirm):
            raise problem.mistake(f"must be {fewest} or more, to compare two designs and confirm one", "runs")

    def _find(self, name: str) -> Metric:
        for metric in (parts.NODES_WORN, *parts.PRICES):
            if fold(metric.name) == fold(name):
                if metric in parts.PRICES and not self.problem.prices:
                    raise ValueError(f"{metric.name} needs the key 'prices'")
                return metric
        varied = {choice.key: choice.scale for choice in self.space.choices}
        return formulas.of_key(name, varied) or metrics.find(name, self.layout.names)

    def _samples(self) -> list[Scenario]:
        """Designs that between them have each listed option. One that is refused is only infeasible, but if all
        are, the file is at fault."""
        layout, sizes, random = self.layout, self.space.sizes, stream(0, "samples")
        listed = sizes[~self.space.is_ordered].max(initial=0)
        accepted: list[Scenario] = []
        refusals = []
        for index in range(_MOST_SAMPLES):
            if accepted and index >= max(_SAMPLES, listed):
                break
            design = np.where(
                self.space.is_ordered | (index >= listed), random.integers(sizes), index % sizes
            )
            worn = [len(c.options) - 1 if c.worn == [0, 1] else None for c in self.space.choices]
            try:
                scenario = layout.plain(
                    layout.add(tuple(w or int(d) for w, d in zip(worn, design, strict=True)))
                )
                with scenario.locating():
                    check(scenario)
            except InputError as error:
                refusals.append(error)
            else:
                accepted.append(scenario)
                layout.note_experts(scenario)
        layout.forget()
        if not accepted:
            raise refusals[0]
        return accepted

    def _check_prices(self, samples: list[Scenario]) -> None:
        used = {part for each in samples for part in parts.parts_of(each, self.layout.worn(each))}
        used |= {parts.part_name(label) for c in self.space.choices if not c.scale for label in c.labels}
        for name in self.problem.prices.parts if self.problem.prices else ():
            if parts.part_name(name) not in used:
                cause = f"no design has it: {unknown('part', name, sorted(used - {'true', 'false'}))}"
                raise self.problem.mistake(cause, "prices", "parts", name)
