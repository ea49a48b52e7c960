"""A study's Pareto front, over figures and varied keys, among the designs that meet its requirements."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wearsim.results.statistics import Floats
from wearsim.studies.criteria import Criterion
from wearsim.studies.measurements import Measurements
from wearsim.studies.plan import Plan


def on_front(scores: Floats) -> NDArray[np.bool_]:
    """Of (design, objective), where more is better: those that no other equals in all and beats in one."""
    front = np.zeros(len(scores), bool)
    defined = np.flatnonzero(~np.isnan(scores).any(axis=1))
    # In this order, a design can only be beaten by an earlier one.
    for design in defined[np.lexsort(-scores[defined].T)]:
        best = scores[front]
        front[design] = not ((best >= scores[design]).all(axis=1) & (best > scores[design]).any(axis=1)).any()
    return front


def front(plan: Plan, measured: Measurements, means: Mapping[str, Any]) -> dict[str, Any]:
    """Further columns of the comparison, whose figures so far are `means`."""
    columns: dict[str, Any] = {}
    scores = []
    for metric in plan.pareto:
        if metric.name in plan.scales:
            values = columns[f"{metric.name}_value"] = np.array(plan.key_values(metric.name))
        else:
            # A time that is undefined is that of something which never happens, such as a flat battery.
            endless = (means[f"{metric.name}_undefined"] > 0) & (metric.kind == "duration")
            values = np.where(endless, np.inf, means[metric.name])
        scores.append(values * (1 if metric.better == "max" else -1))
    table = np.column_stack(scores)
    if plan.requirements:
        columns["feasible"] = np.all([_meets(plan, measured, each) for each in plan.requirements], axis=0)
        table[~columns["feasible"]] = np.nan
    return columns | {"pareto": on_front(table)}


def _meets(plan: Plan, measured: Measurements, requirement: Criterion) -> list[bool]:
    """By design. One with a failed run does not."""

    def of(name: str) -> Floats:
        return np.array(plan.key_values(name))[:, None, None] if name in plan.scales else measured.of(name)

    values = np.where(measured.finished, requirement.formula.value(of), np.nan)
    by_wearer = values.reshape(len(values), len(plan.layout.wearers) or 1, -1)
    return [requirement.margin(requirement.level(runs)) >= 0 for runs in by_wearer]
