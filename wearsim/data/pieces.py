"""A piece: the rows of one file that are of one subject on one clock."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wearsim.data import disk
from wearsim.data.clocks import Span
from wearsim.data.dataset import Channel
from wearsim.data.episodes import runs_of
from wearsim.data.files import File
from wearsim.data.streams import Stream, Times
from wearsim.tables.sensor_units import Unit
from wearsim.tables.timestamps import TimeOrigin

INSTANT = 2e-6  # seconds: more than a date is rounded by, and less than any sampling period


class Bouts(NamedTuple):
    """The runs of rows with one label, which is "" for none."""

    firsts: Times
    lasts: Times
    labels: list[str]

    @classmethod
    def of(cls, times: Times, codes: NDArray[np.integer], names: Sequence[str]) -> "Bouts":
        firsts, _ = runs_of(codes)
        return cls.at_rows(times, firsts, [names[code] for code in codes[firsts].tolist()])

    @classmethod
    def at_rows(cls, times: Times, firsts: NDArray[np.intp], labels: list[str]) -> "Bouts":
        return cls(times[firsts], times[np.r_[firsts[1:], len(times)] - 1], labels)


@dataclass(frozen=True, eq=False)
class Piece:
    file: File
    subject: str
    recording: str
    part: tuple[str, int]  # where the clock restarts within a file: the first activity, and its count
    clock: TimeOrigin
    times: Times
    spans: list[Span]
    rows: NDArray[np.uint32]  # in the file, from 0
    streams: dict[Channel, Stream]
    units: dict[Channel, Unit | None]
    stated_rate: float | None
    bouts: Bouts

    @property
    def start(self) -> float:
        return float(self.bouts.firsts[0])

    @property
    def end(self) -> float:
        return float(self.bouts.lasts[-1])

    def shifted(self, seconds: float) -> "Piece":
        def later(times: Times) -> Times:
            return (
                disk.collect(times[part] + seconds for part in disk.chunks(len(times)))
                if len(times)
                else times
            )

        if not seconds:
            return self
        times = later(self.times)
        return replace(
            self,
            times=times,
            spans=[Span(span.first + seconds, span.last + seconds, span.shift) for span in self.spans],
            streams={
                channel: stream._replace(times=times if stream.times is self.times else later(stream.times))
                for channel, stream in self.streams.items()
            },
            bouts=Bouts(self.bouts.firsts + seconds, self.bouts.lasts + seconds, self.bouts.labels),
        )


def agreed_labels(pieces: Sequence[Piece], numbers: dict[str, int]) -> tuple[Times, NDArray[np.int64]]:
    """Times, and the number of the label at each. Where the files disagree, that is the number of none."""
    every = [(piece.bouts, np.array([numbers[label] for label in piece.bouts.labels])) for piece in pieces]
    times = np.unique(np.concatenate([edges for bouts, _ in every for edges in bouts[:2]]))
    times = np.unique(np.concatenate([times - INSTANT, times, times + INSTANT])) if pieces[1:] else times
    agreed, heard = np.zeros(len(times), np.int64), np.zeros(len(times), bool)
    for bouts, labels in every:
        bout = np.searchsorted(bouts.firsts, times, side="right") - 1
        within = (bout >= 0) & (times <= bouts.lasts[bout])
        said = np.where(heard & (agreed != labels[bout]), numbers[""], labels[bout])
        agreed, heard = np.where(within, said, agreed), heard | within
    return times[heard], agreed[heard]
