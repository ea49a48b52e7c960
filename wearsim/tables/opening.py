"""Opening a file as text, whether it is plain, gzipped or a workbook."""

import csv
import gzip
import io
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, Literal, Protocol
from zipfile import BadZipFile, ZipFile

from wearsim.errors import InputError

MAX_EXPANSION = 200  # times its own size, for a file that unpacks to more than SMALL_ARCHIVE_BYTES
SMALL_ARCHIVE_BYTES = 50 * 10**6


class Readable(Protocol):
    """A path, or a member of an archive. `str` gives its name for messages."""

    def open(self, mode: Literal["rb"], /) -> IO[bytes]: ...


def has_suffix(path: Readable, *suffixes: str) -> bool:
    return str(path).lower().endswith(suffixes)


def check_expansion(path: Readable, packed: int, unpacked: float) -> None:
    if unpacked > (limit := max(packed * MAX_EXPANSION, SMALL_ARCHIVE_BYTES)):
        raise InputError(
            f"{path}: unpacks to more than the limit of {limit / 1e6:,.0f} MB; "
            "if you trust it, save it as plain CSV"
        )


@contextmanager
def as_bytes(path: Readable) -> Iterator[tuple[IO[bytes], int]]:
    """The open file and its size."""
    try:
        with path.open("rb") as file:
            size = file.seek(0, io.SEEK_END) if file.seekable() else 0
            if size:
                file.seek(0)
            yield file, size
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "is damaged, cut short, or not packed as its name says"
        raise InputError(f"{path}: {cause}") from None


@contextmanager
def as_text(path: Readable, encoding: str | None) -> Iterator[IO[str]]:
    with as_bytes(path) as (file, size):
        try:
            if has_suffix(path, ".xlsx"):
                yield io.StringIO(_first_sheet(path, file, size))
            else:
                content: Any = _Gunzipped(path, file, size) if has_suffix(path, ".gz") else file
                yield io.TextIOWrapper(content, encoding=encoding or "utf-8-sig")
        except (UnicodeError, csv.Error):
            raise NotText(f"{path}: is not {encoding or 'UTF-8'} text; save it as CSV in UTF-8") from None


class NotText(InputError):
    pass


class _Gunzipped(gzip.GzipFile):
    def __init__(self, path: Readable, file: IO[bytes], size: int) -> None:
        super().__init__(fileobj=file, mode="rb")
        self._path, self._size = path, size

    def read1(self, size: int = -1) -> bytes:
        check_expansion(self._path, self._size, self.tell())
        return super().read1(min(size, 2**20))


def _first_sheet(path: Readable, file: IO[bytes], size: int) -> str:
    """As tab-separated text, so that a title or a row of units is read as in any other file."""
    import pandas as pd

    try:
        check_expansion(path, size, sum(member.file_size for member in ZipFile(file).infolist()))
        with warnings.catch_warnings(action="ignore"):  # of styles, which are not read
            sheet = pd.read_excel(file, header=None, dtype=object, na_filter=False, engine="openpyxl")
    except (BadZipFile, KeyError, IndexError, ValueError, TypeError, SyntaxError):
        raise InputError(f"{path}: cannot be read as a workbook; save it again as .xlsx, or as CSV") from None
    return sheet.to_csv(sep="\t", header=False, index=False, lineterminator="\n")
