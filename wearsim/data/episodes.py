"""The episodes of a take, and the labels that its windows get from them."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from wearsim.data.dataset import PARTS, UNLABELLED, LeftOut
from wearsim.data.framing import Framing
from wearsim.data.streams import Times

Labels = NDArray[np.int64]


def runs_of(keys: NDArray[np.generic]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first and last index of each run of equal keys."""
    changes = np.flatnonzero(keys[1:] != keys[:-1])
    return np.r_[0, changes + 1], np.r_[changes, len(keys) - 1]


def majority(labels: NDArray[np.integer]) -> Labels:
    """Of each row. A tie goes to the first of the activities, and never to UNLABELLED."""
    size = int(labels.max(initial=0)) + 2
    places = np.arange(len(labels))[:, None] * size + labels % size
    winners = np.bincount(places.ravel(), minlength=len(labels) * size).reshape(-1, size).argmax(axis=1)
    return np.where(winners == size - 1, UNLABELLED, winners)


class Episodes:
    """Each of the `labels` holds from its time until the next."""

    def __init__(self, times: Times, labels: Labels) -> None:
        firsts, lasts = runs_of(labels)
        self._starts, self._labels = times[firsts], labels[firsts]
        self._seconds = times[lasts] - times[firsts]
        self._has_window = np.zeros(len(firsts), bool)

    def label(self, grid: Times, frame: Framing, kept: NDArray[np.bool_]) -> tuple[Labels, NDArray[np.int16]]:
        """For the windows along `grid`: the label of most of their samples, and that of each tenth."""
        samples = sliding_window_view(grid, frame.samples)[:: frame.hop]
        first, last = self._at(samples[:, 0], frame), self._at(samples[:, -1], frame)
        labels, mixed = self._labels[first], first != last
        parts = labels.astype(np.int16)[:, None].repeat(PARTS, axis=1)
        episodes = self._at(samples[mixed], frame)
        labels[mixed] = majority(own := self._labels[episodes])
        parts[mixed] = own[:, (2 * np.arange(PARTS) + 1) * frame.samples // (2 * PARTS)]
        self._has_window[first[kept & ~mixed]] = True
        self._has_window[episodes[(own == labels[mixed, None]) & kept[mixed, None]]] = True
        return labels, parts

    def left_out(self, subject: str, activities: Sequence[str], holes: Times) -> list[LeftOut]:
        """The episodes that have given no window its label, and the `holes` (start, end) in all nodes' data."""
        lost = ~self._has_window & (self._labels != UNLABELLED)
        in_hole = holes[:, 0].searchsorted(self._starts + self._seconds) > holes[:, 1].searchsorted(
            self._starts, "right"
        )
        gaps = [LeftOut(subject, "", "gap", float(np.diff(holes).sum()), int(np.sum(lost & in_hole)))]
        lost &= ~in_hole
        counts, seconds = (np.bincount(self._labels[lost], each) for each in (None, self._seconds[lost]))
        return gaps * (len(holes) > 0) + [
            LeftOut(subject, activities[label], "short", float(seconds[label]), int(counts[label]))
            for label in np.flatnonzero(counts).tolist()
        ]

    def _at(self, times: Times, frame: Framing) -> NDArray[np.intp]:
        return np.maximum(self._starts.searchsorted(times + 0.01 / frame.rate) - 1, 0)
