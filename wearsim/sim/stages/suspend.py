"""A gateway that suspends between windows: it wakes for each batch of them, and for other jobs."""

import numpy as np
from numpy.typing import NDArray

from wearsim.hardware.battery import Nanojoules, nanojoules
from wearsim.hardware.processor import Suspension
from wearsim.hardware.work import Cost
from wearsim.sim.engine.calendar import SECOND, Ticks, ticks


class Waking:
    def __init__(self, suspension: Suspension, step: int) -> None:
        self._suspension, self._step, self._last_batch = suspension, step, -1
        self._resume = ticks(suspension.wake.seconds / 2)  # the other half is the way back
        self.most_wait = (suspension.batch - 1) * step + self._resume

    def ready(self, first: int, arrived: Ticks) -> Ticks:
        """When work can start on the windows from number `first` on: once their batch is whole, and it is awake."""
        batch = self._suspension.batch
        closes = (np.arange(first, first + len(arrived)) // batch + 1) * batch * self._step
        return np.maximum(arrived, closes) + self._resume

    def energy(self, first: int, served: NDArray[np.bool_], service: Ticks) -> Nanojoules:
        """The first window of a batch that is served pays for waking, and each for the time that it keeps it awake."""
        batches = (np.flatnonzero(served) + first) // self._suspension.batch
        joules = service * served / SECOND * self._suspension.awake_w
        joules[served] += (np.diff(batches, prepend=self._last_batch) > 0) * self._suspension.wake.joules
        self._last_batch = int(batches.max(initial=self._last_batch))
        return nanojoules(joules)

    def most_energy(self, service: int) -> int:
        return int(nanojoules(self.for_job(Cost(service / SECOND, 0)))) + 1

    def for_job(self, cost: Cost) -> float:
        return self._suspension.wake.joules + cost.seconds * self._suspension.awake_w
