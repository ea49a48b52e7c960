"""Section 8.1: how accuracy recovers after a new wearer, a new sensor or new activities (Figures 4 to 6)."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from wearsim.data.split import Rows, by_time
from wearsim.learning.experts import Sensor, TrainingCases, confusion_from, on_demand_shares
from wearsim.learning.strategies import Floats
from wearsim.learning.transfer import similarities
from wearsim.papers.co_meal.pool import PoolDriver
from wearsim.papers.co_meal.trials import BATCH, THRESHOLD, Row, Trial

BUDGET = 6 * BATCH
BEST, ERRING, UPPER_BOUND = "wearsim's best", "CAL, erring human", "upper bound"
CORRECTIONS = "wearsim's corrections"
_HISTORY = 1 / 3  # of the earlier halves: what the system had learnt from before it was changed
_NEW_ACTIVITIES = 2


def new_wearer(trial: Trial) -> Iterator[Row]:
    erring = trial.human(_erring(trial))
    yield from _curve(trial, "CAL", trial.driver(trial.papers_learner()))
    yield from _curve(trial, "RAL", trial.driver(trial.papers_learner(), "random"))
    yield from _simple_transfer(trial)
    yield from _curve(trial, BEST, trial.driver(trial.best_learner(), "diverse"))
    yield from _curve(trial, CORRECTIONS, trial.driver(trial.simulators_learner(), "medoids"))
    yield from _curve(trial, ERRING, trial.driver(trial.papers_learner(), experts=[erring]))
    yield _upper_bound(trial, trial.views[0])


def new_sensor(trial: Trial) -> Iterator[Row]:
    """A second node joins. Each of the two already knows half of the wearer's activities."""
    history, changed = _before_and_after(trial)
    training = TrainingCases(history, history[:0], trial.dataset.labels)
    halves = np.array_split(trial.random("known").permutation(trial.classes), 2)
    first, second = (
        Sensor(
            node, 0, view, training, on_demand_shares(known, trial.classes), trial.own_seed, on_demand=True
        ).probabilities[changed.pool]
        for node, view, known in zip(trial.dataset.nodes, trial.views, halves, strict=False)
    )
    surer = np.where((first.max(axis=1) >= second.max(axis=1))[:, None], first, second)
    features = np.hstack(trial.views[:2])
    yield from _with_and_without(changed, features, trial.others, surer)
    yield _upper_bound(trial, features)


def new_activities(trial: Trial) -> Iterator[Row]:
    """Neither the earlier model nor the related people have an example of them."""
    history, changed = _before_and_after(trial)
    new = trial.random("new").permutation(trial.classes)[:_NEW_ACTIVITIES]
    old = ~np.isin(trial.dataset.labels, new)
    features = np.hstack(trial.views[:2])
    prior = trial.forest(features, history[old[history]]).trees.probabilities(features[changed.pool])
    yield from _with_and_without(changed, features, trial.others[old[trial.others]], prior)
    yield _upper_bound(trial, features)


def _curve(trial: Trial, variant: str, driver: PoolDriver) -> Iterator[Row]:
    for row in trial.curve(driver, BUDGET):
        del row["queries"]
        yield {"variant": variant} | row


def _upper_bound(trial: Trial, features: Floats) -> Row:
    """The paper's forest on all of the wearer's earlier halves, with their true labels."""
    return {"variant": UPPER_BOUND} | trial.row(len(trial.pool), trial.forest(features, trial.pool))


def _erring(trial: Trial) -> Floats:
    """The paper's perfect expert errs on 1 to 10% by class. It does not say which, so they are drawn."""
    errors = trial.random("errors").permutation(np.linspace(0.01, 0.1, trial.classes))
    return np.array([confusion_from(1 - error, trial.classes)[label] for label, error in enumerate(errors)])


def _simple_transfer(trial: Trial) -> Iterator[Row]:
    """STL asks nobody. Where the others buy a share of the pool, it adds that share of the related windows,
    the most similar first, to those of Algorithm 2. Its `labels` are only its place on their axis."""
    features, others = trial.views[0], trial.others
    labels, people = trial.dataset.labels[others], trial.dataset.subject[others]
    similarity = similarities(features[trial.pool], features[others], labels, people, trial.own_seed)
    start, ranked = trial.closest(features, others), others[np.argsort(-similarity, kind="stable")]
    ranked = ranked[~np.isin(ranked, start)]
    for count in range(0, min(BUDGET, len(trial.pool)) + 1, BATCH):
        added = ranked[: count * len(others) // len(trial.pool)]
        yield {"variant": "STL"} | trial.row(count, trial.forest(features, np.r_[start, added]))


def _before_and_after(trial: Trial) -> tuple[Rows, Trial]:
    """Prior knowledge has to come from somewhere: from windows that then leave the pool."""
    history, pool = by_time(trial.dataset, trial.pool, _HISTORY)
    return history, replace(trial, pool=pool)


def _with_and_without(trial: Trial, features: Floats, others: Rows, prior: Floats) -> Iterator[Row]:
    """CAL, and CAL*, which first keeps the labels of which the `prior` is sure."""
    related = trial.closest(features, others)
    yield from _curve(trial, "CAL", trial.driver(trial.forest(features, related)))
    driver = trial.driver(trial.forest(features, related))
    driver.keep_prior_knowledge(trial.pool, prior, THRESHOLD)
    yield from _curve(trial, "CAL*", driver)
