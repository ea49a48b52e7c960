"""Learning curves: a model's accuracy against the labels that it has learnt from, or against their cost."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from wearsim.results.statistics import Floats, means

Steps = tuple[Floats, Floats]
"""Amounts spent, in rising order, and the accuracy from each on."""

AGAINST = ("labels", "cost")
_MOST_POINTS = 100


def by_wearer(checkpoints: pd.DataFrame, against: str) -> list[Steps]:
    """One for each member of a cohort, and none for a run without checkpoints."""
    wearers = checkpoints.groupby(checkpoints.get("wearer", 0 * checkpoints["time_s"]))
    return [(own[against].cummax().to_numpy(float), own["accuracy"].to_numpy(float)) for _, own in wearers]


def aligned(curves: Sequence[Steps]) -> tuple[Floats, Floats]:
    """Common amounts, and each curve's latest accuracy for at most that much, shaped (amount, curve).

    A curve that has ended keeps its last accuracy, since those that go on are no fair sample. The amounts end
    where more than half have ended, or the level tail would look like a limit to learning.
    """
    end = np.quantile([spent[-1] for spent, _ in curves], 0.5, method="higher")
    amounts = np.unique(np.concatenate([spent[spent <= end] for spent, _ in curves]))
    if len(amounts) > _MOST_POINTS:
        amounts = amounts[np.linspace(0, len(amounts) - 1, _MOST_POINTS).round().astype(int)]
    latest = [accuracy[spent.searchsorted(amounts, side="right") - 1] for spent, accuracy in curves]
    return amounts, np.column_stack(latest)


def of_run(checkpoints: pd.DataFrame) -> dict[str, list[list[float]]]:
    """What a study keeps of a run that has checkpoints. A cohort's is the mean over its wearers."""
    curves = {against: aligned(by_wearer(checkpoints, against)) for against in AGAINST}
    return {against: [spent.tolist(), means(each).tolist()] for against, (spent, each) in curves.items()}
