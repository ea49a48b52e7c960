"""The value types that settings are declared with, and the base class of every section."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from functools import partial
from pathlib import Path
from types import FunctionType, NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    WithJsonSchema,
    WrapValidator,
    model_validator,
)

from wearsim import units
from wearsim.errors import fold, unknown
from wearsim.scenario import calendar
from wearsim.scenario.document import Text

OBJECT_PREFIX = "python object "
LONGEST_TIME = 100 * 365 * calendar.DAY


class KeyProblem(ValueError):
    """Raised by a section's validator to blame one of its keys."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(cause)
        self.key = key


@dataclass(frozen=True)
class Refused:
    """Stands in for an unknown key's value or an unknown choice, so that it is reported with all other mistakes."""

    cause: str


class Section(BaseModel):
    """A frozen group of settings. Keys and choices match in any letter case; `null` means the default."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,
        validate_default=True,
        use_attribute_docstrings=True,
        arbitrary_types_allowed=True,
    )

    @classmethod
    def expand(cls, shorthand: Any) -> Any:
        """The mapping that a single value stands for, in sections that have a short form."""
        return shorthand

    @classmethod
    def displaces(cls, old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterable[str]:
        """The keys that are not inherited from `old` when `new` is laid over it. Both are still as typed."""
        return ()

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: Any) -> Any:
        schema = handler(core_schema)
        if cls.expand.__func__ is not Section.expand.__func__:  # type: ignore[attr-defined]
            handler.resolve_ref_schema(schema)["type"] = ["object", "string", "number", "boolean"]
        return schema

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, given: Any) -> Any:
        if not isinstance(given, dict | cls):
            given = cls.expand(given)
        if not isinstance(given, dict):
            return given
        values: dict[Any, Any] = {}
        for key, value in given.items():
            if (field := cls.model_fields.get(fold(key))) is None:
                values[key] = Refused(unknown("key", key, cls.model_fields))
            elif value is not None:
                choices = _choices_of(field.annotation)
                values[fold(key)] = _choice(value, choices) if choices else value
        return values


class ShortForm(BeforeValidator):
    """Annotates a value that has a short form and is no section. Its function gives the value in full."""


class ShapedLike(NamedTuple):
    """Annotates a mapping that is expanded and merged as if it were that section."""

    section: type[Section]


def _choices_of(annotation: Any) -> tuple[str, ...]:
    """Of a key that takes one of some words, and nothing else."""
    forms = [form for form in get_args(annotation) if form is not NoneType]
    if get_origin(annotation) is Literal:
        return tuple(forms)
    is_optional = get_origin(annotation) in (Union, UnionType) and len(forms) == 1
    return _choices_of(forms[0]) if is_optional else ()


def _choice(value: object, choices: tuple[str, ...]) -> str | Refused:
    if isinstance(value, dict | list):
        return Refused(f"expected one of {', '.join(choices)}")
    found = [choice for choice in choices if fold(choice) == fold(value)]
    return found[0] if found else Refused(unknown("choice", value, choices))


def with_kind(sections: tuple[type[Section], ...], given: Any) -> Any:
    """A bare name stands for `{kind: name}`, and an object for `{kind: custom, use: object}`."""
    if isinstance(given, str):
        return {"kind": given}
    takes_objects = any("use" in section.model_fields for section in sections)
    return {"kind": "custom", "use": given} if takes_objects and not isinstance(given, dict | list) else given


def by_kind(*sections: type[Section], default: str | None = None) -> PlainValidator:
    """Validate a mapping as whichever section its `kind` names."""
    kinds = {get_args(section.model_fields["kind"].annotation)[0]: section for section in sections}

    def validate(given: Any) -> Section:
        if isinstance(given, sections):
            return given
        if not isinstance(given := with_kind(sections, given), dict):
            raise ValueError("expected keys and values, among them 'kind'")
        kind = next((value for key, value in given.items() if fold(key) == "kind"), None) or default
        if kind is None:
            raise ValueError(f"needs a 'kind': one of {', '.join(kinds)}")
        if isinstance(kind := _choice(kind, tuple(kinds)), Refused):
            raise KeyProblem("kind", kind.cause)
        return kinds[kind].model_validate(given)

    union: Any = sections[0]
    for section in sections[1:]:
        union |= section
    return PlainValidator(validate, json_schema_input_type=union)


def _dump(section: Section) -> Any:
    return section.model_dump(mode="json", exclude_none=True)


AS_ITS_KIND = PlainSerializer(_dump, when_used="json")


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


def _switch(given: Any) -> Any:
    """For a section that can be switched off: `true` stands for all its defaults."""
    if given is None or isinstance(given, dict | Section):
        return given
    if fold(given) in ("true", "on", "yes"):
        return {}
    if fold(given) in ("false", "off", "no", "none"):
        return False
    raise ValueError("expected true, false, or its keys")


def switchable(section: type[Section]) -> tuple[Any, ...]:
    """Annotations for a section or `False`. Left to pydantic, a mistake in it would also be one for not being that."""
    only = WrapValidator(lambda given, _: given if given in (False, None) else section.model_validate(given))
    return only, ShortForm(_switch, section | bool)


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


def default(typed: object) -> Any:
    """A default, written as it would be in a scenario."""
    return typed
