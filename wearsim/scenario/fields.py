"""The value types that settings are declared with: quantities with units, names, files and users' objects."""

import os
from collections.abc import Callable, Iterable, Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    WithJsonSchema,
    WrapValidator,
)

from wearsim import units
from wearsim.errors import fold
from wearsim.scenario import calendar
from wearsim.scenario.tree import Text

OBJECT_PREFIX = "python object "
LONGEST_TIME = 100 * 365 * calendar.DAY


def text_type(
    name: str, read: Callable[[Any], Any], write: Callable[[Any], Any] = str, limits: Iterable[str] = ()
) -> tuple[Any, ...]:
    """Annotations for a value that is typed as text, and written back so that it reads the same."""
    return (
        BeforeValidator(read),
        PlainSerializer(write, when_used="json-unless-none"),
        WithJsonSchema(
            {"type": ["string", "number"], "format": name} | ({"x-limits": [*limits]} if limits else {})
        ),
    )


def _rounded(bound: float, dimension: str, inward: str) -> str:
    """To a value that is itself allowed."""
    if len(shown := units.show(bound, dimension)) < 16:
        return shown
    spellings = (
        f"{Context(3, inward).divide(Decimal(repr(bound)), size).normalize():f} {unit}"
        for unit, size in units.UNITS[dimension].items()
    )
    return min(spellings, key=len)


def _within(value: float, text: object, lowest: float, highest: float, dimension: str) -> float:
    if value < lowest:
        bound = (
            "above zero" if value <= 0 < lowest else f"at least {_rounded(lowest, dimension, ROUND_CEILING)}"
        )
        raise ValueError(f"must be {bound}, not {str(text)!r}")
    if value > highest:
        raise ValueError(f"must be at most {_rounded(highest, dimension, ROUND_FLOOR)}, not {str(text)!r}")
    return value


def _ends(ranges: Mapping[str, tuple[float, float]]) -> list[str]:
    return [units.show(end, dimension) for dimension, ends in ranges.items() for end in ends]


def measured_in(dimension: str, lowest: float, highest: float) -> tuple[Any, ...]:
    def read(text: object) -> float:
        return _within(units.quantity(text, dimension), text, lowest, highest, dimension)

    return text_type(
        dimension, read, partial(units.show, dimension=dimension), _ends({dimension: (lowest, highest)})
    )


def measured_in_either(**ranges: tuple[float, float]) -> tuple[Any, ...]:
    def read(text: object) -> units.Amount:
        amount = units.amount(text, *ranges)
        _within(amount.value, text, *ranges[amount.dimension], amount.dimension)
        return amount

    return text_type(" or ".join(ranges).replace("_", "-"), read, limits=_ends(ranges))


def file_path(text: object) -> Path:
    if not isinstance(text, str | os.PathLike) or not str(text) or "\0" in str(text):
        raise ValueError("expected a file name")
    folder = text.origin.folder if isinstance(text, Text) else Path.cwd()
    return Path(os.path.normpath(folder / os.path.expanduser(text)))  # noqa: PTH111 - never raises


def is_yaml(name: object) -> bool:
    return str(name).lower().endswith((".yaml", ".yml"))


def name_or_file(text: object) -> str:
    if not isinstance(text, str):
        raise ValueError("expected a name or a YAML file")
    return str(file_path(text)) if is_yaml(text) else text.lower().replace("_", "-")


def _name_or_object(given: Any) -> Any:
    if isinstance(given, dict | list | int | float):
        raise ValueError("expected a name")
    if isinstance(given, str) and given.startswith(OBJECT_PREFIX):
        raise ValueError(f"this was a {given}; pass it again as an override to wearsim.load")
    return fold(given) if isinstance(given, str) else given


def _show_object(given: Any) -> str:
    if isinstance(given, str):
        return given
    return OBJECT_PREFIX + (given if isinstance(given, type | FunctionType) else type(given)).__qualname__


def _classifier(given: Any) -> Any:
    if isinstance(given, dict) and given:
        models = {_name(wearer): _classifier(model) for wearer, model in given.items()}
        if not any(isinstance(model, dict | str) for model in models.values()):
            return models
        raise ValueError("expected a fitted model or an ONNX file for each wearer")
    is_file = isinstance(given, str | Path) and str(given).lower().endswith(".onnx")
    return file_path(given) if is_file else _name_or_object(given)


def _show_classifier(given: Any) -> Any:
    if isinstance(given, dict):
        return {wearer: _show_classifier(model) for wearer, model in given.items()}
    return str(given) if isinstance(given, Path) else _show_object(given)


def _name(given: object) -> str:
    if isinstance(given, dict | list) or given is None or not str(given).strip():
        raise ValueError("expected a name")
    return str(given).strip()


def _listed(given: Any) -> Any:
    """One item may stand without brackets."""
    return [item for item in given if item is not None] if isinstance(given, list | tuple) else [given]


def _names(given: Any) -> Any:
    return given.split(",") if isinstance(given, str) else _listed(given)


def _distinct(given: Any, validate: Callable[[Any], Any]) -> Any:
    """Of `1 kHz` and `1000 Hz`, whichever came last would win."""
    if len(valid := validate(given)) < len(given):
        raise ValueError("two of its keys mean the same")
    return valid


def _in_uc(coulombs: float) -> str:
    return f"{Decimal(repr(coulombs)).scaleb(6):f} uC"


DISTINCT_KEYS = WrapValidator(_distinct)
LISTED = BeforeValidator(_listed)

Duration = Annotated[float, *measured_in("duration", 1e-6, LONGEST_TIME)]
Delay = Annotated[float, *measured_in("duration", 0, LONGEST_TIME)]
Power = Annotated[float, *measured_in("power", 0, 100)]
Energy = Annotated[float, *measured_in("energy", 0, 1e5)]
Current = Annotated[float, *measured_in("current", 1e-12, 100)]
Microcoulombs = Annotated[float, *measured_in("charge", 0, 1), PlainSerializer(_in_uc, when_used="json")]
Mass = Annotated[float, *measured_in("mass", 0, 1e6)]
Voltage = Annotated[float, *measured_in("voltage", 0.1, 60)]
Frequency = Annotated[float, *measured_in("frequency", 1e-6, 1e11)]
Size = Annotated[float, *measured_in("size", 0, 1e10)]
Decibels = Annotated[float, *measured_in("gain", 0, 200)]
SignalLevel = Annotated[float, *measured_in("level", -150, 30)]
Angle = Annotated[float, *measured_in("angle", -360, 360)]
Fraction = Annotated[float, *text_type("fraction", units.fraction, units.show_fraction)]
Number = Annotated[float, Field(ge=0, le=1e12), BeforeValidator(units.number)]
Whole = Annotated[int, Field(ge=0, lt=2**63), BeforeValidator(units.whole_number)]
Count = Annotated[int, Field(ge=1, le=10**9), BeforeValidator(units.whole_number)]
TimeOfDay = Annotated[int, *text_type("time of day", calendar.time_of_day, calendar.show_time)]
Hours = Annotated[calendar.Period, *text_type("hours", calendar.Period.parse)]
Weekday = Annotated[int, *text_type("day", calendar.weekday, calendar.WEEKDAYS.__getitem__)]
Days = Annotated[
    tuple[int, ...],
    *text_type("days", calendar.weekdays, calendar.show_weekdays),
    WithJsonSchema({"type": ["string", "array"], "format": "days"}),
]
Name = Annotated[str, BeforeValidator(_name)]
Key = Annotated[Name, AfterValidator(fold)]
Speed = Annotated[Number, Field(ge=1e-6)]
ValueSize = Annotated[float, *measured_in("size", 0.125, 16)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_names)]
File = Annotated[Path, *text_type("file", file_path)]
NameOrFile = Annotated[str, *text_type("name or file", name_or_file)]
NameOrObject = Annotated[Any, *text_type("name", _name_or_object, _show_object)]
Models = Annotated[
    Any,
    *text_type("name or file", _classifier, _show_classifier),
    WithJsonSchema({"type": ["string", "object"], "format": "name or file"}),
]
