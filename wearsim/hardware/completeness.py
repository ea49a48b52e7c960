"""What a processor's profile still lacks before a scenario can use it."""

from collections.abc import Iterator, Sequence
from typing import Any

from wearsim.errors import fold
from wearsim.hardware.parameters import Entry, Parameter, ParameterSet
from wearsim.scenario.tree import get
from wearsim.units import show

_NEEDED = {
    "idle": "its power at rest, by frequency, as in {600 MHz: 20 mW}",
    "busy": "its power at work, by frequency",
    "macs_per_cycle": "how many multiply-adds it does in a cycle",
    "bytes_per_cycle": "how many bytes it reads in a cycle",
}


def gaps(entries: Sequence[Entry], typed: Sequence[Any] = ()) -> list[str]:
    """Empty if the default cluster can do the work or, where none is named, if any can.

    `typed` has the file's own groups of values, whose keys count as given even where a value was refused.
    """
    figures = ParameterSet("", entries)
    given = {name: set(figures.under("clusters", name)) for name in figures.under("clusters")}
    for clusters in (get(values, ["clusters"]) for values in typed):
        for name, keys in clusters.items() if isinstance(clusters, dict) else ():
            given.setdefault(fold(name), set()).update(map(fold, keys) if isinstance(keys, dict) else ())
    if not given:
        return [f"clusters: is required; give one, with {', '.join(_NEEDED)}"]
    lacking = {name: list(_of_cluster(figures, name, keys)) for name, keys in given.items()}
    if not figures.has("default_cluster"):
        return [gap for own in lacking.values() for gap in own] if all(lacking.values()) else []
    usual = figures.entry("default_cluster").value
    return lacking.get(usual, [f"default_cluster: there is no {usual!r} among {', '.join(given)}"])


def _of_cluster(figures: ParameterSet, name: str, given: set[str]) -> Iterator[str]:
    for key, meaning in _NEEDED.items():
        if key not in given and not (key == "busy" and "stress" in given):
            yield f"clusters.{name}.{key}: is required: {meaning}"
    if "stress" in given and not given & {"busy", "program_factor"}:
        yield f"clusters.{name}.program_factor: is required with stress; or give busy"
    idle, busy, stress = (figures.under("clusters", name, state) for state in ("idle", "busy", "stress"))
    if idle and (busy or stress) and not set(idle) & {*busy, *stress}:
        yield f"clusters.{name}: no frequency has both idle and busy power"
    points = sorted(set(idle) & set(busy))
    too_low = [
        hertz
        for hertz in points
        if figures.take("clusters", name, "busy", hertz) <= figures.take("clusters", name, "idle", hertz)
    ]
    if too_low and too_low == points and not stress:
        listed = ", ".join(show(hertz, "frequency") for hertz in too_low)
        yield f"clusters.{name}.busy: is not above its idle power at {listed}"


def implied_defaults(entries: Sequence[Entry], owner: str) -> list[Entry]:
    """A profile with one cluster, or a cluster with one frequency, need not name that as its default."""
    figures = ParameterSet("", entries)
    choices = {("default_cluster",): figures.under("clusters")} | {
        ("clusters", name, "default_frequency"): figures.under("clusters", name, "idle")
        for name in figures.under("clusters")
    }
    implied = []
    for steps, values in choices.items():
        if len(values) == 1 and not figures.has(*steps):
            shown = values[0] if isinstance(values[0], str) else show(values[0], "frequency")
            parameter = Parameter(".".join((owner, *steps)), shown, "derived", "the only one in the profile")
            implied.append(Entry(steps, values[0], owner, parameter))
    return implied
