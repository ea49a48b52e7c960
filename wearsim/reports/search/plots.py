"""The designs that a search tried: its first objective against each other objective and requirement."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from wearsim.reports.drawing.chart import Chart, Charts, Entries, Panel
from wearsim.reports.drawing.labels import name_points
from wearsim.reports.drawing.style import light, stroke, themed
from wearsim.reports.palette import BLUE, GREY, INK, ORANGE
from wearsim.reports.search import prose
from wearsim.reports.study.measures import Row
from wearsim.results.optimum import Optimum

_MOST_PANELS, _MOST_NAMED = 6, 30
_BY_TRIAL: Row = {
    "column": "trial",
    "figure": "trial",
    "title": "Trial",
    "kind": "number",
    "sign": 1,
    "threshold": None,
}


def charts(optimum: Optimum) -> Charts:
    return {"front": partial(_front, optimum)}


def _front(optimum: Optimum) -> Chart:
    criteria: list[Row] = optimum.about["objectives"] + optimum.about["requirements"]
    panels = [_panel(optimum, criteria[0], other) for other in (*criteria[1:_MOST_PANELS], _BY_TRIAL)]
    return Chart("The designs tried, and the front", prose.subject(optimum), [panels], 2.1, gutter=0.6)


def _panel(optimum: Optimum, first: Row, other: Row) -> Panel:
    trials = optimum.trials[optimum.trials["runs"] > 0]
    status, is_shown = trials["status"], trials["trial"] == optimum.about["trial"]
    aim, measure = prose.measure(optimum, first), prose.measure(optimum, other)
    ys = trials[prose.column(optimum, first)].to_numpy(float) / aim.size
    xs = trials[prose.column(optimum, other)].to_numpy(float) / measure.size

    def draw(axes: Axes) -> Entries:
        groups = [
            ("dropped early", status == "dropped", themed(GREY), 8),
            ("misses a requirement", status.isin(["infeasible", "unconfirmed"]), themed(ORANGE), 12),
            ("feasible", status.isin(["feasible", "confirmed"]), light(), 12),
            ("on the front", trials["front"], themed(BLUE), 22),
        ]
        entries: Entries = [
            (axes.scatter(xs[among], ys[among], size, colour, linewidths=0), label)
            for label, among, colour, size in groups
        ]
        ring = axes.scatter(xs[is_shown], ys[is_shown], 90, "none", edgecolors=themed(INK), linewidths=0.8)
        if other["threshold"] is not None:
            axes.axvline(other["threshold"] / measure.size, color=themed(INK), ls="--", lw=stroke(0.7))
        _spread_out(axes, "y", ys)
        if other is not _BY_TRIAL and other["kind"] != "share":
            _spread_out(axes, "x", xs)
        axes.set(xlabel=measure.heading, ylabel=aim.heading)
        axes.grid(True)
        return [*entries, (ring, "the answer" if optimum.about["is_met"] else "the closest")]

    def name(axes: Axes) -> None:
        on = np.flatnonzero(trials["front"] & np.isfinite(xs) & np.isfinite(ys))[:_MOST_NAMED]
        name_points(axes, [(xs[i], ys[i]) for i in on], trials["trial"].iloc[on].astype(str).tolist())

    fit = name if other in optimum.about["objectives"] else None
    return Panel(other["column"], draw, 2, fit=fit, aspect=0.9, y="aim")


def _spread_out(axes: Axes, which: str, values: np.ndarray) -> None:
    """On a log scale, if they span more than a factor of ten."""
    finite = values[np.isfinite(values)]
    if len(finite) and 0 < 10 * finite.min() < finite.max():
        axes.set(**{f"{which}scale": "log"})
        axis = axes.xaxis if which == "x" else axes.yaxis
        axis.set_major_locator(LogLocator(subs=(1, 3) if finite.max() < 1e3 * finite.min() else (1,)))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axis.set_minor_formatter(NullFormatter())
