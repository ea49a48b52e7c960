"""The base class of every section of settings, with its short forms, its kinds and its switch."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    WrapValidator,
    model_validator,
)

from wearsim.errors import fold, unknown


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
        keys = {fold(key): value for key, value in given.items()}
        if not (kind := keys.get("kind")) and default:
            others = keys.keys() - kinds[default].model_fields.keys()
            if meant := [
                name for name, each in kinds.items() if others and others <= each.model_fields.keys()
            ]:
                raise ValueError(f"{min(others)!r} needs 'kind: {' or '.join(meant)}'")
            kind = default
        if not kind:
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


def default(typed: object) -> Any:
    """A default, written as it would be in a scenario."""
    return typed
