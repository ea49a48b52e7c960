"""The little that merging must know of a battery's preset. `hardware` reads profiles, and reports their mistakes."""

from pathlib import Path

from wearsim.errors import InputError, fold
from wearsim.scenario import document
from wearsim.scenario.fields import file_path, is_yaml
from wearsim.scenario.tree import get
from wearsim.storage import BUNDLED


def battery_file(preset: object) -> Path | None:
    if not isinstance(preset, str) or "\0" in preset:
        return None
    if is_yaml(preset):
        return file_path(preset)
    return BUNDLED / "models" / "batteries" / f"{fold(preset).replace('_', '')}.yaml"


def has_capacity(path: Path, children: tuple[Path, ...] = ()) -> bool:
    """Whether the profile, or one that it extends, fixes the size of the cell."""
    try:
        tree = document.read(path)
    except InputError:
        return False
    groups = get(tree, ["figures"])
    if any(get(g, ["values", "capacity"]) for g in (groups if isinstance(groups, list) else [groups])):
        return True
    parent = battery_file(get(tree, ["extends"]))
    return parent is not None and parent not in children and has_capacity(parent, (*children, path))
