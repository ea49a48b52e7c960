"""From the times that a logger wrote to those at which its samples were taken."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from wearsim.data import disk
from wearsim.data.streams import Times, nominal_rate
from wearsim.tables.timestamps import TimeOrigin

OUT_OF_ORDER = 0.25  # seconds by which a late packet may take the clock back
DAY, HOUR = 86_400, 3_600

_COUNTER_BITS = (16, 24, 31, 32)
_TELLING = 50_000  # samples, which are enough to tell bursts by
_LONGEST_PAUSE = 1.5  # seconds between a radio's packets
_LONGEST_DUMP = 0.05  # seconds in which a buffer that fills more slowly than that is sent
_PACKETS = 12  # among so many, one arrives without delay


class Span(NamedTuple):
    """Part of a recording in which the clock did not jump."""

    first: float  # as written
    last: float
    shift: float  # what has been added to those


def unwrapped(times: Times, clock: TimeOrigin, tick: float | None) -> tuple[Times, list[Span]]:
    """Undo a counter's wrapping, midnight and daylight saving. `tick` is the unit of a counter, in seconds."""
    steps = np.diff(times)
    suspects = np.flatnonzero((steps < -OUT_OF_ORDER) | ((steps > HOUR) & (steps < HOUR + 60)))
    usual = float(np.abs(steps[:_TELLING]).clip(max=1).mean()) if len(suspects) else 0
    del steps
    rows, shifts = [0], [0.0]
    for row in suspects.tolist():
        if jump := _jump(float(times[row]), float(times[row + 1]), clock, tick, 20 * usual):
            rows.append(row + 1)
            shifts.append(shifts[-1] + jump)
    parts = [(times[a:b], shift) for (a, b), shift in zip(pairwise([*rows, len(times)]), shifts, strict=True)]
    spans = [Span(float(part.min()), float(part.max()), shift) for part, shift in parts]
    if len(spans) > 1:
        times = disk.collect(part[each] + shift for part, shift in parts for each in disk.chunks(len(part)))
    return times, spans


def _jump(before: float, after: float, clock: TimeOrigin, tick: float | None, slack: float) -> float:
    """What to add from here on, if the step is one that clocks are known to make."""
    step = after - before
    if clock is TimeOrigin.DAY and step < -DAY / 2:
        return DAY
    if clock is TimeOrigin.COUNT and tick:
        for modulus in (DAY, *(tick * 2**bits for bits in _COUNTER_BITS)):
            if before < modulus and 0 <= step + modulus <= min(max(slack, modulus / 1000), modulus / 20):
                return modulus
    if clock in (TimeOrigin.LOCAL, TimeOrigin.DAY) and -before % HOUR <= 60:
        if 0 <= step + HOUR <= 60:
            return HOUR
        if clock is TimeOrigin.LOCAL and 0 < step - HOUR <= slack and _may_spring_forward(after - HOUR):
            return -HOUR
    return 0


def _may_spring_forward(time: float) -> bool:
    """Clocks go forward in a night at a weekend in spring. Any other missing hour is a hole."""
    day = np.datetime64(int(time // DAY), "D").astype(object)
    return bool(time % DAY < 3.5 * HOUR and day.weekday() >= 4 and day.month in (3, 4, 9, 10))


def burst_step(times: Times) -> float | None:
    """If many samples come in bursts, a step that is longer than those within one, and shorter than a pause."""
    steps = np.diff(times[max(len(times) // 2 - _TELLING, 0) :][: 2 * _TELLING])
    for longest in (_LONGEST_PAUSE, math.inf):
        if len(usual := steps[steps <= longest]) < 8:
            continue
        close = usual < (limit := usual.mean() / 4)
        pauses = int((~close).sum())
        is_brief = longest == _LONGEST_PAUSE or usual[close].sum() <= _LONGEST_DUMP * pauses
        if close.mean() > 0.25 and pauses >= 3 and is_brief:
            return float(limit)
    return None


def evened(times: Times, step: float, stated_rate: float | None) -> Times:
    """Even sample times for rows that were stamped as they arrived, or by a coarse clock.

    Packets are `step` or more apart. A delay passes, but a lost packet makes all that follow seem late, and
    so leaves a gap.
    """
    firsts = np.r_[0, np.flatnonzero(np.diff(times) >= step) + 1]
    lasts = np.r_[firsts[1:], len(times)] - 1
    if len(firsts) < 4:
        return times
    arrivals, counts = times[firsts] - times[0], lasts - firsts + 1
    size = float(np.median(counts))
    rows = lasts.astype(np.float64)  # a packet is sent once its last sample is taken
    if not (times[firsts] % 1).any() and (times[firsts] == times[lasts]).all():
        pauses = np.diff(arrivals, prepend=-np.inf)
        is_partial = pauses > 1.5 * np.median(pauses)
        rows = lasts + 1.0 - np.where(is_partial, np.maximum(counts, size), counts)  # a clock rounds down

    period = float(np.median((arrivals[3:] - arrivals[:-3]) / np.maximum(rows[3:] - rows[:-3], 1)))
    for _ in range(3):
        period = _slope(rows, arrivals, _losses(arrivals - rows * period, size * period)) or period
    period = 1 / nominal_rate(1 / period, stated_rate)
    delays = arrivals - rows * period
    knots, offsets = [], []
    for first, stop in pairwise([0, *(np.flatnonzero(_losses(delays, size * period)) + 1), len(rows)]):
        least = np.minimum.reduceat(
            delays[first:stop], np.arange(0, max(stop - first - _PACKETS + 1, 1), _PACKETS)
        )
        if np.ptp(least) <= size * period / 2:  # otherwise the sensor's clock drifts from the receiver's
            least = np.full(2, least.min())
        knots.append(np.linspace(firsts[first], lasts[stop - 1], len(least)))
        offsets.append(least)
    index = np.arange(len(times), dtype=np.float64)
    even = np.interp(index, np.concatenate(knots), np.concatenate(offsets))
    even += np.multiply(index, period, out=index)
    even += times[0]
    return disk.collect([np.maximum.accumulate(even, out=even)])


def _losses(delays: Times, packet: float) -> NDArray[np.bool_]:
    """For each step from one packet to the next, whether some were lost in it."""
    least = sliding_window_view(np.pad(delays, _PACKETS - 1, constant_values=np.inf), _PACKETS).min(axis=1)
    lasting = least[_PACKETS:] - least[:-_PACKETS]
    return np.asarray((lasting > 0.6 * packet) & (np.diff(delays) > 0.5 * packet))


def _slope(rows: Times, arrivals: Times, losses: NDArray[np.bool_]) -> float:
    """By least squares, with a line of its own between each two losses."""
    part = np.r_[0, np.cumsum(losses)]
    x, y = (each - (np.bincount(part, each) / np.bincount(part))[part] for each in (rows, arrivals))
    return max(float(x @ y / (x @ x)), 0) if x.any() else 0


def unrounded(times: Times, rate: float) -> Times:
    """The even times that `times` are, if they differ only by being rounded to milliseconds."""

    def even(part: slice) -> Times:
        return np.asarray(times[0] + np.arange(part.start, part.stop) / rate)

    if any(np.abs(times[part] - even(part)).max() > 0.0011 for part in disk.chunks(len(times))):
        return times
    return disk.collect(map(even, disk.chunks(len(times))))
