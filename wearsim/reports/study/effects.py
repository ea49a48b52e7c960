"""What the factors do: paired differences by design, effects by level, and heat maps of two factors."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from wearsim.reports.drawing import keys
from wearsim.reports.drawing.chart import Chart, Entries, Panel
from wearsim.reports.drawing.matrix import number_cells, shade
from wearsim.reports.drawing.style import stroke, themed
from wearsim.reports.drawing.text import name_columns, name_rows
from wearsim.reports.palette import BLUE, INK, MUTED, RED
from wearsim.reports.study import prose
from wearsim.reports.study.measures import Measure
from wearsim.reports.words import with_unit
from wearsim.results.findings import Findings

Factor = dict[str, Any]

_MOST_DESIGNS, _MOST_METRICS, _MOST_FACTORS = 48, 4, 8
_NAME = 2.2  # inches
_VERDICTS = {"better": (BLUE, "o"), "worse": (RED, "s"), "differs": (INK, "D"), "unclear": (MUTED, "o")}
_BY_SIGN = {
    "max": ("worse", "unclear", "better"),
    "min": ("better", "unclear", "worse"),
    None: ("differs", "unclear", "differs"),
}


def margins(table: pd.DataFrame, column: str) -> np.ndarray:
    """Below and above, which differ where an interval stops at 0 or 100%."""
    ends = (table.get(f"{column}_{end}", table[column]) - table[column] for end in ("low", "high"))
    return np.array([end.abs().fillna(0) for end in ends], float)


def listed_factors(findings: Findings) -> dict[int, Factor]:
    return {i: f for i, f in enumerate(findings.about["factors"]) if not f["sampled"] and f["levels"] > 1}


def chart_of_rows(
    title: str,
    subtitle: str,
    names: Sequence[str],
    pitch: float,
    metrics: Sequence[Measure],
    draw: Callable[[Measure, Axes], Entries],
) -> Chart:
    """A panel for each metric, side by side, with a row for each name. Rows lie at y = 0, 1, ..."""

    def framed(metric: Measure, axes: Axes) -> Entries:
        entries = draw(metric, axes)
        name_rows(axes, names, _NAME, lines=int(pitch / 0.14))
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.xaxis.set_major_formatter("{x:g}")  # a common factor would stand where the label is
        axes.grid(axis="x")
        return entries

    panels = [
        Panel(metric.name, partial(framed, metric), pitch * len(names), y="names", is_full=True)
        for metric in metrics[:_MOST_METRICS]
    ]
    return Chart(title, subtitle, [panels], 1.05, gutter=min(0.07 * max(map(len, names)), _NAME))


def differences(findings: Findings, metrics: Sequence[Measure]) -> Chart:
    table = findings.comparison.head(_MOST_DESIGNS)

    def draw(metric: Measure, axes: Axes) -> Entries:
        places, column = np.arange(len(table)), f"{metric.name}_diff"
        means, low, high = (
            table[column + end].to_numpy(float) / metric.size for end in ("", "_low", "_high")
        )
        verdicts = [_BY_SIGN[metric.better][sign + 1] for sign in (low > 0).astype(int) - (high < 0)]
        axes.axvline(0, color=themed(MUTED), linewidth=0.6)
        axes.set_xlabel(with_unit(f"Δ {metric.title}", metric.difference_unit))
        entries = Entries()
        for verdict, (colour, shape) in _VERDICTS.items():
            if (among := np.array(verdicts) == verdict).any():
                # Shapes too, since a user's colours may be greys.
                look: dict[str, Any] = {
                    "color": themed(colour),
                    "ms": 3.2,
                    "mfc": "none" if verdict == "unclear" else None,
                }
                axes.hlines(places[among], low[among], high[among], themed(colour))
                entries.append((axes.plot(means[among], places[among], shape, **look)[0], verdict))
        return entries

    return chart_of_rows(
        f"Difference from design {findings.about['baseline']}",
        f"Paired, with {prose.confidence(findings)} intervals; {prose.subject(findings)}",
        [prose.design_name(findings, row) for row in table.to_dict("records")],
        0.17,
        metrics,
        draw,
    )


def by_factor(findings: Findings, metrics: Sequence[Measure]) -> Chart:
    """A panel for each metric and factor. A sampled key shows every design as a dot."""
    inputs = [(f, f["keys"][0]) for f in listed_factors(findings).values()]
    inputs += [(f, key) for f in findings.about["factors"] if f["sampled"] for key in f["keys"]]
    rows = [
        [_effect(findings, metric, factor, key) for factor, key in inputs[:_MOST_FACTORS]]
        for metric in metrics[:_MOST_METRICS]
    ]
    means = f"Means over the other factors, with {prose.confidence(findings)} intervals"
    what = "Each dot is a design" if all(f["sampled"] for f, _ in inputs) else means
    return Chart("Effect of each factor", f"{what}; {prose.subject(findings)}", rows, 1.25, gutter=0.8)


def _effect(findings: Findings, metric: Measure, factor: Factor, key: str) -> Panel:
    scale, table = factor["scales"].get(key), findings.comparison
    if not factor["sampled"]:
        table = _levels(findings, key, metric.name)
        places = np.arange(len(table))
        # Its numbers go without the unit that they share.
        names = [f"{number:.4g}" for number in scale["numbers"]] if scale else table["level"].tolist()
    elif scale:
        places, names = np.resize(scale["numbers"], len(table)), []  # the last factor, so it turns fastest
    else:
        places, found = pd.factorize(table[key])
        names = list(found)

    def draw(axes: Axes) -> Entries:
        colour = themed(BLUE)
        if factor["sampled"]:
            axes.scatter(places, table[metric.name] / metric.size, s=6, color=colour, alpha=0.5, linewidths=0)
        else:
            means, margin = table["mean"] / metric.size, margins(table, "mean") / metric.size
            shape = "o-" if scale else "o"
            axes.errorbar(places, means, margin, fmt=shape, color=colour, markersize=3, linewidth=stroke(0.8))
        axes.set(xlabel=with_unit(key, scale and scale["unit"]), ylabel=metric.heading)
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.grid(axis="y")
        return []

    fit = partial(name_columns, names=names) if names else None
    return Panel(f"{metric.name} by {key}", draw, 1.15, fit=fit, x=key, y=metric.name)


def _levels(findings: Findings, key: str, figure: str) -> pd.DataFrame:
    return findings.effects[(findings.effects["factor"] == key) & (findings.effects["figure"] == figure)]


def heat(findings: Findings, metrics: Sequence[Measure]) -> Chart:
    """A row for each metric, and a map for each of the first three pairs of factors."""
    factors = {index: factor["keys"][0] for index, factor in listed_factors(findings).items()}
    pairs = list(combinations(factors, 2))[:3]
    shape, rows = [factor["levels"] for factor in findings.about["factors"]], []
    for metric in metrics[:2]:
        means = findings.comparison[metric.name].to_numpy(float).reshape(shape) / metric.size
        maps = [means.mean(axis=tuple(set(range(len(shape))) - set(pair))) for pair in pairs]
        values = pd.Series(np.concatenate([each.ravel() for each in maps]))
        rows.append(
            [
                _heat_map(findings, metric, factors[up], factors[along], grid, (values.min(), values.max()))
                for (up, along), grid in zip(pairs, maps, strict=True)
            ]
        )
    subtitle = f"Means over the other factors; {prose.subject(findings)}"
    return Chart("Two factors at a time", subtitle, rows, 2.3)


def _heat_map(
    findings: Findings, metric: Measure, up: str, along: str, grid: np.ndarray, limits: tuple[float, float]
) -> Panel:
    rows, columns = (_levels(findings, key, metric.name)["level"].tolist() for key in (up, along))
    grid = grid[::-1]  # so that levels rise upward

    def draw(axes: Axes) -> Entries:
        shade(axes, grid, limits, "cividis")
        name_rows(axes, rows[::-1], 0.75, every=-(-len(rows) // 8), lines=2 if len(rows) <= 4 else 1)
        axes.set(xticks=[], xlabel=along, ylabel=up)
        return []

    def fit(axes: Axes) -> None:
        name_columns(axes, columns)
        if not number_cells(axes, [list(map(_cell, row)) for row in grid]):
            keys.colour_bar(axes, axes.images[-1])

    return Panel(f"{metric.name} by {up} and {along}", draw, 1.6, metric.heading, fit, aspect=0.8)


def _cell(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
