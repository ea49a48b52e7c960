"""The two ways to override settings: merging one tree over another, and replacing the values at dotted keys."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

from wearsim.errors import fold
from wearsim.scenario.short_forms import Shape
from wearsim.scenario.tree import Merging, Text, Tree, assign, find_key, get

Override = tuple[Text, Any]


def merge(shape: Shape, base: Any, over: Any) -> Any:
    """Lay `over` on `base`, key by key; both are expanded. Lists, and mappings of another `kind`, replace."""
    if not isinstance(base, dict) or not isinstance(over, dict):
        return over
    old_kind, new_kind = find_key(base, "kind"), find_key(over, "kind")
    if old_kind and new_kind and fold(base[old_kind]) != fold(over[new_kind]):
        return over
    dropped = displaced(shape, base, over)
    merged = {fold(key): (key, value) for key, value in base.items() if fold(key) not in dropped}
    for key, value in over.items():
        merged[fold(key)] = key, merge(shape.at(key), merged.get(fold(key), (key, None))[1], value)
    return dict(merged.values())


def displaced(shape: Shape, base: Mapping[Any, Any], over: Mapping[Any, Any]) -> set[str]:
    """The keys of `base` that describe something which `over` does away with."""
    old, new = (
        {fold(key): value for key, value in tree.items() if value is not None} for tree in (base, over)
    )
    return {key for section in shape.sections for key in section.displaces(old, new) if key in old}


def in_order(changes: Iterable[Override]) -> list[Override]:
    """A whole section goes in before a key inside it, so the order in which they were given does not matter."""
    return sorted(changes, key=_parent)


def _parent(change: Override) -> tuple[int, str]:
    return change[0].count("."), fold(change[0].rpartition(".")[0])


def replace(shape: Shape, tree: Tree, changes: Iterable[Override]) -> Tree:
    """A copy of the expanded `tree` with the value at each dotted key replaced."""
    for (_, parent), group in groupby(in_order(changes), _parent):
        siblings = list(group)
        if isinstance(old := get(tree, parent.split(".")), dict):
            new = {key.rpartition(".")[2]: value for key, value in siblings}
            for name in displaced(shape.at(parent), old, new):
                tree = assign(tree, Text.at(f"{parent}.{name}", siblings[0][0].origin), None)
        for key, given in siblings:
            value = shape.at(key).expand(given, key.origin)
            if isinstance(given, Merging):
                value = merge(shape.at(key), get(tree, key.split(".")), value)
            tree = assign(tree, key, value)
    return tree
