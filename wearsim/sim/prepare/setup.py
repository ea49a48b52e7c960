"""What a run needs that is slow to make, and that runs which differ only in other keys can share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from wearsim.data.catalog import Outline
from wearsim.data.dataset import Dataset
from wearsim.data.injection import faults_of
from wearsim.data.sources import load_dataset
from wearsim.data.split import Rows, Split
from wearsim.errors import SettingError
from wearsim.learning.wearer import Related
from wearsim.recognition.descent import in_chunks
from wearsim.recognition.evaluation import describe
from wearsim.recognition.imputer import Encoded
from wearsim.recognition.own.wearers import check_across_wearers
from wearsim.recognition.recogniser import Recogniser
from wearsim.recognition.store import model_digest, model_for, split_for
from wearsim.scenario.learning import NodeExpert
from wearsim.scenario.schema import Scenario
from wearsim.sim.prepare.checks import check
from wearsim.sim.prepare.pool import USUAL_BOUT, Pool, build_pool
from wearsim.sim.prepare.set_accuracy import SetAccuracy, set_accuracy
from wearsim.sim.stages.encoding import Encodings
from wearsim.sim.stages.inference import CachedInference

_MOST_RELATED = 10_000


@dataclass(frozen=True)
class Setup:
    model: Recogniser
    pool: Pool
    rate: float
    rates: tuple[float, ...]  # at which each channel is sampled
    step: float
    usual_bout: float  # in the training recordings
    about: dict[str, Any]  # the data and the model, for the summary
    digests: dict[str, str]
    related: Related | None = None  # for the paper's learner
    peers: tuple["Setup", ...] = ()  # the other people of a cohort

    @property
    def lead(self) -> float:
        """How many steps a window reaches back beyond its own: 3 at an overlap of 75 %."""
        return max(round(self.model.layout.samples / self.rate / self.step - 1, 9), 0)

    @cached_property
    def encodings(self) -> Encodings:
        room = 2 * max(len(phase.cases) for phase in self.pool.phases)
        return Encodings(self.model, self.pool.windows, len(self.pool.labels), room)

    @cached_property
    def inference(self) -> CachedInference:
        """With sound nodes."""
        return CachedInference(self.model, self.sound_codes, len(self.pool.labels))

    @cached_property
    def set_accuracy(self) -> SetAccuracy:
        return set_accuracy(self.model)

    def sound_codes(self, views: Rows, cases: Rows) -> Encoded:
        return self.encodings[cases]

    def features(self, describe: Callable[[Tensor], Tensor]) -> Tensor:
        """Something small about each case, from its raw window."""
        cases = torch.from_numpy(np.arange(len(self.pool.labels)))
        return in_chunks(lambda some: describe(torch.from_numpy(self.pool.windows(some.numpy()))), cases)


def trains_experts(scenario: Scenario) -> bool:
    return any(isinstance(expert, NodeExpert) for expert in scenario.learning.experts.values())


def needs_of(scenario: Scenario) -> list[object]:
    """What a setup depends on beside `data`, `timeline` and the gateway's model keys."""
    people = 1 if scenario.data.wearer or not scenario.cohort else scenario.cohort.size
    return [trains_experts(scenario), _transfers(scenario), people]


def _transfers(scenario: Scenario) -> bool:
    return bool(scenario.learning.experts) and scenario.learning.learner == "paper"


def prepare(scenario: Scenario, dataset: Dataset | None = None, model: Recogniser | None = None) -> Setup:
    """Read the data and get the model, unless they are given. In a cohort, do so for each of its people."""
    with scenario.locating():
        dataset, parts = checked_data(scenario, dataset)
    first = _prepare(scenario, dataset, parts, model)
    peers = []
    for person in peers_of(scenario, dataset, parts):
        with (own := worn_by(scenario, person)).locating():
            check_across_wearers(scenario.gateway)
            peers.append(_prepare(own, dataset, split_for(own, dataset), None))
    return replace(first, peers=tuple(peers))


def peers_of(scenario: Scenario, dataset: Dataset, parts: Split) -> tuple[str, ...]:
    """The people whom a cohort's members replay in turn, after the first."""
    if not scenario.cohort or scenario.data.wearer or parts.wearers[0] not in dataset.subjects:
        return ()
    first = dataset.subjects.index(parts.wearers[0])
    return (*dataset.subjects[first + 1 :], *dataset.subjects[:first])[: scenario.cohort.size - 1]


def peer_splits(scenario: Scenario, dataset: Dataset, parts: Split) -> dict[str, Split]:
    return {peer: split_for(worn_by(scenario, peer), dataset) for peer in peers_of(scenario, dataset, parts)}


def worn_by(scenario: Scenario, wearer: str | None) -> Scenario:
    data = scenario.data.model_copy(update={"wearer": wearer or scenario.data.wearer})
    return scenario.model_copy(update={"data": data})


def _related(model: Recogniser, dataset: Dataset, rows: Rows) -> Related:
    rows = rows[:: len(rows) // _MOST_RELATED + 1]
    return Related(model.encode(dataset.windows[rows]).codes, dataset.labels[rows], dataset.subject[rows])


def _prepare(scenario: Scenario, dataset: Dataset, parts: Split, model: Recogniser | None) -> Setup:
    with scenario.locating():
        pool = build_pool(dataset, parts, scenario.timeline, trains_experts(scenario))
        model = model or model_for(scenario, dataset, parts)
        if scenario.learning.experts and model.classifier.keeps_state:
            raise SettingError(
                "learning.experts", "cannot teach a classifier that keeps state between windows"
            )
        related = _related(model, dataset, parts.train) if _transfers(scenario) else None
    digests = {"data": dataset.digest, "model": model_digest(scenario.gateway, dataset, parts.train)}
    bout = len(parts.train) * dataset.step / len(np.unique(dataset.episode[parts.train]))
    timing = dataset.rate, dataset.rates, dataset.step, bout if dataset.has_changes else USUAL_BOUT
    return Setup(model, pool, *timing, describe(scenario.gateway, model, dataset, parts), digests, related)


def checked_data(scenario: Scenario, dataset: Dataset | None = None) -> tuple[Dataset, Split]:
    """The scenario's data and its split, once the scenario is known to fit them."""
    if dataset is None:
        check(scenario)
        dataset = load_dataset(scenario.data)
    check(scenario, Outline(dataset.nodes, dataset.subjects, dataset.activities, dataset.step))
    list(faults_of(scenario, dataset.channels))
    return dataset, split_for(scenario, dataset)
