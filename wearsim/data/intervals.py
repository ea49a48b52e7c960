"""Labels that are kept in files of their own, as intervals of time or of rows."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wearsim.data import disk, formats
from wearsim.data.clocks import DAY
from wearsim.data.files import File
from wearsim.data.names import plain, tidy
from wearsim.data.pieces import INSTANT, Bouts, Piece
from wearsim.data.readers.csv_columns import field, role_column
from wearsim.data.streams import Times
from wearsim.errors import InputError, SettingError, fold
from wearsim.scenario.exports import Intervals
from wearsim.tables.headers import find
from wearsim.tables.table import Table, read_table
from wearsim.tables.timestamps import TimeOrigin

_START = (
    "start",
    "begin",
    "from",
    "onset",
    "start time",
    "begin time",
    "begin time hh:mm:ss.ms",
    "first row",
)
_END = ("end", "stop", "to", "until", "end time", "stop time", "end time hh:mm:ss.ms", "last row")
_LABEL = ("label", "activity", "annotation")


class LabelledSpan(NamedTuple):
    start: float
    end: float
    label: str
    clock: TimeOrigin
    subject: str  # "" if the file does not say
    recording: str
    place: str


def labelled(groups: list[list[Piece]], files: Sequence[File], settings: Intervals) -> list[list[Piece]]:
    """The pieces of each recording, with the labels of the intervals that are theirs."""
    by_owner: dict[tuple[str, str], list[LabelledSpan]] = defaultdict(list)
    for interval in (interval for file in files for interval in _read(file, settings)):
        by_owner[interval.subject, interval.recording].append(interval)
    users: dict[str, Piece] = {}
    result = []
    for group in groups:
        first = group[0]
        owners = [owner for owner in by_owner if _is_owner(first, *owner)]
        own = [interval for owner in owners for interval in by_owner[owner]]
        if settings.by != "row":
            own = [placed for interval in own if (placed := _on_its_clock(interval, group, settings))]
        for interval in own:
            if (other := users.setdefault(interval.place, first)) is not first and not _may_share(
                first, other, settings
            ):
                raise InputError(
                    f"{interval.place}: the interval fits both {other.file} and {first.file}; say whose it is with "
                    "a 'subject' or 'recording' column or in data.intervals.files, and likewise in data.files"
                )
        own = _in_order(own, by_row=settings.by == "row")
        result.append([replace(piece, bouts=_bouts(piece, own, settings)) for piece in group])
    if not any(any(piece.bouts.labels) for group in result for piece in group):
        raise InputError(
            f"{files[0]}: no interval lies within a recording of its subject; check the subjects' names, and "
            "set data.intervals.by to elapsed if the times count from each recording's start"
        )
    return result


def _is_owner(piece: Piece, subject: str, recording: str) -> bool:
    """What only one side knows cannot tell them apart."""
    pairs = (subject, piece.subject), (recording, piece.recording)
    return all(not said or not own or said == plain(own) for said, own in pairs)


def _may_share(one: Piece, other: Piece, settings: Intervals) -> bool:
    """People who are recorded at the same time of day may follow one timetable."""
    return settings.by in (None, "clock") and one.clock.is_dated and other.clock.is_dated


def _read(file: File, settings: Intervals) -> Iterator[LabelledSpan]:
    starts = (settings.start,) if settings.start else _START
    ends = (settings.end,) if settings.end else _END
    dialect = formats.dialect(settings, "data.intervals")

    def is_header(cells: list[str]) -> bool:
        return not starts[0].isdecimal() and find(cells, *starts) is not None

    def is_row(cells: list[str]) -> bool:
        named = dict(zip(map(fold, dialect.names or ()), cells, strict=False))
        named |= {str(place): cell for place, cell in enumerate(cells, 1)}
        return len(cells) >= 3 and bool(re.match(r"-?\d", named.get(find(named, *starts) or "", "")))

    table = read_table(file, is_header, f"a {starts[0]!r} column", (), dialect, is_row)
    kept = np.ones(len(table), bool)
    for column, cell in (settings.where or {}).items():
        if not (
            kept := kept & (np.array([plain(text) for text in table.texts(column)]) == plain(cell))
        ).any():
            raise SettingError("data.intervals.where", f"no row of {file} has {cell!r} as its {column}")
    start = table.column(*starts)
    if settings.end or find(table.columns, *ends) or not find(table.columns, "duration"):
        first, last = (_times(table, column, settings) for column in (start, table.column(*ends)))
    else:
        first = _times(table, start, settings)
        last = first + _times(table, "duration", settings) - (settings.by == "row")
    clock = TimeOrigin.COUNT if settings.by == "row" else table.clock(start, settings.time_unit)
    labels = table.texts(table.column(*((settings.label,) if settings.label else _LABEL)))
    subjects, recordings = (
        _owners(file, table, role, getattr(settings, role)) for role in ("subject", "recording")
    )
    for row in np.flatnonzero(kept).tolist():
        if label := tidy(labels[row]):
            place = f"{file}:{table.line(row)}"
            yield LabelledSpan(first[row], last[row], label, clock, subjects[row], recordings[row], place)


def _times(table: Table, column: str, settings: Intervals) -> Times:
    if settings.by != "row":
        try:
            return table.require(table.seconds(column, settings.time_unit), column)
        except InputError as error:
            hint = ", or set data.intervals.time_unit, or data.intervals.by to row" * (
                "has no unit" in str(error)
            )
            raise InputError(f"{error}{hint}") from None
    rows = table.require(table.numbers(column), column)
    table.refuse((rows < 1) | (rows % 1 != 0), column, "{} is no row; they count from 1")
    return rows


def _owners(file: File, table: Table, role: str, named: str | None) -> list[str]:
    if (in_name := field(file, role)) or not (column := role_column(table, role, named)):
        return [plain(in_name or "")] * len(table)
    return [plain(text) for text in table.texts(column)]


def _on_its_clock(interval: LabelledSpan, group: list[Piece], settings: Intervals) -> LabelledSpan | None:
    """The interval in the times of the recording, unless it lies outside."""
    piece = group[0]
    began, ended = min(each.start for each in group), max(each.end for each in group)
    start, end = (time + (settings.offset or 0) for time in interval[:2])
    if settings.by == "elapsed":
        if interval.clock.is_dated:
            raise InputError(f"{interval.place}: is a date, but data.intervals.by is elapsed")
        start, end = began + start, began + end
    else:
        _check_clock(interval, piece, settings)
        if interval.clock is TimeOrigin.DAY and piece.clock.is_dated:
            start, end = (time + began // DAY * DAY for time in (start, end + DAY * (end < start)))
            start, end = (start + DAY, end + DAY) if end <= began else (start, end)
        start = _unwrapped(start, piece, -np.inf)
        end = _unwrapped(end, piece, start)
    if end < start:
        raise InputError(f"{interval.place}: the interval ends before it starts")
    return interval._replace(start=start, end=end) if start <= ended and end > began else None


def _check_clock(interval: LabelledSpan, piece: Piece, settings: Intervals) -> None:
    kinds = interval.clock, piece.clock
    if kinds[0] is kinds[1] or kinds == (TimeOrigin.DAY, TimeOrigin.COUNT):
        return
    if kinds[0] is TimeOrigin.COUNT or (kinds[0] is TimeOrigin.DAY and settings.by is None):
        advice = "set data.intervals.by to elapsed if they count from the recording's start"
        advice += ", or to clock if they are times of day" * (kinds[0] is TimeOrigin.DAY)
    elif not piece.clock.is_dated:
        advice = "write them as the recording's times are"
    elif TimeOrigin.UTC in kinds and settings.offset is None:
        advice = "say what to add to them in data.intervals.offset, which may be 0 s"
    else:
        return
    raise InputError(
        f"{interval.place}: the times are {kinds[0].value}, but {piece.file} has {kinds[1].value}; {advice}"
    )


def _unwrapped(time: float, piece: Piece, earliest: float) -> float:
    """A time that the clock showed twice is the first one that is not before `earliest`."""
    spans = [span for span in piece.spans if time + span.shift >= earliest] or piece.spans
    return time + min(spans, key=lambda span: max(span.first - time, time - span.last, 0)).shift


def _in_order(intervals: list[LabelledSpan], by_row: bool) -> list[LabelledSpan]:
    """Those that overlap and agree are joined. Rows become half open, and count from 0."""
    joined: list[LabelledSpan] = []
    for interval in sorted(intervals, key=lambda each: each[:2]):
        if interval.end < interval.start:
            raise InputError(f"{interval.place}: the interval ends before it starts")
        if by_row:
            interval = interval._replace(start=interval.start - 1)
        if interval.end == interval.start:
            continue
        if not joined or interval.start >= joined[-1].end - INSTANT:
            joined.append(interval)
        elif interval.label == joined[-1].label:
            joined[-1] = joined[-1]._replace(end=max(interval.end, joined[-1].end))
        else:
            raise InputError(
                f"{interval.place}: {interval.label!r} overlaps the {joined[-1].label!r} of {joined[-1].place}; "
                "if the file has several tiers, keep one with data.intervals.where"
            )
    return joined


def _bouts(piece: Piece, intervals: list[LabelledSpan], settings: Intervals) -> Bouts:
    edges = np.array([interval[:2] for interval in intervals]).ravel()
    if settings.by != "row":
        rows = np.searchsorted(piece.times, edges - INSTANT)
    elif (piece.rows[1:] < piece.rows[:-1]).any():
        raise InputError(
            f"{piece.file}: its rows are not in the order of time, so intervals cannot go by row"
        )
    elif intervals and edges[-1] > piece.rows[-1] + 1:
        raise InputError(f"{intervals[-1].place}: {piece.file} has only {piece.rows[-1] + 1:,} rows")
    else:
        rows = np.searchsorted(piece.rows, edges.astype(piece.rows.dtype))
    disk.release()  # a search maps nearly all that it searches
    labels = ["", *(label for interval in intervals for label in (interval.label, ""))]
    spans = pairwise([0, *np.maximum.accumulate(rows).tolist(), len(piece.times)])
    filled = [(first, label) for (first, stop), label in zip(spans, labels, strict=True) if stop > first]
    return Bouts.at_rows(
        piece.times, np.array([first for first, _ in filled]), [label for _, label in filled]
    )
