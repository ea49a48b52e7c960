"""How sure a run's QoS and macro-F1 are, given how few recordings it replays.

Windows of one episode stand or fall together, so whole *blocks* of them are resampled: a Bayesian bootstrap,
in which no activity drops out by chance.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wearsim.results.statistics import macro_f1, ratios, t_margins
from wearsim.seeds import stream

CONFIDENCE = 0.95
_TAILS = (1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2
_DRAWS = 1000
_SHORTEST_BLOCK_S = 30
_FEWEST_BLOCKS, _MOST_BLOCKS = 12, 500

Integers = NDArray[np.int64]
Bounds = tuple[float | None, float | None]


def over_people(mean: float, shares: ArrayLike) -> Bounds:
    """A t interval around `mean`, from each person's share. One that is None or NaN is left out."""
    margin = float(t_margins(np.asarray(shares, float), _TAILS[1]))
    return (None, None) if np.isnan(margin) else (max(mean - margin, 0.0), min(mean + margin, 1.0))


def blocks_of(episode: Integers, recording: Integers, step: float) -> Integers:
    """For each window in the recorded order, its block: an episode, or several in a row if they are short.

    Where there are only a few, long ones are cut.
    """
    shortest = max(round(_SHORTEST_BLOCK_S / step), 1)
    firsts = np.flatnonzero(np.diff(episode, prepend=-1))
    if len(firsts) < _FEWEST_BLOCKS:
        firsts = np.union1d(firsts, np.arange(0, len(episode), max(len(episode) // _FEWEST_BLOCKS, 1)))
    shortest = min(shortest, len(episode) // _FEWEST_BLOCKS)
    starts, latest = np.zeros(len(episode), bool), 0
    for first in firsts[1:].tolist():
        if first - latest >= shortest or recording[first] != recording[latest]:
            starts[latest := first] = True
    blocks: Integers = starts.cumsum() % _MOST_BLOCKS
    return blocks


@lru_cache(4)
def _weights(blocks: int) -> tuple[NDArray[np.float32], NDArray[np.float64], NDArray[np.float64]]:
    """Of the blocks, and of half an episode that is all right and half of one that is all wrong (Jeffreys' prior)."""
    rng = stream(0, "bootstrap")
    right, wrong = rng.gamma(0.5, size=(2, _DRAWS))
    return rng.standard_exponential((_DRAWS, blocks), np.float32), right, wrong


def intervals(counts: Integers, blocks: Integers, labels: Integers) -> tuple[Bounds, Bounds]:
    """For QoS and macro-F1. A row of `counts` is one block's windows of one label, by answer and last with none."""
    used = counts.any(axis=1)
    if not used.any():
        return (None, None), (None, None)
    counts, labels, blocks = counts[used], labels[used], np.unique(blocks[used], return_inverse=True)[1]
    answers, rows = counts[:, :-1], np.arange(len(counts))
    hits, mentions = np.zeros((2, blocks.max() + 1, answers.shape[1]), np.float32)
    np.add.at(hits, (blocks, labels), answers[rows, labels])
    np.add.at(mentions, (blocks, labels), answers.sum(axis=1))
    np.add.at(mentions, blocks, answers)
    sizes = np.bincount(blocks, counts.sum(axis=1))
    weights, *prior = _weights(len(sizes))
    right, wrong = (each * len(sizes) / len(counts) for each in prior)  # of a row's size, not a block's

    def around(estimate: float | None, draws: NDArray[np.floating], best: float = 1) -> Bounds:
        if estimate is None:
            return None, None
        whole = weights.sum(axis=1)
        low, high = np.quantile((whole * draws + best * right) / (whole + right + wrong), _TAILS).tolist()
        return min(round(low, 6), estimate), max(round(high, 6), estimate)

    confusion = np.zeros((answers.shape[1],) * 2, np.int64)
    np.add.at(confusion, labels, answers)
    seen = mentions.any(axis=0)
    f1 = ratios(2 * weights @ hits[:, seen], weights @ mentions[:, seen]).sum(axis=1) / max(seen.sum(), 1)
    qos = weights @ hits.sum(axis=1) / (weights @ sizes)
    # An unseen episode would go unanswered as often as the others.
    availability = answers.sum() / counts.sum()
    return (
        around(int(np.trace(confusion)) / int(counts.sum()), qos, availability),
        around(macro_f1(confusion), f1),
    )
