"""The arithmetic between a run's tables and the lines of its timeline."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from wearsim.reports.clock import DAY, HOUR, MINUTE, WEEK
from wearsim.results.statistics import Floats, ratios

COUNTS = {
    "qos": ("right", "scored"),
    "accuracy": ("right", "answered"),
    "availability": ("answered", "scored"),
}
_SPANS = (10 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 6 * HOUR, DAY, WEEK, 4 * WEEK, 52 * WEEK)
_SPANS_IN_A_RUN = 55
_MOST_ROWS = 1500


def row_width(table: pd.DataFrame) -> float:
    return float((table["end_s"] - table["time_s"]).max())


def edges(table: pd.DataFrame) -> Floats:
    return np.append(table["time_s"].to_numpy(float), table["end_s"].iloc[-1])


def drawable(series: pd.DataFrame) -> pd.DataFrame:
    """The series, with rows added together if there are more than a plot has pixels."""
    if len(series) <= _MOST_ROWS:
        return series
    groups = series.groupby(np.arange(len(series)) // math.ceil(len(series) / _MOST_ROWS))
    rows = groups.agg(
        {"time_s": "first", "end_s": "last", "scored": "sum", "answered": "sum", "right": "sum"}
    )
    return rows.assign(qos=ratios(rows["right"].to_numpy(), rows["scored"].to_numpy()))


def smoothing_span(series: pd.DataFrame) -> float:
    """A round time that evens out the bouts of activity and keeps the shape of the run."""
    least = max(edges(series)[-1] / _SPANS_IN_A_RUN, 3 * row_width(series))
    return next((span for span in _SPANS if span >= least), least)


def smoothed(
    series: pd.DataFrame, metric: str, span: float, breaks: Sequence[float]
) -> tuple[Floats, Floats]:
    """Times, and that metric over the counts within `span` around each. NaN where it is undefined.

    The span stops at each of `breaks`, or the drop after a change would seem to begin before it.
    """
    bounds = edges(series)
    middles = (bounds[:-1] + bounds[1:]) / 2
    walls = np.array([0, *breaks, np.inf])
    part = walls.searchsorted(middles, side="right") - 1
    first, last = np.maximum(middles - span / 2, walls[part]), np.minimum(middles + span / 2, walls[part + 1])

    def within(column: str) -> Floats:
        total = np.append(0, series[column].to_numpy(float).cumsum())
        return np.asarray(np.interp(last, bounds, total) - np.interp(first, bounds, total))

    counted, among = COUNTS[metric]
    shares = ratios(within(counted), within(among))
    # Accuracy must not seem to carry on through a time with no answers.
    shares[(series["scored"].to_numpy() > 0) & (series[among].to_numpy() == 0)] = np.nan
    return np.concatenate([bounds[:1], middles, bounds[-1:]]), np.pad(shares, 1, mode="edge")


def pooling_period(duration_s: float) -> int | None:
    """Daily cycles blur in a long run, so it is shown by the day or by the week."""
    return None if duration_s <= 31 * DAY else DAY if duration_s <= 400 * DAY else WEEK


def pooled(presence: pd.DataFrame, period: int | None) -> pd.DataFrame:
    """A row for each period, with the lowest of its readings of charge and the mean of its shares."""
    if period is None or presence.empty:
        return presence
    periods, widths = presence["time_s"] // period, presence["end_s"] - presence["time_s"]
    lowest = presence.columns.str.startswith("charge.") | (presence.columns == "time_s")
    means = presence.mul(widths, axis=0).groupby(periods).sum().div(widths.groupby(periods).sum(), axis=0)
    groups = presence.groupby(periods)
    rows = pd.concat([groups.min().loc[:, lowest], means.loc[:, ~lowest]], axis=1)
    return rows.assign(end_s=groups["end_s"].max())


def band(bounds: Floats, low: Floats, high: Floats) -> Floats:
    """The corners of the area between two stepped lines, with none where neither line moves."""
    moves = np.flatnonzero(np.append(True, (np.diff(low) != 0) | (np.diff(high) != 0)))
    x = np.append(bounds[moves], bounds[-1]).repeat(2)[1:-1]
    return np.column_stack(
        [np.append(x, x[::-1]), np.append(low[moves].repeat(2), high[moves].repeat(2)[::-1])]
    )
