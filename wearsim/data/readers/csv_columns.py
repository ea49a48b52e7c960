"""One file's table: where it starts, what the lines above it state, and which columns hold what."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wearsim import units
from wearsim.data import formats
from wearsim.data.dataset import Channel
from wearsim.data.files import File
from wearsim.data.formats import Signal
from wearsim.data.mapping import Mapping
from wearsim.data.names import tidy
from wearsim.errors import InputError, fold
from wearsim.scenario.exports import Stated
from wearsim.tables import dates
from wearsim.tables.blocks import MISSING
from wearsim.tables.headers import bearing, find, split_unit
from wearsim.tables.opening import NotText
from wearsim.tables.sensor_units import Unit, is_known, sensor_unit
from wearsim.tables.table import Table, read_tables
from wearsim.tables.text import NUMBER, NoHeader, is_statement
from wearsim.tables.timestamps import TimeOrigin

# The columns that play each role if the scenario names none.
USUAL = {
    "time": ("time", "timestamp"),
    "label": ("label", "activity"),
    "subject": ("subject", "subject_id", "participant"),
    "recording": ("recording",),
}
_USUAL_RATE = re.compile(
    r"(?:date format \S+ at|(?:sampl(?:e|ing)|output|measurement)[ _]?(?:rate|frequency))\W{0,6}(\d+(?:[.,]\d+)?) ?Hz",
    re.IGNORECASE,
)


class Axes(NamedTuple):
    """Where a signal is, and how its numbers become values: (number - zero) × factor."""

    columns: list[int]
    zeros: list[float]
    factors: list[float]
    unit: Unit | None


def field(file: File, name: str) -> str | None:
    value = file.match.groupdict().get(name)
    return value and tidy(value)


def role_names(role: str, named: str | None) -> tuple[str, ...]:
    return USUAL[role] if named is None else () if fold(named) == "none" else (named,)


def role_column(table: Table, role: str, named: str | None) -> str | None:
    """The column in `role`. One that the scenario names must be there."""
    names = role_names(role, named)
    return table.column(*names) if names and (named or find(table.columns, *names)) else None


def tables(file: File, mapping: Mapping, wanted: list[Signal]) -> Iterator[Table]:
    settings = mapping.settings
    names = list(dict.fromkeys(name for signal in wanted for name in signal.columns))
    # Under a format a file may hold any one of the signals.
    choices = [signal.columns for signal in wanted] if settings.format else [tuple(names)]
    dialect = formats.dialect(settings, "data")
    stated = settings.stated or Stated()
    lines = [_line(place) for place in (stated.rate, stated.date_format, *(stated.start or ())) if place]
    dialect = dialect._replace(statements=max(lines, default=0))

    def is_header(cells: list[str]) -> bool:
        if dialect.names is not None and all(name.isdecimal() for name in names):
            return False
        # Half will do, so that a misspelt column is reported by name.
        return any(
            2 * sum(bool(_bearing(cells, name, mapping)) for name in each) >= len(each) for each in choices
        )

    def is_row(cells: list[str]) -> bool:
        named = dict(zip(map(fold, dialect.names or ()), cells, strict=False))
        named |= {str(place): cell for place, cell in enumerate(cells, 1)}
        for columns in choices:
            found = [named.get(find(named, name, split_unit(name)[0]) or "", "") for name in columns]
            # Most will do, so that a mistake in the first row is reported and not taken for a title.
            if 2 * sum(bool(NUMBER.fullmatch(cell)) or cell in filter(None, MISSING) for cell in found) > len(
                found
            ):
                return True
        return False

    text = [
        name
        for role in ("label", "subject", "recording")
        for name in role_names(role, getattr(settings, role))
    ]
    text += [coding.name for coding in (settings.node_column, settings.signal_column) if coding]
    listed = ", ".join(names[:6]) + ", ..." * (len(names) > 6)
    try:
        yield from read_tables(file, is_header, f"the columns {listed}", text, dialect, is_row)
    except NotText as error:
        raise InputError(f"{error}, or name its encoding in data.encoding") from None
    except NoHeader as error:
        hint = "; for a file without a header, set data.header" * (
            dialect.names is None and not settings.format
        )
        raise InputError(f"{error}{hint}") from None


def _bearing(columns: list[str], name: str, mapping: Mapping) -> list[str]:
    """In a format, `x (g)` is the column `x` in any unit of acceleration."""
    found = bearing(columns, [name])
    bare, unit = split_unit(name)
    if found or not (unit and mapping.settings.format):
        return found
    measure = sensor_unit(unit)[1].dimension
    typed = {column: split_unit(column)[1] or "" for column in bearing(columns, [bare])}
    return [column for column in typed if sensor_unit(typed[column])[1].dimension == measure]


def signals(table: Table, mapping: Mapping, wanted: list[tuple[Channel, Signal]]) -> dict[Channel, Axes]:
    """Where the `wanted` signals are. Under a format, some may be in other files."""
    usual = _usual_signals(table, mapping)
    meanings = {column: signal for signal, columns in usual.items() for column in columns}
    found: dict[Channel, Axes] = {}
    for channel, signal in wanted:
        if not mapping.settings.columns:
            columns = usual.get(signal)
        elif mapping.settings.format and wanted[1:] and not any(_has(table, name) for name in signal.columns):
            columns = None
        else:
            columns = [table.index(name) for name in signal.columns]
        if columns:
            found[channel] = _axes(table, mapping, channel, columns, meanings)
    if wanted and not found:
        for name in wanted[0][1].columns:
            table.column(name)
        raise InputError(
            f"{table.path}:{table.head.line}: has none of the signals of {mapping.settings.format}"
        )
    return found


def _has(table: Table, name: str) -> bool:
    by_position = not table.head.is_named and name.isdecimal() and 0 < int(name) <= len(table.columns)
    return by_position or find(table.columns, name) is not None


def _usual_signals(table: Table, mapping: Mapping) -> dict[Signal, list[int]]:
    fitting: dict[str, tuple[Signal, list[int]]] = {}
    strays: dict[str, int] = {}
    for signal in mapping.preset.signals_in(str(table.path)):
        names = [next(iter(_bearing(table.columns, name, mapping)), name) for name in signal.columns]
        if signal.name in fitting or not all(_has(table, name) for name in names):
            continue
        for name in signal.columns:
            if len(_bearing(table.columns, name, mapping)) > 1:
                table.column(name)  # raises
        columns = [table.index(name) for name in names]
        is_stated = table.unit(columns[0]) or mapping.unit(tidy(signal.name), str(table.path))
        if signal.within and not is_stated and not _is_within(table, columns, *signal.within):
            strays[signal.name] = columns[0]
        else:
            fitting[signal.name] = signal, columns
    for name in strays.keys() - fitting.keys() if not mapping.settings.units else ():
        cause = f"the values are out of range for {name} in {mapping.settings.format}; give its unit in data.units"
        raise table.error(None, strays[name], cause)
    return dict(fitting.values())


def _is_within(table: Table, columns: list[int], lowest: float, highest: float) -> bool:
    """A few glitches say nothing about the unit."""
    values = np.concatenate([table.numbers(column)[:20_000] for column in columns])
    return bool(np.mean((values < lowest) | (values > highest)) < 0.05)


def _axes(
    table: Table, mapping: Mapping, channel: Channel, columns: list[int], meanings: dict[int, Signal]
) -> Axes:
    """The file's own word on the unit comes first, then the scenario's, then the format's."""
    typed = [_stated_unit(table, column, channel.signal) for column in columns]
    if len(set(typed)) > 1:  # as in acc[0], acc[1]
        typed = [each if each and is_known(each) else None for each in typed]
    given = mapping.unit(channel.signal, str(table.path))
    zeros, sizes = [], []
    for column, stated in zip(columns, typed, strict=True):
        meaning = meanings.get(column)
        own = stated if stated and (is_known(stated) or not given) else given
        zeros.append(meaning.zero if meaning and not own else 0)
        if unit := own or (meaning and meaning.unit):
            sizes.append(sensor_unit(unit, channel.signal))
    if len(sizes) < len(columns) or len({unit.dimension for _, unit in sizes}) > 1:
        return Axes(columns, zeros, [1] * len(columns), None)  # the signal is a mixture
    first = sizes[0][1]
    return Axes(columns, zeros, [factor * unit.size / first.size for factor, unit in sizes], first)


def _stated_unit(table: Table, column: int, signal: str) -> str | None:
    """A suffix counts only if it is a sensor's unit, and the g of `x_g` may stand for the gyroscope."""
    unit, header = table.unit(column), table.headers[column]
    if unit and split_unit(header)[1] == unit and not header.endswith((")", "]")):
        return unit if is_known(unit) and not (unit.lower() == "g" and signal.startswith("gyr")) else None
    return unit


def _line(place: str) -> int:
    return 0 if "{}" in place else int(place.split()[1])


def _stated(table: Table, place: str) -> str | None:
    above = table.head.above
    if number := _line(place):
        line = "".join(list(filter(is_statement, above))[number - 1 : number])
        return line.split(table.head.separator if table.head.separator in line else "\n")[0].strip(' "\n')
    before, after = (r"[\s,;:\"]*".join(map(re.escape, part.split())) for part in place.split("{}"))
    pattern = rf"(?i){before}[ \t,;:\"]*((?:[^\s,;\"]|,(?=\d))+{'?' if after else ''}(?: [AP]M)?) *{after}"
    return next((found[1] for line in above if (found := re.search(pattern, line))), None)


def stated_rate(table: Table, stated: Stated | None) -> float | None:
    if stated and stated.rate:
        text = _stated(table, stated.rate)
    else:
        text = next((found[1] for line in table.head.above if (found := _USUAL_RATE.search(line))), None)
    if text is None:
        return None
    try:
        if 1e-6 <= (rate := units.number(text.lower().removesuffix("hz"))) <= 1e6:
            return rate
    except ValueError:
        pass
    raise InputError(f"{table.path}: the lines above the table give {text[:40]!r} as the rate in Hz")


def stated_date_format(table: Table, stated: Stated | None) -> str | None:
    if not (text := stated and stated.date_format and _stated(table, stated.date_format)):
        return None
    try:
        dates.directives(text)
    except ValueError as error:
        raise InputError(f"{table.path}: {error}") from None
    return text


def stated_start(table: Table, stated: Stated | None) -> tuple[float, TimeOrigin]:
    import pandas as pd

    parts = [_stated(table, place) for place in (stated and stated.start) or ()]
    if not parts or None in parts:
        return 0, TimeOrigin.COUNT
    text = " ".join(map(str, parts))
    if NUMBER.fullmatch(text) and 1e8 <= (start := float(text.replace(",", ".").replace("−", "-"))) < 1e10:
        return start, TimeOrigin.UTC
    if np.isnan(start := dates.read_dates(pd.Series([text]), table.date_format)[0]):
        expected = f"a date as {table.date_format}" if table.date_format else "a date or an epoch time"
        raise InputError(
            f"{table.path}: the lines above the table give {text[:40]!r} as the start, not {expected}"
        )
    return float(start), TimeOrigin.LOCAL
