"""What a stored model remembers of its training data, beyond the shape of a window."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wearsim.data.dataset import Dataset
from wearsim.data.split import Rows, Split
from wearsim.errors import SettingError, fold
from wearsim.storage import digest

_KEY = "gateway.model"


class Provenance(NamedTuple):
    rate: float
    units: Sequence[str]  # as in a `Dataset`
    subjects: Sequence[str]  # digests, so that a model that is shared lists no names

    @classmethod
    def of(cls, dataset: Dataset, rows: Rows) -> "Provenance":
        met = np.unique(dataset.subject[rows]).tolist() if dataset.subjects else []
        return cls(dataset.rate, dataset.units, [digest(fold(dataset.subjects[each])) for each in met])

    def check(self, dataset: Dataset, parts: Split) -> None:
        if not math.isclose(self.rate, dataset.rate, rel_tol=0.02):
            raise SettingError(
                _KEY, f"it was trained at {self.rate:g} Hz, not {dataset.rate:g}; set data.rate"
            )
        for channel, then, now in zip(dataset.channels, self.units, dataset.units, strict=False):
            if then and now and then != now:
                raise SettingError(_KEY, f"it was trained on {channel.signal} in {then}, not in {now}")
        for wearer in parts.wearers if parts.method == "wearer" else ():
            if digest(fold(wearer)) in self.subjects:
                raise SettingError(
                    _KEY,
                    f"it was trained on {wearer}, who is meant to be new to it; choose another data.wearer, "
                    "or rename them if this is someone else",
                )
