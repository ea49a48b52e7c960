"""A set of nodes as a *mask*: an integer with bit i set if node i is in it."""

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]


def pack(present: NDArray[np.bool_]) -> Integers:
    """(node, window) to masks."""
    masks: Integers = (2.0 ** np.arange(len(present)) @ present).astype(np.int64)
    return masks


def unpack(masks: NDArray[np.integer], nodes: int) -> NDArray[np.bool_]:
    """Masks to (window, node)."""
    return np.asarray(masks.astype(np.int64)[:, None] >> np.arange(nodes) & 1, dtype=bool)


def distinct(masks: Integers) -> int:
    """How many differ. They come in long runs, which need not be sorted."""
    return len(np.unique(masks[np.r_[True, masks[1:] != masks[:-1]]]))


class Slots:
    """Numbers masks in the order in which they turn up: of 2^M possible ones, a run sees few."""

    def __init__(self) -> None:
        self.masks = np.empty(0, np.int64)
        self.of: dict[int, int] = {}
        self._sorted = self._slots = np.array([np.iinfo(np.int64).max])

    def __call__(self, masks: Integers) -> Integers:
        places = self._sorted.searchsorted(masks)
        if (new := self._sorted[places] != masks).any():
            self.masks = np.r_[self.masks, np.unique(masks[new])]
            self._slots = self.masks.argsort()
            self.of |= {int(self.masks[slot]): slot for slot in range(len(self.of), len(self.masks))}
            self._sorted = np.r_[self.masks[self._slots], self._sorted[-1]]
            places = self._sorted.searchsorted(masks)
        return self._slots[places]
