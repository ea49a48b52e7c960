"""Ranges with units, such as `{from: 5 mAh, to: 40 mAh, steps: 4, scale: log}`."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from wearsim import units
from wearsim.errors import fold, unknown
from wearsim.scenario.question import MOST_RUNS

_KEYS = ("from", "to", "steps", "step", "scale", "whole")


class Scale(NamedTuple):
    """Several quantities in one unit."""

    numbers: list[float]
    unit: str


def _unit(text: str) -> str:
    return re.split(r"[\d\s]", text.strip())[-1].lstrip(".")


def in_unit(text: str, unit: str) -> float:
    if unit == "%":
        return 100 * units.fraction(text)
    if not unit:
        return units.number(text)
    one = units.amount(f"1 {unit}", *units.UNITS)
    return units.quantity(text, one.dimension) / one.value


def on_one_scale(texts: Sequence[str]) -> Scale:
    """In the first unit that is named. Raises a ValueError if they are not quantities of one kind."""
    unit = next(filter(None, map(_unit, texts)), "")
    return Scale([float(f"{in_unit(text, unit):.12g}") for text in texts], unit)


def scale_if_any(texts: Sequence[str]) -> Scale | None:
    with suppress(ValueError):
        return on_one_scale(texts)
    return None


def same(one: str, other: str) -> bool:
    """`1 h` is `60 min`, and `CAM` is `cam`."""
    scale = scale_if_any([one, other])
    return scale.numbers[0] == scale.numbers[1] if scale else fold(one) == fold(other)


@dataclass(frozen=True)
class Range:
    start: float
    end: float
    unit: str
    logarithmic: bool
    whole: bool
    steps: int | None
    step: float | None

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Raises a ValueError that names the cause."""
        for key in given:
            if fold(key) not in _KEYS:
                raise ValueError(f"expected a list or a range: {unknown('key of a range', key, _KEYS)}")
        keys = {fold(key): str(value) for key, value in given.items() if value is not None}
        if not {"from", "to"} <= keys.keys():
            raise ValueError("a range needs 'from' and 'to'")
        for key, choices in (("scale", ("linear", "log")), ("whole", ("false", "true"))):
            if fold(keys.setdefault(key, choices[0])) not in choices:
                raise ValueError(unknown(f"choice for '{key}':", keys[key], choices))
        (start, end, *step), unit = on_one_scale([keys[key] for key in ("from", "to", "step") if key in keys])
        logarithmic = fold(keys["scale"]) == "log"
        if start == end:
            raise ValueError("'from' and 'to' are the same")
        if logarithmic and (min(start, end) <= 0 or step):
            raise ValueError("a log scale needs both ends above zero, and 'steps' in place of 'step'")
        if step and not 0 < abs(step[0]) <= abs(end - start):
            raise ValueError("'step' must be above zero, and no longer than the range")
        steps = units.whole_number(keys["steps"]) if "steps" in keys else None
        if steps is not None and steps < 2:
            raise ValueError("'steps' counts the values, both ends included, so it must be 2 or more")
        return cls(
            start, end, unit, logarithmic, fold(keys["whole"]) == "true", steps, next(iter(step), None)
        )

    def grid(self) -> list[str]:
        if (self.steps is None) == (self.step is None):
            raise ValueError("give either 'steps' (how many values) or 'step' (how far apart)")
        gaps = abs((self.end - self.start) / self.step) if self.step else (self.steps or 0) - 1
        if gaps >= MOST_RUNS:
            raise ValueError(f"more values than the limit of {MOST_RUNS:,} runs in a study")
        shares = np.arange(math.floor(gaps + 1e-9) + 1) / gaps
        values = (self._between(self.start, self.end, share) for share in shares.tolist())
        return list(dict.fromkeys(map(self._text, values)))

    def at(self, share: float) -> str:
        """The value that far along. Each whole number gets a full share, those at the ends too."""
        if not self.whole:
            return self._text(self._between(self.start, self.end, share))
        low, high = sorted((self.start, self.end))
        return self._text(min(math.floor(self._between(low, high + 1, share)), high))

    def _between(self, start: float, end: float, share: float) -> float:
        return float(start * (end / start) ** share if self.logarithmic else start + (end - start) * share)

    def _text(self, value: float) -> str:
        """To five digits of the value or of the range's length, so that a label is exactly what ran."""
        length = abs(self.end - self.start)
        finest = min(length, abs(value)) if self.logarithmic else min(length, abs(self.step or length))
        rounded = round(value, 0 if self.whole else 4 - math.floor(math.log10(finest)))
        return f"{rounded + 0.0:.15g} {self.unit}".strip()
