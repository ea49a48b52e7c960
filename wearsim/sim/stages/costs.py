"""What a window costs the gateway's processor, by the nodes that reported and those that it distrusts."""

import numpy as np
from numpy.typing import NDArray

from wearsim.hardware.battery import nanojoules
from wearsim.hardware.processor import Processor
from wearsim.hardware.work import Work
from wearsim.recognition.costs import WindowCosts
from wearsim.recognition.recogniser import Recogniser
from wearsim.sim.engine.calendar import SECOND
from wearsim.sim.stages.masks import Integers, Slots, unpack

_IMPUTING = np.array([1, 4])  # the rows of its energy and its time


class ProcessingCosts:
    """The gateway `encodes` the nodes that send it samples."""

    def __init__(
        self, model: Recogniser, processor: Processor, encodes: NDArray[np.bool_], smoothing: Work | None
    ) -> None:
        self._model, self._costs = model, WindowCosts(model, processor, encodes, smoothing)
        self._slots, self._known = Slots(), np.empty((5, 0), np.int64)
        # From a set of each size: encoding every node, and the dearest imputation.
        required = sum(1 << node for node in set(model.required))
        sizes = self._work_out((1 << np.arange(len(encodes) + 1)) - 1 | required)
        self.most_energy = int(sizes[:3].max(axis=1).sum())
        self.most_time = int(sizes[3:].max(axis=1).sum())

    def of(self, masks: Integers, distrusted: NDArray[np.uint32]) -> tuple[Integers, Integers]:
        """The energy of checking, imputing and classifying, in rows; and the time for all. 0 for no answer."""
        costs = self._of(masks)
        if len(some := distrusted.nonzero()[0]):
            costs[_IMPUTING[:, None], some] = self._of(masks[some] ^ distrusted[some])[_IMPUTING]
        return costs[:3], costs[3] + costs[4]

    def _of(self, masks: Integers) -> Integers:
        slots = self._slots(masks)
        if len(new := self._slots.masks[self._known.shape[1] :]):
            self._known = np.hstack([self._known, self._work_out(new)])
        return self._known.take(slots, axis=1)

    def _work_out(self, masks: Integers) -> Integers:
        present = unpack(masks, len(self._model.layout.nodes))
        check, impute, classify = self._costs.of(present)
        deciding = np.maximum(
            np.ceil((check.seconds + classify.seconds) * SECOND), self._model.answers_with(present)
        )
        energy = [nanojoules(each.joules) for each in (check, impute, classify)]
        return np.array([*energy, deciding, np.ceil(impute.seconds * SECOND)], np.int64)
