"""What a worker does, here or on a cluster. It reads no data and no cache: all that it needs comes with a task.

Heavy imports wait until a task runs, since a cluster's scheduler imports this module too.
"""

import io
import re
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from functools import cache
from pathlib import Path
from tempfile import gettempdir
from typing import TYPE_CHECKING, Any, NamedTuple

from wearsim.errors import InputError
from wearsim.results import metrics
from wearsim.scenario.recognition import Recognition
from wearsim.scenario.schema import Scenario
from wearsim.storage import scratch_folder, writing
from wearsim.studies import journal
from wearsim.studies.fingerprints import code_digest
from wearsim.studies.own_parts import localised
from wearsim.studies.pickling import Payload

if TYPE_CHECKING:
    from wearsim.data.dataset import Dataset
    from wearsim.data.split import Rows
    from wearsim.sim.prepare.setup import Setup


class SharedInputs(NamedTuple):
    """What the runs of a task share."""

    setup: "Setup"
    files: dict[str, bytes]  # by name
    names: dict[str, str]  # of those files, by the path that scenarios know them by


class TaskFailure(NamedTuple):
    cause: str
    traceback: str = ""  # none for bad input


TaskResult = bytes | TaskFailure

# A setup remembers its inferences, and limits on threads hold for the whole process, so tasks take turns.
_turn = threading.Lock()
_latest: dict[str, SharedInputs] = {}


def warm_up() -> None:
    code_digest()
    import wearsim.sim.simulation  # noqa: F401


@cache
def _thread_pools() -> Any:
    """Found once: the search runs in a C callback, which would swallow a Ctrl-C."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def _working(code: str) -> Iterator[Path]:
    """Yields a scratch folder."""
    if code != code_digest():
        raise InputError(
            "a worker has another wearsim, numpy, scipy, simpy, torch or scikit-learn than this process, "
            "so its runs would not compare; install the same versions everywhere"
        )
    with _turn:
        warm_up()
        from wearsim.recognition.descent import one_thread

        temporary = Path(gettempdir())
        with (
            _thread_pools().limit(limits=1),
            one_thread(),
            writing(temporary),
            scratch_folder(temporary) as folder,
        ):
            yield folder


def train(
    code: str, dataset: "Payload[Dataset]", rows: "Rows", settings: Payload[Recognition]
) -> list[TaskResult]:
    """The model's bundle."""
    with _working(code) as folder, redirect_stderr(io.StringIO()):
        from wearsim.recognition import bundle, training

        try:
            bundle.save(training.train(dataset.open(), rows, settings.open()), folder / "model")
        except InputError as error:
            return [TaskFailure(str(error))]
        return [(folder / "model").read_bytes()]


def run(
    code: str,
    shared: Payload[SharedInputs],
    runs: Payload[list[tuple[Scenario, int]]],
    seconds: float,
    kept: int = 1,
) -> list[TaskResult]:
    """The results of the first runs, each given by its scenario and seed: at least one, and all that fit the time.

    The worker holds on to the latest `kept` setups, with the inferences that they remember.
    """
    results: list[TaskResult] = []
    with _working(code) as folder:
        if shared.key not in _latest:
            while len(_latest) >= kept:
                del _latest[next(iter(_latest))]
            _latest[shared.key] = shared.open()
        setup, files, names = _latest[shared.key]
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
        copies = {path: folder / name for path, name in names.items()}
        started = time.monotonic()
        for scenario, seed in runs.open():
            try:
                local = localised(scenario, copies).model_copy(update={"seed": seed})
                results.append(journal.pack(_simulate(local, setup)))
            except InputError as error:
                results.append(TaskFailure(_without(folder, str(error))))
            except Exception as error:  # a user's own code may raise anything
                cause = _without(folder, f"{type(error).__name__}: {error}")
                results.append(TaskFailure(cause, _without(folder, traceback.format_exc())))
            if time.monotonic() - started > seconds:
                break
    return results


def forget() -> None:
    _latest.clear()


def _without(folder: Path, message: str) -> str:
    """The copies of files are somewhere else each time, and a study's tables must not be."""
    return re.sub(rf"{re.escape(str(folder))}\W\w+\W", "", message)


def _simulate(scenario: Scenario, setup: "Setup") -> dict[str, Any]:
    from wearsim.results import learning
    from wearsim.sim.simulation import simulate

    finished = simulate(scenario, setup)
    summary, series = finished.summary, finished.series
    kept = {
        "figures": metrics.of_summary(summary),
        "series": {column: series[column].tolist() for column in ("time_s", "scored", "right")},
        "width_s": float((series["end_s"] - series["time_s"]).max()) if len(series) else 0,
    }
    if scenario.learning.experts:
        kept["learning"] = learning.of_run(finished.checkpoints)
    return kept
