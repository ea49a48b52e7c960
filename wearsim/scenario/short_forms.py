"""Expanding short forms to the mappings that they stand for.

This comes before any merging or overriding, which therefore cannot tell the two apart.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial, reduce
from types import UnionType
from typing import Annotated, Any, Union, cast, get_args, get_origin

from wearsim.errors import fold
from wearsim.scenario.section import Section, ShapedLike, ShortForm, with_kind
from wearsim.scenario.tree import Origin, from_python


@dataclass(frozen=True)
class Shape:
    """What the schema expects at some place in a tree. The default expects nothing."""

    sections: tuple[type[Section], ...] = ()
    item: "Shape | None" = None  # in a list, or in a mapping by name
    is_list: bool = False
    short_form: Callable[[Any], Any] | None = None

    def at(self, key: str) -> "Shape":
        """The shape under a key, which may be dotted."""
        return self.item or reduce(Shape._under, key.split("."), self)

    def _under(self, step: str) -> "Shape":
        return self.item or _keys(self.sections).get(fold(step), Shape())

    def expand(self, value: Any, origin: Origin) -> Any:
        """`value`, which was written at `origin`, in full. What is not valid is left for validation to find."""
        if value is None or isinstance(value, Section):
            return value
        origin = getattr(value, "origin", origin)
        if self.is_list and self.item:
            return [
                self.item.expand(item, origin) for item in (value if isinstance(value, list) else [value])
            ]
        with suppress(ValueError):
            if self.short_form:
                value = from_python(self.short_form(value), origin)
            elif self.sections and not isinstance(value, dict | list):
                value = from_python(self.sections[0].expand(value), origin)
        if not isinstance(value, dict) or not (self.sections or self.item):
            return value
        return {key: self.at(key).expand(item, getattr(key, "origin", origin)) for key, item in value.items()}


@cache
def _keys(sections: tuple[type[Section], ...]) -> dict[str, Shape]:
    fields = (field for section in sections for field in section.model_fields.items())
    return {key: _shape(field.annotation, *field.metadata) for key, field in fields}


def _shape(annotation: Any, *notes: Any) -> Shape:
    container, inner = get_origin(annotation), get_args(annotation)
    if container is Annotated:
        return _shape(*inner, *notes)
    for note in notes:
        if isinstance(note, ShortForm):
            rest = (other for other in notes if other is not note)
            return replace(_shape(annotation, *rest), short_form=cast(Callable[[Any], Any], note.func))
    if like := next((note for note in notes if isinstance(note, ShapedLike)), None):
        return Shape((like.section,))
    if container in (Union, UnionType):
        shapes = [_shape(member) for member in inner if member is not type(None)]
        kinds = tuple(section for shape in shapes for section in shape.sections)
        return Shape(kinds, short_form=partial(with_kind, kinds)) if len(kinds) > 1 else shapes[0]
    if container is dict:
        return Shape(item=_shape(inner[1]))
    if container is tuple and (item := _shape(inner[0])).sections:
        return Shape(item=item, is_list=True)
    is_section = container is None and isinstance(annotation, type) and issubclass(annotation, Section)
    return Shape((annotation,)) if is_section else Shape()
