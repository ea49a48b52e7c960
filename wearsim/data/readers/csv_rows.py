"""One file's rows, sorted a block at a time by whose they are."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from wearsim.data import limits
from wearsim.data.dataset import Channel
from wearsim.data.disk import Spool
from wearsim.data.files import File
from wearsim.data.mapping import Mapping
from wearsim.data.names import plain, tidy
from wearsim.data.readers import csv_columns as columns
from wearsim.data.readers.csv_columns import Axes
from wearsim.data.readers.numbers import samples
from wearsim.data.streams import Times, Values
from wearsim.errors import InputError
from wearsim.tables.headers import find, unit_size
from wearsim.tables.table import Table
from wearsim.tables.timestamps import TimeOrigin

_LATEST_TIME = 1e11  # seconds; far beyond it a float cannot tell samples apart
_ROLES = ("subject", "recording", "node", "signal")

Codes = NDArray[np.int64]


@dataclass
class Group:
    """The rows of one subject and recording, and of one node and signal if rows name those."""

    signals: dict[Channel, Axes]
    count: int = 0
    times: Spool = field(default_factory=Spool)
    rows: Spool = field(default_factory=Spool)
    labels: Spool = field(default_factory=Spool)
    values: dict[Channel, Spool] = field(default_factory=lambda: defaultdict(Spool))


class Rows:
    def __init__(self, file: File, mapping: Mapping, found: dict[Channel, int]) -> None:
        """`found` gains the number of axes of each signal in the file, whether or not it is kept."""
        self.file, self.mapping, self.settings, self._found = file, mapping, mapping.settings, found
        self.groups: dict[tuple[str, ...], Group] = {}
        self._numbers: dict[str, dict[str, int]] = defaultdict(lambda: {"": 0})
        self.clock, self.start, self.is_timed = TimeOrigin.COUNT, 0.0, False
        self.tick: float | None = None
        self.rate: float | None = None
        self._is_by_row = bool(self.settings.node_column or self.settings.signal_column)
        self._wanted = mapping.wanted(str(file), columns.field(file, "node"), columns.field(file, "signal"))

    @property
    def labels(self) -> list[str]:
        return list(self._numbers["label"])

    def read(self) -> None:
        if not (
            self._wanted
            and (self._is_by_row or any(self.mapping.is_kept(channel) for channel, _ in self._wanted))
        ):
            self._found |= {channel: len(signal.columns) for channel, signal in self._wanted}
            return
        count, date_format = 0, self.settings.date_format
        for table in self._tables():
            table.date_format = date_format = date_format or columns.stated_date_format(
                table, self.settings.stated
            )
            if not count:
                self._read_clock(table)
            self._add(table, count)
            count += len(table)

    def line(self, row: int) -> int:
        for table in self._tables():
            if row < len(table):
                break
            row -= len(table)
        return table.line(row)

    def _tables(self) -> Iterator[Table]:
        return columns.tables(self.file, self.mapping, [signal for _, signal in self._wanted])

    def _read_clock(self, table: Table) -> None:
        settings = self.settings
        self.rate = columns.stated_rate(table, settings.stated)
        if time := columns.role_column(table, "time", settings.time):
            self.is_timed, self.clock = True, table.clock(time, settings.time_unit)
            if self.clock is TimeOrigin.COUNT:
                self._times(table, time)  # which reports a unit that is unknown
                self.tick = unit_size(settings.time_unit or table.unit(time) or "s", "duration")
            return
        self.start, self.clock = columns.stated_start(table, settings.stated)
        self.rate = self.rate or self.mapping.preset.rate or settings.rate
        if self.rate is None:
            raise InputError(f"{table.path}: has no 'time' column; name one in data.time, or give data.rate")
        if self.mapping.given.stamps:
            raise InputError(f"{table.path}: has no 'time' column, so data.stamps does not apply")

    def _times(self, table: Table, column: str) -> Times:
        try:
            times = table.require(table.seconds(column, self.settings.time_unit), column)
        except InputError as error:
            keys = {"has no unit; name": "time_unit", "is not an ISO date": "date_format"}
            hint = "".join(f", or set data.{key}" for cause, key in keys.items() if cause in str(error))
            raise InputError(f"{error}{hint}") from None
        table.refuse(np.abs(times) > _LATEST_TIME, column, "{} is thousands of years; check the unit")
        return times

    def _add(self, table: Table, first_row: int) -> None:
        time = columns.role_column(table, "time", self.settings.time)
        times = self._times(table, time) if time else None
        labels = self._coded(table, "label")
        read: dict[tuple[int, ...], Values] = {}
        copies = self._copies(table)
        if times is not None and copies is not None:
            periods = np.diff(times, append=times[-1]) / copies
        for key, chosen in self._split(table):
            group = self.groups.get(key) or self._new_group(key, table)
            kept = {channel: axes for channel, axes in group.signals.items() if self.mapping.is_kept(channel)}
            if not kept:
                continue
            rows = np.arange(len(table))[chosen]
            if copies is not None:
                chosen = rows = np.repeat(rows, copies[rows])
            if times is not None and copies is not None:
                group.times.append(
                    times[rows] + periods[rows] * (np.arange(len(rows)) - np.searchsorted(rows, rows))
                )
            elif times is not None:
                group.times.append(times[chosen])
            else:
                is_apart = self._is_by_row or copies is not None
                index = group.count + np.arange(len(rows)) if is_apart else first_row + rows
                group.times.append(self.start + index / (self.rate or 1))
            group.rows.append((first_row + rows).astype(np.uint32))
            group.labels.append(labels[chosen].astype(np.int32))
            group.count += len(rows)
            limits.check_values(
                group.count * sum(len(axes.columns) for axes in kept.values()), self.file, limits.MAX_VALUES
            )
            for channel, axes in kept.items():
                if (at := tuple(axes.columns)) not in read:
                    read[at] = samples(table, at)
                group.values[channel].append(self._values(read[at][:, chosen], channel, axes))

    def _copies(self, table: Table) -> Codes | None:
        """How many samples each row stands for, if that is ever more than one."""
        name = self.settings.repeat_by
        if not name or not (self.mapping.given.repeat_by or find(table.columns, name)):
            return None
        counter = table.require(table.numbers(name), name)
        copies = np.diff(counter, append=counter[-1] + 1)
        table.refuse((copies < 1) | (copies % 1 != 0), name, "{} is not a whole number below the next row's")
        table.refuse(
            np.cumsum(copies) > limits.MAX_REPEATED, name, "{} is followed by too many samples left out"
        )
        return copies.astype(np.int64) if copies.max() > 1 else None

    def _split(self, table: Table) -> Iterator[tuple[tuple[str, ...], slice | Codes]]:
        """The subject, recording, node and signal of each group in the table, and its rows."""
        codes = np.stack([self._coded(table, role) for role in _ROLES])
        changes = np.r_[0, np.flatnonzero((codes[:, 1:] != codes[:, :-1]).any(axis=0)) + 1]
        keys, runs = np.unique(codes[:, changes], axis=1, return_inverse=True)
        limits.check_recordings(keys.shape[1], self.file)
        group = np.repeat(runs.ravel(), np.diff(changes, append=len(table)))
        parts = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])
        names = [list(self._numbers[role]) for role in _ROLES]
        for key, rows in zip(keys.T.tolist(), parts, strict=True):
            chosen = slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] == len(rows) - 1 else rows
            yield tuple(each[code] for each, code in zip(names, key, strict=True)), chosen

    def _new_group(self, key: tuple[str, ...], table: Table) -> Group:
        limits.check_recordings(len(self.groups), self.file)
        wanted = self.mapping.wanted(str(self.file), key[2] or None, key[3] or None)
        alike = next((group for other, group in self.groups.items() if other[2:] == key[2:]), None)
        self.groups[key] = Group(alike.signals if alike else columns.signals(table, self.mapping, wanted))
        for channel, axes in self.groups[key].signals.items():
            if self._found.setdefault(channel, len(axes.columns)) != len(axes.columns):
                raise InputError(f"{self.file}: its {channel.signal} has other axes than in other files")
        return self.groups[key]

    def _coded(self, table: Table, role: str) -> Codes:
        """Each row's label, subject and so on, from the file's name or else from its column."""
        numbers, meanings = self._numbers[role], {}
        if in_name := columns.field(self.file, role):
            column = None
        elif role in ("node", "signal"):
            coding = getattr(self.settings, f"{role}_column")
            column = coding and table.column(coding.name)
            meanings = {plain(code): name for code, name in ((coding and coding.codes) or {}).items()}
        elif role == "label" and self.settings.intervals:
            column = None
        elif (
            not (column := columns.role_column(table, role, getattr(self.settings, role))) and role == "label"
        ):
            raise InputError(
                f"{self.file}: has no 'label' column; name one in data.label, put {{label}} in data.files, "
                "or name a file of intervals in data.intervals"
            )
        if column is None:
            return np.full(len(table), numbers.setdefault(in_name or "", len(numbers)))
        codes, cells = table.coded(column)
        names = [tidy(meanings.get(plain(cell), cell) if meanings else cell) for cell in cells]
        codes = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)[codes]
        if role != "label":  # rows without a label are left out
            table.refuse(codes == 0, column, f"the {role} is missing")
        return codes

    def _values(self, numbers: Values, channel: Channel, axes: Axes) -> Values:
        """As (sample, axis), with NaN in place of the logger's filler."""
        values = numbers.T.copy()
        if any(axes.zeros) or set(axes.factors) != {1}:
            values = ((values - axes.zeros) * np.array(axes.factors)).astype(np.float32)
        filler = self.settings.filler
        is_acc = channel.signal.startswith("acc") and len(numbers) >= 3
        if filler == "0" or (filler is None and is_acc):
            # A gyroscope at rest may read zero. Gravity never lets an accelerometer.
            has_acc = any(each.node == channel.node and each.signal.startswith("acc") for each in self._found)
            zero = np.asarray(~numbers.any(axis=0) & (channel.signal.startswith("acc") or not has_acc))
            if zero.any():
                values[zero if filler else _in_threes(zero)] = np.nan
        elif filler not in (None, "none"):
            values[(numbers == np.float32(filler)).any(axis=0)] = np.nan
        return values


def _in_threes(marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Those in a run of three or more."""
    padded = np.pad(marked, 2)
    middles = padded[:-2] & padded[1:-1] & padded[2:]
    return middles[:-2] | middles[1:-1] | middles[2:]
