"""Recordings cut into windows: the one form that every source is read into."""

import hashlib
import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wearsim.data import disk

UNLABELLED = -1
PARTS = 10


class Channel(NamedTuple):
    node: str
    signal: str  # "acc", "gyro", "mag", "emg", ...; a signal's three axes are adjacent channels


class LeftOut(NamedTuple):
    """Recorded time that no window stands for."""

    subject: str
    activity: str  # "" for any
    cause: str  # short: is the majority of no window; cut: fills no window; gap: no node has data; filtered
    seconds: float
    episodes: int


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Windows of all nodes' signals. Those of one recording are adjacent, and in the order of time."""

    name: str
    windows: NDArray[np.float32]  # (window, channel, sample), all finite; if large, mapped and read-only
    present: NDArray[np.bool_]  # (window, node); False where the recording lacks that node
    labels: NDArray[np.int64]  # index into `activities`, or UNLABELLED; a mixed window has its majority's
    subject: NDArray[np.int64]  # index into `subjects`; all 0 if there are none
    recording: NDArray[np.int64]  # shared by windows that follow each other with no break
    channels: tuple[Channel, ...]  # a node's channels are adjacent
    activities: tuple[str, ...]
    subjects: tuple[str, ...]  # empty if the source does not say who was recorded
    rate: float  # samples a second
    step: float  # seconds from one window to the next
    credit: str = ""
    synthetic: bool = False
    session: NDArray[np.int64] | None = None  # shared by the recordings that gaps have cut one take into
    part_labels: NDArray[np.int16] | None = None  # (window, PARTS): of each tenth, if any window is mixed
    left_out: tuple[LeftOut, ...] = ()
    recorded_rates: tuple[float, ...] = ()  # by channel, where known
    slowest_rates: tuple[float, ...] = ()  # likewise, for files that differ in their rates
    units: tuple[str, ...] = ()  # likewise; "" for one that is unknown

    def __repr__(self) -> str:
        return (
            f"<Dataset {self.name}: {len(self):,} windows of {self.samples} samples at {self.rate:g} Hz, "
            f"nodes {', '.join(self.nodes)}; activities {', '.join(self.activities)}>"
        )

    def __len__(self) -> int:
        return len(self.windows)

    @cached_property
    def nodes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(channel.node for channel in self.channels))

    @property
    def samples(self) -> int:
        return int(self.windows.shape[2])

    @property
    def rates(self) -> tuple[float, ...]:
        """At which each channel's sensor has to sample."""
        return tuple(min(own, self.rate) for own in self.recorded_rates) or (self.rate,) * len(self.channels)

    @property
    def sessions(self) -> NDArray[np.int64]:
        return self.recording if self.session is None else self.session

    @cached_property
    def episode(self) -> NDArray[np.int64]:
        """Shared by the windows of one activity that follow each other with no break."""
        return np.append(0, ((np.diff(self.recording) != 0) | (np.diff(self.labels) != 0)).cumsum())

    @cached_property
    def has_changes(self) -> bool:
        """Whether any session goes from one activity to another. Otherwise they are clips."""
        labelled = self.labels != UNLABELLED
        return bool(((np.diff(self.sessions[labelled]) == 0) & (np.diff(self.labels[labelled]) != 0)).any())

    @property
    def overlap(self) -> int:
        """How many of the windows that follow one share samples with it."""
        return max(0, math.ceil(self.samples / self.rate / self.step - 1e-9) - 1)

    @cached_property
    def digest(self) -> str:
        """Names the content, wherever it was read from."""
        content = hashlib.sha256(
            repr((self.channels, self.activities, self.subjects, self.rate, self.step, self.samples)).encode()
        )
        content.update(repr(self.rates).encode())
        arrays = self.windows, self.present, self.labels, self.subject, self.recording, self.sessions
        for array in (*arrays, *([] if self.part_labels is None else [self.part_labels])):
            for rows in disk.batches(array):
                content.update(np.ascontiguousarray(array[rows]).data)
        return content.hexdigest()[:32]
