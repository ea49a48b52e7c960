"""How far apart windows lie."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

MOST_COMPARED = 600  # windows, each with every other
_OF_AN_ACTIVITY = 0.65  # the share of an average activity's windows that make a neighbourhood
_FEWEST_ACTIVITIES, _FEWEST_NEIGHBOURS = 8, 3
_LEAST_RADIUS = 0.01  # a stuck node's windows are all alike, and their distances are only rounding errors


def squared_distances(first: Floats, second: Floats) -> NDArray[np.float32]:
    first, second = first.astype(np.float32), second.astype(np.float32)
    squares: NDArray[np.float32] = first @ (-2 * second.T)
    squares += (first**2).sum(axis=1)[:, None]
    squares += (second**2).sum(axis=1)
    return np.maximum(squares, 0, out=squares)


def neighbourhoods(squares: Floats, activities: int) -> Floats:
    """For each row of squared distances, that within which its nearest few lie."""
    usual = round(_OF_AN_ACTIVITY * squares.shape[1] / max(activities, _FEWEST_ACTIVITIES))
    count = min(max(usual, _FEWEST_NEIGHBOURS), squares.shape[1] - 1)
    radii: Floats = np.maximum(np.partition(squares, count, axis=1)[:, count], _LEAST_RADIUS)
    return radii


@dataclass(frozen=True)
class Places:
    """Windows that may lack nodes."""

    features: Floats  # (window, node, feature); zero for a missing node
    present: Floats  # (window, node): 1 or 0

    @classmethod
    def of(cls, features: Floats, present: NDArray[np.bool_]) -> "Places":
        shown = present.astype(np.float32)
        return cls(features.astype(np.float32) * shown[:, :, None], shown)

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, rows: slice | NDArray[np.bool_]) -> "Places":
        return Places(self.features[rows], self.present[rows])

    def squared_distances(self, other: "Places") -> Floats:
        """The mean over the nodes that two windows share. It is huge if there are none."""
        squares: Floats = np.hstack([self._flat, self._lengths, self.present]) @ other._right
        np.maximum(squares, 1e-7, out=squares)
        squares /= self.present @ other.present.T + 1e-20
        return squares

    @property
    def _flat(self) -> Floats:
        return self.features.reshape(len(self), math.prod(self.features.shape[1:]))

    @property
    def _lengths(self) -> Floats:
        lengths: Floats = np.einsum("wnf,wnf->wn", self.features, self.features)
        return lengths

    @cached_property
    def _right(self) -> Floats:
        return np.vstack([-2 * self._flat.T, self.present.T, self._lengths.T])
