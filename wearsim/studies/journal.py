"""Finished runs, kept as they end, in an SQLite file that survives a kill or a full disk.

A run is filed under a digest of all its inputs and its seed. So a study finds exactly those earlier runs that it
would repeat, whatever else has changed.
"""

import errno
import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from filelock import FileLock, Timeout

from wearsim.errors import InputError

NAME = ".wearsim-runs.sqlite"
_OURS = int.from_bytes(b"wsim")


def pack(run: dict[str, Any]) -> bytes:
    return zlib.compress(json.dumps(run, separators=(",", ":")).encode(), 1)


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def seeds(self, inputs: str) -> set[int]:
        return {
            seed for (seed,) in self._database.execute("SELECT seed FROM runs WHERE inputs = ?", [inputs])
        }

    def get(self, inputs: str, seed: int) -> dict[str, Any] | None:
        query = "SELECT run FROM runs WHERE inputs = ? AND seed = ?"
        row = self._database.execute(query, [inputs, seed]).fetchone()
        return json.loads(zlib.decompress(row[0])) if row else None

    def add(self, runs: Iterable[tuple[str, int, bytes]]) -> None:
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO runs VALUES (?, ?, ?)", runs)

    def keep_only(self, inputs: Iterable[str]) -> None:
        stored = {each for (each,) in self._database.execute("SELECT DISTINCT inputs FROM runs")}
        with self._database:
            self._database.executemany("DELETE FROM runs WHERE inputs = ?", zip(stored - set(inputs)))


@contextmanager
def opened(folder: Path | None) -> Iterator[Journal]:
    """With no folder, the runs last only as long as the context."""
    path = folder / NAME if folder else ""
    try:
        with ExitStack() as stack:
            if folder:
                stack.enter_context(FileLock(f"{path}.lock", timeout=0))
            database = stack.enter_context(closing(sqlite3.connect(path)))
            (owner,) = database.execute("PRAGMA application_id").fetchone()
            if owner != _OURS and database.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise InputError(f"{path}: not written by wearsim; move it, or choose another output folder")
            database.execute(f"PRAGMA application_id = {_OURS}")
            database.execute(
                "CREATE TABLE IF NOT EXISTS runs (inputs, seed, run, PRIMARY KEY (inputs, seed))"
            )
            yield Journal(database)
    except Timeout:
        raise InputError(f"{folder}: another study is running there; choose another output folder") from None
    except sqlite3.OperationalError as error:
        cause = f"{error}; finished runs are kept, so make room and give the same command again"
        raise OSError(errno.EIO, cause, str(path) or gettempdir()) from None
    except (sqlite3.DatabaseError, zlib.error):
        raise InputError(f"{path}: damaged; delete it to start the study afresh") from None
