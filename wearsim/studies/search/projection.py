"""What a design's first runs say of the rest, so that a hopeless one can be dropped.

A run is taken to be the design's own level, plus what that wearer and seed did to the latest complete designs.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from wearsim.results.statistics import Floats
from wearsim.studies.criteria import Criterion

_REFERENCES = 8
_CONFIDENCE = 0.98
_TINY, _HUGE = 1e-6, 1e15


def warp(criterion: Criterion, values: ArrayLike) -> Floats:
    """Onto a scale on which effects add up: shares as they are, and all else much as a logarithm."""
    is_share = criterion.formula.metric.kind == "share"
    most = 10 if is_share else _HUGE
    finite = np.nan_to_num(np.asarray(values, float), nan=-criterion.sign * most).clip(-most, most)
    return np.asarray(finite if is_share else np.arcsinh(finite / _TINY))


def _unwarp(criterion: Criterion, warped: Floats) -> Floats:
    return warped if criterion.formula.metric.kind == "share" else np.sinh(warped.clip(-99, 99)) * _TINY


def project(
    criterion: Criterion, seen: Floats, complete: Sequence[Floats], shape: tuple[int, int]
) -> tuple[float, float]:
    """The likely level, and the best that is credible. All the runs will be shaped (replication, wearer)."""

    def level(rest: Floats) -> float:
        return criterion.level(np.concatenate([seen, rest]).reshape(shape).T)

    count, total = len(seen), math.prod(shape)
    if count == total:
        return (level(np.empty(0)),) * 2
    effects, squares, freedom = np.zeros(total), 0.0, count - 1
    if complete:
        centred = warp(criterion, complete[-_REFERENCES:])
        centred -= centred.mean(axis=1, keepdims=True)
        effects, squares = centred.mean(axis=0), ((centred - centred.mean(axis=0)) ** 2).sum()
        freedom += (len(centred) - 1) * (total - 1)
    own = warp(criterion, seen) - effects[:count]
    likely = own.mean() + effects[count:]
    margin = _HUGE
    if freedom:
        spread = math.sqrt(max((squares + count * own.var()) / freedom, own.var()))
        unseen = 1 / (shape[0] if criterion.wearers else total - count)
        margin = float(stdtrit(freedom, _CONFIDENCE)) * spread * math.sqrt(1 / count + unseen)
    return level(_unwarp(criterion, likely)), level(_unwarp(criterion, likely + criterion.sign * margin))
