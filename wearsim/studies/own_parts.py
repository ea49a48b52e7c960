"""The files and objects of the user's that a scenario names, for a worker that shares no disk with the study."""

import copy
import hashlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar, cast

from wearsim.scenario import document
from wearsim.scenario.fields import is_yaml
from wearsim.scenario.section import Section
from wearsim.scenario.tree import find_key

T = TypeVar("T")

_PLAIN = (str, int, float, tuple, Path, type(None))


def rewritten(value: T, swap: Callable[[Any], Any]) -> T:
    """A copy of some settings, in which `swap` has been applied to each single value."""
    if isinstance(value, Section):
        return cast(
            T, value.model_copy(update={key: rewritten(inner, swap) for key, inner in vars(value).items()})
        )
    if isinstance(value, dict):
        return cast(T, {key: rewritten(inner, swap) for key, inner in value.items()})
    if type(value) in (tuple, list):
        return cast(T, cast(Any, type(value))(rewritten(inner, swap) for inner in cast(Any, value)))
    return cast(T, swap(value))


def is_object(value: object) -> bool:
    """Whether a single value in a scenario is an object of the user's."""
    return not isinstance(value, _PLAIN) and not type(value).__module__.startswith("wearsim.scenario")


def enclose(path: Path, files: dict[str, bytes]) -> str:
    """Add a file to `files`, with any profiles that it extends, and give its name there."""
    content = path.read_bytes()
    if is_yaml(path.name):
        tree = document.read(path)
        parent = tree.get(key := find_key(tree, "extends") or "")
        if isinstance(parent, str) and is_yaml(parent):
            tree[key] = f"../{enclose(path.parent / Path(parent).expanduser(), files)}"
            content = json.dumps(tree, ensure_ascii=False).encode()
    name = f"{hashlib.sha256(content).hexdigest()[:32]}/{path.name}"
    files[name] = content
    return name


def localised(settings: T, copies: Mapping[str, Path]) -> T:
    """With the copies in place of its files, and with fresh objects, so that no run sees an earlier one's state."""

    def swap(value: Any) -> Any:
        if isinstance(value, str | Path) and str(value) in copies:
            return str(copies[str(value)]) if isinstance(value, str) else copies[str(value)]
        return copy.deepcopy(value) if is_object(value) else value

    return rewritten(settings, swap)
