"""QoS over time: a study's designs with their bands, and several finished runs or studies on one axis."""

import math
from collections.abc import Sequence
from itertools import cycle, product
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from wearsim.reports import curves
from wearsim.reports.clock import clock_axis
from wearsim.reports.curves import Floats
from wearsim.reports.palette import BLUE, GREY, SERIES
from wearsim.reports.study import prose
from wearsim.reports.style import KEY_ROW, WIDTH, StyledFigure, fitted, key, styled
from wearsim.results.findings import Findings
from wearsim.results.record import Record

_ACROSS = 4


class Curve(NamedTuple):
    name: str
    start_s: float
    end_s: float
    times: Floats
    qos: Floats
    band: tuple[Floats, Floats] | None = None


def of_run(record: Record, name: str) -> Curve:
    series, summary = curves.drawable(record.series), record.summary
    if series.empty:
        return Curve(name, summary["start_s"], summary["duration_s"], np.empty(0), np.empty(0))
    breaks = [change["at_s"] for change in summary["changes"]]
    times, qos = curves.smoothed(series, "qos", curves.smoothing_span(series), breaks)
    return Curve(name, summary["start_s"], summary["duration_s"], times, qos)


def of_designs(findings: Findings) -> dict[int, Curve]:
    found = {}
    for design, rows in findings.series.groupby("design"):
        row = findings.comparison.iloc[int(str(design)) - 1].to_dict()
        time, end, qos, low, high = (
            rows[c].to_numpy(float) for c in ("time_s", "end_s", "qos", "qos_low", "qos_high")
        )
        name, start = prose.design_name(findings, row), findings.about["start_s"]
        found[row["design"]] = Curve(name, start, end[-1], (time + end) / 2, qos, (low, high))
    return found


def _draw(axes: Axes, curve: Curve, colour: str, dashes: str = "-") -> Line2D:
    if curve.band:
        low, high = (100 * edge.clip(0, 1) for edge in curve.band)
        axes.fill_between(curve.times, low, high, color=colour, alpha=0.2, linewidth=0)
    marker = "o" if len(curve.times) == 1 else ""
    return axes.plot(
        curve.times, 100 * curve.qos, color=colour, linestyle=dashes, linewidth=1, marker=marker
    )[0]


def _lowest(drawn: Sequence[Curve]) -> float:
    """A round percentage below every line."""
    least = np.nanmin(np.concatenate([[0.95], *(curve.qos for curve in drawn)]))
    return max(10 * math.floor(10 * least - 0.2), 0) - 0.5


@styled()
def overlay(drawn: Sequence[Curve], subtitle: str) -> Figure:
    figure = StyledFigure(
        WIDTH, max(2.6, KEY_ROW * len(drawn)) + 1.25, "Quality of service over time", subtitle
    )
    axes = figure.add_subplot()
    looks = cycle(product(("-", "--", ":", "-."), SERIES))
    key(
        axes,
        [(_draw(axes, c, colour, dashes), c.name) for c, (dashes, colour) in zip(drawn, looks, strict=False)],
    )
    starts, end = {curve.start_s for curve in drawn}, max((curve.end_s for curve in drawn), default=0)
    clock_axis(axes, starts.pop() if len(starts) == 1 else None, end)
    axes.set(ylim=(_lowest(drawn), 100.5), ylabel="QoS (%)")
    axes.grid()
    return figure


def subtitle_of(findings: Findings) -> str:
    return f"Means with {prose.confidence(findings)} bands; {prose.subject(findings)}"


@styled()
def plot_designs(findings: Findings) -> Figure:
    """On one axis while colours can tell them apart, and else a panel each."""
    designs = of_designs(findings)
    drawn = list(designs.values())
    if len(drawn) <= len(SERIES) or len({curve.start_s for curve in drawn}) > 1:
        return overlay(drawn, subtitle_of(findings))
    rows, title = (
        math.ceil(len(drawn) / _ACROSS),
        "Quality of service over time (%), with the baseline in grey",
    )
    figure = StyledFigure(WIDTH, 0.9 + 1.1 * rows, title, subtitle_of(findings))
    baseline, lowest = designs.get(findings.about["baseline"]), _lowest(drawn)
    end = max(curve.end_s for curve in drawn)
    for index, curve in enumerate(drawn):
        axes = figure.add_subplot(rows, _ACROSS, index + 1, xlim=(0, end), ylim=(lowest, 100.5))
        if baseline:
            _draw(axes, baseline._replace(band=None), GREY)
        _draw(axes, curve, BLUE)
        axes.set_title(fitted(curve.name, 1.65, 7), size=7, weight="normal")
        axes.yaxis.set_visible(not index % _ACROSS)
        axes.xaxis.set_visible(is_lowest := index + _ACROSS >= len(drawn))
        if is_lowest:
            clock_axis(axes, curve.start_s, end, most=4)
            axes.set_xlabel("")
    return figure
