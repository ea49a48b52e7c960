"""Formats: small YAML files that say how a device writes its exports."""

import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from wearsim import units
from wearsim.errors import SettingError, fold, unknown
from wearsim.scenario import document
from wearsim.scenario.data import Data
from wearsim.scenario.exports import SEPARATORS, FormatKeys, Spelling
from wearsim.scenario.fields import LISTED, Frequency, Name, Names, is_yaml
from wearsim.scenario.section import Section
from wearsim.scenario.validation import validate
from wearsim.storage import BUNDLED
from wearsim.tables.text import Dialect


def _expression(text: str) -> str:
    try:
        return re.compile(text).pattern
    except re.error as error:
        place = "" if error.pos is None else f"; it goes wrong at character {error.pos + 1}"
        raise ValueError(f"is no regular expression{place}") from None


Signed = Annotated[float, BeforeValidator(units.number)]


class Signal(Section):
    """One way in which a signal may be written. Of those with one name, the first that fits a file is used."""

    name: Name
    columns: Names
    """A unit in brackets matches any header whose unit measures the same thing."""
    file: Name | None = None
    """A pattern for the names of the files that hold this signal and no other."""
    unit: Name | None = None
    zero: Signed = 0
    within: tuple[Signed, Signed] | None = None
    """The range that the values keep to, if they are in this unit."""


class Format(FormatKeys):
    description: Name | None = None
    source: Name | None = None
    signature: Annotated[Name, AfterValidator(_expression)] | None = None
    """A regular expression for the first lines, by which `data info` suggests this format."""
    node: Name = "sensor"
    rate: Frequency | None = None
    """Of files that neither have times nor state it."""
    ignore: Names = ()
    signals: Annotated[tuple[Signal, ...], LISTED] = ()

    def ignores(self, path: str) -> bool:
        return any(is_named(path, pattern) for pattern in self.ignore)

    def signals_in(self, path: str) -> list[Signal]:
        own = [signal for signal in self.signals if signal.file and is_named(path, signal.file)]
        return own or [signal for signal in self.signals if not signal.file]


def is_named(path: str, pattern: str) -> bool:
    """Whether the end of `path` matches, in which `*` stands for any text within a name."""
    wanted = pattern.lower().replace("[", "[[]").split("/")
    names = path.lower().removesuffix("" if wanted[-1].endswith(".gz") else ".gz").split("/")[-len(wanted) :]
    return len(names) == len(wanted) and all(map(fnmatchcase, names, wanted))


def bundled() -> dict[str, Path]:
    return {path.stem: path for path in sorted((BUNDLED / "models" / "formats").glob("*.yaml"))}


def load(name: str) -> Format:
    path = (
        Path(name) if is_yaml(name) else {fold(key): path for key, path in bundled().items()}.get(fold(name))
    )
    if path is None:
        raise SettingError("data.format", unknown("format", name, bundled()))
    return validate(Format, document.read(path), str(path))


def completed(settings: Data, preset: Format) -> Data:
    """The settings, with the format's keys wherever they have none."""
    supplied = {
        key: getattr(preset, key) for key in FormatKeys.model_fields if getattr(settings, key) is None
    }
    if settings.time and preset.time and fold(settings.time) not in fold(preset.time).split("|"):
        supplied.pop("time_unit", None)  # it is another column's
    return settings.model_copy(update=supplied)


def dialect(spelling: Spelling, key: str) -> Dialect:
    from wearsim.tables.dates import directives

    try:
        if spelling.date_format:
            directives(spelling.date_format)
    except ValueError as error:
        raise SettingError(f"{key}.date_format", str(error)) from None
    names = spelling.header
    return Dialect(
        spelling.encoding,
        spelling.separator and SEPARATORS[spelling.separator],
        spelling.comment,
        spelling.skip or 0,
        () if names and list(map(fold, names)) == ["none"] else names,
        spelling.date_format,
    )
