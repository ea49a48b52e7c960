"""HuGaDB: `HuGaDB_v1_KIND_SUBJECT_N.txt`, each a session of six inertial sensors and two muscles."""

from itertools import zip_longest

import numpy as np

from wearsim.data.dataset import Dataset
from wearsim.data.files import File
from wearsim.data.public import HUGADB_NODES, PUBLIC
from wearsim.data.readers.numbers import check_whole, lines_of, read_matrix
from wearsim.data.streams import evenly
from wearsim.data.windowing import Take, by_channel, cut_public
from wearsim.errors import InputError
from wearsim.progress import track
from wearsim.scenario.data import Data
from wearsim.tables.sensor_units import STANDARD_GRAVITY

_HUGADB = PUBLIC["hugadb"]
_COLUMNS = [f"{kind}_{node}_{axis}" for node in HUGADB_NODES for kind in ("acc", "gyro") for axis in "xyz"]
_COLUMNS += ["emg_r", "emg_l", "act"]
# 16 bits span ±2 g and ±2000 °/s. They become m/s² and rad/s; the muscles' readings have no stated unit.
_SCALES = {"acc": 2 * STANDARD_GRAVITY / 2**15, "gyro": np.radians(2000) / 2**15, "emg": 1}


def read(files: list[File], settings: Data) -> Dataset:
    in_order = sorted(files, key=lambda file: (int(file.match[2]), file.match[1], int(file.match[3])))
    return cut_public(map(_take, track(in_order, "Reading hugadb")), settings)


def _header_line(file: File) -> int:
    """Its number, counted from 1."""
    for number, line in enumerate(map(str.casefold, lines_of(file)[:10]), 1):
        if line.startswith("#") or "acc_" not in line:
            continue
        for place, (wanted, found) in enumerate(zip_longest(_COLUMNS, line.split(), fillvalue=""), 1):
            if wanted != found:
                raise InputError(
                    f"{file}:{number}: expected {wanted or 'nothing'} in column {place}, not {found[:30]!r}. "
                    "HuGaDB has the columns acc_rf_x to act, between tabs; read other layouts with source: csv"
                )
        return number
    raise InputError(f"{file}: expected the columns acc_rf_x to act, as HuGaDB has them, in its first lines")


def _take(file: File) -> Take:
    rows = read_matrix(file, len(_COLUMNS), skip=_header_line(file))
    check_whole(file, rows[:, [name.startswith("acc") for name in _COLUMNS]])
    numbers, count = rows[:, -1], len(_HUGADB.activities)
    if not (known := np.isin(numbers, np.arange(count) + 1)).all():
        raise InputError(
            f"{file}: the activity in row {known.argmin() + 1} is not a number from 1 to {count}"
        )
    scales = np.array([[_SCALES[channel.signal]] for channel in _HUGADB.channels], np.float32)
    times = evenly(len(rows), _HUGADB.rate)
    streams = by_channel(file, times, rows.T[:-1].astype(np.float32) * scales, _HUGADB.channels)
    return Take(f"{int(file.match[2]):02}", streams, times, numbers.astype(np.int64) - 1)
