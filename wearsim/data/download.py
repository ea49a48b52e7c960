"""Finding a public data set on this machine, and downloading it if it is not there."""

import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TypeVar

from wearsim.data.files import DamagedArchive, FileSearch, distinct, opened
from wearsim.data.limits import MAX_UNPACKED_BYTES
from wearsim.data.public import PUBLIC
from wearsim.errors import InputError
from wearsim.storage import cache_folder, data_folder, replacing

T = TypeVar("T")

TIMEOUT = 15  # seconds of silence
_BLOCK = 2**18


def search_for(source: str, root: Path) -> FileSearch:
    return FileSearch(root.absolute(), PUBLIC[source].pattern, PUBLIC[source].archives)


def find(source: str) -> FileSearch | None:
    searches = (search_for(source, folder) for folder in _folders(source))
    return next((search for search in searches if search.on_disk()), None)


def fetch(source: str) -> FileSearch:
    """Where the data set is, after downloading it if it is absent or its download is damaged."""

    def checked(search: FileSearch) -> FileSearch:
        if (archive := search.root / f"{source}.zip").is_file():
            _count_sound_files(source, archive)
        return search

    return read(source, checked)


def read(source: str, reader: Callable[[FileSearch], T]) -> T:
    """What `reader` makes of the data set. A download in which it meets damage is fetched again."""
    search = find(source) or _download(source, _writable_folder(source))
    try:
        return reader(search)
    except DamagedArchive as damage:
        is_ours = PUBLIC[source].direct and damage.path == search.root / f"{source}.zip"
        if not is_ours or not os.access(search.root, os.W_OK):
            raise
        print(f"{damage}; downloading it again", file=sys.stderr)
    return reader(_download(source, search.root))


def directions(source: str) -> str:
    form = "zipped or unpacked" if PUBLIC[source].direct else "unpacked"
    return (
        f"Get it from {PUBLIC[source].url} and put it, {form}, in {_folders(source)[0]}, "
        f"or set WEARSIM_DATA to a folder that has it under {source}/."
    )


def _folders(source: str) -> tuple[Path, Path]:
    """The usual place, and where a download goes if that is read-only."""
    return (data_folder() / source).absolute(), (cache_folder() / "downloads" / source).absolute()


def _writable_folder(source: str) -> Path:
    usual, fallback = _folders(source)
    existing = next(folder for folder in (usual, *usual.parents) if os.access(folder, os.F_OK))
    return usual if os.access(existing, os.W_OK) else fallback


def _download(source: str, folder: Path) -> FileSearch:
    if not (known := PUBLIC[source]).direct:
        raise InputError(f"{source} is not on this machine, and has no direct link. {directions(source)}")
    from pooch import HTTPDownloader

    try:
        with replacing(folder / f"{source}.zip") as scratch, _Bar(f"Downloading {source}") as bar:
            HTTPDownloader(bar, _BLOCK, timeout=TIMEOUT, headers={"User-Agent": "wearsim"})(
                known.url, scratch, None
            )
            if (count := _count_sound_files(source, scratch)) < (known.files or 1):
                raise ValueError(f"the archive holds only {count} of the data set's files")
    except (OSError, ValueError, InputError) as error:
        cause = (
            "what came is not a sound zip archive" if isinstance(error, InputError) else _first_cause(error)
        )
        raise InputError(f"could not download {source} ({cause}). {directions(source)}") from None
    return search_for(source, folder)


def _first_cause(error: BaseException) -> BaseException:
    """`requests` wraps a refused connection in several lines of its own."""
    inner = error.__context__
    return error if inner is None or isinstance(inner, InputError) else _first_cause(inner)


def _count_sound_files(source: str, archive: Path) -> int:
    """Reading a file checks it against the archive's own checksum. A hash of the whole would refuse good
    archives, since publishers repack them."""
    with opened(search_for(source, archive)) as files:
        for file in (wanted := distinct(files)):
            file.read()
    return len(wanted)


class _Bar(AbstractContextManager["_Bar"]):
    """A progress bar as pooch calls it, which also stops a download that has no end."""

    def __init__(self, description: str) -> None:
        from rich.console import Console
        from rich.progress import Progress

        console = Console(stderr=True)
        if is_log := not (console.is_terminal or console.is_jupyter):
            print(f"{description}...", file=sys.stderr)
        self._progress = Progress(console=console, transient=True, disable=is_log)
        self._task = self._progress.add_task(description)
        self._progress.start()
        self.total = self._done = 0

    def __exit__(self, *_: object) -> None:
        self.close()

    def update(self, size: int) -> None:
        self._done += size
        if self._done > MAX_UNPACKED_BYTES:
            raise ValueError("it is larger than any data set")
        self._progress.update(self._task, completed=self._done, total=self.total or None)

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        if self._progress.live.is_started:
            self._progress.stop()
