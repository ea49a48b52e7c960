"""Means and paired differences with t intervals.

Runs come as an array shaped (design, block, replication). Runs on one wearer, or with one model, are alike, so
they are averaged into one *unit* first, and an interval is taken over units.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, ndtri

from wearsim.results import intervals
from wearsim.results.metrics import WIDENED
from wearsim.results.statistics import Floats, means, t_margins


class Estimate(NamedTuple):
    """NaN where undefined. One unit gives a mean and no interval."""

    mean: Floats
    half_width: Floats

    def columns(self, name: str, is_share: bool = False) -> dict[str, Floats]:
        low, high = self.mean - self.half_width, self.mean + self.half_width
        if is_share:
            low, high = low.clip(0, 1), high.clip(0, 1)
        return {name: self.mean, f"{name}_low": low, f"{name}_high": high}


@dataclass(frozen=True)
class Estimator:
    confidence: float
    units: int | None = None  # how many the blocks form; None where each replication is one
    spans_wearers: bool = False

    def over_runs(self, values: Floats, one_sided: bool = False) -> Estimate:
        """Over the last two axes, leaving out NaN."""
        *outer, blocks, replications = values.shape
        size = blocks * replications // (self.units or blocks * replications)
        units = means(values.reshape(*outer, blocks * replications // size, size))
        quantile = self.confidence if one_sided else (1 + self.confidence) / 2
        return Estimate(means(units), t_margins(units, quantile))

    def means(self, values: Floats, finished: NDArray[np.bool_], one_sided: bool = False) -> Estimate:
        """Failed runs are left out. A metric that is null in a finished run has no mean: the runs that
        lack it, such as those in which no battery ran flat, are not like the rest."""
        undefined = (np.isnan(values) & finished).any(axis=(-2, -1), keepdims=True)
        return self.over_runs(np.where(undefined, np.nan, values), one_sided)

    def levels(
        self, of: Callable[[str], Floats], name: str, finished: NDArray[np.bool_], one_sided: bool = False
    ) -> Estimate:
        """The means of a metric. Replications replay the same recordings, so where the runs say how far those may
        mislead, that widens the interval. The spread between wearers holds it already."""
        mean, half_width = self.means(of(name), finished, one_sided)
        if self.spans_wearers or name not in WIDENED:
            return Estimate(mean, half_width)
        stem = name.replace("accuracy", "qos")
        width = (of(f"{stem}_high") - of(f"{stem}_low")) / (
            np.where(of("availability") > 0, of("availability"), np.nan) if name == "accuracy" else 1
        )
        error = self.means(width, finished).mean / 2 / ndtri((1 + intervals.CONFIDENCE) / 2)
        quantile = ndtri(self.confidence if one_sided else (1 + self.confidence) / 2)
        return Estimate(mean, np.hypot(half_width, quantile * error))

    def differences(self, values: Floats, finished: NDArray[np.bool_], baseline: int) -> Estimate:
        """From the baseline's run with the same wearer, model and seed."""
        return self.means(values - values[baseline], finished & finished[baseline])


def share_at_least(successes: NDArray[np.int64], trials: int, confidence: float) -> Floats:
    """Clopper and Pearson's exact lower bound on a chance."""
    bound = betaincinv(np.maximum(successes, 1), trials - successes + 1, 1 - confidence)
    return np.where(successes > 0, bound, 0.0)
