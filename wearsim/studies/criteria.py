"""Objectives and requirements: a figure, which way is better, and whether its mean or a share of wearers counts."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wearsim.results.metrics import Metric
from wearsim.scenario.question import Question
from wearsim.studies import formulas
from wearsim.studies.formulas import Formula


class Criterion(NamedTuple):
    formula: Formula
    sign: int  # 1 where more is better, -1 where less is
    wearers: float | None = None
    threshold: float | None = None  # of a requirement

    @property
    def name(self) -> str:
        return self.formula.metric.name

    @property
    def column(self) -> str:
        return f"{self.name} ({100 * self.wearers:g}% of wearers)" if self.wearers else self.name

    def level(self, runs: NDArray[np.float64]) -> float:
        """Of runs shaped (wearer, replication): the mean, or the value that the share of wearers reach."""
        with np.errstate(invalid="ignore"):
            means = runs.mean(axis=1)
            if not self.wearers:
                return float(means.mean())
        best_first = np.sort(-self.sign * means)  # which puts the undefined last
        return float(-self.sign * best_first[math.ceil(self.wearers * len(means) - 1e-9) - 1])

    def margin(self, level: float) -> float:
        """By how much of its threshold a requirement is met. Below zero it is missed."""
        assert self.threshold is not None
        margin = self.sign * (level - self.threshold) / (abs(self.threshold) or 1)
        return -math.inf if math.isnan(margin) else round(margin, 12)

    def about(self) -> dict[str, Any]:
        metric = self.formula.metric
        return {
            "figure": metric.name,
            "column": self.column,
            "title": metric.title,
            "kind": metric.kind,
            "sign": self.sign,
            "wearers": self.wearers,
            "threshold": self.threshold,
        }


def terms(criteria: Iterable[Criterion]) -> list[Metric]:
    return [term for criterion in criteria for term in criterion.formula.terms]


def resolve(
    question: Question, find: Callable[[str], Metric], sign: int, wearers: float | None, *steps: str
) -> Criterion:
    """The figure is the last of the `steps` that lead to it in the file."""
    if wearers and not question.wearers:
        raise question.mistake("a share of wearers needs the key 'wearers', as in 'wearers: all'", *steps)
    try:
        return Criterion(formulas.parse(steps[-1], find), sign, wearers)
    except ValueError as error:
        raise question.mistake(str(error), *steps) from None


def requirements(question: Question, find: Callable[[str], Metric]) -> list[Criterion]:
    found = []
    for figure, wish in question.require.items():
        for bound, sign in (("at_least", 1), ("at_most", -1)):
            if (text := getattr(wish, bound)) is not None:
                criterion = resolve(question, find, sign, wish.wearers, "require", figure)
                try:
                    found.append(criterion._replace(threshold=criterion.formula.read(text)))
                except ValueError as error:
                    raise question.mistake(str(error), "require", figure, bound) from None
    return found
