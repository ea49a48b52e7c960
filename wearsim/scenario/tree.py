"""Settings as they were typed: a tree of strings that know their origin, and how to look into it and change it."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from wearsim.errors import InputError, fold

MAX_DEPTH = 20

Tree = dict[str, Any]


class Origin(NamedTuple):
    place: str  # "day.yaml:12" or "--set"
    folder: Path  # what a relative path written there is relative to


def in_python() -> Origin:
    return Origin("Python", Path.cwd())


class Text(str):
    origin: Origin

    @classmethod
    def at(cls, value: str, origin: Origin) -> "Text":
        text = cls(value)
        text.origin = origin
        return text


class Merging(dict[str, Any]):
    """A mapping that, as the value of a change, merges with what is there and does not replace it."""


def from_python(value: Any, origin: Origin) -> Any:
    """Turn values given in Python into a tree. Objects such as models pass through."""
    if isinstance(value, Text | Merging):
        return value
    if isinstance(value, str | os.PathLike):
        return Text.at(os.fspath(value), origin)
    if isinstance(value, Mapping):
        keys = (from_python(key if isinstance(key, str) else str(key), origin) for key in value)
        return {key: from_python(item, origin) for key, item in zip(keys, value.values(), strict=True)}
    if type(value) in (list, tuple):
        return [from_python(item, origin) for item in value]
    return value


def find_key(tree: Mapping[str, Any], name: object) -> str | None:
    wanted = fold(name)
    return next((key for key in tree if fold(key) == wanted), None)


def get(tree: Any, steps: Sequence[str]) -> Any:
    """The value under these keys, or None."""
    for step in steps:
        tree = tree.get(find_key(tree, step)) if isinstance(tree, dict) else None
    return tree


def dotted(changes: Mapping[Any, Any]) -> dict[Any, Any]:
    """Nested changes as dotted keys, so that they merge as under `extends` and wipe out no neighbours."""
    flat: dict[Any, Any] = {}
    for key, value in changes.items():
        if isinstance(value, dict) and value and not find_key(value, "kind"):
            flat |= dotted({Text.at(f"{key}.{inner}", inner.origin): item for inner, item in value.items()})
        else:
            flat[key] = Merging(value) if isinstance(value, dict) else value
    return flat


def assign(tree: Tree, path: Text, value: Any) -> Tree:
    """A copy of `tree` with the value at `path` replaced. A number in the key counts a list's items."""
    steps = path.split(".")
    if len(steps) > MAX_DEPTH or not all(steps):
        raise InputError(f"{path.origin.place}: {path[:80]!r} is not a dotted key")

    def descend(branch: Any, depth: int) -> Any:
        if depth == len(steps):
            return value
        step = steps[depth]
        if isinstance(branch, list):
            if not (step.isdecimal() and len(step) < 9 and int(step) < len(branch)):
                raise InputError(
                    f"{path.origin.place}: {path}: {'.'.join(steps[:depth])} is a list of {len(branch)}, "
                    f"counted from 0, so it has no item {step!r}"
                )
            return [descend(item, depth + 1) if i == int(step) else item for i, item in enumerate(branch)]
        entries = {
            fold(key): (key, item) for key, item in (branch if isinstance(branch, dict) else {}).items()
        }
        key, old = entries.get(fold(step), (None, None))
        if key is None or depth == len(steps) - 1:
            key = Text.at(key or step, path.origin)
        entries[fold(step)] = key, descend(old, depth + 1)
        return dict(entries.values())

    assigned: Tree = descend(tree, 0)
    return assigned


def locate(tree: Any, steps: Sequence[str | int]) -> Origin | None:
    """Where the value at `steps` was written, or failing that its nearest parent."""
    origin = None
    for index, step in enumerate(steps):
        if isinstance(tree, dict) and (key := find_key(tree, step)) is not None:
            origin, tree = getattr(key, "origin", origin), tree[key]
        elif "." in str(step):
            return locate(tree, [*str(step).split("."), *steps[index + 1 :]]) or origin
        elif isinstance(tree, list) and str(step).isdecimal() and int(step) < len(tree):
            tree = tree[int(step)]
            origin = getattr(next(iter(tree), None) if isinstance(tree, dict) else tree, "origin", origin)
    return origin
