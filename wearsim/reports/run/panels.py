"""The panels of a run's timeline. Each draws on axes whose x is in seconds, and gives the entries of its key."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from wearsim.reports import curves, words
from wearsim.reports.drawing.chart import Entries
from wearsim.reports.drawing.style import is_set, light, stroke, themed
from wearsim.reports.drawing.text import name_rows
from wearsim.reports.palette import (
    BLUE,
    FILLS,
    GREEN,
    GREY,
    INK,
    MUTED,
    ORANGE,
    PALE,
    PURPLE,
    REASON_COLOURS,
    RED,
    SERIES,
)
from wearsim.results.outcomes import REASONS
from wearsim.results.record import Record
from wearsim.results.statistics import Floats

_STRIP = 0.8  # of a row's height
_VISIBLE = 0.002  # a line closer than this to QoS would hide behind it


def quality(axes: Axes, record: Record) -> Entries:
    axes.set_ylabel("Share of windows (%)")
    axes.grid(axis="y")
    if not record.summary["scored"]:
        axes.text(
            0.5, 0.5, "No window was scored", transform=axes.transAxes, ha="center", color=themed(MUTED)
        )
        axes.set_ylim(0, 100)
        return []

    series = curves.drawable(record.series)
    span, breaks = curves.smoothing_span(series), [change["at_s"] for change in record.summary["changes"]]
    times, qos = curves.smoothed(series, "qos", span, breaks)
    raw = 100 * series["qos"].to_numpy(float)
    (rows,) = axes.plot(
        curves.edges(series).repeat(2)[1:-1], raw.repeat(2), color=light(), alpha=0.55, linewidth=0.6
    )
    (lead,) = axes.plot(times, 100 * qos, color=themed(BLUE), linewidth=stroke(1.4), zorder=3)
    entries: Entries = [
        (lead, f"QoS, {words.duration(span)} mean"),
        (rows, f"QoS, each {words.duration(curves.row_width(series))}"),
    ]
    # While every window is answered, accuracy is QoS and availability says nothing.
    if 1 - np.nanmin(availability := curves.smoothed(series, "availability", span, breaks)[1]) > _VISIBLE:
        accuracy = curves.smoothed(series, "accuracy", span, breaks)[1]
        entries += [
            (axes.plot(times, 100 * accuracy, color=themed(ORANGE), linewidth=stroke(0.8))[0], "accuracy"),
            (
                axes.plot(
                    times, 100 * availability, color=themed(GREEN), linewidth=stroke(0.8), dashes=(3, 1.5)
                )[0],
                "availability",
            ),
        ]
    lowest, model = np.nanmin(raw), 100 * record.checkpoints["accuracy"].to_numpy(float)
    if "wearer" in record.checkpoints:
        low, high = (100 * record.series[f"qos_{end}"].to_numpy(float) for end in ("p10", "p90"))
        steps = curves.edges(record.series).repeat(2)[1:-1]
        band = axes.fill_between(steps, low.repeat(2), high.repeat(2), color=light(), alpha=0.3, linewidth=0)
        entries.append((band, "four wearers in five"))
        lowest = min(lowest, np.nanmin(low))
    elif model.size and not np.isnan(model).all():
        steps = np.append(record.checkpoints["time_s"].to_numpy(float), record.summary["duration_s"])
        (line,) = axes.plot(
            steps.repeat(2)[1:-1], model.repeat(2), color=themed(INK), linewidth=stroke(0.7), zorder=4
        )
        entries.append((line, "model's balanced accuracy"))
        lowest = min(lowest, np.nanmin(model))
    floor = min(lowest // 10 * 10, 90)
    margin = 0.03 * (100 - floor)
    axes.set_ylim(floor - margin, 100 + margin)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    return entries


def missing(axes: Axes, devices: list[str], presence: pd.DataFrame) -> Entries:
    """A strip for each device, filled from below by the share of windows that each reason took."""
    _name_rows(axes, devices)
    if presence.empty:
        return []
    bounds, entries = curves.edges(presence), Entries()
    floors = np.arange(len(devices))[:, None] + np.full(len(presence), _STRIP / 2)  # y runs downward
    strips = [curves.band(bounds, floor, floor - _STRIP) for floor in floors]
    axes.add_collection(
        PolyCollection(strips, facecolors=themed(PALE), linewidths=0, zorder=0), autolim=False
    )
    for reason, label in REASONS.items():
        # A user's cycle may be short, or hold greys, so its colours go to the reasons that occur.
        areas, colour = (
            [],
            themed(FILLS[len(entries)] if is_set("axes.prop_cycle") else REASON_COLOURS[reason]),
        )
        for row, device in enumerate(devices):
            if (column := f"{reason}.{device}") in presence:
                top = floors[row] - _STRIP * np.nan_to_num(presence[column].to_numpy(float))
                areas.append(curves.band(bounds, floors[row], top))
                floors[row] = top
        if areas:
            filled = PolyCollection(areas, facecolors=colour, linewidths=0, snap=False, label=reason)
            axes.add_collection(filled, autolim=False)
            entries.append((Patch(facecolor=colour), label))
    return entries


def faults(axes: Axes, nodes: list[str], presence: pd.DataFrame) -> Entries:
    """Each strip rises by the share of windows that were faulty, and falls by the share that was distrusted."""
    _name_rows(axes, nodes)
    bounds, entries = curves.edges(presence), Entries()
    for kind, colour, way in (("faulty", themed(RED), -1), ("distrusted", themed(INK), 1)):
        shares = presence.reindex(columns=[f"{kind}.{node}" for node in nodes]).fillna(0).to_numpy(float).T
        areas = [
            curves.band(bounds, row + 0 * own, row + way * _STRIP / 2 * own) for row, own in enumerate(shares)
        ]
        axes.add_collection(PolyCollection(areas, facecolors=colour, linewidths=0, snap=False), autolim=False)
        entries.append((Patch(facecolor=colour), kind))
    return entries


def batteries(axes: Axes, record: Record, presence: pd.DataFrame, from_start: bool) -> Entries:
    """There are few colours to tell apart, so of many nodes those that fell lowest are named."""
    devices = record.summary["devices"]
    times, first = np.append(0, presence["end_s"].to_numpy(float)), 0 if from_start else 1
    charge = {
        name: 100 * np.append(device["initial_j"] / device["capacity_j"], presence[f"charge.{name}"])
        for name, device in devices.items()
    }
    nodes = [name for name in devices if name != "gateway"]
    lowest = sorted(nodes, key=lambda name: charge[name].min())
    named = [name for name in nodes if len(nodes) <= len(SERIES) or name in lowest[: len(SERIES) - 2]]

    def line(name: str, colour: str, **look: Any) -> Artist:
        return axes.plot(times[first:], charge[name][first:], color=themed(colour), markersize=3, **look)[0]

    # Nodes often drain alike. Staggered marks show a line that lies under another, in grey print too.
    spacing, entries = max(len(times) // 4, 1), Entries()
    for index, (name, colour, shape) in enumerate(zip(named, SERIES, "osD^vP", strict=False)):
        every = (spacing * (index + 1) // (len(named) + 1), spacing)
        entries.append(
            (line(name, colour, linewidth=stroke(0.8), zorder=3, marker=shape, markevery=every), name)
        )
    if others := [line(name, GREY, linewidth=stroke(0.5)) for name in nodes if name not in named]:
        entries.append((others[0], f"{len(others)} other nodes"))
    entries.append(
        (line("gateway", INK, linewidth=stroke(0.7), marker="_" if presence.empty else ""), "gateway")
    )
    axes.set(ylim=(-4, 104), yticks=[0, 50, 100], ylabel="Charge (%)")
    axes.grid(axis="y")
    return entries


def queries(axes: Axes, record: Record) -> Entries:
    """A row for each expert, and one for the refits."""
    experts, asked = list(record.summary["queries"]["experts"]), record.queries
    _name_rows(axes, [*experts, "refits"])
    rows = asked["expert"].map({name: row for row, name in enumerate(experts)}).to_numpy(float)
    refits = record.checkpoints.loc[record.checkpoints["event"] == "refit", "time_s"].to_numpy(float)
    answered, unanswered = asked["answered_s"].dropna(), ~asked["outcome"].isin(["answered", "pending"])

    def marks(times: "pd.Series[float] | Floats", y: Floats, shape: str, colour: str) -> Artist:
        size = 8 if shape == "|" else 3.5
        return axes.plot(
            np.asarray(times), y, shape, color=themed(colour), markersize=size, markeredgewidth=0.7
        )[0]

    entries = [
        (marks(asked["asked_s"], rows, "|", MUTED), f"requests ({len(asked):,})"),
        (marks(answered, rows[asked["answered_s"].notna()], ".", GREEN), f"answers ({len(answered):,})"),
    ]
    if unanswered.any():
        crosses = marks(asked["asked_s"][unanswered], rows[unanswered], "x", RED)
        entries.append((crosses, f"no answer ({unanswered.sum():,})"))
    return [
        *entries,
        (marks(refits, np.full(len(refits), len(experts)), "^", INK), f"refit ({len(refits):,})"),
    ]


def cost(axes: Axes, record: Record) -> Entries:
    """An answer is paid for when it arrives."""
    paid = record.queries.dropna(subset="answered_s").sort_values("answered_s")
    times = np.concatenate([[0], paid["answered_s"].to_numpy(float), [record.summary["duration_s"]]])
    totals = np.concatenate([[0], paid["cost"].to_numpy(float), [0]]).cumsum()
    (line,) = axes.plot(times, totals, drawstyle="steps-post", color=themed(PURPLE), linewidth=stroke(1.2))
    top = totals[-1] or 1
    axes.set(ylim=(-0.05 * top, 1.08 * top), ylabel="Cost")
    axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10], integer=not totals[-1]))
    axes.yaxis.set_major_formatter("{x:,.6g}")
    axes.grid(axis="y")
    return [(line, f"{totals[-1]:,.10g} in all")]


def _name_rows(axes: Axes, names: list[str]) -> None:
    name_rows(axes, names, 1.1)
    axes.tick_params("y", length=0)
    axes.grid(False, axis="y")
    axes.spines["left"].set_visible(False)
