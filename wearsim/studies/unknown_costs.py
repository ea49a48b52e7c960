"""A user's model of unknown cost is free in the gateway's battery, so no choice may rest on that battery."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from wearsim.results.metrics import Metric
from wearsim.scenario.question import Question
from wearsim.wording import unknown_cost

_NEEDS_COSTS = re.compile(
    r"gateway_used_j|devices\.gateway\."
    r"(projected_life_s|first_empty_s|uptime|missing\.flat|final_j|charged_j|used_j\.(classify|impute))"
)


class CostGuard(NamedTuple):
    question: Question
    key: str  # under which it names the figure
    figure: str

    def check(self, unknown: Iterable[str]) -> None:
        for operation in unknown:
            cause = f"{self.figure} would favour a model that seems free. {unknown_cost(operation)}"
            raise self.question.mistake(cause, self.key)


def guard_of(question: Question, deciding: Mapping[str, Iterable[Metric]]) -> CostGuard | None:
    """`deciding` has the figures that choose between designs, by the question's key. None if none needs costs."""
    for key, metrics in deciding.items():
        for metric in metrics:
            if _NEEDS_COSTS.fullmatch(metric.name):
                return CostGuard(question, key, metric.name)
    return None
