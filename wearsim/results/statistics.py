"""Statistics of counts and samples. One that is undefined is None or NaN, never 0."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_BINS_PER_E = 500  # so percentiles are good to 0.1%


def ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def ratios(parts: NDArray[np.number], wholes: NDArray[np.number]) -> Floats:
    shares: Floats = parts / np.where(wholes > 0, wholes, np.nan)
    return shares


def means(values: Floats) -> Floats:
    """Along the last axis, of those that are not NaN. Equal values give exactly that value."""
    count = (~np.isnan(values)).sum(axis=-1)
    highest = np.fmax.reduce(values, axis=-1)
    mean: Floats = highest + np.nansum(values - highest[..., None], axis=-1) / np.maximum(count, 1)
    return mean


def t_margins(values: Floats, quantile: float) -> Floats:
    """How far that quantile of Student's t lies from `means`. NaN for fewer than two values."""
    from scipy.special import stdtrit  # slow to import, and a single run has no use for it

    count = (~np.isnan(values)).sum(axis=-1)
    freedom = np.where(count > 1, count - 1, np.nan)
    variance = np.nansum((values - means(values)[..., None]) ** 2, axis=-1) / freedom
    margins: Floats = stdtrit(freedom, quantile) * np.sqrt(variance / np.maximum(count, 1))
    return margins


def macro_f1(confusion: NDArray[np.int64]) -> float | None:
    """From counts shaped (truth, answer), over the classes that occur as either."""
    mentions = confusion.sum(axis=0) + confusion.sum(axis=1)
    return float(np.nanmean(ratios(2 * np.diag(confusion), mentions))) if mentions.any() else None


class Percentiles:
    """Of any number of positive integers, kept as a histogram of their logarithms."""

    def __init__(self) -> None:
        self._counts = np.zeros(44 * _BINS_PER_E, np.int64)

    def add(self, values: NDArray[np.int64]) -> None:
        counts = np.bincount((np.log(np.maximum(values, 1)) * _BINS_PER_E).astype(np.intp))
        self._counts[: len(counts)] += counts

    def at(self, share: float) -> float | None:
        if not (total := self._counts.sum()):
            return None
        return float(np.exp((self._counts.cumsum().searchsorted(share * total) + 0.5) / _BINS_PER_E))
