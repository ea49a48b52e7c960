"""The sections on batteries, chargers and harvesting."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from wearsim.scenario import presets
from wearsim.scenario.fields import (
    LISTED,
    Count,
    Current,
    Days,
    File,
    Fraction,
    Hours,
    Mass,
    Name,
    NameOrFile,
    Power,
    Voltage,
    is_yaml,
    measured_in_either,
)
from wearsim.scenario.habits import ChargingHabit
from wearsim.scenario.section import AS_ITS_KIND, Section, by_kind, default
from wearsim.units import Amount

Capacity = Annotated[Amount, *measured_in_either(charge=(1e-6, 3.6e5), energy=(1e-6, 3.6e7))]
ChargeRate = Annotated[Amount, *measured_in_either(c_rate=(1e-4, 100), power=(1e-7, 1e3))]


class Schedule(Section):
    """Hours that recur."""

    hours: Hours
    """Such as `22:00-07:00`."""
    days: Days = default("mon-sun")
    """The days on which the hours begin."""

    @classmethod
    def expand(cls, shorthand: Any) -> Any:
        return {"hours": shorthand}


class UnderLoad(Section):
    """One point on the curve of capacity against load."""

    current: Current
    """A steady load."""
    capacity: Annotated[Fraction, Field(ge=0.01)]
    """The share of the capacity that the cell gives at that load."""


class Ageing(Section):
    """Capacity falls in a straight line with use."""

    cycles: Count
    """A number of full cycles."""
    capacity: Fraction
    """The share of the capacity left after them."""


class Battery(Section):
    """A battery. Keys that are not given come from the preset."""

    preset: NameOrFile = "ideal"
    """`ideal` (3.7 V, no losses), `lipo`, `cr2032`, or a profile file."""
    capacity: Capacity | None = None
    """In mAh or Wh. If the preset has none, 40 mAh for a node; for the gateway its hardware's, or else 500 mAh."""
    voltage: Voltage | None = None
    """Nominal voltage, which turns mAh into joules."""
    mass: Mass | None = None
    """By default it follows the preset and the capacity."""
    initial: Fraction = default("100 %")
    """State of charge at the start."""
    cutoff: Fraction | None = None
    """The state of charge at which the device stops."""
    restart: Fraction = default("5 %")
    """How far above the cut-off a flat device must be charged before it starts again."""
    self_discharge: Fraction | None = None
    """The share of the capacity lost in 30 days."""
    under_load: UnderLoad | None = None
    """Capacity that shrinks with load."""
    ageing: Ageing | None = None
    """Capacity that shrinks with cycles."""

    @classmethod
    def expand(cls, shorthand: Any) -> Any:
        is_number = str(shorthand).lstrip("+-.,")[:1].isdigit() and not is_yaml(shorthand)
        return {"capacity" if is_number else "preset": shorthand}

    @classmethod
    def displaces(cls, old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterable[str]:
        """A cell that comes in one size takes over nothing that described another cell."""
        cell = presets.battery_file(new.get("preset"))
        if cell and cell != presets.battery_file(old.get("preset")) and presets.has_capacity(cell):
            return cls.model_fields.keys() - {"initial", "restart"}
        return ()


class Charger(Section):
    """A charger. It carries the device's own load as well."""

    power: ChargeRate = default("1 C")
    """Power into the cell, in watts or as a C-rate."""
    taper_from: Fraction = default("80 %")
    """The state of charge from which the power falls steadily, to zero when full."""


class ConstantHarvest(Section):
    """The same power at all times."""

    kind: Literal["constant"] = "constant"
    power: Power
    """Power into the cell."""


class DailyHarvest(Schedule):
    """Power during certain hours."""

    kind: Literal["daily"] = "daily"
    power: Power
    """Power into the cell."""


class ActivityHarvest(Section):
    """Power that depends on what the wearer does."""

    kind: Literal["activity"] = "activity"
    power: dict[Name, Power]
    """Power by activity; others give none."""


class TraceHarvest(Section):
    """Power replayed from a file."""

    kind: Literal["trace"] = "trace"
    path: File
    """A CSV file of time and power. Each row holds until the next."""
    repeat: bool = False
    """Start again at the last row's time. Otherwise the last row's power holds to the end."""


Harvest = Annotated[
    ConstantHarvest | DailyHarvest | ActivityHarvest | TraceHarvest,
    by_kind(ConstantHarvest, DailyHarvest, ActivityHarvest, TraceHarvest, default="constant"),
    AS_ITS_KIND,
]


class Powered(Section):
    """The keys that every device with a battery has."""

    battery: Battery = default({})
    """The battery."""
    charging: Annotated[tuple[Schedule, ...], LISTED] = ()
    """When the device is on its charger. A node is then off the body; the gateway works on."""
    charging_habit: ChargingHabit | None = None
    """Charging as a person does it, beside any `charging` by the clock."""
    charger: Charger = default({})
    """The charger."""
    harvest: Annotated[tuple[Harvest, ...], LISTED] = ()
    """Sources of harvested power, which add up."""
