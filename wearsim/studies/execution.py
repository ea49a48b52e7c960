"""Getting runs done on a backend and into the journal, for studies and searches alike."""

from collections.abc import Iterator
from concurrent.futures import Future
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from wearsim.data.dataset import Dataset
from wearsim.data.split import Rows
from wearsim.errors import InputError
from wearsim.scenario.recognition import Recognition
from wearsim.sim.prepare.setup import worn_by
from wearsim.studies import worker
from wearsim.studies.backends import Backend
from wearsim.studies.design import StudyLayout
from wearsim.studies.dispatch import dispatch
from wearsim.studies.fingerprints import code_digest
from wearsim.studies.inputs import Inputs
from wearsim.studies.journal import Journal
from wearsim.studies.pickling import Payload
from wearsim.studies.training import train_on
from wearsim.studies.worker import TaskFailure, TaskResult


class PlannedRun(NamedTuple):
    group: str
    inputs: str
    seed: int
    cell: int


class Executor:
    def __init__(self, layout: StudyLayout, journal: Journal, backend: Backend, setups_kept: int = 1) -> None:
        """`setups_kept` is for callers that come back to a wearer again and again."""
        self.layout, self.inputs = layout, Inputs(layout, setups_kept)
        self.journal, self.backend, self._setups_kept = journal, backend, setups_kept
        self.failures: dict[tuple[str, int], TaskFailure] = {}  # not stored, so they are tried again
        self._shared = lru_cache(setups_kept + 1)(self._share)
        self._portable = lru_cache(256)(self.inputs.portable)

    def finishing(self, runs: list[PlannedRun]) -> Iterator[PlannedRun]:
        for ended in dispatch(self.backend, runs, attrgetter("group"), self._submit):
            self.journal.add((run.inputs, run.seed, kept) for run, kept in ended if isinstance(kept, bytes))
            self.failures |= {(run.inputs, run.seed): f for run, f in ended if isinstance(f, TaskFailure)}
            yield from (run for run, _ in ended)

    def _share(self, group: str, _files: int) -> tuple[Any, float]:
        """It is packed again once the group has more files."""
        payload = Payload(self.inputs.shared(group))
        return self.backend.share(payload), self.backend.task_seconds(payload)

    def _submit(self, runs: list[PlannedRun]) -> "Future[list[TaskResult]]":
        shared, seconds = self._shared(runs[0].group, len(self.inputs.groups[runs[0].group].files))
        scenarios = Payload([(self._portable(run.cell), run.seed) for run in runs])
        return self.backend.submit(worker.run, code_digest(), shared, scenarios, seconds, self._setups_kept)

    def train(self, runs: list[PlannedRun]) -> None:
        """The models of these runs that the cache lacks."""
        groups = [self.inputs.groups[name] for name in {run.group for run in runs}]
        wanted = {key for group in groups for key in (group.model, *group.peer_models)}
        models = {
            model.entry: model
            for key, model in self.inputs.models.items()
            if key in wanted and model.entry and not model.is_ready
        }

        def inputs_of(entry: str) -> tuple[Recognition, Dataset, Rows]:
            scenario = worn_by(self.layout.scenario(models[entry].cell), models[entry].peer)
            dataset, parts = self.inputs.data_and_split(scenario)
            return scenario.gateway, dataset, parts.train

        if models and (failed := train_on(self.backend, list(models), inputs_of)):
            entry, failure = failed
            error = InputError(f"{self.layout.base.source}: training failed: {failure.cause}")
            raise self.layout.in_design(models[entry].cell, error)
