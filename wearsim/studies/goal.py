"""The value of a varied key at which a study's goal is shown to be met."""

from itertools import compress, product, starmap

import numpy as np
import pandas as pd

from wearsim.studies import causes
from wearsim.studies.design import StudyLayout
from wearsim.studies.estimates import Estimator, share_at_least
from wearsim.studies.measurements import Measurements
from wearsim.studies.plan import Target


def seek(layout: StudyLayout, goal: Target, measured: Measurements, estimator: Estimator) -> pd.DataFrame:
    """A row for each design: its estimate, a one-sided bound, and whether it is shown to meet the goal.

    Values are tested from the safest on, and the search ends at the first that is not shown. So the chance that
    the answer, or any safer value, misses the goal is within the stated confidence however many are tried.
    """
    values = measured.of(goal.metric.name)
    is_endless = np.isnan(values) & measured.finished & goal.metric.name.endswith("life_s")
    values = np.where(is_endless, np.inf, values)
    if goal.share:
        if goal.sign > 0 and goal.metric.name.endswith("empty_s"):
            # It lasted at least so long.
            values = np.where(np.isnan(values), measured.of("duration_s"), values)
        # A run that failed, or lacks the metric, is a miss. The worst block decides, as all must meet the goal.
        successes = (goal.sign * values >= goal.sign * goal.threshold).sum(axis=2)
        shares = successes / measured.replications
        estimate, serves = shares.mean(axis=1), shares >= goal.share
        bound = share_at_least(successes.min(axis=1), measured.replications, estimator.confidence)
        shown = bound >= goal.share
    else:
        estimate, margin = estimator.levels(measured.of, goal.metric.name, measured.finished, one_sided=True)
        serves = goal.sign * values.mean(axis=2) >= goal.sign * goal.threshold
        estimate = np.where(is_endless.any(axis=(1, 2)), np.inf, estimate)
        # Where some lives are endless there is no spread to go by, so the shortest stands for the bound.
        shortest = np.where(measured.finished, values, np.inf).min(axis=(1, 2)) if goal.sign > 0 else np.inf
        bound = np.where(np.isinf(estimate), shortest, estimate - goal.sign * margin)
        shown = goal.sign * bound >= goal.sign * goal.threshold

    searches = np.moveaxis(np.arange(layout.designs).reshape(layout.shape), goal.factor, -1)
    searches = searches.reshape(-1, len(goal.order))[:, goal.order]
    passed = np.logical_and.accumulate(shown[searches], axis=1)
    last = passed & ~np.pad(passed[:, 1:], ((0, 0), (0, 1)))
    designs = searches.ravel().tolist()
    table = pd.DataFrame([{"design": design + 1} | layout.labels(design) for design in designs]).assign(
        search=np.arange(len(searches)).repeat(len(goal.order)) + 1,
        estimate=estimate[designs],
        bound=bound[designs],
        shown=passed.ravel(),
        answer=last.ravel(),
    )
    if goal.share and len(layout.blocks) > 1:
        table["worst"] = shares.min(axis=1)[designs]
    if layout.wearers:
        fails = ~serves.reshape(layout.designs, len(layout.wearers), -1).all(axis=2)
        table["failing"] = [", ".join(compress(layout.wearers, fails[design])) for design in designs]
        table["unserved"] = ""
        for row, search in zip(range(0, len(table), len(goal.order)), searches, strict=True):
            never = np.flatnonzero(fails[search].all(axis=0)).tolist()
            table.loc[row, "unserved"] = "; ".join(_why(layout, goal, measured, search[0], w) for w in never)
    return table


def _why(layout: StudyLayout, goal: Target, measured: Measurements, design: int, wearer: int) -> str:
    first = int(design) * len(layout.blocks) + wearer * layout.study.trainings
    cells = range(first, first + layout.study.trainings)
    runs = filter(None, starmap(measured.read, product(cells, range(measured.replications))))
    cause = causes.explain(goal.metric.name, [run["figures"] for run in runs])
    return f"{layout.wearers[wearer]} ({cause})" if cause else layout.wearers[wearer]
