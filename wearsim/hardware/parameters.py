"""Hardware figures, each with its kind and source, and the record of which ones a device rests on."""

import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from wearsim.errors import SettingError
from wearsim.scenario.gateway_hardware import UploadParameters
from wearsim.scenario.section import Section

SCENARIO = "the scenario"

Steps = tuple[str | float, ...]  # the keys that lead to a parameter; on a curve the last is a number in SI

# Where one of these is missing, the message names the others that are.
_NEEDED_TOGETHER: list[list[Steps]] = [
    [(key,) for key in UploadParameters.model_fields],
    [("depth",), ("coherence",)],
]


class Parameter(NamedTuple):
    name: str
    value: str  # with its unit
    kind: str  # measured, datasheet, derived or assumed
    source: str


class Entry(NamedTuple):
    steps: Steps
    value: Any  # in SI
    owner: str  # the profile, or the scenario's section
    parameter: Parameter


def legible(quantity: str) -> str:
    """`130401 uW`, which is the shortest spelling, as `130.401 mW`."""
    if not (match := re.fullmatch(r"(\d{4,}) ([num])([WJAs])", quantity)):
        return quantity
    larger = {"n": "u", "u": "m", "m": ""}[match[2]]
    return f"{Decimal(match[1]) / 1000} {larger}{match[3]}"


def entries(values: Section, keys: Iterable[str], owner: str, kind: str, source: str) -> list[Entry]:
    """The figures that `values` gives under `keys`, named after their owner."""

    def walk(value: Any, text: Any, steps: Steps, name: str) -> Iterator[Entry]:
        if isinstance(value, Section):
            for key in text:
                yield from walk(getattr(value, key), text[key], (*steps, key), f"{name}.{key}")
        elif isinstance(value, dict):
            for key, label in zip(value, text, strict=True):
                joint = "." if isinstance(key, str) else " at "
                yield from walk(value[key], text[label], (*steps, key), name + joint + label)
        else:
            text = ", ".join(text) if isinstance(text, list) else text
            shown = f"{text:.12g}" if isinstance(text, float) else legible(str(text))
            yield Entry(steps, value, owner, Parameter(name, shown, kind, source))

    return list(walk(values, values.model_dump(mode="json", include=set(keys), exclude_none=True), (), owner))


def overrides(settings: Section, schema: type[Section], key: str) -> list[Entry]:
    """The figures that the scenario's section `key` gives itself."""
    return entries(settings, schema.model_fields, key, "assumed", SCENARIO)


class ParameterSet:
    """Figures laid over each other, the last on top. It notes each one that is taken."""

    def __init__(self, key: str, layers: Iterable[Entry]) -> None:
        self.key = key  # the setting to blame for a gap
        self.entries: dict[Steps, Entry] = {}
        for entry in layers:
            self.entries.pop(entry.steps, None)
            self.entries[entry.steps] = entry
        self.used: list[Parameter] = []

    def has(self, *steps: str | float) -> bool:
        return steps in self.entries

    def under(self, *steps: str) -> list[Any]:
        """The keys one level below `steps`."""
        depth = len(steps)
        return list(dict.fromkeys(found[depth] for found in self.entries if found[:depth] == steps))

    def topmost(self, *alternatives: Steps) -> Steps | None:
        """Of several ways to give one thing, the one given last."""
        return next((steps for steps in reversed(self.entries) if steps in alternatives), None)

    def note(self, parameter: Parameter) -> None:
        if parameter not in self.used:
            self.used.append(parameter)

    def entry(self, *steps: str | float) -> Entry:
        if steps not in self.entries:
            raise self._gap(steps)
        self.note(self.entries[steps].parameter)
        return self.entries[steps]

    def take(self, *steps: str | float) -> float:
        return float(self.entry(*steps).value)

    def points(self, *steps: str) -> list[float]:
        if not (points := sorted(self.under(*steps))):
            raise self._gap(steps)
        return points

    def interpolate(self, *steps: str, at: float, scale: Callable[[float], float] = float) -> float:
        """Read a curve along straight lines on `scale`. Beyond its ends it is level."""
        points = self.points(*steps)
        below = max((point for point in points if point <= at), default=points[0])
        above = min((point for point in points if point >= at), default=points[-1])
        values = [self.take(*steps, below), self.take(*steps, above)]
        return float(np.interp(scale(at), [scale(below), scale(above)], values))

    def _gap(self, steps: Steps) -> SettingError:
        together = next((group for group in _NEEDED_TOGETHER if steps in group), [steps])
        names = [".".join(s for s in each if isinstance(s, str)) for each in together if not self.has(*each)]
        listed, them = ", ".join(map(repr, names)), "them" if len(names) > 1 else "it"
        return SettingError(
            self.key, f"the profile has no figure {listed}; add {them}, or extend one that has"
        )
