"""Daphnet: `SxxRyy.txt`, with the time in ms, three accelerometers in mg, and whether the gait is frozen."""

import numpy as np

from wearsim.data.dataset import Dataset
from wearsim.data.files import File
from wearsim.data.public import PUBLIC
from wearsim.data.readers.numbers import check_onward, check_whole, read_matrix
from wearsim.data.windowing import Take, by_channel, cut_public
from wearsim.errors import InputError
from wearsim.scenario.data import Data
from wearsim.tables.sensor_units import STANDARD_GRAVITY

_DAPHNET = PUBLIC["daphnet"]


def read(files: list[File], settings: Data) -> Dataset:
    return cut_public(map(_take, sorted(files, key=lambda file: file.match.groups())), settings)


def _take(file: File) -> Take:
    rows = read_matrix(file, 11)
    check_whole(file, rows)
    # The clock is in whole milliseconds, and a sample takes 15.625 of them.
    times = np.rint((rows[:, 0] - rows[0, 0]) / 1e3 * _DAPHNET.rate) / _DAPHNET.rate
    check_onward(file, times)
    if not (known := np.isin(rows[:, -1], (0, 1, 2))).all():
        raise InputError(f"{file}: the annotation in row {known.argmin() + 1} is not 0, 1 or 2")
    values = (rows.T[1:-1] * STANDARD_GRAVITY / 1000).astype(np.float32)
    labels = rows[:, -1].astype(np.int64) - 1  # 0 is outside the experiment, and so has no label
    return Take(file.match[1].upper(), by_channel(file, times, values, _DAPHNET.channels), times, labels)
