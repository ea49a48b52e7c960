"""The keys of `data` that say how a device or a logger wrote its files."""

import io
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from wearsim import units
from wearsim.errors import fold, unknown
from wearsim.scenario.fields import (
    LISTED,
    LONGEST_TIME,
    File,
    Name,
    NameOrFile,
    Names,
    Whole,
    measured_in,
    text_type,
)
from wearsim.scenario.section import KeyProblem, Section, ShortForm

UNNAMED_SIGNAL = "signal"
EVERY_FILE = "*"
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "pipe": "|"}


def _by_signal(given: Any) -> Any:
    """A node with one signal may list its columns without naming it."""
    return given if isinstance(given, dict) else {UNNAMED_SIGNAL: given}


def _by_file(given: Any) -> Any:
    return given if isinstance(given, dict) else {EVERY_FILE: given}


def _separator(given: object) -> str:
    for name, mark in SEPARATORS.items():
        if given == mark or fold(given) == name:
            return name
    raise ValueError(unknown("separator", given, SEPARATORS))


def _encoding(name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except (LookupError, ValueError):
        raise ValueError(f"unknown encoding {name[:80]!r}; usual ones are utf-16 and cp1252") from None
    return name


def _filler(given: object) -> str:
    return "none" if fold(given) == "none" else f"{units.number(given):.15g}"


def _place(given: str) -> str:
    word, _, number = given.partition(" ")
    if given.count("{}") != 1 and not (word == "line" and number.isdecimal() and 0 < int(number[:9]) <= 200):
        raise ValueError("expected text with {} for the value, as in 'at {} Hz', or a line, as in 'line 2'")
    return given


Offset = Annotated[float, *measured_in("duration", -LONGEST_TIME, LONGEST_TIME)]
Place = Annotated[Name, AfterValidator(_place)]
Separator = Annotated[Literal["comma", "semicolon", "tab", "space", "pipe"], BeforeValidator(_separator)]
TimeUnit = Annotated[Literal["s", "ms", "us", "ns", "min", "h", "excel", "matlab"], BeforeValidator(fold)]


class Spelling(Section):
    """How a table is written."""

    encoding: Annotated[Name, AfterValidator(_encoding)] | None = None
    """The encoding of the text, such as `utf-16` or `cp1252`. By default UTF-8."""
    separator: Separator | None = None
    """What stands between cells. By default whichever but `pipe` splits the header into the columns."""
    comment: Name | None = None
    """What starts a line that is no row. By default `#` or `%`, and then a space."""
    skip: Annotated[Whole, Field(le=100_000)] | None = None
    """How many lines to pass over. A title or a preamble needs this only if it looks like the table."""
    header: Names | None = None
    """For files without a header: names for the columns, or `none` to call them 1, 2, 3, ..."""
    time_unit: TimeUnit | None = None
    """The unit of times that are plain numbers, unless the file gives it. `excel` and `matlab` count days."""
    date_format: Name | None = None
    """How dates are written if not as in ISO 8601: `d/M/yyyy`, or `%d.%m.%Y %H:%M:%S`."""


class Stated(Section):
    """What the lines above the table state. Each is found by its text, as in `at {} Hz`, or as `line 2`."""

    rate: Place | None = None
    """Samples a second."""
    start: Annotated[tuple[Place, ...], LISTED] | None = None
    """When the first row was recorded, for files without times. A date and a time may be listed apart."""
    date_format: Place | None = None
    """How the file writes its dates."""


class Coding(Section):
    """A column that says whose sample each row is. Its name alone will do."""

    name: Name
    """The column."""
    codes: dict[Name, Name] | None = None
    """What its cells stand for, as in `{0: wrist, 1: ankle}`. Other cells are taken as names."""

    @classmethod
    def expand(cls, shorthand: Any) -> Any:
        return {"name": shorthand}


class Intervals(Spelling):
    """Labels in files of their own, with a row for each interval. A path alone will do."""

    path: File | None = None
    """A file, a folder or a zip. By default `data.path`, or the folder that it is in."""
    files: Name | None = None
    """Which files to read there, with `{subject}`, `{recording}` and `*`."""
    by: Annotated[Literal["clock", "elapsed", "row"], BeforeValidator(fold)] | None = None
    """Whether intervals go by the recording's clock (the default), by the time since it began, or by its rows,
    which count from 1 and include the last."""
    offset: Offset | None = None
    """Added to the intervals' times."""
    start: Name | None = None
    """The column of starts. By default `start`, `begin`, `from` or `onset`."""
    end: Name | None = None
    """The column of ends. By default `end`, `stop`, `to` or `until`, or else `duration`."""
    label: Name | None = None
    """The column of activities. By default `label`, `activity` or `annotation`."""
    subject: Name | None = None
    """The column that says whose interval it is. By default `subject` or `participant`, if any."""
    recording: Name | None = None
    """The column that says of which recording. By default `recording`, if there is one."""
    where: dict[Name, Name] | None = None
    """Keeps the rows that have these cells in these columns, as in `{tier: activity}`."""

    @classmethod
    def expand(cls, shorthand: Any) -> Any:
        return {"path": shorthand}

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not (self.path or self.files):
            raise ValueError("needs a 'path', or the 'files' to read in data.path")
        for key in ("offset", "time_unit", "date_format") if self.by == "row" else ():
            if getattr(self, key) is not None:
                raise KeyProblem(key, "does not apply to intervals by row")
        return self


class FormatKeys(Spelling):
    """The keys that a format may supply."""

    time: Name | None = None
    """The column of times, or `none` to go by the rate. By default `time` or `timestamp`."""
    stamps: Annotated[Literal["sample", "arrival"], BeforeValidator(fold)] | None = None
    """Whether times are the samples' own, or those at which evenly spaced samples arrived. By default `arrival`
    if they come in bursts."""
    stated: Stated | None = None
    """Where the lines above the table give the rate, the start or the date format."""
    filler: Annotated[str, *text_type("number or `none`", _filler)] | None = None
    """The value that a logger writes for no sample. By default three or more rows of zeros on all axes of `acc`."""
    repeat_by: Name | None = None
    """For a logger that leaves out rows while nothing changes: the column that counts the samples."""
    node_column: Coding | None = None
    """For files with a row for each node's sample: the column that names the node."""
    signal_column: Coding | None = None
    """For files with a row for each signal's sample: the column that names the signal."""


class Export(FormatKeys):
    """The keys that apply to `source: csv` alone."""

    format: NameOrFile | None = None
    """A device whose exports these are, such as `actigraph`, or a YAML file. Other keys override it."""
    files: Name | None = None
    """Which files to read and what their names say, as in `"{subject}/{label}_{node}.csv"`."""
    columns: dict[Name, Annotated[dict[Name, Names], ShortForm(_by_signal)]] | None = None
    """Each node's signals and their columns, in the order of the model's channels. Where files or rows name the
    node, `all` stands for any."""
    units: dict[Name, Annotated[dict[Name, Name], ShortForm(_by_file)]] | None = None
    """Each signal's unit in files that state none: `{acc: 1/64 g}`, or by file, `{acc: {"p3*": m/s^2, "*": g}}`."""
    label: Name | None = None
    """The column of activities. By default `label` or `activity`."""
    intervals: Intervals | None = None
    """Labels from other files, in place of that column."""
    subject: Name | None = None
    """The column that says who was recorded. By default `subject` or `participant`, if any."""
    recording: Name | None = None
    """A column that tells recordings apart. By default `recording`, if there is one."""
    align: Annotated[Literal["clock", "start"], BeforeValidator(fold)] | None = None
    """Whether nodes share a clock, or each has its own and they started together. By default `clock`, and nodes
    whose times make that doubtful are refused."""
    offsets: dict[Name, Offset] | None = None
    """What to add to each node's times, as in `{ankle: -6 s}`."""
