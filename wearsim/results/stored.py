"""Writing a result's tables and reading them back, so that a part is never taken for the whole."""

import codecs
import hashlib
import json
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from gzip import BadGzipFile
from pathlib import Path
from typing import Any

import pandas as pd

from wearsim.errors import InputError
from wearsim.results.files import as_csv, read_csv, write_csv
from wearsim.results.folder import MANIFEST, manifest
from wearsim.results.implied import ONLY_IN_PART


def write_tables(tables: Mapping[str, pd.DataFrame], folder: Path) -> dict[str, Any]:
    """Gives each table's extent, by which `read_tables` knows that it is whole."""
    extents = {}
    for name, table in tables.items():
        write_csv(table, folder / f"{name}.csv")
        extents[name] = {"rows": len(table), "last": _last_cell(as_csv(table.tail(1)))}
    return extents


@contextmanager
def reading(path: Path, kind: str = "wearsim") -> Iterator[Path]:
    """Blame `path` for what goes wrong while a result is read."""
    try:
        yield path
    except (ValueError, KeyError, TypeError, AttributeError, EOFError, BadGzipFile, zlib.error):
        raise InputError(f"{path}: cut short or damaged; restore it, or run again") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; is {path.parent} the output of {kind}?") from None


def read_header(path: Path, kind: str, latest_format: int) -> dict[str, Any]:
    """The JSON file that gives a result's format."""
    with reading(path, kind):
        header: dict[str, Any] = json.loads(path.read_bytes())
        if header["format"] > latest_format:
            raise InputError(
                f"{path}: made by a later wearsim ({path.stem} format {header['format']}); upgrade"
            )
    return header


def read_tables(
    folder: Path,
    texts: Mapping[str, tuple[str, ...]],
    extents: Mapping[str, Any] | None,
    implied: Callable[[dict[str, pd.DataFrame]], Mapping[str, bool]],
) -> dict[str, Any]:
    """The tables that `texts` names, with their columns of text. One that was cut short is refused.

    Where no `extents` were stored, `implied` says which tables agree with the rest of the result.
    """
    tables, digests = {}, manifest(folder)
    for name, columns in texts.items():
        with reading(folder / f"{name}.csv") as path:
            tables[name] = read_csv(path, columns)
            if not _ends_whole(path.read_text(encoding="utf-8"), tables[name], extents and extents[name]):
                raise _cut_short(path)
    if extents is None:
        with reading(folder):
            agreeing = implied(tables)
        for name, table in tables.items():
            path = folder / f"{name}.csv"
            if not agreeing[name]:
                raise _cut_short(path)
            if name in ONLY_IN_PART and _differs(path, table, digests.get(path.name)):
                raise InputError(
                    f"{path}: cut short or edited; restore it or, if it is whole, delete {MANIFEST}"
                )
    return tables


def _last_cell(text: str) -> str:
    return text.rstrip("\n").rpartition("\n")[2].rpartition(",")[2]


def _ends_whole(text: str, table: pd.DataFrame, extent: Mapping[str, Any] | None) -> bool:
    line = text.rstrip("\n").rpartition("\n")[2]
    is_continued = line.count('"') % 2  # from a quoted cell with a line break
    if not is_continued and line.count(",") < len(table.columns) - 1:
        return False
    if not extent:
        return text.endswith("\n")
    # Some editors drop the last line break.
    return len(table) >= extent["rows"] and (text.endswith("\n") or _last_cell(text) == extent["last"])


def _differs(path: Path, table: pd.DataFrame, digest: str | None) -> bool:
    """From the manifest. That says nothing of a file that a spreadsheet saved again, and perhaps rounded."""
    content = path.read_bytes()
    if digest is None or b"\r" in content or content.startswith(codecs.BOM_UTF8):
        return False
    return digest not in (hashlib.sha256(form).hexdigest() for form in (content, as_csv(table).encode()))


def _cut_short(path: Path) -> InputError:
    return InputError(f"{path}: cut short: its last rows are missing or incomplete; restore it, or run again")
