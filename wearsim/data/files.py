"""Finding a source's files in a folder and in archives. Archives are read in place, never extracted."""

import io
import lzma
import os
import re
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Literal, NamedTuple
from zipfile import BadZipFile, ZipFile

from wearsim.data import limits
from wearsim.data.names import natural
from wearsim.errors import InputError
from wearsim.tables.opening import MAX_EXPANSION, SMALL_ARCHIVE_BYTES

# zipfile reports encryption as a RuntimeError, and damage as any of the others.
ARCHIVE_ERRORS = (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error, lzma.LZMAError)
_OPEN_ARCHIVES = 8

Chain = tuple[str, ...]  # a path on disk, then a member of each archive in turn


class DamagedArchive(InputError):
    def __init__(self, message: str, path: str = "") -> None:
        super().__init__(message)
        self.path = Path(path)  # on disk


class FileSearch(NamedTuple):
    root: Path
    pattern: str  # how the wanted paths end, in lower case
    archives: str | None  # likewise for the archives to look into

    def match(self, path: str) -> re.Match[str] | None:
        return re.search(f"(?:^|(?<=/))(?:{self.pattern})$", path.lower())

    def is_archive(self, path: str) -> bool:
        return bool(self.archives and re.search(f"(?:{self.archives})$", path.lower()))

    def on_disk(self) -> list[str]:
        """The matching files and the archives, without opening any."""
        paths = _walk(self.root) if self.root.is_dir() else [self.root.as_posix()] * self.root.is_file()
        return sorted(path for path in paths if self.match(path) or self.is_archive(path))


class File(NamedTuple):
    chain: Chain
    match: re.Match[str]
    shelf: "_Shelf"

    def __str__(self) -> str:
        return "/".join(self.chain)

    def open(self, mode: Literal["rb"] = "rb", /) -> IO[bytes]:
        return io.BytesIO(self.read()) if self.chain[1:] else Path(self.chain[0]).open(mode)

    def read(self) -> bytes:
        with _reading(self.chain):
            if not self.chain[1:]:
                return Path(self.chain[0]).read_bytes()
            archive = self.shelf.archive(self.chain[:-1])
            with archive.open(self.chain[-1]) as member:
                return member.read(archive.getinfo(self.chain[-1]).file_size)


@contextmanager
def opened(search: FileSearch) -> Iterator[list[File]]:
    """The files that `search` finds, in the natural order of their paths."""
    with ExitStack() as stack:
        shelf = _Shelf()
        stack.callback(shelf.close)
        chains = [chain for path in search.on_disk() for chain in _contents(path, search, shelf)]
        files = [File(chain, match, shelf) for chain in chains if (match := search.match("/".join(chain)))]
        yield sorted(files, key=lambda file: natural(file.match.string))


def distinct(files: list[File]) -> list[File]:
    """One file for each value of the pattern's groups, as an archive often lies beside its contents."""
    chosen: dict[tuple[str, ...], File] = {}
    for file in sorted(files, key=lambda file: len(file.chain)):
        chosen.setdefault(file.match.groups(""), file)
    return [chosen[groups] for groups in sorted(chosen, key=lambda groups: natural("/".join(groups)))]


def check_unpacked(path: object, packed: int, members: list[int]) -> None:
    """Refuse an archive of `packed` bytes by the sizes that its `members` unpack to."""
    allowed = min(max(packed * MAX_EXPANSION, SMALL_ARCHIVE_BYTES), limits.MAX_UNPACKED_BYTES)
    for size, limit in ((sum(members), allowed), (max(members, default=0), limits.MAX_MEMBER_BYTES)):
        if size > limit:
            raise InputError(
                f"{path}: unpacks to {size / 1e6:,.0f} MB, over the limit of {limit / 1e6:,.0f} MB; "
                "if you trust it, unpack it yourself"
            )
    if len(members) > limits.MAX_FILES:
        raise InputError(f"{path}: holds more than the limit of {limits.MAX_FILES:,} files")


def _is_clutter(name: str) -> bool:
    return name == "__MACOSX" or (name.startswith(".") and name not in (".", ".."))


def _walk(root: Path) -> list[str]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    paths: list[str] = []
    visited = set()
    for folder, folders, names in os.walk(root, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not _is_clutter(name))
        prefix = Path(folder).as_posix()
        paths += [f"{prefix}/{name}" for name in names if not _is_clutter(name)]
        if len(paths) > limits.MAX_FILES:
            raise InputError(f"{root}: holds more than the limit of {limits.MAX_FILES:,} files")
    return paths


def _contents(path: str, search: FileSearch, shelf: "_Shelf") -> Iterator[Chain]:
    sizes: list[int] = []  # of the members at every depth
    pending: list[Chain] = [(path,)]
    while pending:
        chain = pending.pop()
        if not search.is_archive(chain[-1]):
            yield chain
            continue
        if len(chain) > limits.MAX_ARCHIVE_DEPTH:
            raise InputError(f"{path}: nests archives deeper than the limit of {limits.MAX_ARCHIVE_DEPTH}")
        with _reading(chain):
            members = [
                member for member in shelf.archive(chain).infolist() if not member.filename.endswith("/")
            ]
            sizes += [member.file_size for member in members]
            check_unpacked(path, Path(path).stat().st_size, sizes)
        names = dict.fromkeys(member.filename for member in members)
        pending += [(*chain, name) for name in names if not any(map(_is_clutter, name.split("/")))]


@contextmanager
def _reading(chain: Chain) -> Iterator[None]:
    try:
        yield
    except ARCHIVE_ERRORS as error:
        if cause := getattr(error, "strerror", None):
            raise InputError(f"{'/'.join(chain)}: {cause}") from None
        cause = "the archive is damaged, has a password, or is packed in an unusual way"
        raise DamagedArchive(f"{'/'.join(chain)}: {cause}", chain[0]) from None


class _Shelf:
    """Keeps the last few archives open. A data set may have more than a process is allowed to hold."""

    def __init__(self) -> None:
        self._open: dict[Chain, tuple[ZipFile, ExitStack]] = {}

    def archive(self, chain: Chain) -> ZipFile:
        self._open[chain] = self._open.pop(chain) if chain in self._open else self._opened(chain)
        if len(self._open) > _OPEN_ARCHIVES:
            self._open.pop(next(iter(self._open)))[1].close()
        return self._open[chain][0]

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1][1].close()

    def _opened(self, chain: Chain) -> tuple[ZipFile, ExitStack]:
        with ExitStack() as stack:
            source: str | IO[bytes] = chain[0]
            if chain[1:]:  # seeking in a compressed member starts it over, so it goes to a nameless file
                source = copy = stack.enter_context(tempfile.TemporaryFile())
                with self.archive(chain[:-1]).open(chain[-1]) as member:
                    while block := member.read(2**20):
                        copy.write(block)
            return stack.enter_context(ZipFile(source)), stack.pop_all()
