"""Turning what was read from power logs, or from Android's power profile, into a profile file."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import yaml

from wearsim.errors import InputError, position
from wearsim.hardware import profiles
from wearsim.hardware.android import android_groups
from wearsim.hardware.logs import read_logs
from wearsim.hardware.parameters import Entry, ParameterSet, Steps, entries, legible
from wearsim.hardware.power_profile import PowerProfile
from wearsim.hardware.processor import operating_points, working_w
from wearsim.scenario.fields import is_yaml
from wearsim.scenario.validation import validate
from wearsim.storage import replacing
from wearsim.units import show


def import_logs(
    logs: Sequence[Path],
    out: Path,
    extends: str = "odroid-xu3",
    cluster: str | None = None,
    hertz: float | None = None,
    force: bool = False,
    volts: float | None = None,
) -> list[Entry]:
    """Write the profile `out`, leaving to `extends` what the logs do not say. Returns its own figures."""
    _check_name(out, force)
    base = profiles.load(extends, "processor", "--extends", is_base=True)
    inherited = ParameterSet("--extends", base.entries)
    if cluster:
        position(cluster, inherited.under("clusters"), "cluster", "--cluster")
    if is_yaml(extends):
        if os.path.realpath(extends) == os.path.realpath(out):
            raise InputError(f"{out}: a profile cannot extend itself; choose another name")
        extends = os.path.relpath(extends, out.parent)

    named = ", ".join(map(str, logs))
    readings = read_logs(logs, cluster, hertz, volts)
    if not readings:
        raise InputError(f"{named}: has no idle run, and none on a single core")
    values: dict[Steps, list[float]] = defaultdict(list)
    for reading in readings:
        values[reading.steps].append(reading.value)
    measured = {steps: fmean(each) for steps, each in values.items()}
    groups = [_group("measured", ", ".join(dict.fromkeys(reading.file for reading in readings)), measured)]
    if carried := _carried_over(measured, inherited):
        groups.append(
            _group("derived", f"the measured idle power, plus what work adds in {base.name}", carried)
        )

    own = _entries(groups, out, named)
    _check(ParameterSet(named, [*base.entries, *own]), measured)
    _write(out, extends=extends, figures=groups)
    return own


def import_android(path: Path, out: Path, force: bool = False) -> list[Entry]:
    """Write the profile `out` from a `power_profile.xml`. Returns its figures."""
    _check_name(out, force)
    groups = android_groups(PowerProfile(path))
    own = _entries(groups, out, str(path))
    _write(out, figures=groups)
    return own


def _check_name(out: Path, force: bool) -> None:
    if not is_yaml(str(out)):
        raise InputError(f"{out}: a profile's name must end in .yaml, so that a scenario can name it")
    if os.path.lexists(out) and not force:
        raise InputError(f"{out}: exists already; choose another name, or replace it with --force")


def _entries(groups: Sequence[Mapping[str, Any]], out: Path, named: str) -> list[Entry]:
    own: list[Entry] = []
    for group in groups:
        parameters = validate(profiles.ProcessorParameters, group["values"], named)
        own += entries(parameters, group["values"], out.stem, group["kind"], group["source"])
    return own


def _write(out: Path, **keys: Any) -> None:
    content = {"format": profiles.FORMAT, "part": "processor", **keys}
    try:
        with replacing(out) as scratch:
            scratch.write_text(yaml.safe_dump(content, sort_keys=False, allow_unicode=True), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{out}: cannot be written ({error.strerror})") from None


def _points(measured: Mapping[Steps, float]) -> list[tuple[str, float]]:
    return sorted({(str(steps[1]), float(steps[3])) for steps in measured if steps[0] == "clusters"})


def _carried_over(measured: Mapping[Steps, float], base: ParameterSet) -> dict[Steps, float]:
    """Busy power where only idle was logged, so that one board's idle is not taken from another's busy."""
    carried: dict[Steps, float] = {}
    for cluster, hertz in _points(measured):
        idle, busy, stress = (("clusters", cluster, state, hertz) for state in ("idle", "busy", "stress"))
        if busy not in measured and stress not in measured and hertz in operating_points(base, cluster):
            carried[busy] = measured[idle] + working_w(base, cluster, hertz)
    return carried


def _check(parameters: ParameterSet, measured: Mapping[Steps, float]) -> None:
    """Refuse a profile that no scenario could use."""
    for cluster, hertz in _points(measured):
        if hertz not in operating_points(parameters, cluster):
            raise InputError(
                f"{parameters.key}: the {cluster} at {show(hertz, 'frequency')} is a new operating point, "
                "so it must be logged both idle and busy"
            )
        working_w(parameters, cluster, hertz)


def _group(kind: str, source: str, values: Mapping[Steps, float]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for (*parents, last), value in sorted(values.items()):
        branch = tree
        for parent in parents:
            branch = branch.setdefault(str(parent), {})
        dimension = {"energy": "energy", "time": "duration"}.get(str(last), "power")
        key = last if isinstance(last, str) else show(last, "frequency")
        branch[key] = legible(show(float(f"{value:.6g}"), dimension))
    return {"kind": kind, "source": source, "values": tree}
