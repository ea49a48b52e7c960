"""Steadying answers with those before them. Both ways see only the past, in the order of the stream."""

import math
from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from wearsim.hardware.work import Work
from wearsim.scenario import smoothing as settings
from wearsim.sim.stages.masks import Integers

Smoothed = tuple[NDArray[np.integer], NDArray[np.floating]]  # labels, and the confidence in each
Floats = NDArray[np.float64]

_LEAST_PROBABLE = 1e-6
_SETTLED = 1e-13


class Smoother(ABC):
    needs_probabilities = False

    def __init__(self, classes: int) -> None:
        self._classes, self.work = classes, Work(4 * classes, 4 * classes)
        self.forget()

    @abstractmethod
    def forget(self) -> None:
        """The gateway was off."""

    @abstractmethod
    def __call__(
        self, numbers: Integers, labels: NDArray[np.int16], probabilities: NDArray[np.float32]
    ) -> Smoothed:
        """For the next windows that were classified, which have these numbers."""


class Majority(Smoother):
    """Of the last `voters` answers, those from the last `longest` windows vote."""

    def __init__(self, classes: int, voters: int, longest: int) -> None:
        self._voters, self._longest = voters, longest
        super().__init__(classes)

    def forget(self) -> None:
        self._numbers = self._labels = np.empty(0, np.int64)

    def __call__(
        self, numbers: Integers, labels: NDArray[np.int16], probabilities: NDArray[np.float32]
    ) -> Smoothed:
        known, known_labels = np.r_[self._numbers, numbers], np.r_[self._labels, labels]
        ends = np.arange(len(self._numbers), len(known)) + 1
        starts = np.maximum(ends - self._voters, known.searchsorted(numbers - self._longest))
        self._numbers, self._labels = known[-self._voters :], known_labels[-self._voters :]
        latest = np.zeros((self._classes, len(known) + 1), np.int32)
        latest[known_labels, np.arange(1, len(known) + 1)] = np.arange(1, len(known) + 1)
        so_far = (latest > 0).cumsum(axis=1, dtype=np.int32)
        votes = so_far[:, ends[0] :] - so_far.take(starts, axis=1)
        recency = np.maximum.accumulate(latest, axis=1)[:, ends[0] :]
        return (votes * (len(known) + 1) + recency).argmax(axis=0), votes.max(axis=0) / (ends - starts)


class MarkovFilter(Smoother):
    """The wearer keeps an activity for `bout` windows on average, and then takes up any."""

    needs_probabilities = True

    def __init__(self, classes: int, bout: float) -> None:
        self._leaving = classes / max(classes - 1, 1) / bout  # a draw of the same activity is no change
        super().__init__(classes)

    def forget(self) -> None:
        self._belief, self._number = np.full(self._classes, 1 / self._classes), 0

    def __call__(
        self, numbers: Integers, labels: NDArray[np.int16], probabilities: NDArray[np.float32]
    ) -> Smoothed:
        kept = np.exp(-self._leaving * (numbers - np.concatenate([[self._number], numbers[:-1]])))
        beliefs = self._filtered(kept, np.maximum(probabilities, _LEAST_PROBABLE, dtype=np.float64))
        self._belief, self._number = beliefs[-1], int(numbers[-1])
        labels = beliefs.argmax(axis=1)
        return labels, beliefs[np.arange(len(labels)), labels]

    def _filtered(self, kept: Floats, evidence: Floats) -> Floats:
        """Stretches are filtered side by side, each from a guess at how the one before ends.

        A filter forgets where it started, so going over them again from those ends soon changes nothing.
        """
        count = len(kept)
        length = count if count < 64 else math.isqrt(count)
        stretches = -(-count // length)
        order = np.arange(stretches * length).reshape(stretches, length).T
        kept, evidence = kept.take(order, mode="clip")[:, :, None], evidence.take(order, axis=0, mode="clip")
        stays, comes = kept * evidence, (1 - kept) / self._classes * evidence
        beliefs, ones = np.zeros(stays.shape), np.ones((self._classes, 1))
        beliefs[-1] = self._belief
        for again in range(stretches):
            belief = np.concatenate([self._belief[None], beliefs[-1, :-1]])
            for step in range(length):
                belief = belief * stays[step] + comes[step]
                belief /= belief @ ones
                if again and np.abs(belief - beliefs[step]).max() < _SETTLED:
                    return beliefs.swapaxes(0, 1).reshape(-1, self._classes)[:count]
                beliefs[step] = belief
        return beliefs.swapaxes(0, 1).reshape(-1, self._classes)[:count]


def smoother(
    rule: settings.Smoothing, classes: int, step: float, hold: float, usual_bout: float
) -> Smoother | None:
    match rule:
        case settings.MajoritySmoothing():
            return Majority(classes, rule.windows, int(hold / step + 1e-9))
        case settings.HmmSmoothing():
            return MarkovFilter(classes, (rule.bout or usual_bout) / step)
    return None
