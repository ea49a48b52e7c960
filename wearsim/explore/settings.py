"""The keys that the page can change, as the schema describes them, and the scenario that changes lead to."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import yaml

import wearsim
from wearsim.errors import InputError, fold
from wearsim.hardware import profiles
from wearsim.scenario import loader
from wearsim.scenario.exports import Export
from wearsim.scenario.schema import Scenario
from wearsim.scenario.section import Section
from wearsim.studies.ranges import scale_if_any

USUAL = (
    "nodes.all.battery.capacity", "nodes.all.placement", "nodes.all.hardware.sensor", "policy.sense_every",
    "link.interval", "link.loss", "gateway.battery.capacity", "duration", "data.wearer",
)  # fmt: skip
# These say which files are read and how, or change no figure.
_FIXED = {"data.source", "data.path", "engine", "report", *(f"data.{key}" for key in Export.model_fields)}
_ROUND = (1, 1.5, 2, 3, 4, 5, 6, 8)
_REACH = 20  # how many times smaller or larger than its first value a slider can make a quantity
_PROFILES = {
    "hardware.sensor": "sensor", "hardware.radio": "radio", "battery.preset": "battery",
    "gateway.hardware": "processor",
}  # fmt: skip
_UNSET_SIZES = {"charge or energy": "100 mAh"}


class Setting(NamedTuple):
    key: str
    value: str  # as it would be typed; empty where it is left to its default
    schema: Mapping[str, Any]

    @property
    def choices(self) -> list[str]:
        for ending, part in _PROFILES.items():
            if self.key.endswith(ending):
                return list(profiles.bundled(part))
        is_switch = self.schema.get("type") == "boolean"
        return ["true", "false"] if is_switch else list(map(str, self.schema.get("enum", ())))

    @property
    def meaning(self) -> str:
        return " ".join(self.schema.get("description", "").replace("`", "").split())

    @property
    def limits(self) -> str:
        ends = self._ends()
        spans = " or ".join(f"{low} to {high}" for low, high in zip(ends[::2], ends[1::2], strict=True))
        spans = re.sub(r"\d[\d.E+-]{8,}", lambda long: f"{float(long[0]):.3g}", spans)
        return "; ".join(filter(None, [self.schema.get("format"), spans]))

    def stops(self) -> list[str]:
        """Round values for a slider, about the present one and within the limits. Empty if it is no quantity."""
        kind, ends = self.schema.get("format"), self._ends()
        if kind == "fraction":
            return [f"{percent} %" for percent in range(101)]
        usual = self.value or _UNSET_SIZES.get(kind or "", "")
        for pair in zip(ends[::2], ends[1::2], strict=True):
            if usual and (scale := scale_if_any([usual, *pair])):
                (value, low, high), unit = scale
                if low < 0:
                    numbers = [float(n) for n in range(round(low), round(high) + 1)]
                else:
                    low, high = max(low, value / _REACH), min(high, (value or 1) * _REACH)
                    numbers = [0, *(each * 10.0**power for power in range(-2, 7) for each in _ROUND)]
                if "x-step" in self.schema and (steps := scale_if_any([usual, *pair, self.schema["x-step"]])):
                    step = steps[0][-1] * value / steps[0][0]  # in the unit of the others
                    numbers = [round(number / step) * step for number in numbers]
                is_whole = self.schema.get("type") == "integer"
                fitting = {n for n in numbers if low <= n <= high and not (is_whole and n % 1)} | {value}
                return [f"{number:.10g} {unit}".strip() for number in sorted(fitting)]
        return []

    def _ends(self) -> list[str]:
        schema = self.schema
        if schema.get("format") == "fraction":
            return ["0 %", "100 %"]
        if "minimum" in schema:
            return [f"{schema['minimum']:.10g}", f"{schema.get('le', schema.get('maximum', 1e9)):.10g}"]
        return list(schema.get("x-limits", ()))


@cache
def _properties(section: type[Section]) -> dict[str, dict[str, Any]]:
    """With the one form of a key that may also be null."""
    found = {}
    for key, schema in section.model_json_schema()["properties"].items():
        forms = [form for form in schema.get("anyOf", ()) if form.get("type") != "null"]
        found[key] = schema | (forms[0] if len(forms) == 1 else {})
    return found


def settings_of(scenario: Scenario, nodes: Sequence[str]) -> dict[str, Setting]:
    """By dotted key. A list, or a section that is absent or of several kinds, is also one setting, in YAML."""
    every = scenario.model_copy(update={"nodes": {name: scenario.node(name) for name in ("all", *nodes)}})
    return {setting.key: setting for setting in _walk(every, "")}


def _walk(section: Section, prefix: str) -> Iterator[Setting]:
    typed = section.model_dump(mode="json", exclude_none=True)
    for name, schema in _properties(type(section)).items():
        key, value = prefix + name, getattr(section, name)
        if key in _FIXED or name == "kind" or schema.get("format") == "file":
            continue
        if key != "nodes" and ("$ref" not in schema or value is None):
            yield Setting(key, _as_typed(typed.get(name)), schema)
        if isinstance(value, Section):
            yield from _walk(value, f"{key}.")
        for inner, item in value.items() if isinstance(value, dict) else ():
            if isinstance(item, Section):
                yield from _walk(item, f"{key}.{inner}.")


def _as_typed(value: object) -> str:
    if isinstance(value, dict | list):
        return str(yaml.safe_dump(value, default_flow_style=True, sort_keys=False, width=10**6)).strip()
    return "" if value is None else fold(value) if isinstance(value, bool) else str(value)


def changed(base: Scenario, changes: Mapping[str, str]) -> Scenario:
    """Each value is read as by `--set`. It is refused before any file is opened if it names a new one."""
    try:
        scenario = loader.load(base, assignments=[f"{key}={text}" for key, text in changes.items()])
        if scenario.paths() - base.paths():
            raise InputError("the page cannot name a file that the scenario does not; add it to the scenario")
        return wearsim.load(scenario)
    except InputError as error:
        raise InputError(without_place(error)) from None


def without_place(error: Exception) -> str:
    """The control that a message stands beside is its place."""
    return re.sub(r"^--set[^:]*: ", "", str(error), flags=re.MULTILINE)
