"""Cutting continuous recordings into windows on one even clock.

Windows run on through changes of activity. A short gap is interpolated. A long one makes its node absent from
the windows that it touches, and ends the recording if no node has data.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from wearsim.data import disk
from wearsim.data.dataset import Channel, Dataset, LeftOut
from wearsim.data.episodes import Episodes, runs_of
from wearsim.data.framing import Framing, framing
from wearsim.data.limits import MAX_VALUES, check_values
from wearsim.data.names import in_order
from wearsim.data.public import PUBLIC
from wearsim.data.selection import kept_channels, nodes_of
from wearsim.data.streams import Stream, Times, Values
from wearsim.errors import InputError
from wearsim.scenario.data import Data


class Take(NamedTuple):
    """All that was recorded of one person on one clock."""

    subject: str  # "" if unknown
    streams: Mapping[Channel, Stream]
    times: Times  # of the labels, never falling
    labels: NDArray[np.int64]  # index into the activities, or UNLABELLED
    anchor: float | None = None  # a time at which a window is to open


class _Sensor(NamedTuple):
    stream: Stream
    period: float
    starts: Times
    ends: Times


class _Recording(NamedTuple):
    present: NDArray[np.bool_]
    labels: NDArray[np.int64]
    part_labels: NDArray[np.int16]


def single_activity(subject: str, streams: Mapping[Channel, Stream], label: int) -> Take:
    ends = [stream.times[end] for stream in streams.values() for end in (0, -1)]
    return Take(subject, streams, np.array([min(ends), max(ends)]), np.array([label, label]))


def by_channel(
    origin: object, times: Times, values: Values, channels: Sequence[Channel]
) -> dict[Channel, Stream]:
    """The streams of `values` (channel, sample), which share one clock."""
    return {channel: Stream(str(origin), times, values[axes]) for channel, axes in _axes(channels).items()}


def cut_public(takes: Iterable[Take], settings: Data, channels: Sequence[Channel] = ()) -> Dataset:
    known = PUBLIC[settings.source]
    kept = kept_channels(channels or known.channels, settings)
    return cut(takes, kept, known.activities, framing(settings, known.rate), settings.source, known.credit)


def cut(
    takes: Iterable[Take],
    channels: tuple[Channel, ...],
    activities: tuple[str, ...],
    frame: Framing,
    name: str,
    credit: str = "",
) -> Dataset:
    recordings: list[_Recording] = []
    owners: list[tuple[int, str]] = []  # of each recording: the number of its take, and its subject
    left_out: list[LeftOut] = []
    periods: dict[Channel, list[float]] = defaultdict(list)
    windows, values = disk.Spool(), 0.0
    for number, take in enumerate(takes):
        sensors, episodes = _sensors(take, channels, frame), Episodes(take.times, take.labels)
        for channel, sensor in sensors.items():
            periods[channel].append(sensor.period)
        stretches = list(_stretches(sensors, frame))
        unused = 0  # samples
        for start, end in stretches:
            unused += (length := round((end - start) * frame.rate) + 1)
            if take.anchor is not None and start < take.anchor < end:
                passed = round((take.anchor - start) * frame.rate) % frame.hop
                start, length = start + passed / frame.rate, length - passed
            if (count := (length - frame.samples) // frame.hop + 1) > 0:
                check_values(values := values + count * len(channels) * frame.samples, name, MAX_VALUES)
                check_values(len(channels) * frame.samples, name)
                unused -= (count - 1) * frame.hop + frame.samples
                recordings += _recordings((start, end), count, sensors, channels, frame, episodes, windows)
        disk.release()
        owners += [(number, take.subject)] * (len(recordings) - len(owners))
        left_out += [LeftOut(take.subject, "", "cut", unused / frame.rate, 0)] * (unused > 0)
        left_out += episodes.left_out(take.subject, activities, np.ravel(stretches)[1:-1].reshape(-1, 2))
    if not recordings:
        raise InputError(
            f"{name}: no stretch without a gap fills a window of "
            f"{frame.samples / frame.rate:g} s; check the unit of time, data.window and data.max_gap"
        )

    subjects = in_order(subject for _, subject in owners)
    numbers = {subject: index for index, subject in enumerate(subjects)}
    recording = np.repeat(np.arange(len(recordings)), [len(each.present) for each in recordings])
    labels = np.concatenate([each.labels for each in recordings])
    part_labels = np.concatenate([each.part_labels for each in recordings])
    return Dataset(
        name=name,
        windows=windows.array(),
        present=np.concatenate([each.present for each in recordings]),
        labels=labels,
        subject=np.array([numbers[subject] for _, subject in owners], np.int64)[recording],
        recording=recording,
        channels=channels,
        activities=activities,
        subjects=subjects if any(subjects) else (),
        rate=frame.rate,
        step=frame.step,
        credit=credit,
        session=np.unique([number for number, _ in owners], return_inverse=True)[1][recording],
        part_labels=part_labels if (part_labels != labels[:, None]).any() else None,
        left_out=tuple(left_out),
        recorded_rates=tuple(_usual_rate(periods[channel], frame.rate) for channel in channels),
    )


def _usual_rate(periods: Sequence[float], rate: float) -> float:
    """A clock that is a little off still means the windows' own rate."""
    own = float(f"{1 / np.median(periods):.3g}") if periods else rate
    return rate if abs(own / rate - 1) < 0.02 else own


def _axes(channels: Sequence[Channel]) -> dict[Channel, slice]:
    return {
        c: slice(channels.index(c), channels.index(c) + channels.count(c)) for c in dict.fromkeys(channels)
    }


def _sensors(take: Take, channels: Sequence[Channel], frame: Framing) -> dict[Channel, _Sensor]:
    sensors = {}
    for channel, raw in take.streams.items():
        if channel in channels and len((stream := raw.cleaned()).times) > 1:
            # A sensor may be slow, but two stray samples an hour apart are not a signal.
            period = min(stream.period(frame.max_gap), frame.samples / frame.rate)
            starts, ends = stream.covered(period, frame.max_gap)
            if period * frame.rate > 1.1:  # its last sample stands for a whole period of its own
                ends = ends + (period - 1 / frame.rate)
            sensors[channel] = _Sensor(stream, period, starts, ends)
    return sensors


def _stretches(sensors: Mapping[Channel, _Sensor], frame: Framing) -> Iterator[tuple[float, float]]:
    """The start and end of each span in which some sensor has data."""
    if sensors:
        starts = np.sort(np.concatenate([sensor.starts for sensor in sensors.values()]))
        ends = np.sort(np.concatenate([sensor.ends for sensor in sensors.values()]))
        holes = np.flatnonzero(starts[1:] - ends[:-1] > 1.5 / frame.rate)
        yield from zip(starts[np.r_[0, holes + 1]].tolist(), ends[np.r_[holes, -1]].tolist(), strict=True)


def _recordings(
    span: tuple[float, float],
    count: int,
    sensors: Mapping[Channel, _Sensor],
    channels: Sequence[Channel],
    frame: Framing,
    episodes: Episodes,
    windows: disk.Spool,
) -> Iterator[_Recording]:
    """Of the `count` windows in `span`, the runs that have some node present. Their values go to `windows`."""
    batches, length = [], (count - 1) * frame.hop + frame.samples
    for rows in disk.chunks(count, max(disk.CHUNK // (len(channels) * frame.samples), 1)):
        first, stop = rows.start * frame.hop, (rows.stop - 1) * frame.hop + frame.samples
        before = min(first, 1)  # a sample more on each side, so that averaging does not see the batch's ends
        grid = np.minimum(span[0] + np.arange(first - before, min(stop + 1, length)) / frame.rate, span[1])
        inner = slice(before, before + stop - first)
        present = _present(grid[inner], sensors, channels, frame)
        heard = np.asarray(present.any(axis=1))
        values = _values(grid, inner, present, sensors, channels, frame)
        windows.append(values if heard.all() else values[heard])
        batches.append((present, *episodes.label(grid[inner], frame, heard)))
    whole = _Recording(*map(np.concatenate, zip(*batches, strict=True)))
    heard = np.asarray(whole.present.any(axis=1))
    for first, last in zip(*runs_of(heard), strict=True):
        if heard[first]:
            rows = slice(first, last + 1)
            yield _Recording(whole.present[rows], whole.labels[rows], whole.part_labels[rows])


def _present(
    grid: Times, sensors: Mapping[Channel, _Sensor], channels: Sequence[Channel], frame: Framing
) -> NDArray[np.bool_]:
    opens, closes = grid[: 1 - frame.samples : frame.hop], grid[frame.samples - 1 :: frame.hop]
    nodes, lacking = nodes_of(channels), {channel.node for channel in channels if channel not in sensors}
    present = np.tile([node not in lacking for node in nodes], (len(opens), 1))
    for channel, sensor in sensors.items():
        slack = frame.max_gap / 2 + 0.75 * sensor.period  # sensors never start and stop quite together
        stretch = np.searchsorted(sensor.starts, opens + slack, side="right") - 1
        present[:, nodes.index(channel.node)] &= (stretch >= 0) & (closes - slack <= sensor.ends[stretch])
    return present


def _values(
    grid: Times,
    inner: slice,
    present: NDArray[np.bool_],
    sensors: Mapping[Channel, _Sensor],
    channels: Sequence[Channel],
    frame: Framing,
) -> Values:
    """The windows along that part of `grid`, with zeros where a node is absent."""
    windows = np.zeros((len(present), len(channels), frame.samples), np.float32)
    axes, nodes = _axes(channels), nodes_of(channels)
    for channel, sensor in sensors.items():
        values = sensor.stream.at(grid, sensor.period, frame.rate)[:, inner]
        windows[:, axes[channel]] = sliding_window_view(values, frame.samples, axis=1)[
            :, :: frame.hop
        ].swapaxes(0, 1)
        windows[~present[:, nodes.index(channel.node)], axes[channel]] = 0
    return windows
