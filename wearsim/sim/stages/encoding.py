"""The codes of each case, worked out when they are first needed and kept as far as there is room."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray

from wearsim.recognition.imputer import Encoded
from wearsim.recognition.recogniser import Recogniser
from wearsim.sim.stages.masks import Integers

# Every batch has this size, so that rounding does not depend on how a run's windows were grouped.
_BATCH = 64
_BATCHES_AT_ONCE = 16
_MOST_KEPT = 2**27  # values
_MOST_SAMPLES = 2**23  # where codes are only scaled samples, which are quicker to make again than to store


class Encodings:
    """`windows` gives the raw windows of any of the `cases`. The codes of `room` of them are kept, for all
    nodes or only for `nodes`."""

    def __init__(
        self,
        model: Recogniser,
        windows: Callable[[Integers], NDArray[np.float32]],
        cases: int,
        room: int,
        nodes: list[int] | None = None,
    ) -> None:
        self._model, self._windows = model, windows
        self._nodes = torch.tensor(nodes or range(len(model.layout.nodes)))
        self._rows, self._used = np.full(cases, -1), 0
        most = _MOST_SAMPLES if model.classifier.codes_are_samples else _MOST_KEPT
        self._kept = self._blank(
            min(cases, room, max(most // (len(self._nodes) * model.classifier.width), 2 * _BATCH))
        )

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, cases: Integers) -> Encoded:
        if (rows := self._rows[cases]).min(initial=0) < 0:
            new = np.unique(cases[rows < 0])
            if self._used + len(new) > len(self._kept):
                new = np.unique(cases)
                self._rows[:], self._used = -1, 0
                self._kept = self._kept if len(new) <= len(self._kept) else self._blank(len(new))
            for start in range(0, len(new), _BATCH * _BATCHES_AT_ONCE):
                self._encode(new[start : start + _BATCH * _BATCHES_AT_ONCE])
            rows = self._rows[cases]
        return self._kept[rows]

    def _blank(self, room: int) -> Encoded:
        shape = room, len(self._nodes)
        return Encoded(
            torch.empty(*shape, self._model.classifier.width), torch.empty(shape, dtype=torch.int64)
        )

    def _encode(self, cases: Integers) -> None:
        # The last batch is filled up with the cases that follow, which are the likeliest to come next.
        spare = -len(cases) % _BATCH
        if spare and len(cases) < _BATCH * _BATCHES_AT_ONCE:
            unknown = np.setdiff1d(np.flatnonzero(self._rows < 0), cases, assume_unique=True)
            following = np.roll(unknown, -unknown.searchsorted(cases[-1]))
            cases = np.r_[cases, following[: min(spare, len(self._kept) - self._used - len(cases))]]
        padded = np.resize(cases, len(cases) + -len(cases) % _BATCH)
        encoded = self._model.encode(self._windows(padded))[: len(cases)]
        rows = slice(self._used, self._used + len(cases))
        for kept, new in ((self._kept.codes, encoded.codes), (self._kept.keys, encoded.keys)):
            torch.index_select(new, 1, self._nodes, out=kept[rows])
        self._rows[cases], self._used = np.arange(rows.start, rows.stop), rows.stop
