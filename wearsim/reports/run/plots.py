"""A run's plots, and its lines for plots of several results."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from wearsim.reports import curves, words
from wearsim.reports.drawing.chart import Chart, Charts, Entries, Panel
from wearsim.reports.drawing.style import stroke, themed
from wearsim.reports.lines import LEARNING, Line, learning_chart
from wearsim.reports.palette import BLUE, INK
from wearsim.reports.run.timeline import timeline
from wearsim.results import learning
from wearsim.results.intervals import over_people
from wearsim.results.record import Record
from wearsim.results.statistics import means


def charts(record: Record) -> Charts:
    found = {"qos": partial(timeline, record)}
    if record.summary["queries"]["experts"]:
        found |= {kind: partial(_learning, record, against) for kind, against in LEARNING.items()}
    if record.wearers is not None:
        found["wearers"] = partial(_wearers, record, record.wearers)
    return found


def qos_line(record: Record, name: str) -> Line:
    series, summary = curves.drawable(record.series), record.summary
    clock = summary["start_s"], summary["duration_s"]
    if series.empty:
        return Line(name, np.empty(0), np.empty(0), clock=clock)
    breaks = [change["at_s"] for change in summary["changes"]]
    return Line(name, *curves.smoothed(series, "qos", curves.smoothing_span(series), breaks), clock=clock)


def learning_line(record: Record, against: str, name: str) -> Line:
    """One wearer's goes through every checkpoint, so that a change shows as a drop. A cohort's is their mean."""
    each = learning.by_wearer(record.checkpoints, against)
    if len(each) == 1:
        return Line(name, *each[0])
    spent, accuracy = learning.aligned(each)
    # Wearers replay the recorded people in turn, and those who replay the same one are alike.
    people = record.summary["cohort"]["people"]
    units = pd.DataFrame(accuracy.T).groupby(np.arange(len(each)) % (people if people > 1 else len(each)))
    mean = means(accuracy)
    low, high = np.array(list(map(over_people, mean, units.mean().to_numpy().T)), float).T
    return Line(name, spent, mean, (low, high))


def _learning(record: Record, against: str) -> Chart:
    line = learning_line(record, against, "")
    what = "Mean over the wearers, with its 95% interval" if line.band else "After each refit and change"
    return learning_chart([line], against, f"{what}; {words.subject(record.summary)}")


def _wearers(record: Record, wearers: pd.DataFrame) -> Chart:
    def draw(axes: Axes) -> Entries:
        qos = np.sort(100 * wearers["qos"].dropna().to_numpy(float))
        size = 3.5 if len(qos) <= 100 else 1.5
        (dots,) = axes.plot(1 + np.arange(len(qos)), qos, "o", color=themed(BLUE), markersize=size)
        target = 100 * record.summary["cohort"]["target"]
        line = axes.axhline(target, color=themed(INK), linestyle="--", linewidth=stroke(0.7))
        axes.set(xlabel="Wearers, from the worst served to the best", ylabel="QoS (%)")
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
        axes.grid(axis="y")
        return [(dots, "a wearer"), (line, "target")]

    panel = Panel("wearers", draw, 2.2, aspect=0.6)
    return Chart("Each wearer's quality of service", words.subject(record.summary), [[panel]])
