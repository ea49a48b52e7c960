"""Learning that stays local: a label corrects the model on the windows that are like its own, and on no others.

The model's error is taken as a Gaussian process over the wearer's windows. Two windows share their error as far as
they lie close together and the model says the same of them, and it is expected to be large where the model is unsure.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wearsim.hardware.work import Work
from wearsim.learning.distances import MOST_COMPARED, Places, neighbourhoods

Floats = NDArray[np.floating]
Indices = NDArray[np.int64]

_REACH = 1.8  # of a label, in its neighbourhood's squared radius
_SURE = 0.05  # the variance of the error where the model has no doubt
_LEAST_NOISE = 0.01
_MIXED = (
    0.29  # the share of other answers around a label at which it counts half; beyond, it soon counts for none
)
_MISLEADING = 1  # the noise of a label that is wrong or atypical
_LEAST_EXPECTED = 0.001  # the chance of a label that the model does not expect at all
_ATYPICAL = 0.02  # the chance of a label that is right, but not for the windows around it
_SURPRISE = 0.05  # a label that was less probable than this
_CREDIT = 0.3  # how far the share of surprises that slips cannot explain adds to any label's chance
_BELIEVED = 0.2  # a label that is less likely than this to mislead
_STRANGE = 3  # how far beyond a window's neighbourhood another is unlike it
_NEGLIGIBLE = 0.01  # a label's effect on a probability


class Corrections(NamedTuple):
    """A row for each label that changes any answer."""

    places: Places
    reach: Floats
    roots: Floats  # (label, class): the square roots of the model's own probabilities
    weights: Floats  # (label, class)
    believed: NDArray[np.bool_]  # by label, with or without a row

    @property
    def work(self) -> Work:
        """For one window."""
        stored = self.places.features.size + self.roots.size + self.weights.size
        return Work(stored, stored * self.weights.itemsize)

    def apply(self, probabilities: Floats, places: Places) -> Floats:
        shared = np.exp(places.squared_distances(self.places) / -self.reach)
        shared *= np.sqrt(probabilities) @ self.roots.T
        corrected: Floats = np.maximum(probabilities + _spread(probabilities) * (shared @ self.weights), 1e-6)
        corrected /= corrected.sum(axis=1, keepdims=True)
        return corrected


class Experience:
    """The wearer's windows, of which the first `labelled` have labels."""

    def __init__(self, places: Places, labelled: int, activities: int) -> None:
        self._sample = slice(None, None, len(places) // MOST_COMPARED + 1)
        self._labelled, self._others = places[:labelled], places[self._sample]
        self._radii = neighbourhoods(self._others.squared_distances(self._others), activities)
        to_others = self._labelled.squared_distances(self._others)
        # A window that lies alone would otherwise reach everywhere.
        self._reach = _REACH * np.minimum(neighbourhoods(to_others, activities), 2 * np.median(self._radii))
        self._near_others = np.exp(to_others / -self._reach[:, None])
        self._near_labels = np.exp(self._labelled.squared_distances(self._labelled) / -self._reach)
        pairs = (labelled + len(self._others)) * len(self._others) + labelled**2
        self.work = Work(pairs * places.features[0].size + labelled**3 // 3, places.features.nbytes)

    def are_strange(self, places: Places) -> NDArray[np.bool_]:
        """Unlike all of these windows."""
        return np.asarray((places.squared_distances(self._others) > _STRANGE * self._radii).all(axis=1))

    def corrections(self, probabilities: Floats, labels: Indices, errors: Floats) -> Corrections:
        """For a model with these probabilities. `errors` is each label's chance of being wrong."""
        own, others = probabilities[: len(labels)], probabilities[self._sample]
        roots, spread = np.sqrt(own), _spread(own)
        alike = self._near_others * (roots @ np.sqrt(others).T)
        expected = (alike * others.T[labels]).sum(axis=1) / (alike.sum(axis=1) + 1e-9)
        # Where the model wavers between a few activities, as at a change, a label of one of them says little.
        mixed = 1 - (alike.sum(axis=1) + 1e-9) / (self._near_others.sum(axis=1) + 1e-9)
        wavering = (mixed / _MIXED) ** 6 * expected / (expected + _SURPRISE)
        misleading = self._chances_misleading(expected, labels, errors, own.shape[1])

        covariance = self._near_labels * (roots @ roots.T) * spread * spread.T
        covariance += np.diag(_LEAST_NOISE + wavering * spread[:, 0] ** 2 + _MISLEADING * misleading)
        residuals = (labels[:, None] == np.arange(own.shape[1])) - own
        weights = (spread * np.linalg.solve(covariance, residuals)).astype(np.float32)
        kept = np.abs(weights * spread).max(axis=1) > _NEGLIGIBLE
        return Corrections(
            self._labelled[kept], self._reach[kept], roots[kept], weights[kept], misleading < _BELIEVED
        )

    def _chances_misleading(self, expected: Floats, labels: Indices, errors: Floats, classes: int) -> Floats:
        """By Bayes' rule. `expected` is the model's probability of each label, around its window.

        A label is suspect if no other nearby repeats it, and surprises are about as rare as the experts' slips.
        """
        repeats = (self._near_labels * (labels[:, None] == labels)).sum(axis=1) - 1
        beyond_slips = max(np.sum(expected < _SURPRISE) - errors.sum() - math.sqrt(errors.sum()) - 1, 0)
        prior = expected + np.maximum(repeats, 0) + _LEAST_EXPECTED + _CREDIT * beyond_slips / len(labels)
        slips = errors / max(classes - 1, 1) + _ATYPICAL
        chances: Floats = slips / (slips + (1 - errors) * prior)
        return chances


def _spread(probabilities: Floats) -> Floats:
    """The standard deviation of the model's error, as a column."""
    spread: Floats = np.sqrt(1 - probabilities.max(axis=1, keepdims=True) + _SURE)
    return spread
