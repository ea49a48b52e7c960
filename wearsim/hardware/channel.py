"""The channel along the body: a mean loss by location, and fades that are correlated in time."""

import math

import numpy as np
from numpy.typing import NDArray

from wearsim.errors import fold
from wearsim.hardware.parameters import ParameterSet
from wearsim.seeds import stream

_CORRELATION_AFTER_COHERENCE = 0.05
_LOG_EXPONENTIAL_SD = math.pi / math.sqrt(6)
_TO_UNIT_MEAN_POWER = 0.102  # at a depth of 7.4 dB: 10 log Γ(1 + 7.4 ÷ 5.57) ÷ 7.4


def path_loss_db(body: ParameterSet, node: str) -> float:
    """The loss at the location that the node's name describes most fully."""
    name = fold(node)
    named = [place for place in body.under("path_loss") if all(word in name for word in place.split("_"))]
    return body.take(
        "path_loss", max(named, key=lambda place: (place.count("_"), len(place), place), default="other")
    )


class Fades:
    """One node's fade at each window, in standard deviations.

    It is Rayleigh fading in decibels. Scaled to a depth of 7.4 dB that is Weibull fading, whose rare deep
    fades are as frequent as those measured on the body; a log-normal of that depth has next to none.
    """

    def __init__(self, node: str, step: float, coherence: float) -> None:
        # The power's correlation is the square of that of its two components.
        self._components = GaussMarkov(node, step, 2 * coherence)

    def below(
        self, limit: float, seed: int, block: int, count: int
    ) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """Of the first `count` windows of a block, those whose fade is below `limit`, and their fades."""
        first, second = self._components.draw(seed, block, count)
        power = (first * first + second * second) / 2
        (windows,) = (power < math.exp(min(limit + _TO_UNIT_MEAN_POWER, 40) * _LOG_EXPONENTIAL_SD)).nonzero()
        return windows, np.log(
            power[windows].astype(float) + 1e-300
        ) / _LOG_EXPONENTIAL_SD - _TO_UNIT_MEAN_POWER


class GaussMarkov:
    """Two independent stationary Gaussian processes of unit variance, with a value for each window."""

    def __init__(self, node: str, step: float, coherence: float) -> None:
        self._node, self._last = node, np.zeros((2, 1), np.float32)
        self._correlation: float = _CORRELATION_AFTER_COHERENCE ** (step / coherence)

    def draw(self, seed: int, block: int, count: int) -> NDArray[np.float32]:
        """Blocks come in order."""
        # Box and Muller's pairs take a third of the time of numpy's own normals, which a long run notices.
        first, second = stream(seed, self._node, "fading", block).random((count, 2), np.float32).T
        angles = second * np.float32(2 * math.pi)
        noise = np.sqrt(-2 * np.log(1 - first)) * np.array([np.cos(angles), np.sin(angles)])
        fades: NDArray[np.float32] = noise * math.sqrt(1 - self._correlation**2)
        fades[:, :1] = fades[:, :1] + self._correlation * self._last if block else noise[:, :1]
        # Each pass doubles how far back a value remembers. `scipy.signal` would add a second of imports to a run.
        reach = 1
        while reach < count and (weight := self._correlation**reach) > 1e-8:
            fades[:, reach:] += weight * fades[:, :-reach]
            reach *= 2
        self._last = fades[:, -1:].copy()
        return fades
