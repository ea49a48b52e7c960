"""The loop of collaborative active learning (Co-MEAL Algorithm 1), in steps that a clock can come between."""

import copy
from typing import NamedTuple, Protocol

import numpy as np

from wearsim.errors import SettingError
from wearsim.learning.distances import squared_distances
from wearsim.learning.experts import Answer
from wearsim.learning.strategies import Candidates, Floats, Indices, Strategy
from wearsim.seeds import stream


class Learner(Protocol):
    def survey(self, cases: Indices, asked: Indices) -> Candidates: ...

    def learn(self, cases: Indices, labels: Indices, errors: Floats) -> None:
        """Take in all the labels so far, each with the chance that it is wrong."""


class ChosenWindow(NamedTuple):
    case: int
    guess: Answer  # the paper's semi-label
    gain: float  # the share of the pool that it gets wrong near this case, by its own estimate


def uncertainty_by_class(probabilities: Floats) -> Floats:
    """The learner's own estimate of how often it is wrong when it gives each label."""
    predicted, classes = probabilities.argmax(axis=1), probabilities.shape[1]
    summed = np.bincount(predicted, 1 - probabilities.max(axis=1), classes)
    # As if each label had one more, sure, window: a single stray window does not start a round.
    return summed / (np.bincount(predicted, minlength=classes) + 1)


class Driver:
    """`thresholds` has the uncertainty that is good enough for each class; below zero, it never is.

    Of a larger pool than `most_surveyed`, each round looks at a random sample.
    """

    def __init__(
        self,
        learner: Learner,
        strategy: Strategy,
        thresholds: Floats | float,
        seed: int,
        most_surveyed: int | None = None,
    ) -> None:
        self.learner, self.strategy, self.thresholds, self.seed = (
            learner,
            copy.deepcopy(strategy),
            thresholds,
            seed,
        )
        self._most_surveyed = most_surveyed
        self.asked: list[int] = []
        self.labels: dict[int, int] = {}
        self._errors: dict[int, float] = {}
        self._given_back = 0

    def choose(self, pool: Indices, count: int) -> list[ChosenWindow]:
        """Lines 9 and 10: up to `count` new queries, or none if the learner is sure enough."""
        asked = np.array(self.asked, dtype=np.int64)
        pool = pool[~np.isin(pool, asked)]
        if not (count := min(count, len(pool))):
            return []
        if self._most_surveyed and len(pool) > (size := max(self._most_surveyed, count)):
            pool = np.sort(
                stream(self.seed, "survey", len(asked) + self._given_back).choice(pool, size, replace=False)
            )
        candidates = self.learner.survey(pool, asked)
        probabilities = candidates.probabilities
        if (uncertainty_by_class(probabilities) <= self.thresholds).all():
            return []
        chosen = np.asarray(
            self.strategy.choose(
                candidates, count, stream(self.seed, "strategy", len(asked) + self._given_back)
            )
        )
        if chosen.shape != (count,) or len(set(chosen.tolist()) & set(range(len(pool)))) != count:
            raise SettingError("learning.strategy", f"choose must return {count} different indices")
        self.asked += pool[chosen].tolist()
        uncertainty, features = 1 - probabilities.max(axis=1), candidates.features
        nearest = squared_distances(features, np.concatenate([features[chosen], candidates.asked])).argmin(
            axis=1
        )
        gains = np.bincount(nearest, uncertainty, count) / len(pool)
        return [
            ChosenWindow(
                int(pool[row]), Answer(int(probabilities[row].argmax()), float(uncertainty[row])), float(gain)
            )
            for row, gain in zip(chosen, gains, strict=False)
        ]

    def give_back(self, case: int) -> None:
        """Its query got no label, so it may be asked about again."""
        self.asked.remove(case)
        self._given_back += 1

    def absorb(self, answers: dict[int, Answer]) -> None:
        """Line 18: learn the new labels."""
        self.labels |= {case: answer.label for case, answer in answers.items()}
        self._errors |= {case: answer.uncertainty for case, answer in answers.items()}
        self.learner.learn(*self.labelled(), np.array(list(self._errors.values())))

    def labelled(self) -> tuple[Indices, Indices]:
        return np.array(list(self.labels), np.int64), np.array(list(self.labels.values()), np.int64)
