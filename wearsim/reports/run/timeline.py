"""A run on one time axis: QoS, who was missing and why, the batteries, and the queries with their cost."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from matplotlib.axes import Axes

from wearsim.reports import curves, words
from wearsim.reports.clock import DAY, MINUTE, clock_axis
from wearsim.reports.drawing.chart import Chart, Panel
from wearsim.reports.drawing.style import scaled, themed
from wearsim.reports.drawing.text import LITERAL, size_of, text_width, wrapped
from wearsim.reports.palette import INK, MUTED
from wearsim.reports.run import panels
from wearsim.results.record import Record

_CHANGES, _ROW, _TIGHT_ROW = 0.28, 0.19, 0.14  # inches


def timeline(record: Record) -> Chart:
    summary = record.summary
    first, *others = (replace(each, x="time", fit=partial(_clock, record=record)) for each in _panels(record))
    if summary["changes"]:
        first = replace(first, fit=partial(_name_changes, record=record), headroom=_CHANGES)
    qos = f": QoS {words.percent(summary['qos'])} over" if summary["scored"] else ":"
    title = f"{record.run['name']}{qos} {words.duration(summary['duration_s'])}"
    return Chart(title, words.subject(summary), [[each] for each in (first, *others)], has_one_key=False)


def _panels(record: Record) -> Iterator[Panel]:
    summary = record.summary
    devices, experts = list(summary["devices"]), summary["queries"]["experts"]
    is_any_missing = any(device["missing"] for device in summary["devices"].values())
    period = curves.pooling_period(summary["duration_s"])
    presence, each = curves.pooled(record.presence, period), "day" if period == DAY else "week"

    yield Panel(
        "qos",
        lambda axes: panels.quality(axes, record),
        1.7,
        "Quality of service: right and in time",
        aspect=0.5,
    )
    missing = f"Missing, as a share of each {each}" if period else "Missing, and why"
    yield Panel(
        "missing",
        lambda axes: panels.missing(axes, devices, presence),
        _rows(len(devices)),
        missing if is_any_missing or presence.empty else "Missing: none",
        is_full=True,
    )
    if faulty := [name for name in devices if f"faulty.{name}" in presence]:
        yield Panel(
            "faults",
            lambda axes: panels.faults(axes, faulty, presence),
            1.2 * _rows(len(faulty)),
            "Faults, and what the gateway noticed",
            is_full=True,
        )
    yield Panel(
        "batteries",
        lambda axes: panels.batteries(axes, record, presence, from_start=period is None),
        0.9,
        "Batteries"
        + ", mean of the wearers" * words.is_cohort(summary)
        + f", lowest reading of each {each}" * bool(period),
        is_full=True,
    )
    if experts:
        yield Panel(
            "queries",
            lambda axes: panels.queries(axes, record),
            _rows(len(experts) + 1),
            "Queries to simulated experts",
            is_full=True,
        )
        yield Panel("cost", lambda axes: panels.cost(axes, record), 0.55, "Cumulative cost of the answers")


def _rows(count: int) -> float:
    return count * (_ROW if count <= 8 else _TIGHT_ROW)


def _clock(axes: Axes, record: Record) -> None:
    """With a line at each change."""
    summary = record.summary
    clock_axis(axes, summary["start_s"], summary["duration_s"])
    times, across = [change["at_s"] for change in summary["changes"]], axes.get_xaxis_transform()
    axes.vlines(axes.get_xticks(), 0, 1, themed(INK), transform=across, alpha=0.1, linewidths=0.5, zorder=0.5)
    axes.vlines(times, 0, 1, themed(MUTED), "--", transform=across, linewidths=0.9, zorder=5)


def _name_changes(axes: Axes, record: Record) -> None:
    """Above each line, as much of the change's name as there is room for."""
    _clock(axes, record)
    changes, width = record.summary["changes"], size_of(axes)[0]
    places = [change["at_s"] / (record.summary["duration_s"] or MINUTE) * width for change in changes]
    taken = -1.0
    for number, (change, place, end) in enumerate(zip(changes, places, [*places[1:], width], strict=True), 1):
        if place < taken:
            continue
        room = end - place - 0.1
        label = wrapped(f"{number}: {change['change']}", room) if room > scaled(0.8) else str(number)
        axes.text(
            place / width, 1.01, label, transform=axes.transAxes, va="bottom", linespacing=1.05, **LITERAL
        )
        taken = place + text_width(label) + 0.05
