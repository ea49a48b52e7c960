"""Plots of a study's answers: the Pareto front, the inputs that matter, and the search for a goal."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from wearsim.reports.drawing.chart import Chart, Entries, Panel
from wearsim.reports.drawing.labels import name_points
from wearsim.reports.drawing.style import light, line_looks, scaled, small, stroke, themed
from wearsim.reports.drawing.text import fitted, size_of
from wearsim.reports.palette import BLUE, GREY, INK, MUTED, SERIES
from wearsim.reports.study import prose
from wearsim.reports.study.effects import chart_of_rows, margins
from wearsim.reports.study.measures import Measure, measure, objective
from wearsim.reports.words import with_unit
from wearsim.results.findings import Findings

_MOST_NAMED = 30


def front(findings: Findings) -> Chart:
    table = findings.comparison
    objectives = [objective(findings, name) for name in findings.about["pareto"]]
    pairs = [(x, y) for y, x in combinations(objectives, 2)][:3]
    best, meets = table[table["pareto"]], table["feasible"] if "feasible" in table else table["design"] > 0
    groups = (
        ("misses a requirement", table[~meets], GREY, "x"),
        ("beaten", table[meets & ~table["pareto"]], GREY, "o"),
        ("on the front", best, BLUE, "o"),
    )

    def draw(x: Measure, y: Measure, axes: Axes) -> Entries:
        entries = Entries()
        for label, rows, colour, marker in (group for group in groups if len(group[1])):
            places = rows[x.name] / x.size, rows[y.name] / y.size
            up, along = (margins(rows, metric.name) / metric.size for metric in (y, x))
            bars = axes.errorbar(*places, up, along, marker, color=themed(colour), ms=3, lw=stroke(0.6))
            entries.insert(0, (bars.lines[0], label))
        axes.set(xlabel=x.heading, ylabel=y.heading)
        axes.xaxis.set_major_locator(MaxNLocator(5))
        axes.margins(0.08)
        axes.grid(True)
        return entries

    def name(x: Measure, y: Measure, axes: Axes) -> None:
        named = table.sort_values("pareto", ascending=False, kind="stable") if len(table) <= 12 else best
        shown = named.dropna(subset=[x.name, y.name]).drop_duplicates(subset=[x.name, y.name])
        rows, is_roomy = shown.head(_MOST_NAMED).to_dict("records"), size_of(axes)[0] > scaled(3.6)
        names = [prose.design_name(findings, row) if is_roomy else str(row["design"]) for row in rows]
        spots = [(row[x.name] / x.size, row[y.name] / y.size) for row in rows]
        name_points(axes, spots, [fitted(each, scaled(1.6), small()) for each in names])

    endless = best[[metric.name for metric in objectives]].isna().any(axis=1).sum()
    panels = [
        Panel(f"{y.name} by {x.name}", partial(draw, x, y), 3, fit=partial(name, x, y), aspect=0.85)
        for x, y in pairs
    ]
    return Chart(
        "The Pareto front"
        + (f", with {endless} off the scale" if endless else ": no design beats these in every figure"),
        f"Means with {prose.confidence(findings)} intervals; {prose.subject(findings)}",
        [panels],
        2.2,
    )


def sensitivity(findings: Findings, metrics: Sequence[Measure]) -> Chart:
    assert findings.sensitivity is not None
    table, is_sobol = findings.sensitivity, findings.about["sensitivity"] == "sobol"
    inputs = table.loc[table["figure"] == metrics[0].name, "input"].tolist()

    def draw(metric: Measure, axes: Axes) -> Entries:
        rows = table[table["figure"] == metric.name].set_index("input").loc[inputs]

        def bars(column: str, shift: float, thickness: float, colour: str) -> Artist:
            values, errors = (
                rows[c].fillna(0) / (1 if is_sobol else metric.size) for c in (column, f"{column}_margin")
            )
            places, whiskers = np.arange(len(inputs)) + shift, {"linewidth": 0.7, "ecolor": themed(INK)}
            drawn = axes.barh(places, values, thickness, xerr=errors, color=colour, error_kw=whiskers)
            return drawn.patches[0]

        if not is_sobol:
            bars("mu_star", 0, 0.6, themed(BLUE))
            axes.set_xlabel(with_unit(f"μ* of {metric.title}", metric.difference_unit))
            return []
        axes.set_xlabel(f"Sobol index of {metric.title}")
        return [
            (bars("total", -0.18, 0.36, themed(BLUE)), "in all"),
            (bars("first", 0.18, 0.36, light()), "without interactions"),
        ]

    return chart_of_rows(
        "Each input's share of the variance"
        if is_sobol
        else "Mean size of each input's effect over its whole range (Morris μ*)",
        f"With {prose.confidence(findings)} bootstrap intervals; {prose.subject(findings)}",
        inputs,
        0.3,
        metrics,
        draw,
    )


def goal(findings: Findings) -> Chart:
    assert findings.goal is not None
    table, wish = findings.goal, findings.about["goal"]
    metric = measure(findings, wish["figure"])
    size, needed = (0.01, wish["share"]) if wish["share"] else (metric.size, wish["threshold"])
    scale = next(f["scales"][wish["key"]] for f in findings.about["factors"] if wish["key"] in f["keys"])
    values = np.sort(scale["numbers"])[:: -1 if wish["wanted"] == "smallest" else 1]
    searches = [rows for _, rows in table.groupby("search")][: len(SERIES)]

    def draw(axes: Axes) -> Entries:
        ink, usual = themed(INK), "all runs" if "worst" in table else "estimate"
        entries: Entries = [(axes.axhline(needed / size, color=ink, ls="--", lw=stroke(0.7)), "needed")]
        for rows, look in zip(searches, line_looks(marker="o", markersize=3), strict=False):
            estimate, answer = rows["estimate"].to_numpy(float) / size, rows["answer"].to_numpy(bool)
            deciding = rows.get("worst", rows["estimate"]) / size
            axes.fill_between(values, rows["bound"] / size, deciding, color=look["color"], alpha=0.2, lw=0)
            (line,) = axes.plot(values, estimate, **look)
            (ring,) = axes.plot(values[answer], estimate[answer], "o", ms=9, color=ink, fillstyle="none")
            entries.append((line, prose.goal_context(findings, rows.iloc[0].to_dict()) or usual))
            if "worst" in rows:
                axes.plot(values, deciding, ":", color=look["color"])
        if "worst" in table:
            worst = "worst wearer" if findings.about["wearers"] else "worst model"
            entries.append((Line2D([], [], color=themed(MUTED), linestyle=":"), worst))
        axes.set_xlabel(with_unit(wish["key"], scale["unit"]))
        axes.set_ylabel("Runs that meet it (%)" if wish["share"] else metric.heading)
        axes.grid(True)
        return [*entries, (ring, "the answer")]

    return Chart(
        f"Goal: {prose.goal_statement(findings)}",
        f"Estimates with one-sided {prose.confidence(findings)} bounds; {prose.subject(findings)}",
        [[Panel("goal", draw, 2.6, aspect=0.7)]],
    )
