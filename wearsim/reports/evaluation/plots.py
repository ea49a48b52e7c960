"""An evaluation's plots: accuracy and energy by the number of missing nodes, confusion matrices, and wearers."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from wearsim.reports import words
from wearsim.reports.drawing.chart import ROW, Chart, Charts, Entries, Panel
from wearsim.reports.drawing.matrix import number_cells, shade
from wearsim.reports.drawing.style import light, line_looks, points, stroke, themed
from wearsim.reports.drawing.text import LITERAL, name_rows, row_names, size_of
from wearsim.reports.palette import BLUE, GREEN, MUTED, ORANGE, PALE
from wearsim.results.assessment import Assessment
from wearsim.results.statistics import ratios

_TITLE = "Accuracy with nodes missing"
_NAME = 1.4  # inches
_SMALLEST = 5  # points


def charts(assessment: Assessment) -> Charts:
    found = {"accuracy": partial(_by_missing, assessment), "confusion": partial(_confusion, assessment)}
    return found | ({"wearers": partial(_by_wearer, assessment)} if len(assessment.by_wearer) > 1 else {})


def overlay(named: Mapping[str, Assessment], subtitle: str) -> Chart:
    def draw(axes: Axes) -> Entries:
        entries = Entries()
        for (name, each), look in zip(named.items(), line_looks(marker="o", markersize=3), strict=False):
            table = each.by_missing
            entries.append((axes.plot(table["missing"], 100 * table["accuracy"], **look)[0], name))
            _interval(axes, table, look["color"])
        _frame(axes, max(len(each.by_missing) for each in named.values()))
        axes.set(ylim=(0, 103), ylabel="Accuracy (%)")
        return entries

    return Chart(
        _TITLE, f"Means with 95% intervals. {subtitle}", [[Panel("accuracy", draw, 2.6, aspect=0.7)]]
    )


def _by_missing(assessment: Assessment) -> Chart:
    table = assessment.by_missing
    upper = Panel("accuracy", partial(_accuracy, table, assessment.by_set), 2.5, aspect=0.65, x="missing")
    lower = Panel("energy", partial(_energy, table), 1.1, "Gateway energy for a window", x="missing")
    return Chart(_TITLE, words.subject(assessment.summary), [[upper], [lower]], has_one_key=False)


def _frame(axes: Axes, sizes: int) -> None:
    axes.set(xlim=(-0.5, sizes - 0.5), xlabel="Missing nodes")
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axes.grid(axis="y")


def _interval(axes: Axes, table: pd.DataFrame, colour: str) -> Entries:
    if "accuracy_low" not in table:
        return []
    low, high = 100 * table["accuracy_low"], 100 * table["accuracy_high"]
    return [(axes.fill_between(table["missing"], low, high, color=colour, alpha=0.12, lw=0), "95% interval")]


def _accuracy(table: pd.DataFrame, by_set: pd.DataFrame, axes: Axes) -> Entries:
    # Sets of one size stand side by side, so that equal accuracies do not hide each other.
    groups, colour = by_set.groupby("missing"), themed(BLUE)
    offsets = 0.5 * ((groups.cumcount() + 0.5) / groups["missing"].transform("size") - 0.5)
    size = 4 if len(by_set) <= 300 else 1.5
    (sets,) = axes.plot(by_set["missing"] + offsets, 100 * by_set["accuracy"], ".", c=light(), ms=size, mew=0)
    missing, mean, sd = table["missing"], 100 * table["accuracy"], 100 * table["sd"]
    (line,) = axes.plot(missing, mean, "o-", color=colour, markersize=4, linewidth=stroke(1.25), zorder=4)
    axes.errorbar(missing, mean, sd, fmt="none", ecolor=colour, elinewidth=stroke(0.8), capsize=2.5, zorder=3)
    if (silent := missing[mean.isna()]).size:
        axes.axvspan(silent.min() - 0.5, silent.max() + 0.5, color=themed(PALE), zorder=0)
        axes.text((silent.min() + silent.max()) / 2, 50, "no answer", ha="center", color=themed(MUTED))
    _frame(axes, len(table))
    axes.set(ylim=(0, 103), ylabel="Accuracy (%)")
    return [(line, "mean ± SD over sets"), (sets, "one set of nodes"), *_interval(axes, table, colour)]


def _energy(table: pd.DataFrame, axes: Axes) -> Entries:
    """Imputing and classifying differ by orders of magnitude, so the scale is logarithmic and 0 is left out."""
    joules = table[["classify_j", "impute_j"]].where(table[["classify_j", "impute_j"]] > 0)
    _frame(axes, len(table))
    if joules.isna().all(axis=None):
        axes.set_yticks([])
        return []
    axes.set(yscale="log", ylabel="Energy")
    powers = np.log10(joules.to_numpy(float))
    decades = np.arange(np.floor(np.nanmin(powers) - 0.1), np.ceil(np.nanmax(powers) + 0.1) + 1)
    ticks = 10 ** decades[:: -(-len(decades) // 5)]
    axes.set_yticks(ticks, [words.scaled(tick, "J") for tick in ticks], **LITERAL)
    axes.set_yticks([], minor=True)
    axes.set_ylim(10 ** decades[0], 10 ** decades[-1])
    return [
        (axes.plot(table["missing"], joules[column], shape, color=themed(colour), markersize=3.5)[0], label)
        for column, shape, colour, label in (
            ("classify_j", "s-", GREEN, "classifying"),
            ("impute_j", "D-", ORANGE, "imputing"),
        )
        if joules[column].notna().any()
    ]


def _by_wearer(assessment: Assessment) -> Chart:
    table = assessment.by_wearer.sort_values("accuracy", ascending=False)

    def draw(axes: Axes) -> Entries:
        rows, colour = np.arange(len(table)), themed(BLUE)
        axes.hlines(rows, 100 * table["accuracy_low"], 100 * table["accuracy_high"], colour)
        (whole,) = axes.plot(100 * table["accuracy"], rows, "o", color=colour, markersize=4)
        (part,) = axes.plot(
            100 * table["accuracy_with_missing"], rows, "D", color=themed(ORANGE), markersize=3
        )
        name_rows(axes, table["wearer"].tolist())
        axes.set(xlabel="Accuracy (%)", ylabel="Wearer")
        axes.grid(axis="x")
        return [(whole, "every node, 95% interval"), (part, "with nodes missing")]

    panel = Panel("wearers", draw, ROW * max(len(table), 5), is_full=True)
    return Chart("Accuracy by wearer", words.subject(assessment.summary), [[panel]])


def _confusion(assessment: Assessment) -> Chart:
    """With no node missing, one, half of the most that still gave answers, and that most."""
    names = assessment.confusion["truth"].unique().tolist()
    counts = assessment.confusion["count"].to_numpy().reshape(-1, len(names), len(names))
    most = int(np.flatnonzero(counts.any(axis=(1, 2))).max(initial=0))
    panels = []
    for missing in sorted({0, min(1, most), (most + 1) // 2, most}):
        percents = 100 * ratios(counts[missing], counts[missing].sum(axis=1, keepdims=True))
        panels.append(
            Panel(
                f"{missing}_missing",
                partial(_matrix, percents, names),
                3,
                f"{missing or 'No'} node{'s' * (missing > 1)} missing",
                partial(_fill_matrix, percents, names),
                aspect=max(1, len(names) / 14),
                x="answer",
                y="truth",
                is_full=True,
            )
        )
    subtitle = words.subject(assessment.summary)
    return Chart("What each activity was taken for", subtitle, [panels], narrowest=2.2, gutter=_NAME + 0.7)


def _matrix(percents: NDArray[np.float64], names: Sequence[str], axes: Axes) -> Entries:
    image = shade(axes, percents, (0, 100), "Blues")
    name_rows(axes, names, _NAME)
    axes.set(xticks=[], xlabel="Answer", ylabel="True activity")
    return [(image, "Share of the row (%)")]


def _fill_matrix(percents: NDArray[np.float64], names: Sequence[str], axes: Axes) -> None:
    """Names shrink with the cells. Columns that are too narrow for them go by the numbers of the rows."""
    (across, up), usual = (0.85 * 72 * side / len(names) for side in size_of(axes)), points("ytick.labelsize")
    if across >= 0.85 * usual:
        size = min(usual, across, up)
        axes.set_xticks(
            range(len(names)), row_names(axes, names, _NAME, size), size=size, rotation=90, **LITERAL
        )
    else:
        names = [f"{number}. {name}" for number, name in enumerate(names, 1)]
        places = range(0, len(names), math.ceil(1.4 * usual / across))
        axes.set_xticks(places, [str(place + 1) for place in places])
    every = math.ceil(_SMALLEST / up)
    size = min(usual, up * every)
    axes.set_yticks(
        range(0, len(names), every), row_names(axes, names[::every], _NAME, size), size=size, **LITERAL
    )
    number_cells(axes, [[f"{each:.0f}" if each >= 0.5 else "" for each in row] for row in percents])
