"""Lines with bands, one for each run or design: QoS over time, and learning curves."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from wearsim.reports.clock import clock_axis
from wearsim.reports.drawing.chart import Chart, Entries, Panel
from wearsim.reports.drawing.style import line_looks, small, themed
from wearsim.reports.drawing.text import LITERAL, size_of, wrapped
from wearsim.reports.palette import BLUE, GREY, SERIES
from wearsim.results.statistics import Floats

LEARNING = {"learning": "labels", "learning_cost": "cost"}
"""The kinds of learning curve, with what each is drawn against."""


class Line(NamedTuple):
    name: str
    x: Floats
    shares: Floats
    band: tuple[Floats, Floats] | None = None
    clock: tuple[float, float] = (0, 0)  # of a line over time: its run's `start_s`, and its end


class AllDesigns(NamedTuple):
    """Says that the lines are all the designs of a study, and not some that a user chose to compare."""

    baseline: Line | None


def qos_chart(lines: Sequence[Line], subtitle: str, study: AllDesigns | None = None) -> Chart:
    least = np.nanmin(np.concatenate([[0.95], *(line.shares for line in lines)]))
    lowest = max(10 * math.floor(10 * least - 0.2), 0) - 0.5  # a round percentage below every line
    starts, end = {line.clock[0] for line in lines}, max((line.clock[1] for line in lines), default=0)

    def frame(axes: Axes) -> None:
        clock_axis(axes, next(iter(starts)) if len(starts) == 1 else None, end)

    limits = {"ylim": (lowest, 100.5), "ylabel": "QoS (%)"}
    return _chart("Quality of service over time", subtitle, lines, study, limits, frame)


def learning_chart(
    lines: Sequence[Line], against: str, subtitle: str, study: AllDesigns | None = None
) -> Chart:
    def frame(axes: Axes) -> None:
        axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=against == "labels"))
        axes.set_ylim(top=min(axes.get_ylim()[1], 100.5))

    labels = {
        "xlabel": "Labels from experts" if against == "labels" else "Cost of the labels",
        "ylabel": "Balanced accuracy (%)",
    }
    return _chart("Learning curve", subtitle, lines, study, labels, frame, marker="o")


def _chart(
    title: str,
    subtitle: str,
    lines: Sequence[Line],
    study: AllDesigns | None,
    settings: dict[str, Any],
    fit: Callable[[Axes], None],
    marker: str = "",
) -> Chart:
    """On one axis while colours can tell them apart. Of more, a study's get a panel each."""

    def together(axes: Axes) -> Entries:
        looks = zip(lines, line_looks(), strict=False)
        entries = [(_draw(axes, line, marker, look), line.name) for line, look in looks]
        axes.set(**settings)
        axes.grid(True)
        return [entry for entry in entries if entry[1]]

    def apart(line: Line, axes: Axes) -> Entries:
        baseline = study and study.baseline
        grey = baseline and _draw(axes, baseline._replace(band=None), "", {"color": themed(GREY)})
        _draw(axes, line, marker, {"color": themed(BLUE)})
        axes.set(**settings)
        return [(grey, "baseline")] if grey else []

    def name(line: Line, axes: Axes) -> None:
        fit(axes)
        axes.set_title(
            wrapped(line.name, size_of(axes)[0], small()), size=small(), weight="normal", **LITERAL
        )

    if not study or len(lines) <= len(SERIES):
        return Chart(title, subtitle, [[Panel("all", together, 2.6, fit=fit, aspect=0.7)]])
    panels = [
        Panel(line.name.partition(":")[0], partial(apart, line), 0.8, fit=partial(name, line), x="x", y="y")
        for line in lines
    ]
    return Chart(title, subtitle, [panels], narrowest=1.45, gutter=0.5)


def _draw(axes: Axes, line: Line, marker: str, look: dict[str, Any]) -> Artist:
    if line.band:
        low, high = (100 * edge.clip(0, 1) for edge in line.band)
        axes.fill_between(line.x, low, high, color=look["color"], alpha=0.2, linewidth=0)
    marks: dict[str, Any] = {
        "marker": "o" if len(line.x) == 1 else marker * (len(line.x) <= 30),
        "markersize": 2.5,
    }
    return axes.plot(line.x, 100 * line.shares, **marks | look)[0]
