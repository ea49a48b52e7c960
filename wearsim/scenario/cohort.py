"""The `cohort` section: many wearers who share the experts."""

import math
import re
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, WithJsonSchema, model_validator

from wearsim import units
from wearsim.errors import fold
from wearsim.scenario.calendar import DAY, show_time, time_of_day
from wearsim.scenario.fields import Count, Delay, Fraction, Name, Names
from wearsim.scenario.learning import Z95
from wearsim.scenario.recognition import Recognition
from wearsim.scenario.section import KeyProblem, Section, default

_SCALAR = {"type": ["string", "number"]}
Value = Annotated[Name, WithJsonSchema(_SCALAR)]
Values = Annotated[Names, WithJsonSchema({"type": "array", "items": _SCALAR})]
_CLOCK = "time of day"
_FORMS = ({"between"}, {"mean", "sd"}, {"median", "p95"}, {"one_of"})
_OWN_SECTIONS = ("nodes", "gateway", "link", "routine", "habits", "outages", "policy", "learning", "scoring")


class Distribution(Section):
    """How a setting differs between wearers. A draw that the setting cannot take is made again."""

    between: Annotated[Values, Field(min_length=2, max_length=2)] | None = None
    """Uniform, between two values."""
    mean: Value | None = None
    """Normal, with `sd`, and cut off at three of those either way."""
    sd: Value | None = None
    """The standard deviation."""
    median: Value | None = None
    """Log-normal, with `p95`."""
    p95: Value | None = None
    """The 95th percentile."""
    one_of: Annotated[Values, Field(min_length=1)] | None = None
    """Any of these values, each as likely."""
    whole: bool = False
    """Round to a whole number, as a setting that counts needs."""

    @classmethod
    def expand(cls, shorthand: Any) -> Any:
        return {"one_of": shorthand}

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if {key for key, value in self if value and key != "whole"} not in _FORMS:
            raise ValueError("give 'between', or 'mean' and 'sd', or 'median' and 'p95', or 'one_of'")
        if not self.one_of:
            first, second, _ = self._numbers()
            if self.median and not 0 < first <= second:
                raise ValueError("needs a median above zero, and a p95 of at least that")
        return self

    def _numbers(self) -> tuple[float, float, str]:
        """The two values in the unit of the first, and that unit. A time of day is in minutes."""
        first, second = self.between or (self.mean or self.median or "", self.sd or self.p95 or "")
        if ":" in first:
            if self.median:
                raise ValueError("a time of day takes 'between', or 'mean' and 'sd'")
            start = time_of_day(first)
            end = (
                start + (time_of_day(second) - start) % DAY
                if self.between
                else units.quantity(second, "duration")
            )
            return start / 60, end / 60, _CLOCK
        found = [re.fullmatch(r"([-+]?[\d.]+(?:e[-+]?\d+)?)\s*(\D*)", text) for text in (first, second)]
        if found[0] and found[1]:
            number, unit = units.number(found[0][1]), found[0][2]
            if found[1][2] == unit:
                return number, units.number(found[1][1]), unit
            for dimension in (name for name, known in units.UNITS.items() if unit in known):
                return (
                    number,
                    units.quantity(second, dimension) / units.quantity(f"1 {unit}", dimension),
                    unit,
                )
        raise ValueError(f"{first!r} and {second!r} must be numbers with units of the same kind")

    @property
    def landmarks(self) -> tuple[str, ...]:
        """The values that the setting must be able to take, whatever is drawn."""
        if self.one_of:
            return self.one_of
        first, second, unit = self._numbers()
        inner = first + (second - first) / math.e  # not round, so a setting that counts refuses it
        values = (first, inner, second) if self.between else (first,)
        return tuple(self._text(value, unit) for value in values)

    def draw(self, rng: np.random.Generator) -> str:
        if self.one_of:
            return self.one_of[rng.integers(len(self.one_of))]
        first, second, unit = self._numbers()
        if self.between:
            return self._text(first + rng.random() * (second - first), unit)
        if self.mean:
            return self._text(first + second * float(np.clip(rng.standard_normal(), -3, 3)), unit)
        return self._text(first * math.exp(rng.standard_normal() * math.log(second / first) / Z95), unit)

    def _text(self, value: float, unit: str) -> str:
        if unit == _CLOCK:
            return show_time(round(value) * 60 % DAY)
        return f"{round(value) if self.whole else f'{value:.4g}'} {unit}".strip()


class Cohort(Section):
    """Many wearers on one clock. Each has their own routine, habits, batteries, model and budget."""

    size: Annotated[Count, Field(le=2000)]
    """How many. They replay the data's people in turn, or all the one in `data.wearer`."""
    enrol_over: Delay = default("0 s")
    """They join one after another, evenly over this time."""
    queue: Literal["first_come", "gain"] = "first_come"
    """The experts take the oldest query first, or the one that is expected to correct the most."""
    target: Fraction = default("90 %")
    """The report gives the share of wearers whose QoS is at least this."""
    vary: dict[Name, Distribution] = default({})
    """By dotted key: settings that differ between wearers."""
    focus: Count | None = None
    """The result is the full one of this wearer, counted from 1, as they fared within the cohort."""

    @classmethod
    def expand(cls, shorthand: Any) -> Any:
        return {"size": shorthand}

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.focus and self.focus > self.size:
            raise KeyProblem("focus", f"there are only {self.size} wearers")
        for key in self.vary:
            section, inner, *_ = (*fold(key).split("."), "")
            shared = {"gateway": Recognition.model_fields, "learning": ("experts", "learner")}.get(
                section, ()
            )
            if section not in _OWN_SECTIONS or inner in shared:
                raise KeyProblem("vary", f"{key} is shared by the whole cohort; vary it in a study")
        return self
