"""Where tasks run: in this process, in local processes, or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from typing import Any

from wearsim.errors import InputError
from wearsim.studies import worker
from wearsim.studies.pickling import Payload

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS", "NUMEXPR")}
_TASK_SECONDS = 0.5  # the most work that a kill can cost a worker, beyond the run that it is in
_PIPED_A_SECOND = 100e6
_CONNECTING_SECONDS = 10


class Backend:
    """Runs each task at once, in this process."""

    crashes: tuple[type[BaseException], ...] = ()
    """What a task's future raises if its worker died."""

    def capacity(self) -> int:
        """How many tasks to have under way."""
        return 1

    def task_seconds(self, shared: Payload[Any]) -> float:
        return _TASK_SECONDS

    def share(self, payload: Payload[Any]) -> Any:
        """What to pass to each task that needs this payload."""
        return payload

    def submit(self, task: Callable[..., Any], *arguments: Any) -> "Future[Any]":
        future: Future[Any] = Future()
        future.set_result(task(*arguments))
        return future

    def close(self) -> None:
        worker.forget()


def _serve(parent: int) -> None:
    """A local worker leaves Ctrl-C to its parent, and does not outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    worker.warm_up()


class ProcessBackend(Backend):
    crashes = (BrokenExecutor,)

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._start()

    def _start(self) -> None:
        # Unlike the standard pool, loky works in notebooks and in scripts with no `__main__` guard.
        from joblib.externals.loky import ProcessPoolExecutor

        self._pool = ProcessPoolExecutor(
            self._jobs, initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD
        )
        self._pool.submit(int)  # starts the workers, which import torch while this process reads the data

    def capacity(self) -> int:
        return 2 * self._jobs

    def task_seconds(self, shared: Payload[Any]) -> float:
        """A payload goes through the pipe with each task, so a large one calls for longer tasks."""
        return max(_TASK_SECONDS, len(shared.pickled) * self._jobs / _PIPED_A_SECOND)

    def submit(self, task: Callable[..., Any], *arguments: Any) -> "Future[Any]":
        try:
            future: Future[Any] = self._pool.submit(task, *arguments)
        except BrokenExecutor:
            self.close()
            self._start()
            future = self._pool.submit(task, *arguments)
        return future

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)


def _keep_on_cluster(payload: Payload[Any]) -> Payload[Any]:
    return payload


class DaskBackend(Backend):
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client, KilledWorker
        except ImportError:
            raise InputError(
                "--scheduler needs Dask; install wearsim with its extra 'cluster', or pip install 'dask[distributed]'"
            ) from None
        self.crashes = (KilledWorker,)
        connect: Any = Client
        try:
            self._client = connect(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"--scheduler {address}: no Dask scheduler answers there ({error})") from None
        self._executor = self._client.get_executor(pure=False)
        self._workers, self._counted = len(self._client.nthreads()), time.monotonic()
        if not self._workers:
            print(f"Waiting for workers to join {address}...", file=sys.stderr)

    def capacity(self) -> int:
        if time.monotonic() - self._counted > 2:  # workers come and go
            self._workers, self._counted = len(self._client.nthreads()), time.monotonic()
        return 2 * max(self._workers, 1)

    def share(self, payload: Payload[Any]) -> Any:
        """As a task's result it passes from worker to worker, and unlike scattered data it outlives them all."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(_keep_on_cluster, payload, pure=False)

    def submit(self, task: Callable[..., Any], *arguments: Any) -> "Future[Any]":
        future: Future[Any] = self._executor.submit(task, *arguments)
        return future

    def close(self) -> None:
        self._client.close()


def choose(jobs: int | None, scheduler: str | None, most_useful: int) -> Backend:
    if jobs is not None and scheduler:
        raise InputError("give --jobs or --scheduler, not both: a cluster decides its own number of workers")
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs: must be 1 or more, not {jobs}")
    if scheduler:
        return DaskBackend(scheduler)
    from joblib import cpu_count

    jobs = min(jobs or cpu_count(), most_useful)
    # A worker of the user's own pool is a daemon, which may start no processes.
    return ProcessBackend(jobs) if jobs > 1 and not multiprocessing.current_process().daemon else Backend()
