import numpy as np
import pytest

from wearsim.learning.corrections import Experience
from wearsim.learning.distances import Places

SURE = [0.98, 0.0195, 0.0005]
SCATTER = np.random.default_rng(0).normal(size=(240, 1, 8))


def at(features):
    return Places.of(features, np.ones(features.shape[:2], bool))


def answers(labels, error, probabilities=SURE):
    """In each of twelve groups that lie far apart. The labelled windows are in the middle of the first."""
    groups = np.arange(12).repeat(20)
    features = np.r_[0.1 * SCATTER[: len(labels)], SCATTER + 30.0 * groups[:, None, None]]
    own = np.resize(probabilities, (len(features), 3))
    taught = Experience(at(features), len(labels), 3).corrections(
        own, np.array(labels), np.full(len(labels), error)
    )
    given = taught.apply(own, at(features)).argmax(axis=1)[len(labels) :]
    return [np.bincount(given[groups == group]).argmax() for group in range(12)]


def test_a_label_corrects_its_own_cluster_and_nothing_else():
    assert answers([1], 0, [0.6, 0.39, 0.01]) == [1] + [0] * 11


@pytest.mark.parametrize(("labels", "error", "expected"), [([2], 0, 0), ([2], 0.01, 0), ([2, 2], 0.01, 2)])
def test_a_surprise_counts_only_once_it_is_repeated(labels, error, expected):
    assert answers(labels, error)[0] == expected


def test_a_label_amid_wavering_answers_overturns_few_of_them():
    features, own = np.r_[SCATTER[:1] * 0, SCATTER], np.resize([[0.1, 0.9, 0], [0.9, 0.1, 0]], (241, 3))
    taught = Experience(at(features), 1, 3).corrections(own, np.array([0]), np.zeros(1))
    assert np.mean(taught.apply(own, at(features)).argmax(axis=1) != own.argmax(axis=1)) < 0.05


def test_distances_are_means_over_the_nodes_that_both_windows_have():
    features = np.array([[[0.0, 0], [0, 0]], [[3, 4], [6, 8]], [[0, 1], [9, 9]], [[9, 9], [0, 2]]])
    places = Places.of(features, np.array([[1, 1], [1, 1], [1, 0], [0, 1]], bool))
    squares = places.squared_distances(places)
    assert squares[0] == pytest.approx([0, 62.5, 1, 4], abs=1e-4)
    assert squares[2, 3] > 1e9
