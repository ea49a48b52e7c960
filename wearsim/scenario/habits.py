"""The `habits` section, and a device's `charging_habit`: what a person does, as against a timetable."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from wearsim.scenario.fields import (
    LONGEST_TIME,
    Delay,
    Duration,
    Fraction,
    Names,
    Number,
    TimeOfDay,
    measured_in,
)
from wearsim.scenario.section import Section, default, switchable

PerDay = Annotated[Number, Field(le=1000)]


class ChargingHabit(Section):
    """Charging at about a usual time, when the battery is low, or both. The defaults are assumed."""

    at: TimeOfDay | None = None
    """The usual time. Devices with the same habit go on the charger together."""
    spread: Delay = default("45 min")
    """The standard deviation of that time."""
    below: Fraction | None = None
    """The state of charge under which the wearer plugs it in, on noticing."""
    notices_every: Annotated[float, *measured_in("duration", 60, LONGEST_TIME)] = default("2 h")
    """The mean time between looks at the charge."""
    forgets: Fraction = default("10 %")
    """The chance of not charging when it is due."""
    duration: Duration = default("90 min")
    """How long it is meant to stay on the charger."""
    late_by: Delay = default("30 min")
    """The mean time that it stays there beyond that."""

    @model_validator(mode="after")
    def _has_an_occasion(self) -> Self:
        if self.at is None and self.below is None:
            raise ValueError("give 'at', 'below' or both")
        return self


class DaytimeSpells(Section):
    """Spells that begin at random between 08:00 and 23:00, with log-normal lengths."""

    per_day: PerDay = default(0.9)
    """How many there are on average."""
    median: Duration = default("37 min")
    """Of their length."""
    p90: Duration = default("160 min")
    """The 90th percentile of their length."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.p90 < self.median:
            raise ValueError("p90 must be at least the median")
        return self


class TakingOff(DaytimeSpells):
    """Nodes lie off the body and draw power. The defaults are from 26 adults' logs (Guidolin et al. 2025)."""

    nodes: Names | None = None
    """Those that come off together. By default all."""
    nights: Fraction = default("100 %")
    """The share of nights for which they come off."""
    bedtime: TimeOfDay = default("23:55")
    """When that is, give or take 1.5 h."""
    night: Duration = default("8.3 h")
    """How long they then stay off, give or take a fifth."""


class Habits(Section):
    """Each is off unless it is given; `true` takes its defaults."""

    taking_off: Annotated[TakingOff | Literal[False], *switchable(TakingOff)] = False
    """The wearer takes nodes off."""
    leaving_gateway: Annotated[DaytimeSpells | Literal[False], *switchable(DaytimeSpells)] = False
    """The wearer leaves the gateway behind, which puts every node out of range. Its defaults are assumed."""
