"""The one kind of plot that the reproductions need: a grid of panels of lines or bars."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from wearsim.reports import words
from wearsim.reports.drawing import chart
from wearsim.reports.drawing.style import stroke, themed
from wearsim.reports.drawing.text import name_columns
from wearsim.reports.palette import INK, MUTED, SERIES
from wearsim.results.files import write_json
from wearsim.results.stored import read_header, reading

FORMAT, STORED = 1, "plots.json"


class PaperPanel(NamedTuple):
    title: str
    x_label: str
    y_label: str
    values: pd.DataFrame  # its index is x, and each column a series; a text index makes bars
    spread: pd.DataFrame | None = None  # drawn on both sides of the values
    level: tuple[str, float] | None = None  # a named horizontal line
    log_unit: str | None = None  # makes the scale logarithmic
    limits: tuple[float | None, float | None] = (None, None)


class Plot(NamedTuple):
    """A series has one colour in all panels. One that is `dashed` takes the colour of the series named there."""

    title: str
    subtitle: str
    panels: Sequence[PaperPanel]
    columns: int = 2  # the most
    dashed: Mapping[str, str] = {}


def charts(plots: Mapping[str, Plot]) -> chart.Charts:
    return {name: partial(_chart, plot) for name, plot in plots.items()}


def write_plots(plots: Mapping[str, Plot], folder: Path) -> None:
    """So that they can be drawn again without the experiments."""

    def plain(value: Any) -> Any:
        return json.loads(value.to_json(orient="split")) if isinstance(value, pd.DataFrame) else value

    stored = {
        name: plot._asdict() | {"panels": [list(map(plain, panel)) for panel in plot.panels]}
        for name, plot in plots.items()
    }
    write_json({"format": FORMAT, "plots": stored}, folder / STORED)


def read_plots(folder: Path) -> dict[str, Plot]:
    def restored(value: Any) -> Any:
        return pd.DataFrame(**value, dtype=float) if isinstance(value, dict) else value

    stored = read_header(folder / STORED, "wearsim reproduce", FORMAT)
    with reading(folder / STORED):
        return {
            name: Plot(**plot | {"panels": [PaperPanel(*map(restored, panel)) for panel in plot["panels"]]})
            for name, plot in stored["plots"].items()
        }


def _chart(plot: Plot) -> chart.Chart:
    solid = dict.fromkeys(name for panel in plot.panels for name in panel.values if name not in plot.dashed)
    colours = dict(zip(solid, (*SERIES, MUTED), strict=False))
    has_key = len({name for panel in plot.panels for name in panel.values}) > 1

    def draw(panel: PaperPanel, axes: Axes) -> chart.Entries:
        entries = chart.Entries()
        for name in map(str, panel.values):
            colour = themed(colours[plot.dashed.get(name, name)])
            if _is_of_bars(panel):
                entries.append((_bars(axes, panel, name, colour), name))
            else:
                entries.append((_line(axes, panel, name, colour, name in plot.dashed), name))
        if panel.level:
            level = axes.axhline(panel.level[1], color=themed(INK), linestyle=":", linewidth=stroke(0.8))
            entries.append((level, panel.level[0]))
        _frame(axes, panel)
        return entries if has_key or panel.level else []

    panels = []
    for number, panel in enumerate(plot.panels, 1):
        fit = partial(name_columns, names=list(panel.values.index)) if _is_of_bars(panel) else None
        panels.append(chart.Panel(str(number), partial(draw, panel), 2, panel.title, fit, aspect=0.53))
    return chart.Chart(plot.title, plot.subtitle, [panels], narrowest=6 / plot.columns)


def _is_of_bars(panel: PaperPanel) -> bool:
    return not pd.api.types.is_numeric_dtype(panel.values.index)


def _line(axes: Axes, panel: PaperPanel, name: str, colour: str, dashed: bool) -> Artist:
    values = panel.values[name].dropna()
    if panel.spread is not None and not dashed:
        spread = panel.spread[name][values.index]
        axes.fill_between(
            values.index, values - spread, values + spread, color=colour, alpha=0.12, linewidth=0
        )
    if pd.api.types.is_integer_dtype(values.index):
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    return axes.plot(values, "--" if dashed else "o-", color=colour, markersize=2.5)[0]


def _bars(axes: Axes, panel: PaperPanel, name: str, colour: str) -> Artist:
    names, places = list(panel.values), np.arange(len(panel.values))
    width = 0.8 / len(names)
    offset = (names.index(name) + 0.5) * width - 0.4
    return axes.bar(places + offset, panel.values[name], width, color=colour).patches[0]


def _frame(axes: Axes, panel: PaperPanel) -> None:
    axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
    axes.grid(axis="y")
    if unit := panel.log_unit:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(lambda value, _: words.scaled(value, unit))
        axes.yaxis.set_minor_locator(NullLocator())
    axes.set_ylim(*panel.limits)
