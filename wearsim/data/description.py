"""A data set in words and tables, so that users can check how their files were understood."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from wearsim.data.dataset import UNLABELLED, Dataset
from wearsim.data.omissions import omissions
from wearsim.data.ranges import extremes, plausible
from wearsim.terminal import text_table
from wearsim.wording import left_out_of


def describe(dataset: Dataset) -> str:
    recordings = len(np.unique(dataset.recording))
    heading = [
        dataset.name + " (made up: it describes no real person)" * dataset.synthetic,
        *filter(None, [dataset.credit]),
        f"{len(dataset):,} windows in {recordings:,} recording{'s' * (recordings != 1)}, "
        f"at a rate of {dataset.rate:g} Hz",
        f"A window has {dataset.samples} samples ({dataset.samples / dataset.rate:g} s), "
        f"and one starts every {dataset.step:g} s",
        "Sessions go from one activity to another, so they stream in the order in which they were recorded"
        if dataset.has_changes
        else "Each recording holds one activity, so a run shuffles them into bouts",
    ]
    subjects = (
        _counts("Subject", dataset.subjects, dataset.subject, dataset) if dataset.subjects else "No subjects"
    )
    activities = _counts("Activity", dataset.activities, dataset.labels, dataset)
    left_out = "\n".join(left_out_of(omissions(dataset, np.arange(len(dataset)))))
    return "\n\n".join(
        filter(None, ["\n".join(heading), _nodes(dataset), _signals(dataset), activities, subjects, left_out])
    )


def _nodes(dataset: Dataset) -> str:
    absent = ~dataset.present
    continued = np.zeros_like(absent)
    continued[1:] = absent[:-1] & (np.diff(dataset.recording) == 0)[:, None]
    gaps = (absent & ~continued).sum(axis=0)
    rows = [["Node", "Signals", "Gaps", "Windows missing"]]
    for index, node in enumerate(dataset.nodes):
        axes = Counter(channel.signal for channel in dataset.channels if channel.node == node)
        signals = ", ".join(f"{signal} ({count})" for signal, count in axes.items())
        missing = f"{absent[:, index].sum():,} ({absent[:, index].mean():.1%})"
        rows.append([node, signals, f"{gaps[index]:,}", missing])
    return text_table(rows, text_columns=2)


def _signals(dataset: Dataset) -> str:
    lows, highs = extremes(dataset.windows)
    rows = [["Node", "Signal", "Unit", "Axes", "Own rate", "Lowest", "Highest", "Windows with outliers"]]
    for signal in dict.fromkeys(dataset.channels):
        columns = [index for index, channel in enumerate(dataset.channels) if channel == signal]
        present = dataset.present[:, dataset.nodes.index(signal.node)]
        fastest = dataset.recorded_rates[columns[0]] if dataset.recorded_rates else dataset.rate
        slowest = dataset.slowest_rates[columns[0]] if dataset.slowest_rates else fastest
        rate = f"{slowest:g} to " * (slowest < fastest) + f"{fastest:g} Hz"
        figures = ["", "", ""]
        if present.any():
            low, high = lows[present][:, columns], highs[present][:, columns]
            least, most = plausible(low, high, dataset.labels[present])
            outliers = ((low < least) | (high > most)).any(axis=1).sum()
            figures = [_rounded(low.min()), _rounded(high.max()), f"{outliers:,}"]
        unit = dataset.units[columns[0]] if dataset.units else ""
        rows.append([*signal, unit or "?", str(len(columns)), rate, *figures])
    return text_table(rows, text_columns=3)


def _rounded(value: float) -> str:
    return f"{value:.3g}" if abs(value) < 100 else f"{value:.0f}"


def _counts(title: str, names: Sequence[str], codes: np.ndarray, dataset: Dataset) -> str:
    known = dataset.labels != UNLABELLED
    firsts = np.unique(dataset.episode[known], return_index=True)[1]
    windows, episodes = (
        np.bincount(each, minlength=len(names)) for each in (codes[known], codes[known][firsts])
    )
    rows = [[name, f"{windows[index]:,}", f"{episodes[index]:,}"] for index, name in enumerate(names)]
    return text_table([[title, "Windows", "Episodes"], *rows])
