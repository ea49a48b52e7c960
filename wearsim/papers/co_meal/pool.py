"""The paper's learner, and Algorithm 1 on a fixed pool with experts who answer at once."""

from collections.abc import Iterator, Sequence

import numpy as np

from wearsim.learning.annotation import Annotation, annotate
from wearsim.learning.corrections import Corrections, Experience
from wearsim.learning.distances import Places
from wearsim.learning.driver import Driver
from wearsim.learning.experts import Answer, Expert
from wearsim.learning.forest import Trees
from wearsim.learning.strategies import Candidates, Floats, Indices, Strategy


class ForestLearner:
    """The learner of the pool experiments. It starts from `related` examples, such as other people's.

    `features` has a row for each case. A bought label counts `weight` times as much as a related one.
    """

    def __init__(
        self, trees: Trees, features: Floats, related: tuple[Floats, Indices], weight: float = 1
    ) -> None:
        self.trees, self.features, self.related, self.weight = trees, features, related, weight
        self.scaled = (features - features.mean(axis=0)) / (features.std(axis=0) + 1e-9)
        self.learn(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))

    def probabilities(self, cases: Indices) -> Floats:
        return self.trees.probabilities(self.features[cases])

    def survey(self, cases: Indices, asked: Indices) -> Candidates:
        features = self.features[cases]
        return Candidates(
            self.probabilities(cases),
            self.scaled[cases],
            self.scaled[asked],
            lambda: self.trees.votes(features),
        )

    def learn(self, cases: Indices, labels: Indices, errors: Floats) -> None:
        features, known = self.related
        weights = np.r_[np.ones(len(known)), np.full(len(cases), self.weight)]
        self.trees.fit(
            np.concatenate([features, self.features[cases]]),
            np.r_[known, labels],
            None if self.weight == 1 else weights,
        )


class CorrectedForest(ForestLearner):
    """The simulator's default learner on a forest, which is never retrained. The wearer's windows are the `pool`."""

    _taught: Corrections | None = None

    def __init__(
        self, trees: Trees, features: Floats, related: tuple[Floats, Indices], pool: Indices
    ) -> None:
        self._pool = pool
        super().__init__(trees, features, related)

    def probabilities(self, cases: Indices) -> Floats:
        own = super().probabilities(cases)
        return self._taught.apply(own, self._places(cases)) if self._taught else own

    def _places(self, cases: Indices) -> Places:
        return Places.of(self.scaled[cases, None], np.ones((len(cases), 1), bool))

    def learn(self, cases: Indices, labels: Indices, errors: Floats) -> None:
        if not self.trees.fitted:
            self.trees.fit(*self.related)
        if len(cases):
            own = super().probabilities(every := np.r_[cases, np.setdiff1d(self._pool, cases)])
            self._taught = Experience(self._places(every), len(cases), own.shape[1]).corrections(
                own, labels, errors
            )


class PoolDriver(Driver):
    """With `collaborate` this is the paper's CAL, without it NCAL, and with the random strategy RAL."""

    learner: ForestLearner

    def __init__(
        self,
        learner: ForestLearner,
        strategy: Strategy,
        experts: Sequence[Expert],
        thresholds: Floats | float,
        collaborate: bool,
        seed: int,
    ) -> None:
        super().__init__(learner, strategy, thresholds, seed)
        self.experts, self.collaborate = experts, collaborate

    def keep_prior_knowledge(self, cases: Indices, probabilities: Floats, threshold: float) -> None:
        """Lines 2 to 6, which make CAL*: keep the labels of which the system's earlier model is sure."""
        sure = 1 - probabilities.max(axis=1) <= threshold + 1e-9
        self.asked += cases[sure].tolist()
        labels = probabilities[sure].argmax(axis=1).tolist()
        self.absorb(
            {case: Answer(label, threshold) for case, label in zip(cases[sure].tolist(), labels, strict=True)}
        )

    def rounds(
        self, pool: Indices, batch: int, budget: int, expert_threshold: float
    ) -> Iterator[list[Expert]]:
        """After each refit, yields the experts that the round asked."""
        while queries := self.choose(pool, min(batch, budget)):
            budget -= len(queries)
            labels, asked = {}, []
            for case, guess, _ in queries:
                answer, experts = at_once(annotate(guess, self.experts, expert_threshold), case)
                asked += experts
                if answer:
                    labels[case] = answer
            self.absorb(labels)
            for expert in self.experts if self.collaborate else ():
                expert.learn(*self.labelled())
            yield asked


def at_once(annotation: Annotation, case: int) -> tuple[Answer | None, list[Expert]]:
    """Run an annotation with experts who answer instantly. Also gives those who were asked."""
    asked: list[Expert] = []
    try:
        experts = next(annotation)
        while True:
            asked += experts
            experts = annotation.send([expert.answer(case) for expert in experts])
    except StopIteration as end:
        return end.value, asked
