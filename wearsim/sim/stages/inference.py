"""Checking, imputing and classifying: from a case and what reached the gateway of it, to an answer.

What reached it is an *arrival*: the mask of the nodes that reported, and above that the view of their faults.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from wearsim.recognition.imputer import Encoded
from wearsim.recognition.recogniser import Recogniser
from wearsim.sim.stages.masks import Integers, Slots, distinct, pack, unpack

Encoder = Callable[[Integers, Integers], Encoded]
"""From views and cases."""

VIEW_SHIFT = 32
NO_ANSWER, _UNKNOWN = -1, -2
# Every batch has this size, so that rounding does not depend on how a run's windows were grouped.
_BATCH = 256
_MOST_KEPT = 2**25


class Predictions(NamedTuple):
    labels: NDArray[np.int16]
    confidence: NDArray[np.float32]
    distrusted: NDArray[np.uint32]  # a mask
    probabilities: NDArray[np.float32]  # (window, activity); with no columns unless they are asked for

    @classmethod
    def blank(cls, count: int, columns: int, label: int) -> "Predictions":
        zeros = (
            np.zeros(count, np.float32),
            np.zeros(count, np.uint32),
            np.zeros((count, columns), np.float32),
        )
        return cls(np.full(count, label, np.int16), *zeros)

    @property
    def columns(self) -> Sequence[np.ndarray]:
        return self


def predict(
    model: Recogniser, encoder: Encoder, arrivals: Integers, cases: Integers, columns: int
) -> Predictions:
    present = unpack(arrivals, len(model.layout.nodes))
    predictions = Predictions.blank(len(cases), columns, NO_ANSWER)
    (answered,) = model.answers_with(present).nonzero()
    for start in range(0, len(answered), _BATCH):
        batch = answered.take(np.arange(start, start + _BATCH), mode="clip")
        windows = encoder(arrivals[batch] >> VIEW_SHIFT, cases[batch])
        trusted = model.trusted(windows, torch.from_numpy(present[batch]))
        probabilities = model.probabilities(windows, trusted)
        confidence, labels = probabilities.max(1)
        predictions.labels[batch], predictions.confidence[batch] = labels.numpy(), confidence.numpy()
        predictions.distrusted[batch] = pack((present[batch] & ~trusted.numpy()).T)
        predictions.probabilities[batch] = probabilities.numpy()[:, :columns]
    return predictions


class CachedInference:
    """Recordings are finite and `predict` has no state, so each of its answers is worked out once."""

    def __init__(
        self, model: Recogniser, encoder: Encoder, cases: int, keeps_probabilities: bool = False
    ) -> None:
        self.model, self.encoder, self._cases = model, encoder, cases
        self._columns = len(model.layout.activities) * keeps_probabilities
        self._most_kept = _MOST_KEPT // (2 + self._columns)
        self._forget()

    def of(self, model: Recogniser) -> "CachedInference":
        """For a model that has the same encoder."""
        if model is self.model:
            return self
        return CachedInference(model, self.encoder, self._cases, bool(self._columns))

    def _forget(self) -> None:
        self._slots, self._known = Slots(), Predictions.blank(0, self._columns, _UNKNOWN)

    def predict(self, arrivals: Integers, cases: Integers) -> Predictions:
        count = self._cases
        if len(cases) * count > self._most_kept and distinct(arrivals) > max(self._most_kept // count, 1):
            halves = map(self.predict, np.array_split(arrivals, 2), np.array_split(cases, 2))
            return Predictions(*map(np.concatenate, zip(*halves, strict=True)))
        if len(self._known.labels) > 2 * self._most_kept:
            self._forget()
        places = self._slots(arrivals) * count + cases
        if (short := len(self._slots.masks) * count - len(self._known.labels)) > 0:
            more = Predictions.blank(max(short, len(self._known.labels) // 2), self._columns, _UNKNOWN)
            self._known = Predictions(
                *map(np.concatenate, zip(self._known.columns, more.columns, strict=True))
            )
        if (labels := self._known.labels.take(places)).min(initial=0) == _UNKNOWN:
            self._work_out(np.unique(places[labels == _UNKNOWN]))
            labels = self._known.labels.take(places)
        return Predictions(labels, *(column.take(places, axis=0) for column in self._known.columns[1:]))

    def confidence(self, arrival: int, case: int) -> float:
        """That of one window, without the cost of arrays where it is known."""
        slot = self._slots.of.get(arrival)
        if slot is None or self._known.labels[place := slot * self._cases + case] == _UNKNOWN:
            return float(self.predict(np.array([arrival]), np.array([case])).confidence[0])
        return float(self._known.confidence[place])

    def _work_out(self, places: Integers) -> None:
        # The last batch is filled up with the cases that follow, which are the likeliest to come next.
        slot, case = divmod(places[-1], self._cases)
        places = np.r_[
            places, slot * self._cases + (case + 1 + np.arange(-len(places) % _BATCH)) % self._cases
        ]
        slots, cases = np.divmod(places, self._cases)
        found = predict(self.model, self.encoder, self._slots.masks[slots], cases, self._columns)
        for kept, column in zip(self._known.columns, found.columns, strict=True):
            kept[places] = column


class InOrder:
    """A classifier that keeps state sees each window that the gateway serves, once and in order."""

    def __init__(self, inference: CachedInference) -> None:
        self._model, self._encoder = inference.model, inference.encoder
        self.forget()

    def forget(self) -> None:
        self._stream = self._model.classifier.stream()

    def revise(
        self, predictions: Predictions, arrivals: Integers, cases: Integers, served: NDArray[np.bool_]
    ) -> None:
        """`predictions` took each window as the first. Which nodes they distrust does not depend on that."""
        for row in np.flatnonzero(served & (predictions.labels != NO_ANSWER))[:, None]:
            trusted = unpack(arrivals[row] ^ predictions.distrusted[row], len(self._model.layout.nodes))
            windows = self._encoder(arrivals[row] >> VIEW_SHIFT, cases[row])
            shares = self._model.probabilities(windows, torch.from_numpy(trusted), self._stream).numpy()
            predictions.labels[row], predictions.confidence[row] = shares.argmax(), shares.max()
            predictions.probabilities[row] = shares[:, : predictions.probabilities.shape[1]]
