"""EMG Physical Action: `subN/KIND/txt/ACTION.txt`, each about ten seconds of eight muscles."""

import numpy as np

from wearsim.data.dataset import Dataset
from wearsim.data.files import File
from wearsim.data.public import PUBLIC
from wearsim.data.readers.numbers import check_whole, read_matrix
from wearsim.data.streams import evenly
from wearsim.data.windowing import Take, by_channel, cut_public, single_activity
from wearsim.errors import InputError, unknown
from wearsim.scenario.data import Data

_EMG = PUBLIC["emg"]


def read(files: list[File], settings: Data) -> Dataset:
    return cut_public(map(_take, files), settings)


def _take(file: File) -> Take:
    subject, action = file.match.groups()
    if action not in _EMG.activities:
        raise InputError(f"{file}: {unknown('action', action, _EMG.activities)}")
    rows = read_matrix(file, len(_EMG.channels))
    check_whole(file, rows)
    streams = by_channel(file, evenly(len(rows), _EMG.rate), rows.T.astype(np.float32), _EMG.channels)
    return single_activity(subject, streams, _EMG.activities.index(action))
