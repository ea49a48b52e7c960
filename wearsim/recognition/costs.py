"""What one window costs the gateway's processor, by which nodes reported."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wearsim.hardware.processor import Processor
from wearsim.hardware.work import Cost, Work
from wearsim.recognition.classifier import total
from wearsim.recognition.recogniser import Recogniser


class Costs(NamedTuple):
    seconds: NDArray[np.float64]
    joules: NDArray[np.float64]


def unknown_costs(model: Recogniser, processor: Processor) -> list[str]:
    """The operations of users' own parts that were neither counted nor measured."""
    parts = {"classify": model.classifier.is_counted, "impute.custom": model.imputer.is_counted}
    return [name for name, is_counted in parts.items() if not (is_counted or processor.is_measured(name))]


class WindowCosts:
    """The gateway `encodes` the nodes that send it samples."""

    def __init__(
        self,
        model: Recogniser,
        processor: Processor,
        encodes: NDArray[np.bool_],
        smoothing: Work | None = None,
    ) -> None:
        self._model, self._processor = model, processor
        self._deciding = total([model.as_stored(model.classifier.work()), smoothing or Work(0, 0)])
        self._encoding = (
            np.array([model.encode_work(node) for node in range(len(encodes))]) * encodes[:, None]
        )
        check = model.check
        self._checking = processor.cost("check", model.as_stored(check.work())) if check else Cost(0, 0)
        self._imputer_bytes = model.sizes["imputer"]

    def of(self, present: NDArray[np.bool_]) -> tuple[Costs, Costs, Costs]:
        """Of checking, imputing and classifying, for each row of (set, node). No answer costs nothing."""
        costs = np.zeros((len(present), 3, 2))
        for row in np.flatnonzero(self._model.answers_with(present)):
            classifying = total([self._deciding, Work(*(present[row] @ self._encoding).tolist())])
            costs[row] = (
                self._checking,
                self._imputing(int(present[row].sum())),
                self._processor.cost("classify", classifying),
            )
        return Costs(*costs[:, 0].T), Costs(*costs[:, 1].T), Costs(*costs[:, 2].T)

    def _imputing(self, reporting: int) -> Cost:
        model = self._model
        if not (missing := len(self._encoding) - reporting):
            return Cost(0, 0)
        filling = model.imputer.work(reporting, missing)
        filling = model.as_stored(filling) if model.has_int8_imputer else filling
        return self._processor.cost(f"impute.{model.imputer.name}", filling, self._imputer_bytes)
