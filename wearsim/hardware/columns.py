"""The columns that power logs and traces share."""

import numpy as np
from numpy.typing import NDArray

from wearsim.errors import InputError
from wearsim.scenario.fields import LONGEST_TIME
from wearsim.tables.headers import find
from wearsim.tables.table import Floats, Table
from wearsim.tables.timestamps import TimeOrigin

TIME = ("time", "timestamp", "#timestamp", "elapsed", "seconds", "t", "datetime", "date")
POWER = ("power", "watts")
CURRENT = ("current",)
VOLTAGE = ("voltage", "bus voltage", "busvoltage", "vbus", "supply voltage", "load voltage", "loadvoltage")
NODE = (
    "node",
    "sensor",
    "device",
    "node id",
    "sensor id",
    "device id",
    "node name",
    "sensor name",
    "device name",
)
START = ("start", "begin", "from")
END = ("end", "stop", "to", "until")
DURATION = ("duration", "length")
_MOST_WATTS = 100
_HOLE = 10  # usual steps between two rows
_NAMED_AFTER_THEIR_UNIT = {"seconds": "s", "watts": "W"}


def has(cells: list[str], *columns: tuple[str, ...]) -> bool:
    """Whether a header has each of `columns`, under any of its names."""
    return all(find(cells, *names) for names in columns)


def seconds(table: Table, *names: str) -> Floats:
    column = table.column(*names)
    times = table.require(table.seconds(column, _NAMED_AFTER_THEIR_UNIT.get(column)), column)
    table.refuse(np.abs(times) > LONGEST_TIME, column, "{} is more than 100 years; check the unit")
    return times


def rising_seconds(table: Table) -> Floats:
    """Rows that share a coarse time stamp are spread evenly over its tick."""
    column, times = table.column(*TIME), seconds(table, *TIME)
    if find(table.columns, *NODE):
        nodes = table.coded(node := table.column(*NODE))[0]
        table.refuse(nodes != nodes[0], node, "{} is a second device; give each its own file")
    if table.clock(column) is TimeOrigin.DAY:
        times = times + 86400 * np.cumsum(np.diff(times, prepend=times[0]) < -43200)
    steps = np.diff(times, prepend=-np.inf)
    firsts = np.flatnonzero(steps)
    is_coarse = 1 < len(firsts) <= 0.9 * len(times)
    table.refuse(steps < 0 if is_coarse else steps <= 0, column, "{} is not after the row before")
    if not is_coarse:
        return times
    counts, ticks = np.diff(firsts, append=len(times)), np.diff(times[firsts], append=np.inf)
    tick = float(np.median(ticks[:-1]))
    is_last = ticks > 1.5 * tick
    # Logging starts and stops within a tick, which then has fewer rows, not slower ones.
    is_first = np.r_[True, is_last[:-1]]
    places = np.where(is_first | is_last, np.maximum(counts, np.median(counts)), counts)
    step, late = np.where(is_last, tick, ticks) / places, np.where(is_first & ~is_last, places - counts, 0)
    within = np.arange(len(times)) - np.repeat(firsts - late, counts)
    return np.asarray(times + within * np.repeat(step, counts))


def row_ends(seconds: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """Until when each row holds, and whether a hole follows it. Then it lasts only a usual step."""
    steps = np.diff(seconds)
    usual = float(np.median(steps)) if len(steps) else 0.0
    holes = np.append(steps > _HOLE * usual, False)
    last = steps[-1] if len(steps) and not holes[-2] else usual
    return np.where(holes, seconds + usual, np.append(seconds[1:], seconds[-1] + last)), holes


def logged_watts(table: Table, volts: float | None = None) -> Floats:
    """The column of power, or else that of current times the voltage, which `volts` gives if no column does."""
    has_power, has_voltage = find(table.columns, *POWER), find(table.columns, *VOLTAGE)
    if volts is not None and (has_power or has_voltage):
        raise InputError(f"{table.path}: has the column {has_power or has_voltage!r}; leave out --voltage")
    if has_power:
        return watts(table, *POWER)
    current = table.column(*CURRENT)
    # A meter's noise takes a small current below zero. Cutting that off would raise the mean.
    amperes = table.require(table.quantities(current, "current"), current)
    if amperes.mean() < 0:
        raise table.error(None, current, "is below zero on average; is the shunt the wrong way round?")
    if volts is not None:
        power = amperes * volts
    elif has_voltage:
        column = table.column(*VOLTAGE)
        supply = table.require(table.quantities(column, "voltage"), column)
        table.refuse(supply < 0, column, "{} is below zero")
        power = amperes * supply
    else:
        raise table.error(None, current, "needs a 'voltage' column, or the supply's as in --voltage 3V")
    table.refuse(power > _MOST_WATTS, current, f"{{}} makes more than {_MOST_WATTS} W; check the unit")
    return power


def watts(table: Table, *names: str, unit: str | None = None) -> Floats:
    column = table.column(*names)
    power = table.quantities(column, "power", unit or _NAMED_AFTER_THEIR_UNIT.get(column))
    table.refuse(table.require(power, column) < 0, column, "{} is below zero")
    table.refuse(power > _MOST_WATTS, column, f"{{}} is more than {_MOST_WATTS} W; check the unit")
    return power


def is_spans(cells: list[str]) -> bool:
    return has(cells, START, END + DURATION)


def spans(table: Table) -> tuple[Floats, Floats]:
    """The start of each row, and its end, which may be given as a duration."""
    starts = seconds(table, *START)
    if find(table.columns, *END):
        ends = seconds(table, *END)
        table.refuse(ends < starts, table.column(*END), "{} is before the start")
    else:
        ends = starts + seconds(table, *DURATION)
        table.refuse(ends < starts, table.column(*DURATION), "{} is below zero")
    return starts, ends
