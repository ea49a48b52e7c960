"""Shuffled bouts: which activity comes next, and for how long."""

from collections.abc import Iterator
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wearsim.data.dataset import UNLABELLED
from wearsim.data.split import Rows
from wearsim.sim.prepare.pool import USUAL_BOUT, Pool
from wearsim.sim.stages.masks import Integers

_USUAL_SPREAD = 0.8  # assumed
_STRATA = 8
_OWN_SPREAD = 0.25  # of the spread; the rest is shared by the bouts of a round


class BoutPattern(NamedTuple):
    shares: NDArray[np.float64]  # of the time, by activity
    lengths: NDArray[np.float64]  # the mean of a bout, in windows
    spread: float  # the standard deviation of the logarithm of a bout's length


def pattern_in(pool: Pool, cases: Rows, activities: int, step: float) -> BoutPattern:
    """Clips show none, and get equal shares."""
    cases = cases[pool.labels[cases] != UNLABELLED]
    windows = np.bincount(pool.labels[cases], minlength=activities).astype(float)
    if not pool.has_changes or not len(cases):
        return BoutPattern(np.sign(windows), np.full(activities, USUAL_BOUT / step), _USUAL_SPREAD)
    _, firsts, lengths = np.unique(pool.episode[cases], return_index=True, return_counts=True)
    labels = pool.labels[cases[firsts]]
    means = windows / np.maximum(np.bincount(labels, minlength=activities), 1)
    return BoutPattern(windows, means, float(np.log(lengths / means[labels]).std()))


def bouts(
    pattern: BoutPattern, windows: int, rng: np.random.Generator
) -> Iterator[tuple[Integers, Integers]]:
    """The activities and lengths of bouts, for about that many windows at a time.

    They come in shuffled rounds that hold each activity as often as its share asks, give or take one, and whose
    bouts are all long or all short. Independent draws would leave a day's mix, and so its accuracy, to luck.
    """
    (possible,) = pattern.shares.nonzero()
    often = pattern.shares[possible] / pattern.lengths[possible]
    rounds = _STRATA * max(int(windows * often.sum() / len(possible) / _STRATA), 1)
    quantile, last = np.vectorize(NormalDist().inv_cdf), UNLABELLED
    while True:
        draws = (np.arange(len(possible)) + rng.random((rounds, 1))) / len(possible)
        order = rng.permuted(possible[(often / often.sum()).cumsum()[:-1].searchsorted(draws)], axis=1)
        activities = _without_repeats(order.ravel().tolist(), last)
        strata = rng.permuted(np.tile(np.arange(_STRATA), (rounds // _STRATA, 1)), axis=1).ravel()
        shared = quantile((strata + rng.uniform(1e-9, 1, rounds)) / _STRATA).repeat(len(possible))
        normal = (1 - _OWN_SPREAD**2) ** 0.5 * shared + _OWN_SPREAD * rng.standard_normal(len(shared))
        # A bout has at least one window, so the draw is of the rest.
        rest = (pattern.lengths[activities] - 1) * np.exp(pattern.spread * normal - pattern.spread**2 / 2)
        yield activities, 1 + (rest + rng.random(len(rest))).astype(np.int64)
        last = activities[-1]


def _without_repeats(order: list[int], last: int) -> Integers:
    """Two bouts of one activity in a row would be one of twice the length."""
    for place in range(len(order) - 1):
        if order[place] == last:
            order[place], order[place + 1] = order[place + 1], order[place]
        last = order[place]
    return np.array(order)
