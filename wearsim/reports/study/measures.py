"""A study's figures, each in the unit that suits its values."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from wearsim.errors import InputError, fold, unknown
from wearsim.reports.words import NONE, with_unit

if TYPE_CHECKING:
    from wearsim.results.findings import Findings

Row = Mapping[Any, Any]

_NEGLIGIBLE = 1e-6  # of a figure's own size
_UNITS: dict[str, list[tuple[str, float]]] = {
    "share": [("%", 0.01)],
    "duration": [("d", 86_400), ("h", 3600), ("min", 60), ("s", 1), ("ms", 1e-3)],
    "mass": [("g", 1)],
    "energy": [("kJ", 1e3), ("J", 1), ("mJ", 1e-3)],
    "number": [("", 1)],
}


class Measure(NamedTuple):
    """A metric, in the unit that suits its values in this study."""

    name: str
    title: str
    better: str | None
    unit: str
    size: float  # of the unit, in the tables' terms

    @property
    def heading(self) -> str:
        return with_unit(self.title, self.unit)

    @property
    def difference_unit(self) -> str:
        return "points" if self.unit == "%" else self.unit

    def value(self, value: float) -> str:
        if math.isinf(value):
            return "endless"
        return (
            NONE if math.isnan(value) else f"{value / self.size:.4g} {self.unit}".replace(" %", "%").strip()
        )

    def estimate(self, row: Row, column: str, sign: str = "") -> str:
        """Such as `86.7 ± 0.4`, with the digits that the interval supports."""
        mean, low, high = (row[column + end] / self.size for end in ("", "_low", "_high"))
        margin = max(high - mean, mean - low)  # one end may have stopped at 0 or 100%
        if math.isnan(mean):
            return NONE
        reach = abs(mean) + (margin if margin > 0 else 0)
        if not reach or reach < _NEGLIGIBLE * abs(row[self.name]) / self.size:
            return "0"
        shown = margin if margin > abs(mean) / 10_000 else abs(mean) / 100
        digits = max(1 - math.floor(math.log10(shown)), 0)
        text = f"{mean:{sign},.{digits}f}".replace("-", "−")
        return f"{text} ± {margin:,.{digits}f}" if round(margin, digits) > 0 else text


def suited(name: str, title: str, better: str | None, kind: str, largest: float) -> Measure:
    """The `kind` of a varied key names its unit, as in `in mAh`."""
    units = _UNITS.get(kind) or [(kind.removeprefix("in "), 1)]
    return Measure(name, title, better, *next((u for u in units if not largest < 3 * u[1]), units[-1]))


def measures(findings: "Findings") -> list[Measure]:
    return [
        suited(m["name"], m["title"], m["better"], m["kind"], findings.comparison[m["name"]].abs().max())
        for m in findings.about["figures"]
    ]


def measure(findings: "Findings", name: str) -> Measure:
    known = {fold(each.name): each for each in measures(findings)}
    if fold(name) not in known:
        raise InputError(
            f"the study did not compare this figure: {unknown('figure', name, known)}. "
            "To compare others, list them under the study's 'figures'."
        )
    return known[fold(name)]


def objective(findings: "Findings", name: str) -> Measure:
    """Of the Pareto front. A varied key has its numbers in a column of their own."""
    for factor in findings.about["factors"]:
        if name in factor["scales"] and f"{name}_value" in findings.comparison:
            return Measure(f"{name}_value", name, None, factor["scales"][name]["unit"], 1)
    return measure(findings, name)


def moving(findings: "Findings") -> list[Measure]:
    """The metrics that differ between designs, or else the first."""
    every = measures(findings)
    means = findings.comparison[[each.name for each in every]]
    differs = means.max() - means.min() > _NEGLIGIBLE * means.abs().max()
    return [each for each in every if differs[each.name]] or every[:1]


def condition(requirement: Row) -> str:
    """Such as `qos ≥ 90% for 80% of wearers`."""
    name, threshold, share = requirement["figure"], requirement["threshold"], requirement["wearers"]
    value = suited(name, name, None, requirement["kind"], abs(threshold)).value(threshold)
    whom = f" for {100 * share:g}% of wearers" if share else ""
    return f"{name} {'≥' if requirement['sign'] > 0 else '≤'} {value}{whom}"
