"""Query strategies (Co-MEAL section 4.2): which windows are worth a label."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wearsim.learning.distances import MOST_COMPARED, neighbourhoods, squared_distances
from wearsim.plugins import create

Floats = NDArray[np.floating]
Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Candidates:
    """What the learner makes of the windows that it could ask about. The truth is not among it."""

    probabilities: Floats
    """(candidate, activity)"""
    features: Floats
    """(candidate, feature): where each lies, as the learner sees it."""
    asked: Floats
    """(window, feature): the same for the windows that it has asked about before."""
    votes: Callable[[], Indices]
    """Gives (candidate, member): the answers of a committee, such as a forest's trees."""

    def __len__(self) -> int:
        return len(self.probabilities)


class Strategy(ABC):
    """Your own query strategy. Give an instance as `learning.strategy`, or install it under
    `wearsim.strategies`."""

    @abstractmethod
    def choose(self, candidates: Candidates, count: int, rng: np.random.Generator) -> Indices:
        """The indices of `count` different candidates. There are at least that many."""


def entropy(shares: Floats) -> Floats:
    entropies: Floats = -(shares * np.log(np.maximum(shares, 1e-12))).sum(axis=1)
    return entropies


class _Ranking(Strategy):
    """Takes the highest scores, with ties broken at random."""

    @abstractmethod
    def score(self, candidates: Candidates) -> Floats: ...

    def choose(self, candidates: Candidates, count: int, rng: np.random.Generator) -> Indices:
        return np.lexsort((rng.random(len(candidates)), -self.score(candidates)))[:count]


class Entropy(_Ranking):
    """Equation 1. On a forest's averaged leaves this is the paper's hybrid strategy."""

    def score(self, candidates: Candidates) -> Floats:
        return entropy(candidates.probabilities)


class Margin(_Ranking):
    """The smallest lead of the best answer over the second."""

    def score(self, candidates: Candidates) -> Floats:
        ranked = np.sort(candidates.probabilities, axis=1)
        return ranked[:, -min(2, ranked.shape[1])] - ranked[:, -1]


class Committee(_Ranking):
    """The entropy of the committee's votes."""

    def score(self, candidates: Candidates) -> Floats:
        classes = np.arange(candidates.probabilities.shape[1])
        return entropy((candidates.votes()[:, :, None] == classes).mean(axis=1))


class Random(_Ranking):
    def score(self, candidates: Candidates) -> Floats:
        return np.zeros(len(candidates))


class Diverse(Strategy):
    """Greedy k-medoids, weighted by entropy: each query brings the most uncertain windows near a label.

    Entropy alone buys ten copies of one confusion, and never looks where the learner is confidently wrong.
    Here even a sure window has some weight, and earlier queries count as medoids.
    """

    SURE_WEIGHT = 0.1

    def choose(self, candidates: Candidates, count: int, rng: np.random.Generator) -> Indices:
        compared = np.sort(rng.permutation(len(candidates))[: max(count, MOST_COMPARED)])
        features = candidates.features[compared]
        weights = (entropy(candidates.probabilities[compared]) + self.SURE_WEIGHT).astype(np.float32)
        between = _distances(features, features)
        nearest = _distances(features, candidates.asked).min(axis=1, initial=between.max())
        chosen: list[int] = []
        for _ in range(count):
            # In place: `nearest` only ever shrinks, so earlier clipping loses nothing.
            remaining = np.minimum(between, nearest, out=between) @ weights
            remaining[chosen] = np.inf
            chosen.append(int(remaining.argmin()))
            nearest = between[chosen[-1]].copy()
        return compared[chosen]


class Medoids(Strategy):
    """The middle window of each of the clusters that hold the most uncertainty.

    Each query is the window whose neighbourhood has the most uncertainty that no earlier query is nearer to. Even a
    sure window counts a little, as the model may be sure and wrong.
    """

    SURE_WEIGHT = 0.04
    REACH = 0.25  # of a query, in its neighbourhood's squared radius

    def choose(self, candidates: Candidates, count: int, rng: np.random.Generator) -> Indices:
        compared = np.sort(rng.permutation(len(candidates))[: max(count, MOST_COMPARED)])
        features = candidates.features[compared]
        weights = (1 - candidates.probabilities[compared].max(axis=1) + self.SURE_WEIGHT).astype(np.float32)
        squares = squared_distances(np.concatenate([features, candidates.asked]), features)
        near, near_asked = np.split(
            np.exp(
                squares / (-self.REACH * neighbourhoods(squares, candidates.probabilities.shape[1]))[:, None]
            ),
            [len(features)],
        )
        covered, chosen = near_asked.max(axis=0, initial=0), list[int]()
        for _ in range(count):
            # In place: `covered` only ever grows, so earlier clipping loses nothing.
            gains = np.maximum(near, covered, out=near) @ weights
            gains[chosen] = -np.inf
            chosen.append(int(gains.argmax()))
            covered = near[chosen[-1]].copy()
        return compared[chosen]


def _distances(first: Floats, second: Floats) -> NDArray[np.float32]:
    return np.sqrt(squared_distances(first, second))


BUILT_IN: dict[str, Callable[[], Strategy]] = {
    "medoids": Medoids,
    "diverse": Diverse,
    "entropy": Entropy,
    "margin": Margin,
    "committee": Committee,
    "random": Random,
}


def strategy(choice: object) -> Strategy:
    if isinstance(choice, str) and choice in BUILT_IN:
        return BUILT_IN[choice]()
    return create("strategies", choice, Strategy, "learning.strategy")  # type: ignore[type-abstract]
