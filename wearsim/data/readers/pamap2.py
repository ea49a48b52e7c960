"""PAMAP2: `Protocol/subjectNNN.dat`, with time, activity, heart rate and 17 columns for each node."""

import numpy as np

from wearsim.data.dataset import UNLABELLED, Dataset
from wearsim.data.files import File
from wearsim.data.public import PAMAP2_ACTIVITIES, PUBLIC
from wearsim.data.readers.numbers import check_onward, read_matrix
from wearsim.data.windowing import Take, by_channel, cut_public
from wearsim.progress import track
from wearsim.scenario.data import Data

_WIDTH = 54
# A node's columns are temperature, acc at 16 g, acc at 6 g (which saturates), gyro, mag and four unused.
_COLUMNS = [3 + 17 * node + column for node in range(3) for column in (1, 2, 3, *range(7, 13))]


def read(files: list[File], settings: Data) -> Dataset:
    return cut_public(map(_take, track(files, "Reading pamap2")), settings)


def _take(file: File) -> Take:
    rows = read_matrix(file, _WIDTH)
    times = rows[:, 0].copy()
    check_onward(file, times)
    labels = np.full(len(rows), UNLABELLED, np.int64)
    for label, number in enumerate(PAMAP2_ACTIVITIES):
        labels[rows[:, 1] == number] = label
    values = rows.T[_COLUMNS].astype(np.float32)
    return Take(file.match[1], by_channel(file, times, values, PUBLIC["pamap2"].channels), times, labels)
