"""A file's rows in blocks, so that one of any length fits in memory."""

from __future__ import annotations

import io
import re
from collections.abc import Generator
from typing import IO, TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from wearsim.errors import InputError, fold
from wearsim.tables.headers import split_unit
from wearsim.tables.opening import Readable, as_bytes, as_text, check_expansion
from wearsim.tables.text import SPACE, Dialect, Head, NoHeader, Test, cells_of, find_head

if TYPE_CHECKING:
    import pandas as pd

MISSING = ("", "NaN", "nan", "NAN", "NA", "na", "N/A", "n/a", "#N/A", "null", "NULL")

_LONGEST_ROW = 2**24
_CACHED = 2**16  # characters, which are decoded without leaving the processor's cache


class RowBlock(Protocol):
    head: Head
    first_line: int

    def parse(self, as_typed: set[int]) -> pd.DataFrame:
        """A row for each line, and columns that count from 0. Those of `as_typed` are text."""

    def blank(self, empty: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Which of the `empty` rows have nothing written in them, not even `NaN`."""


def text_blocks(
    path: Readable, dialect: Dialect, is_header: Test, is_row: Test | None, expected: str, size: int
) -> Generator[RowBlock, None, None]:
    with as_text(path, dialect.encoding) as file:
        head, line, text = find_head(path, file, dialect, is_header, is_row, expected)
        text += _next_lines(file, size)
        while True:
            if '"' in text and text.count('"') % 2:  # the block must not end within a cell
                for _ in range(1000):
                    text += (more := file.readline(_LONGEST_ROW))
                    if more.count('"') % 2:
                        break
            block = _Lines(path, head, line, _without_remarks(text, head, dialect).encode())
            text = ""
            yield block
            line += block.lines
            if not (text := _next_lines(file, size)):
                return


def _next_lines(file: IO[str], size: int) -> str:
    pieces = []
    while size > 0 and (piece := file.read(min(size, _CACHED))):
        pieces.append(piece)
        size -= len(piece)
    return "".join([*pieces, file.readline(_LONGEST_ROW)])


def _without_remarks(text: str, head: Head, dialect: Dialect) -> str:
    """Comments become empty lines, so that the others keep their numbers."""
    if any(mark in text for mark in dialect.comment or "#%"):
        text = re.sub(rf"(?m)^{dialect.comment_mark}.*", "", text)
    return re.sub(r"(?m); *$", "", text) if head.is_closed else text


class _Lines:
    def __init__(self, path: Readable, head: Head, first_line: int, content: bytes) -> None:
        self.path, self.head, self.first_line, self._content = path, head, first_line, content
        self.lines = int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))

    def parse(self, as_typed: set[int]) -> pd.DataFrame:
        import pandas as pd

        if not self._content or self._content.isspace():
            return pd.DataFrame(columns=range(self.head.width))
        first = self._content[:100_000].partition(b"\n")[0].decode(errors="ignore")
        if len(next(cells_of([first], self.head.separator))) > self.head.width:  # pandas would cut it short
            raise too_many_cells(self.path, self.head, self.first_line)
        try:
            return pd.read_csv(
                io.BytesIO(self._content),
                sep=r"\s+" if self.head.separator == SPACE else self.head.separator,
                decimal="," if self.head.mark == "," != self.head.separator else ".",
                names=range(self.head.width),
                index_col=False,
                dtype=dict.fromkeys(as_typed, str),
                na_values=MISSING,
                keep_default_na=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
            )
        except (pd.errors.ParserError, OverflowError) as error:
            if match := re.search(r"fields in line (\d+)", str(error)):
                raise too_many_cells(self.path, self.head, self.first_line - 1 + int(match[1])) from None
            cause = f"a row from line {self.first_line:,} on is malformed"
            if isinstance(error, OverflowError):
                cause = f"a number from line {self.first_line:,} on is too large"
            elif "EOF inside" in str(error):
                cause = "a quote is never closed"
            raise InputError(f"{self.path}: cannot be read as a table: {cause}") from None

    def blank(self, empty: NDArray[np.bool_]) -> NDArray[np.bool_]:
        content = np.frombuffer(self._content, np.uint8)
        starts = np.r_[0, np.flatnonzero(content[:-1] == ord("\n")) + 1]
        is_written = np.logical_or.reduceat(
            content >= ord("A"), starts
        )  # every word for "missing" has a letter
        return empty & ~is_written[: len(empty)]


def too_many_cells(path: Readable, head: Head, line: int) -> InputError:
    hint = "; with decimal commas, separate the cells with ';'" if head.separator == "," else ""
    first = "header" if head.is_named else "first row"
    return InputError(f"{path}:{line}: has more cells than the {first}'s {len(head.cells)}{hint}")


def parquet_blocks(
    path: Readable, is_header: Test, expected: str, size: int
) -> Generator[RowBlock, None, None]:
    """Rows have the numbers that they would have as lines below a header."""
    import pyarrow
    from pyarrow import parquet

    with as_bytes(path) as (file, packed):
        try:
            content = parquet.ParquetFile(file, pre_buffer=False)
            cells, rows, line = content.schema_arrow.names, content.metadata.num_rows, 2
            check_expansion(path, packed, rows * len(cells))
            if not is_header(list(map(fold, cells))):
                raise NoHeader(f"{path}: found no header with {expected}; it has {', '.join(cells)[:120]}")
            if not rows:
                raise InputError(f"{path}: has no rows")
            head = Head(cells, [split_unit(cell)[1] for cell in cells], 1, True, [], mark=".")
            for batch in content.iter_batches(max(min(size // 8 // len(cells), rows), 1)):
                yield _Typed(head, line, batch.to_pandas(ignore_metadata=True))
                line += len(batch)
        except pyarrow.ArrowException:
            raise InputError(
                f"{path}: cannot be read as Parquet; it is damaged, or of another format"
            ) from None


class _Typed:
    def __init__(self, head: Head, first_line: int, frame: pd.DataFrame) -> None:
        self.head, self.first_line = head, first_line
        self._frame = frame.set_axis(range(len(head.cells)), axis=1)

    def parse(self, as_typed: set[int]) -> pd.DataFrame:
        kinds = [dtype.kind for dtype in self._frame.dtypes]
        texts = as_typed | {index for index, kind in enumerate(kinds) if kind not in "iufMm"}
        return self._frame.astype(dict.fromkeys(texts, "string"))

    def blank(self, empty: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.zeros_like(empty)
