"""Where files live, and how they are written so that a crash leaves nothing half done."""

import errno
import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar
from uuid import uuid4

from platformdirs import user_cache_path, user_data_path

from wearsim.errors import InputError

T = TypeVar("T")

_SCRATCH = ".wearsim-scratch-"
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

_PACKAGE = Path(__file__).parent
# A wheel carries `scenarios/` and `models/` inside the package; a checkout has them beside it.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


def data_folder() -> Path:
    return Path(os.environ.get("WEARSIM_DATA") or user_data_path("wearsim")).expanduser()


def cache_folder() -> Path:
    return Path(os.environ.get("WEARSIM_CACHE") or user_cache_path("wearsim")).expanduser()


def digest(*parts: object) -> str:
    """A short name for JSON-like content."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Name `path` in the error of a failed write, which names no file, or else a scratch one."""
    try:
        yield
    except OSError as error:
        if _SCRATCH in str(error.filename) or (
            error.filename is None and error.errno in (*NO_ROOM, errno.EIO)
        ):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder that goes when the context ends or, if the process is killed, at the next `sweep`."""
    from filelock import FileLock

    sweep(parent)
    folder = parent / f"{_SCRATCH}{uuid4().hex}"
    with FileLock(f"{folder}.lock"):
        try:
            folder.mkdir()
            yield folder
        finally:
            _discard(folder)


def sweep(parent: Path) -> None:
    """Remove the scratch folders of dead processes: the system frees a lock when its holder dies."""
    from filelock import FileLock

    for lock in parent.glob(f"{_SCRATCH}{'[0-9a-f]' * 32}.lock"):
        with suppress(OSError), FileLock(lock, timeout=0):  # in use, or another user's
            _discard(lock.with_suffix(""))


def _discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):  # Windows removes a lock's file only on release
        Path(f"{folder}.lock").unlink()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once it is wholly written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with writing(path), scratch_folder(path.parent) as folder:
        yield folder / path.name
        (folder / path.name).replace(path)


def is_cached(name: str) -> bool:
    return os.path.isfile(cache_folder() / name)  # noqa: PTH113 - never raises


def cached(
    name: str, build: Callable[[], T], save: Callable[[T, Path], None], load: Callable[[Path], T]
) -> T:
    """Load the cache entry `name`, building it first if it is absent or damaged.

    Processes that share a cache wait for each other, so an entry is built once.
    """
    from filelock import FileLock

    path = cache_folder() / name
    checksum = path.with_name(f"{path.name}.sha256")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path.with_name(f"{path.name}.lock")).acquire()
    except OSError as error:
        raise InputError(
            f"{path.parent}: cannot write the cache ({error.strerror}); set WEARSIM_CACHE to another folder"
        ) from None
    sweep(path.parent)
    with lock:
        if not (
            path.is_file() and checksum.is_file() and checksum.read_bytes() == file_digest(path).encode()
        ):
            content = build()
            with replacing(path) as scratch:
                save(content, scratch)
                checksum.write_text(file_digest(scratch))
            del content  # it may be large, and is about to be read again
    # Always read back, so that a first run and a cached one see the very same object.
    return load(path)
