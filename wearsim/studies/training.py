"""Filling this machine's cache with models, each trained as one task of a backend."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import closing
from functools import lru_cache
from itertools import chain
from pathlib import Path

from wearsim.data import disk
from wearsim.data.dataset import Dataset
from wearsim.data.split import Rows, Split
from wearsim.progress import track
from wearsim.recognition import bundle
from wearsim.recognition.store import cache_entry, model_digest, with_check
from wearsim.reports.words import counted
from wearsim.scenario.recognition import Recognition
from wearsim.storage import cached, is_cached
from wearsim.studies import backends, worker
from wearsim.studies.dispatch import dispatch
from wearsim.studies.fingerprints import code_digest
from wearsim.studies.pickling import Payload
from wearsim.studies.worker import TaskFailure, TaskResult


def train_on(
    backend: backends.Backend,
    entries: Sequence[str],
    inputs_of: Callable[[str], tuple[Recognition, Dataset, Rows]],
) -> tuple[str, TaskFailure] | None:
    """Train the models with these names in the cache. It stops at the first that fails, and gives that one."""
    shared = lru_cache(1)(lambda dataset: backend.share(Payload(dataset)))

    def submit(batch: list[str]) -> "Future[list[TaskResult]]":
        settings, dataset, rows = inputs_of(batch[0])
        return backend.submit(
            worker.train, code_digest(), shared(dataset), rows, Payload(with_check(settings))
        )

    trained = chain.from_iterable(dispatch(backend, entries, lambda entry: entry, submit))
    for entry, result in track(trained, f"Training {counted(len(entries), 'model')}", len(entries)):
        if isinstance(result, TaskFailure):
            return entry, result
        _keep(entry, result)
    return None


def train_missing(settings: Recognition, dataset: Dataset, splits: Iterable[Split]) -> None:
    """Train on every core the models of these splits that the cache lacks, if there are several.

    The caller then gets each model as usual, and so meets a failure itself, where it can name the file and line.
    """
    if settings.model or not bundle.is_storable(settings):
        return
    rows = {cache_entry(model_digest(settings, dataset, parts.train)): parts.train for parts in splits}
    if len(missing := [entry for entry in rows if not is_cached(entry)]) < 2:
        return
    # Each worker would get a copy of windows that may be larger than the memory.
    jobs = 1 if dataset.windows.nbytes > disk.IN_MEMORY else None
    with closing(backends.choose(jobs, None, len(missing))) as backend:
        train_on(backend, missing, lambda entry: (settings, dataset, rows[entry]))


def _keep(entry: str, content: bytes) -> None:
    def save(model: bytes, path: Path) -> None:
        path.write_bytes(model)

    cached(entry, lambda: content, save, Path.read_bytes)
