"""Clock time, for axes and for prose.

Times are seconds from the start of a run, and `start_s` is seconds from the Monday midnight before it, as in
its summary. Day 1 is the day on which it starts.
"""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, num2date
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator, NullLocator

from wearsim.reports.drawing.style import points
from wearsim.reports.drawing.text import size_of

MINUTE, HOUR, DAY, WEEK = 60, 3600, 86_400, 604_800
_MONDAY = datetime(2024, 1, 1, tzinfo=UTC)  # also the first of a month, from which matplotlib counts days


class Ticks(NamedTuple):
    times: list[float]
    labels: list[str]
    title: str


def moment(start_s: float, time_s: float) -> str:
    """As in `Tue 14:05 (day 2)`."""
    date = _MONDAY + timedelta(seconds=start_s + time_s)
    return f"{date:%a %H:%M} (day {_day(start_s, date)})"


def clock_ticks(start_s: float | None, duration_s: float, most: int = 10) -> Ticks:
    """Hours for a day, weekdays for a week, days for a month and weeks for a year. None is no common clock."""
    if start_s is None or duration_s > 2 * most * DAY:
        units = ((WEEK, "weeks", 20 * WEEK), (DAY, "days", 3 * DAY), (HOUR, "hours", -1))
        unit, name = next((unit, name) for unit, name, beyond in units if duration_s > beyond)
        counts = MaxNLocator(most, steps=[1, 2, 4, 8, 10]).tick_values(0, duration_s / unit)
        return Ticks([n * unit for n in counts], [f"{n:g}" for n in counts], f"Time from the start ({name})")

    most = most if duration_s > 5 * MINUTE else min(most, 6)  # labels with seconds are wider
    start = _MONDAY + timedelta(seconds=start_s)
    locator = AutoDateLocator(UTC, minticks=most // 2, maxticks=most + 1)
    found = num2date(locator.tick_values(start, start + timedelta(seconds=max(duration_s, most))), UTC)
    dates = [date for date in found if date >= start]
    times = [round((date - start).total_seconds()) for date in dates]
    if not any((start_s + time) % DAY for time in times):
        return Ticks(
            times, [f"{date:%a}\nday {_day(start_s, date)}" for date in dates], "Day (ticks at midnight)"
        )
    form = "%H:%M:%S" if any(date.second for date in dates) else "%H:%M"
    labels = [
        date.strftime(form + "\n%a" * (time == times[0] or not (start_s + time) % DAY))
        for date, time in zip(dates, times, strict=True)
    ]
    return Ticks(times, labels, "Time of day")


def clock_axis(axes: Axes, start_s: float | None, duration_s: float) -> None:
    """Make the x axis, whose data is in seconds, show the clock, with as many ticks as it has room for."""
    most = min(max(int(72 * size_of(axes)[0] / (4.3 * points("xtick.labelsize"))), 2), 10)
    duration_s = duration_s or MINUTE  # an axis cannot be empty
    ticks = clock_ticks(start_s, duration_s, most)
    axes.xaxis.set_major_locator(FixedLocator(ticks.times))
    axes.xaxis.set_major_formatter(FixedFormatter(ticks.labels))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(xlim=(0, duration_s), xlabel=ticks.title)


def _day(start_s: float, date: datetime) -> int:
    return (date - _MONDAY).days - int(start_s // DAY) + 1
