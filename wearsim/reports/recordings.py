"""A data set as it was understood: its labels, signals and gaps along the recorded time."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from wearsim.data.dataset import Channel, Dataset
from wearsim.data.ranges import extremes, plausible
from wearsim.reports.drawing.chart import ROW, Chart, Charts, Entries, Panel
from wearsim.reports.drawing.style import stroke, themed
from wearsim.reports.drawing.text import name_rows
from wearsim.reports.palette import FAINT, FILLS, INK, MUTED, RED, SERIES

_COLUMNS = 1200  # about one for each pixel
_MOST_SAMPLES = 20_000  # beyond them, only each column's lowest and highest value is drawn
_MOST_PANELS, _MOST_ROWS, _MOST_BREAKS = 24, 40, 150


def charts(dataset: Dataset) -> Charts:
    return {"recordings": partial(_chart, dataset)}


def _chart(dataset: Dataset) -> Chart:
    seconds = len(dataset) * dataset.step
    unit, size = ("h", 3600) if seconds > 3 * 3600 else ("min", 60) if seconds > 300 else ("s", 1)
    step, signals = dataset.step / size, list(dict.fromkeys(dataset.channels))
    lows, highs = extremes(dataset.windows)
    breaks = (np.flatnonzero(np.diff(dataset.recording)) + 1) * step

    def frame(axes: Axes) -> None:
        axes.set(xlim=(0, len(dataset) * step), xlabel=f"Time, with the recordings end to end ({unit})")

    def strip(title: str, names: Sequence[str], codes: NDArray[np.int64], axes: Axes) -> Entries:
        for row, colour in zip(range(len(names)), cycle(FILLS if title == "Activity" else [INK])):
            axes.broken_barh(_spans(codes == row, step), (row - 0.4, 0.8), color=themed(colour), lw=0)
        name_rows(axes, names, 1.2, every=-(-len(names) // _MOST_ROWS))
        frame(axes)
        return []

    def signal(channel: Channel, axes: Axes) -> Entries:
        _signal(axes, dataset, channel, lows, highs, step)
        frame(axes)
        colours = map(themed, SERIES[: min(dataset.channels.count(channel), 3)])
        entries: Entries = [(Line2D([], [], color=c), f"axis {n}") for n, c in enumerate(colours, 1)]
        if len(breaks) <= _MOST_BREAKS:
            lines = axes.vlines(
                breaks, 0, 1, themed(MUTED), ":", lw=0.7, transform=axes.get_xaxis_transform()
            )
            entries.append((lines, "hole, or next file"))
        outlier = Line2D([], [], color=themed(RED), marker="v", ls="", ms=4)
        return [*entries, (Patch(color=themed(FAINT)), "node missing"), (outlier, "outlier")]

    strips = [("Activity", dataset.activities, dataset.labels)]
    if len(dataset.subjects) > 1:
        strips.append(("Subject", dataset.subjects, dataset.subject))
    panels = [
        Panel(
            title,
            partial(strip, title, names, codes),
            max(min(len(names), _MOST_ROWS), 2) * ROW,
            title,
            x="time",
        )
        for title, names, codes in strips
    ]
    for channel in signals[:_MOST_PANELS]:
        name = f"{channel.node} {channel.signal}"
        measured_in = dataset.units[dataset.channels.index(channel)] if dataset.units else ""
        title = name + f" ({measured_in})" * bool(measured_in)
        panels.append(Panel(name, partial(signal, channel), 0.9, title, x="time", is_full=True))
    subtitle = "Made up. " * dataset.synthetic + f"{len(dataset):,} windows at {dataset.rate:g} Hz"
    if len(signals) > _MOST_PANELS:
        subtitle += f"; the first {_MOST_PANELS} of {len(signals)} signals, so choose others with data.nodes"
    return Chart(dataset.name, subtitle, [[panel] for panel in panels])


def _spans(marked: NDArray[np.bool_], step: float) -> list[tuple[float, float]]:
    """The start and length of each run, to the nearest column."""
    width = -(-len(marked) // _COLUMNS)
    columns = np.logical_or.reduceat(marked, np.arange(0, len(marked), width))
    edges = np.flatnonzero(np.diff(columns, prepend=False, append=False)).reshape(-1, 2) * width * step
    return [(first, last - first) for first, last in edges.tolist()]


def _signal(
    axes: Axes,
    dataset: Dataset,
    signal: Channel,
    lows: NDArray[np.float32],
    highs: NDArray[np.float32],
    step: float,
) -> None:
    columns = [index for index, channel in enumerate(dataset.channels) if channel == signal]
    present = dataset.present[:, dataset.nodes.index(signal.node)]
    across = axes.get_xaxis_transform()
    axes.broken_barh(_spans(~present, step), (0, 1), color=themed(FAINT), lw=0, transform=across)
    if not present.any():
        return
    lows, highs = lows[:, columns], highs[:, columns]
    low, high = plausible(lows[present], highs[present], dataset.labels[present])
    wild = ((lows < low) | (highs > high)) & present[:, None]
    marks = [first + length / 2 for first, length in _spans(np.asarray(wild.any(axis=1)), step)]
    axes.plot(
        marks,
        [1] * len(marks),
        "v",
        color=themed(RED),
        ms=4,
        transform=across,
        clip_on=False,
        in_layout=False,
    )
    hop = min(round(dataset.step * dataset.rate), dataset.samples)
    for axis, column in enumerate(columns):
        colour = themed(SERIES[axis % len(SERIES)])
        if len(dataset) * hop <= _MOST_SAMPLES:
            values = dataset.windows[:, column, :hop]
            shown = np.where(
                present[:, None] & (values >= low[axis]) & (values <= high[axis]), values, np.nan
            )
            axes.plot(np.arange(shown.size) * step / hop, shown.ravel(), color=colour, lw=stroke(0.4))
        else:
            firsts, shown = np.arange(0, len(dataset), -(-len(dataset) // _COLUMNS)), present & ~wild[:, axis]
            bottom = np.fmin.reduceat(np.where(shown, lows[:, axis], np.nan), firsts)
            top = np.fmax.reduceat(np.where(shown, highs[:, axis], np.nan), firsts)
            edges = np.r_[firsts, len(dataset)].repeat(2)[1:-1] * step
            axes.fill_between(edges, bottom.repeat(2), top.repeat(2), color=colour, alpha=0.55, lw=0.3)
