"""The setting of every experiment: one new wearer, a pool to ask about, and later windows that are scored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import torch

from wearsim.data.dataset import Dataset
from wearsim.data.public import PUBLIC
from wearsim.data.sources import load_dataset
from wearsim.data.split import Rows, by_time, labelled
from wearsim.errors import InputError
from wearsim.learning import strategies
from wearsim.learning.experts import Expert, Person
from wearsim.learning.forest import Trees
from wearsim.learning.strategies import Floats, Indices
from wearsim.learning.transfer import closest_examples
from wearsim.papers.co_meal.pool import CorrectedForest, ForestLearner, PoolDriver
from wearsim.recognition.descent import in_chunks
from wearsim.recognition.features import statistics
from wearsim.scenario.data import Data
from wearsim.seeds import stream

BATCH = 10  # the paper's K
THRESHOLD = 0.2  # the paper's uncertainty threshold for an answer
HUMAN, HUMAN_COST = "human", 10
_NEVER_SURE = -1.0  # so that every run spends its whole budget, and curves compare
_BEST_TREES, _BEST_WEIGHT = 100, 30

Row = dict[str, Any]


def sports() -> Dataset:
    """The paper does not list its nine sports. These are DSADS activities 11 to 19."""
    return load_dataset(Data(source="dsads", activities=PUBLIC["dsads"].activities[10:]))


@dataclass(frozen=True, eq=False)
class Trial:
    """A case is a row of `dataset`. The learner is on its first node."""

    dataset: Dataset
    views: list[Floats]  # each node's features
    wearer: str
    seed: int
    pool: Rows
    scored: Rows
    others: Rows  # other people's windows

    @property
    def classes(self) -> int:
        return len(self.dataset.activities)

    def random(self, *purpose: str) -> np.random.Generator:
        return stream(self.seed, self.wearer, *purpose)

    @cached_property
    def own_seed(self) -> int:
        """Differs between wearers, so that their runs are independent."""
        return int(self.random("trial").integers(2**31))

    def labels_for(self, share: float) -> int:
        """That share of the pool, rounded down, but at least one."""
        return max(1, int(share * len(self.pool) + 1e-9))

    def forest(self, features: Floats, related: Rows) -> ForestLearner:
        examples = features[related], self.dataset.labels[related]
        return ForestLearner(Trees(self.classes, self.own_seed), features, examples)

    def closest(self, features: Floats, others: Rows) -> Rows:
        labels, people = self.dataset.labels[others], self.dataset.subject[others]
        return others[closest_examples(features[self.pool], features[others], labels, people, self.own_seed)]

    def papers_learner(self) -> ForestLearner:
        """Ten trees, started by Algorithm 2."""
        return self.forest(self.views[0], self._closest)

    @cached_property
    def _closest(self) -> Rows:
        return self.closest(self.views[0], self.others)

    def best_learner(self) -> ForestLearner:
        """Extra trees, started on all other people, in which the wearer's labels count for more."""
        return ForestLearner(*self._extra_trees(), _BEST_WEIGHT)

    def simulators_learner(self) -> ForestLearner:
        """The same extra trees, never retrained, with a correction for each cluster that has a label."""
        return CorrectedForest(*self._extra_trees(), self.pool)

    def _extra_trees(self) -> tuple[Trees, Floats, tuple[Floats, Indices]]:
        examples = self.views[0][self.others], self.dataset.labels[self.others]
        return Trees(self.classes, self.own_seed, _BEST_TREES, extra=True), self.views[0], examples

    def human(self, confusion: Floats | None = None) -> Person:
        """By default it is never wrong."""
        confusion = np.eye(self.classes) if confusion is None else confusion
        return Person(HUMAN, HUMAN_COST, self.dataset.labels, confusion, self.own_seed)

    def driver(
        self,
        learner: ForestLearner,
        strategy: object = "entropy",
        experts: Sequence[Expert] = (),
        collaborate: bool = True,
    ) -> PoolDriver:
        """By default the human is the only expert."""
        experts = experts or [self.human()]
        return PoolDriver(
            learner, strategies.strategy(strategy), experts, _NEVER_SURE, collaborate, self.own_seed
        )

    def accuracy(self, learner: ForestLearner) -> float:
        predicted = learner.probabilities(self.scored).argmax(axis=1)
        return float(np.mean(predicted == self.dataset.labels[self.scored]))

    def row(self, labels: int, learner: ForestLearner) -> Row:
        return {
            "wearer": self.wearer,
            "seed": self.seed,
            "labels": labels,
            "share": labels / len(self.pool),
            "accuracy": self.accuracy(learner),
        }

    def curve(self, driver: PoolDriver, budget: int, threshold: float = THRESHOLD) -> Iterator[Row]:
        """Before any query, and after each round. `queries` counts, for each expert, all those so far."""
        learner, free = driver.learner, len(driver.asked)
        queries = dict.fromkeys(driver.experts, 0)
        for asked in chain([[]], driver.rounds(self.pool, BATCH, budget, threshold)):
            for expert in asked:
                queries[expert] += 1
            yield self.row(len(driver.asked) - free, learner) | {"queries": dict(queries)}


def trials(dataset: Dataset, seeds: int, validation: bool = False) -> list[Trial]:
    """Each person in turn is the wearer. With `validation`, the later halves are left out altogether, and
    the earlier ones are halved again: settings are chosen there."""
    if len(dataset.subjects) < 3 or len(dataset.nodes) < 2 or len(dataset.activities) < 4:
        raise InputError(f"{dataset.name}: Co-MEAL needs at least 3 subjects, 2 nodes and 4 activities")
    windows, owners = torch.tensor(dataset.windows), np.array([each.node for each in dataset.channels])
    views: list[Floats] = [
        in_chunks(statistics, windows[:, torch.from_numpy(owners == node)]).numpy() for node in dataset.nodes
    ]
    rows = labelled(dataset, np.flatnonzero(dataset.present.all(axis=1)))
    if validation:
        rows, _ = by_time(dataset, rows, 0.5)
    made = []
    for person, name in enumerate(dataset.subjects):
        worn = dataset.subject[rows] == person
        pool, scored = by_time(dataset, rows[worn], 0.5)
        if not len(pool):
            raise InputError(f"{dataset.name}: {name} has too few windows with every node")
        made += [Trial(dataset, views, name, seed, pool, scored, rows[~worn]) for seed in range(seeds)]
    return made
