"""Getting runs done on a backend and into the journal, for studies and searches alike."""

from collections.abc import Iterator
from concurrent.futures import Future
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from wearsim.errors import InputError
from wearsim.progress import track
from wearsim.recognition.store import with_check
from wearsim.reports.words import counted
from wearsim.sim.prepare.setup import worn_by
from wearsim.storage import cached
from wearsim.studies import worker
from wearsim.studies.backends import Backend
from wearsim.studies.design import StudyLayout
from wearsim.studies.dispatch import dispatch
from wearsim.studies.fingerprints import code_digest
from wearsim.studies.inputs import Inputs, ModelSource
from wearsim.studies.journal import Journal
from wearsim.studies.pickling import Payload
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
        """Each missing model is one task, and goes into this machine's cache."""
        groups = [self.inputs.groups[name] for name in {run.group for run in runs}]
        wanted = {key for group in groups for key in (group.model, *group.peer_models)}
        models = [m for key, m in self.inputs.models.items() if key in wanted and m.entry and not m.is_ready]
        if not models:
            return
        shared = lru_cache(1)(lambda dataset: self.backend.share(Payload(dataset)))

        def submit(batch: list[ModelSource]) -> "Future[list[TaskResult]]":
            scenario = worn_by(self.layout.scenario(batch[0].cell), batch[0].peer)
            dataset, parts = self.inputs.data_and_split(scenario)
            return self.backend.submit(
                worker.train,
                code_digest(),
                shared(dataset),
                parts.train,
                Payload(with_check(scenario.gateway)),
            )

        trained = (
            pair for ended in dispatch(self.backend, models, attrgetter("entry"), submit) for pair in ended
        )
        for model, result in track(trained, f"Training {counted(len(models), 'model')}", len(models)):
            if isinstance(result, TaskFailure):
                source = self.layout.base.source
                raise self.layout.in_design(
                    model.cell, InputError(f"{source}: training failed: {result.cause}")
                )
            _keep(str(model.entry), result)


def _keep(entry: str, content: bytes) -> None:
    def save(bundle: bytes, path: Path) -> None:
        path.write_bytes(bundle)

    cached(entry, lambda: content, save, Path.read_bytes)
