"""Profile files: groups of figures that share a kind and a source, laid over the profile they extend."""

import os
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator

from wearsim.errors import InputError, SettingError, fold, unknown
from wearsim.hardware.completeness import gaps, implied_defaults
from wearsim.hardware.parameters import Entry, entries
from wearsim.scenario import document
from wearsim.scenario.fields import (
    LISTED,
    Decibels,
    Delay,
    Energy,
    Fraction,
    Frequency,
    Key,
    Mass,
    Name,
    NameOrFile,
    Names,
    Number,
    Power,
    Speed,
    Voltage,
    Whole,
    is_yaml,
    measured_in,
    name_or_file,
)
from wearsim.scenario.gateway_hardware import GatewayCosts, UploadParameters
from wearsim.scenario.hardware import FadingParameters, NodeParameters, ReceiverParameters
from wearsim.scenario.power import Ageing, Capacity, UnderLoad
from wearsim.scenario.section import Section
from wearsim.scenario.sensors import SensorParameters
from wearsim.scenario.tree import Tree, get
from wearsim.scenario.validation import S, all_of, place, validate
from wearsim.storage import BUNDLED

FORMAT = 1
_LONGEST_CHAIN = 10


class Cluster(Section):
    """Cores that share a clock and a rail."""

    idle: dict[Frequency, Power] | None = None
    """The rail's power with nothing to do. Its frequencies are the operating points."""
    stress: dict[Frequency, Power] | None = None
    """The rail's power under the `stress` tool, from which `busy` is derived where that is not given."""
    busy: dict[Frequency, Power] | None = None
    """The rail's power while one core runs a real program. It follows `stress`, so as to lie on top."""
    program_factor: dict[Frequency, Number] | None = None
    """How much more than `stress` a real program draws above idle."""
    macs_per_cycle: Speed | None = None
    bytes_per_cycle: Speed | None = None
    default_frequency: Frequency | None = None


class ProcessorParameters(GatewayCosts):
    clusters: dict[Key, Cluster] | None = None
    rails: dict[Key, Power] | None = None
    """The rails whose power does not follow the work."""
    default_cluster: Key | None = None
    default_rails: Names | None = None
    """Beside that of the cluster at work."""
    battery: Capacity | None = None
    """The default size of the gateway's."""
    whole_device: Power | None = None
    """Its idle power. Results that count less than half of it say so."""
    suspended: Power | None = None
    """The whole device's power in suspend, if it has such a state."""
    wake_time: Delay | None = None
    wake_energy: Energy | None = None
    """Of one resume and the return to suspend, above `suspended`."""


class BatteryParameters(Section):
    capacity: Capacity | None = None
    voltage: Voltage | None = None
    packaging_mass: Mass | None = None
    mass_per_wh: Mass | None = None
    mass: Mass | None = None
    """In place of those two. With a `capacity`, it is that of a cell of that size, and scales with it."""
    cutoff: Fraction | None = None
    self_discharge: Fraction | None = None
    under_load: UnderLoad | None = None
    under_load_size: Annotated[float, *measured_in("charge", 1e-6, 3.6e5)] | None = None
    """If given, `under_load.current` is that of a cell of this size, and scales with the capacity."""
    ageing: Ageing | None = None
    rechargeable: bool | None = None


class BodyParameters(FadingParameters):
    path_loss: dict[Key, Decibels] | None = None
    """By location. `other` serves the nodes whose names hold none."""


# Per part, its folder under `models/` and what its profiles may hold.
_PARTS: dict[str, tuple[str, type[Section]]] = {
    "processor": ("processors", ProcessorParameters),
    "network": ("networks", UploadParameters),
    "radio": ("radios", ReceiverParameters),
    "sensor": ("sensors", SensorParameters),
    "node": ("nodes", NodeParameters),
    "battery": ("batteries", BatteryParameters),
    "body": ("bodies", BodyParameters),
}


def _readable(version: int) -> int:
    if version != FORMAT:
        raise ValueError(f"this version of wearsim reads format {FORMAT}, not {version}")
    return version


class _Group(Section):
    kind: Literal["measured", "datasheet", "derived", "assumed"]
    source: Name
    values: dict[Any, Any]


class _File(Section):
    format: Annotated[Whole, AfterValidator(_readable)]
    part: Literal["processor", "network", "radio", "sensor", "node", "battery", "body"]
    description: Name | None = None
    extends: NameOrFile | None = None
    figures: Annotated[tuple[_Group, ...], LISTED] = ()


class _Unusable(Exception):
    """A profile that cannot be had. Whoever named it knows the place to blame."""


class Profile(NamedTuple):
    name: str
    part: str
    description: str
    entries: tuple[Entry, ...]  # those of the profile that it extends come first


@cache
def bundled(part: str | None = None) -> dict[str, Path]:
    """The files of the profiles that ship with wearsim, by name."""
    folders = [folder for name, (folder, _) in _PARTS.items() if part in (None, name)]
    return {
        file.stem: file for name in folders for file in sorted((BUNDLED / "models" / name).glob("*.yaml"))
    }


def load(named: str, part: str | None, key: str, is_base: bool = False) -> Profile:
    """The profile that the setting `key` names. With no `part`, it may describe anything.

    That, or one that `is_base` of another, need not have all the figures that a run needs.
    """
    try:
        return _load(named, part, (), is_whole=bool(part) and not is_base)
    except _Unusable as problem:
        raise SettingError(key, str(problem)) from None


def _load(named: str, part: str | None, children: tuple[Path, ...], is_whole: bool = False) -> Profile:
    if not is_yaml(named):
        for name, path in bundled(part).items():
            if fold(name).replace("_", "") == fold(named).replace("_", ""):
                return _read_bundled(path)
        raise _Unusable(unknown(part or "profile", named, bundled(part)))
    path = Path(named)
    if not os.path.isfile(path):  # noqa: PTH113 - never raises
        raise _Unusable(f"there is no file {path}")
    if path in children or len(children) > _LONGEST_CHAIN:
        raise _Unusable(f"profiles extend each other in a circle, or more than {_LONGEST_CHAIN} deep")
    profile = _read(path, children, is_whole and part == "processor")
    if part not in (None, profile.part):
        raise _Unusable(f"{path} describes a {profile.part}, not a {part}")
    return profile


@cache
def _read_bundled(path: Path) -> Profile:
    return _read(path, ())


def _read(path: Path, children: tuple[Path, ...], is_whole: bool = False) -> Profile:
    """It goes on after a mistake, so as to report them all."""
    tree, faults, found = document.read(path), list[str](), list[Entry]()

    def valid(section: type[S], keys: Tree) -> S | None:
        try:
            return validate(section, keys, str(path))
        except InputError as error:
            faults.extend(str(error).splitlines())
            return None

    file, part = valid(_File, tree), fold(get(tree, ["part"]))
    if part not in _PARTS:
        raise all_of(faults)
    if isinstance(parent := get(tree, ["extends"]), str):
        try:
            found += _load(name_or_file(parent), part, (*children, path)).entries
        except _Unusable as problem:
            faults.append(f"{place(tree, ['extends'], str(path))}: extends: {problem}")
            is_whole = False  # it is not known what it would have inherited
    groups, schema = get(tree, ["figures"]), _PARTS[part][1]
    typed = [each for each in (groups if isinstance(groups, list) else [groups]) if isinstance(each, dict)]
    for group in typed:
        if isinstance(keys := get(group, ["values"]), dict) and (values := valid(schema, keys)):
            kind, source = fold(get(group, ["kind"])), str(get(group, ["source"])).strip()
            found += entries(values, schema.model_fields, path.stem, kind, source)
    if is_whole and part == "processor":
        found += implied_defaults(found, path.stem)
        faults += [f"{path}: {gap}" for gap in gaps(found, [get(each, ["values"]) for each in typed])]
    if faults or not file:
        raise all_of(faults)
    return Profile(path.stem, file.part, file.description or "", tuple(found))
