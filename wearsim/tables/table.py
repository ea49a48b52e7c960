"""A delimited file's columns as numbers, quantities, times or text, with errors that name the line.

    table = read_table(path, lambda cells: find(cells, "power") is not None, "a 'power' column")
    seconds = table.seconds(table.column("time", "timestamp"))  # `time [s]`, `time_ms`, epoch or ISO
    watts = table.quantities(table.column("power"), "power")  # `Power (mW)`, `power_mw` or cells of `3 mW`

A missing value (an empty cell, `NaN`, `NA`) comes back as NaN, or as "" in text. `Table.require` refuses it.
"""

from __future__ import annotations

import os
import re
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from wearsim import units
from wearsim.errors import InputError, fold, unknown
from wearsim.tables import dates
from wearsim.tables.blocks import MISSING, RowBlock, parquet_blocks, text_blocks, too_many_cells
from wearsim.tables.decimals import decimal_mark, read_number
from wearsim.tables.headers import bearing, find, split_unit, unit_size
from wearsim.tables.opening import Readable, has_suffix
from wearsim.tables.text import NUMBER, Dialect, Test
from wearsim.tables.timestamps import DATE, DAY_NUMBERS, ZONE, TimeOrigin, clock_seconds, epoch_unit

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.float64]

PLAIN = Dialect()
_THREADS = min(os.cpu_count() or 1, 4)
_ANY_DATE = r"\d+[-/.] ?\w+[-/.] ?\d+|.*[a-zA-Z]{3}.* \d{4}"


def read_tables(
    path: Readable,
    is_header: Test,
    expected: str,
    text: Collection[str] = (),
    dialect: Dialect = PLAIN,
    is_row: Test | None = None,
    size: int = 2**22,
) -> Iterator[Table]:
    """The rows below the first line whose folded cells satisfy `is_header`, `size` characters at a time.

    `expected` describes that header if there is none. Naming the columns of `text` only saves time. If the
    dialect has names for the columns, the rows may instead start with the first line that `is_row`.
    """
    if has_suffix(path, ".parquet"):
        blocks = parquet_blocks(path, is_header, expected, size)
    else:
        blocks = text_blocks(path, dialect, is_header, is_row, expected, size)
    is_empty = True
    with closing(blocks):
        for table in _ahead(partial(Table, path, text=text, date_format=dialect.date_format), blocks):
            if len(table):
                is_empty = False
                yield table
    if is_empty:
        raise InputError(f"{path}:{table.head.line}: has no rows below the header")


def _ahead(parse: Callable[[RowBlock], Table], blocks: Iterator[RowBlock]) -> Iterator[Table]:
    """pandas parses without Python's lock, so it can work on the next blocks while one is in use."""
    yield parse(next(blocks))  # most files have no other
    with ThreadPoolExecutor(_THREADS) as pool:
        pending = deque(pool.submit(parse, block) for block in islice(blocks, _THREADS))
        while pending:
            pending.extend(pool.submit(parse, block) for block in islice(blocks, 1))
            yield pending.popleft().result()


def read_table(
    path: Readable,
    is_header: Test,
    expected: str = "the expected columns",
    text: Collection[str] = (),
    dialect: Dialect = PLAIN,
    is_row: Test | None = None,
) -> Table:
    """All the rows at once."""
    (table,) = read_tables(path, is_header, expected, text, dialect, is_row, sys.maxsize)
    return table


class Table:
    """Rows count from 0 and leave out the empty ones. Columns go by their folded names."""

    def __init__(
        self, path: Readable, block: RowBlock, text: Collection[str], date_format: str | None
    ) -> None:
        self.path, self.head, self.date_format, self._block = path, block.head, date_format, block
        self.headers, self.columns = block.head.cells, [fold(cell) for cell in block.head.cells]
        named = {find(self.columns, name) for name in text}
        self._as_typed = {index for index, column in enumerate(self.columns) if column in named}
        self._frame = block.parse(self._as_typed)
        self._lines = self._filled_rows()
        if len(self) < len(self._frame):
            self._frame = self._frame.iloc[self._lines]
        for extra in range(len(self.headers), self.head.width):
            if (filled := self._frame[extra].notna().to_numpy()).any():
                raise too_many_cells(path, self.head, self.line(int(filled.argmax())))

    def __len__(self) -> int:
        return len(self._lines)

    def line(self, row: int) -> int:
        return self._block.first_line + int(self._lines[row])

    def error(self, row: int | None, column: str | int, cause: str) -> InputError:
        """An error to raise about one cell, or about the header if `row` is None."""
        line = self.head.line if row is None else self.line(row)
        return InputError(f"{self.path}:{line}: column {self.headers[self.index(column)]!r}: {cause}")

    def refuse(self, bad: NDArray[np.bool_], column: str | int, cause: str) -> None:
        """Raise about the first of the `bad` rows, if any. `{}` in `cause` stands for the cell."""
        if bad.any():
            row = int(bad.argmax())
            raise self.error(row, column, cause.replace("{}", repr(self.texts(column)[row][:60])))

    def require(self, values: Floats, column: str | int) -> Floats:
        """`values`, which were read from `column`, provided that none is missing."""
        self.refuse(np.isnan(values), column, "the value is missing")
        return values

    def column(self, *names: str) -> str:
        """Like `find`, but there must be exactly one such column."""
        found = bearing(self.columns, names)
        if not found and not self.head.is_named and names[0] in map(str, range(1, len(self.columns) + 1)):
            found = [self.columns[int(names[0]) - 1]]
        if len(found) == 1:
            return found[0]
        problem = f"{len(found)} columns are named {split_unit(found[0])[0]!r}" if found else None
        problem = problem or unknown("column", names[0], filter(None, self.headers))
        raise InputError(f"{self.path}:{self.head.line}: {problem}")

    def unit(self, column: str | int) -> str | None:
        """The unit in the column's header or in the row below it, as typed."""
        return self.head.units[self.index(column)]

    def coded(self, column: str | int) -> tuple[NDArray[np.int64], list[str]]:
        """Each row's index into the column's different cells, and those cells. The last is ""."""
        index = self.index(column)
        if index not in self._as_typed:  # pandas has turned `007` into 7
            self._as_typed |= {index} | {i for i in range(self.head.width) if not self._is_parsed(i)}
            self._frame = self._block.parse(self._as_typed).iloc[self._lines]
        codes, cells = self._frame[index].factorize()
        codes, texts = codes.astype(np.int64), [cell.strip() for cell in cells]
        return codes % (len(texts) + 1), [*("" if text in MISSING else text for text in texts), ""]

    def texts(self, column: str | int) -> list[str]:
        codes, texts = self.coded(column)
        return [texts[code] for code in codes.tolist()]

    def numbers(self, column: str | int) -> Floats:
        if self._is_parsed(column):
            values: Floats = np.asarray(self._frame[self.index(column)].array, np.float64)
        else:
            mark = self.head.mark or decimal_mark(self.coded(column)[1])
            values = self._convert(column, partial(read_number, mark=mark, separator=self.head.separator))
        self.refuse(np.isinf(values), column, "{} is not a finite number")
        return values

    def quantities(self, column: str | int, dimension: str, unit: str | None = None) -> Floats:
        """The column in SI. Its unit is `unit`, or stands in the header or in every cell."""
        size = self._unit_size(column, dimension, unit)
        if size is not None:
            return self.numbers(column) * size if size >= 1 else self.numbers(column) / round(1 / size, 6)
        if self._is_numeric(column):
            example = {"duration": "s", "power": "mW"}.get(dimension) or next(iter(units.UNITS[dimension]))
            header = self.headers[self.index(column)]
            raise self.error(None, column, f"has no unit; name it as in '{header} ({example})'")
        return self._convert(column, lambda cell: units.quantity(cell, dimension))

    def clock(self, column: str | int, unit: str | None = None) -> TimeOrigin:
        """What `seconds` counts from."""
        cells, first = self._frame[self.index(column)], self._first_cell(column)
        if cells.dtype.kind in "Mm":
            return (
                TimeOrigin.COUNT
                if cells.dtype.kind == "m"
                else TimeOrigin.UTC
                if cells.dt.tz
                else TimeOrigin.LOCAL
            )
        if self._is_numeric(column) and not (self.date_format and self._is_date(first)):
            if unit in DAY_NUMBERS:
                return TimeOrigin.LOCAL
            return TimeOrigin.UTC if epoch_unit(self.numbers(column)[:1000]) else TimeOrigin.COUNT
        if re.match(r"\d+:", first) and not (self.date_format and self._is_date(first)):
            return TimeOrigin.DAY
        if self.date_format or re.match(_ANY_DATE, first[:60]):
            return TimeOrigin.UTC if re.search(ZONE, first) else TimeOrigin.LOCAL
        return TimeOrigin.COUNT

    def seconds(self, column: str | int, unit: str | None = None) -> Floats:
        """Times as seconds: from 1970 for dates and epoch times, from midnight for `7:30`, else as given."""
        if (cells := self._frame[self.index(column)]).dtype.kind in "Mm":
            return dates.from_1970(cells)
        first = self._first_cell(column)
        if self._is_numeric(column) and not (self.date_format and self._is_date(first)):
            if unit in DAY_NUMBERS:
                return (self.numbers(column) - DAY_NUMBERS[unit]) * 86400
            if not (unit or self.unit(column)):
                unit = epoch_unit(self.numbers(column))
            return self.quantities(column, "duration", unit)
        if (clock := self.clock(column)).is_dated:
            return self._dates(column, clock)
        if clock is TimeOrigin.DAY:
            return self._convert(column, clock_seconds)
        return self.quantities(column, "duration", None if unit in DAY_NUMBERS else unit)

    def index(self, column: str | int) -> int:
        return column if isinstance(column, int) else self.columns.index(self.column(column))

    def _filled_rows(self) -> NDArray[np.intp]:
        """A row of `NaN` is a sample that was lost; a row with nothing in it is no sample."""
        empty = self._frame[0].isna().to_numpy(copy=True)
        if empty.any():
            empty[empty] = self._frame[empty].isna().all(axis=1).to_numpy()
        return np.flatnonzero(~(self._block.blank(empty) if empty.any() else empty))

    def _is_parsed(self, column: str | int) -> bool:
        """Whether pandas read the column as numbers, and none of them may be a group of thousands."""
        ambiguous = self.head.separator == ";" and self.head.mark is None
        return self._frame[self.index(column)].dtype.kind in ("iu" if ambiguous else "iuf")

    def _first_cell(self, column: str | int) -> str:
        cells = self._frame[self.index(column)]
        return "0" if (first := cells.first_valid_index()) is None else str(cells.loc[first]).strip()

    def _is_numeric(self, column: str | int) -> bool:
        return bool(NUMBER.fullmatch(self._first_cell(column) or "0"))

    def _is_date(self, cell: str) -> bool:
        import pandas as pd

        return not np.isnan(dates.read_dates(pd.Series([cell]), self.date_format)[0])

    def _convert(self, column: str | int, read: Callable[[str], float]) -> Floats:
        """Read each different cell once, in the order of the rows, so that the first mistake is reported."""
        codes, texts = self.coded(column)
        values = np.full(len(texts), np.nan)
        for row in np.sort(np.unique(codes, return_index=True)[1]).tolist():
            if cell := texts[codes[row]]:
                try:
                    values[codes[row]] = read(cell)
                except ValueError as error:
                    raise self.error(row, column, str(error)) from None
        return values[codes]

    def _unit_size(self, column: str | int, dimension: str, unit: str | None) -> float | None:
        typed = [name for name in (unit, self.unit(column)) if name]
        try:
            sizes = {unit_size(name, dimension) for name in typed}
        except ValueError as error:
            raise self.error(None, column, str(error)) from None
        if len(sizes) > 1:
            raise self.error(None, column, f"is in {typed[1]}, but the settings say {typed[0]}")
        return sizes.pop() if sizes else None

    def _dates(self, column: str | int, clock: TimeOrigin) -> Floats:
        if self._is_parsed(column):  # as in 20240131130000
            self.coded(column)
        cells: pd.Series = self._frame[self.index(column)].astype("string[pyarrow]")
        if not self.date_format:
            if not re.match(DATE, self._first_cell(column)):
                cause = "{} is not an ISO date; write 2024-01-31 13:00:00, so that day and month are certain"
                self.refuse(cells.notna().to_numpy(), column, cause)
            if (seconds := dates.uniform_iso(cells, clock is TimeOrigin.UTC)) is not None:
                return seconds
        seconds = dates.read_dates(cells, self.date_format)
        unread = np.isnan(seconds)
        unread[unread] = ~cells[unread].fillna("").str.strip().isin(MISSING).to_numpy(bool)
        example = f"as {self.date_format}" if self.date_format else "such as 2024-01-31 13:00:00"
        self.refuse(unread, column, f"expected a date {example}, not {{}}")
        odd = cells.str.contains(ZONE, na=False).to_numpy(bool) != (clock is TimeOrigin.UTC)
        cause = "{} and the first date must both have a time zone, or neither"
        self.refuse(odd & ~np.isnan(seconds), column, cause)
        return seconds
