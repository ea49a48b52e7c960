"""From a file name and overrides to a validated scenario."""

import os
from collections.abc import Iterable, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

from wearsim.errors import InputError, fold, unknown
from wearsim.scenario import document, overriding
from wearsim.scenario.overriding import Override
from wearsim.scenario.schema import Scenario
from wearsim.scenario.short_forms import Shape
from wearsim.scenario.tree import Text, Tree, find_key, from_python, get, in_python, locate
from wearsim.scenario.validation import validate
from wearsim.storage import BUNDLED

LONGEST_CHAIN = 10
_SCENARIO = Shape((Scenario,))

Source = str | os.PathLike[str] | Mapping[str, Any] | Scenario


def bundled(suffix: str = ".yaml") -> dict[str, Path]:
    """The scenarios and studies that ship with wearsim, by name."""
    return {path.stem: path for path in sorted((BUNDLED / "scenarios").glob(f"*{suffix}"))}


def find(name: str | os.PathLike[str]) -> Path:
    """The file that `name` stands for: a path, relative to where it was written, or a bundled name."""
    written = name.origin if isinstance(name, Text) else None
    path = (written.folder if written else Path()) / os.path.expanduser(name)  # noqa: PTH111 - never raises
    for candidate in (f"{path}", f"{path}.yaml"):
        if os.path.isfile(candidate):  # noqa: PTH113 - never raises
            return Path(os.path.relpath(candidate) if written else candidate)
    names = bundled()
    for known, file in names.items():
        if fold(known) == fold(str(name).removesuffix(".yaml")):
            return file
    prefix = f"{written.place}: " if written else ""
    raise InputError(
        f"{prefix}{name}: no such file, and {unknown('bundled scenario', Path(name).stem, names)}"
    )


def read_tree(path: Path, shape: Shape = _SCENARIO, chain: tuple[Path, ...] = ()) -> Tree:
    """A file's tree, expanded and laid over those of the files that it extends."""
    return _extended(document.read(path), shape, (*chain, path.resolve()))


def read_source(
    source: str | os.PathLike[str] | Mapping[str, Any], shape: Shape, what: str
) -> tuple[Tree, str]:
    """The tree of a file, a bundled name or a mapping, and its name in messages. A mapping's is `what`."""
    if isinstance(source, Mapping):
        return _extended(from_python(source, in_python()), shape, ()), what
    path = find(source)
    return read_tree(path, shape), str(path)


def gather(overrides: Mapping[str, Any] | None, assignments: Iterable[str]) -> list[Override]:
    """The overrides from Python and those of `--set`, in the order in which they apply."""
    given = from_python(overrides or {}, in_python()).items()
    return overriding.in_order([*given, *map(document.parse_assignment, assignments)])


def _extended(given: Tree, shape: Shape, chain: tuple[Path, ...]) -> Tree:
    tree: Tree = shape.expand(given, in_python())
    if (key := find_key(tree, "extends")) is None:
        return tree
    origin = locate(tree, [key])
    where = f"{origin.place if origin else 'scenario'}: extends"
    if not isinstance(parent := tree.pop(key), str):
        raise InputError(f"{where}: expected one file or bundled name")
    path = find(parent)
    if path.resolve() in chain:
        raise InputError(f"{where}: a cycle: {' extends '.join(link.name for link in (*chain, path))}")
    if len(chain) >= LONGEST_CHAIN:
        raise InputError(f"{where}: a chain of more than {LONGEST_CHAIN} files")
    merged: Tree = overriding.merge(shape, read_tree(path, shape, chain), tree)
    return merged


def load(
    source: Source, overrides: Mapping[str, Any] | None = None, *, assignments: Iterable[str] = ()
) -> Scenario:
    """Load a file, a bundled name, a mapping or another scenario, and change some of its keys.

    `overrides` maps dotted keys to values; `assignments` are the `dotted.key=value` of `--set`.
    """
    changes = gather(overrides, assignments)
    if not isinstance(source, Scenario):
        tree, name = read_source(source, _SCENARIO, "scenario")
    elif not changes:
        return source
    else:
        tree, _ = read_source(
            source._tree or source.model_dump(mode="json", exclude_none=True), _SCENARIO, ""
        )
        name = source.source
    if is_study(tree):
        command = "optimise" if find_key(tree, "choose") else "study"
        raise InputError(f"{name}: this is a study, not a scenario; use 'wearsim {command}'")
    for _, group in groupby(changes, lambda change: change[0].count(".")):
        for key, _ in (level := list(group)):
            _check_expert(tree, key)
        tree = overriding.replace(_SCENARIO, tree, level)
    scenario = validate(Scenario, tree, name)
    scenario._tree, scenario._source = tree, name
    return scenario


def keys_set(key: Text, value: Any) -> list[Text]:
    """A change's own key, and those inside its value: `battery=9 mAh` also sets `battery.capacity`."""
    full = _SCENARIO.at(key).expand(value, key.origin)
    inner = full.items() if isinstance(full, dict) else ()
    return [
        key,
        *(each for name, item in inner for each in keys_set(Text.at(f"{key}.{name}", key.origin), item)),
    ]


def _check_expert(tree: Tree, key: Text) -> None:
    """All of an expert's keys have defaults, so a misspelt name would quietly hire another."""
    steps = key.split(".")
    if list(map(fold, steps[:2])) == ["learning", "experts"] and len(steps) > 3:
        experts = get(tree, steps[:2])
        if isinstance(experts, dict) and experts and find_key(experts, steps[2]) is None:
            hint = f"to add one, set {'.'.join(steps[:3])} to a mapping"
            raise InputError(f"{key.origin.place}: {key}: {unknown('expert', steps[2], experts)} ({hint})")


def is_study(tree: Tree) -> bool:
    return find_key(tree, "scenario") is not None
