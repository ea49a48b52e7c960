"""Numbers from files, checked the same way by every reader."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wearsim.data.files import File
from wearsim.data.limits import MAX_MAGNITUDE
from wearsim.data.streams import Values
from wearsim.errors import InputError
from wearsim.tables.table import Table


def lines_of(file: File) -> list[str]:
    # A byte that is not UTF-8 is harmless in a comment, and is reported where a number should be.
    return file.read().decode("utf-8-sig", errors="replace").splitlines()


def read_matrix(file: File, columns: int, separator: str | None = None, skip: int = 0) -> NDArray[np.float64]:
    """A file of nothing but numbers after `skip` lines, as (row, column). The default separator is white space."""
    lines = lines_of(file)[skip:]
    try:
        with warnings.catch_warnings(action="ignore"):  # of an empty file
            matrix = np.loadtxt(filter(str.strip, lines), delimiter=separator, comments=None, ndmin=2)
        if matrix.size and matrix.shape[1] == columns and not (np.abs(matrix) > MAX_MAGNITUDE).any():
            return matrix
    except ValueError:
        pass
    for number, line in enumerate(lines, skip + 1):
        if line.strip() and len(row := parse_row(line.split(separator), f"{file}:{number}")) != columns:
            raise InputError(f"{file}:{number}: expected {columns} numbers, not {len(row)}")
    raise InputError(f"{file}: holds no rows of plain numbers")


def check_whole(file: File, rows: NDArray[np.float64]) -> None:
    """For a data set of integers, in which a fraction means another unit or a point between thousands."""
    if (fractional := rows % 1 > 0).any():
        row, column = np.argwhere(fractional)[0]
        raise InputError(
            f"{file}: row {row + 1} has a fraction, {rows[row, column]}, but the readings are whole. "
            "A spreadsheet may have put points between thousands; use the original file, or source: csv"
        )


def check_onward(file: File, times: NDArray[np.float64]) -> None:
    if not (onward := np.diff(times, prepend=-np.inf) >= 0).all():
        raise InputError(f"{file}: the time in row {onward.argmin() + 1} is missing or goes back")


def parse_row(cells: Sequence[str], place: str) -> NDArray[np.float64]:
    try:
        row = np.array(cells, dtype=np.float64)
    except ValueError as error:
        raise InputError(f"{place}: expected a number, not {str(error).partition(': ')[2][:60]}") from None
    if (huge := np.abs(row) > MAX_MAGNITUDE).any():
        raise InputError(f"{place}: {cells[int(huge.argmax())].strip()[:60]!r} is too large for a sample")
    return row


def samples(table: Table, columns: Sequence[str | int]) -> Values:
    """The columns as (axis, sample)."""
    values = np.empty((len(columns), len(table)), np.float32)
    for axis, column in enumerate(columns):
        numbers = table.numbers(column)
        if max(np.fmax.reduce(numbers), -np.fmin.reduce(numbers)) > MAX_MAGNITUDE:
            table.refuse(np.abs(numbers) > MAX_MAGNITUDE, column, "{} is too large for a sample")
        values[axis] = numbers
    return values
