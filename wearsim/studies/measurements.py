"""The metrics of all runs so far, read back from the journal."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from wearsim.results.metrics import zero_if_absent
from wearsim.results.statistics import Floats

Reader = Callable[[int, int], dict[str, Any] | None]
"""From a cell and a replication to the stored run, or None if it failed."""


class Measurements:
    """Arrays shaped (design, block, replication), with NaN for a failed run or an undefined metric."""

    def __init__(
        self, read: Reader, shape: tuple[int, int, int], only: Collection[str] | None = None
    ) -> None:
        self.read, self.shape, self.replications = read, shape, shape[2]
        self.finished = np.zeros(shape, bool)
        self.fractional: set[str] = set()  # the other metrics are counts
        self._columns: dict[str, Floats] = {}
        for at in np.ndindex(shape):
            if not (run := read(at[0] * shape[1] + at[1], at[2])):
                continue
            self.finished[at] = True
            for name, value in run["figures"].items():
                if only is not None and name not in only and not name.endswith((".capacity_j", ".accuracy")):
                    continue
                if name not in self._columns:
                    self._columns[name] = np.full(shape, np.nan)
                self._columns[name][at] = np.nan if value is None else value
                if isinstance(value, float):
                    self.fractional.add(name)

    @property
    def names(self) -> list[str]:
        """In the summary's order, and then those that only some runs mention."""
        sparse = sorted(filter(zero_if_absent, self._columns))
        return [*(name for name in self._columns if not zero_if_absent(name)), *sparse]

    def of(self, name: str) -> Floats:
        values = self._columns.get(name, np.full(self.shape, np.nan))
        if witness := zero_if_absent(name):
            return np.where(np.isnan(values) & ~np.isnan(self.of(witness)), 0, values)
        return values
