"""Which designs to try next.

Optuna's tree-structured Parzen estimator opens the search and keeps a share of it, since it assumes nothing of
the figures. The rest go to the designs that the surrogate expects most of, which finds a boundary in fewer runs.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution

from wearsim.seeds import stream
from wearsim.studies.search.judge import Judge
from wearsim.studies.search.projection import warp
from wearsim.studies.search.space import Design, Designs
from wearsim.studies.search.surrogate import promise
from wearsim.studies.search.trials import DesignTrial, Trials

_OPENING, _OPTUNAS_TURN = 5, 5
_POOL, _ANCHORS = 1500, 8
_INFEASIBLE = 1e3  # worse than any warped score


class Proposer:
    def __init__(self, trials: Trials, judge: Judge) -> None:
        self._trials, self._judge, self._plan, self._space = trials, judge, trials.plan, trials.plan.space
        self._random = stream(self._plan.seed, "search", len(trials.by_design))
        self._distributions: dict[str, BaseDistribution] = {
            choice.key: IntDistribution(0, size - 1) if choice.scale else CategoricalDistribution(range(size))
            for choice, size in zip(self._space.choices, self._space.sizes.tolist(), strict=True)
        }
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        sampler = optuna.samplers.TPESampler(
            seed=int(self._random.integers(2**32)), n_startup_trials=_OPENING
        )
        self._study = optuna.create_study(
            sampler=sampler, directions=["maximize"] * len(self._plan.objectives)
        )
        self._told = self._turn = 0

    def designs(self) -> Iterator[Design]:
        """Untried ones, for one round. It ends early only when none is left."""
        for trial in self._trials.all[self._told :]:
            self._tell(trial)
        is_opening = sum(trial.runs > 0 for trial in self._trials.all) < _OPENING
        ranked = self._by_promise()
        while True:
            self._turn += 1
            design = self._ask() if is_opening or not self._turn % _OPTUNAS_TURN else None
            if not (design := design or next(ranked, None)):
                return
            yield design

    def _tell(self, trial: DesignTrial) -> None:
        self._told += 1
        if trial.refusal or trial.runs:
            missed = _INFEASIBLE if trial.refusal else sum(self._judge.misses(trial.levels).values())
            scores = [
                -_INFEASIBLE - missed if missed else float(objective.sign * warp(objective, level))
                for objective, level in zip(self._plan.objectives, trial.levels, strict=False)
            ]
            choices = dict(zip(self._distributions, trial.design, strict=True))
            self._study.add_trial(
                optuna.trial.create_trial(params=choices, distributions=self._distributions, values=scores)
            )

    def _ask(self) -> Design | None:
        asked = self._study.ask(self._distributions)
        self._study.tell(asked, state=optuna.trial.TrialState.FAIL)  # it is told later, as any other design
        design = [asked.params[key] for key in self._distributions]
        return next(map(tuple, self._untried(np.array([design])).tolist()), None)

    def _untried(self, designs: Designs) -> Designs:
        is_new = np.array([tuple(design) not in self._trials.by_design for design in designs.tolist()], bool)
        return np.compress(is_new & (self._space.count_worn(designs) > 0), designs, axis=0)

    def _by_promise(self) -> Iterator[Design]:
        """Each pick lowers the promise of those like it, so that a round does not ask one question twice."""
        pool = self._random.permutation(self._untried(self._pool()))
        if not len(pool):
            return
        gains = np.ones(len(pool))
        if self._trials.by_design:
            gains = promise(self._plan, self._judge, self._trials.all, pool, self._random)
        points = self._space.coordinates(pool)
        while len(pool):
            best = int(gains.argmax())
            if (design := tuple(pool[best].tolist())) not in self._trials.by_design:
                yield design
            gains *= 1 - np.exp(-((points - points[best]) ** 2).sum(axis=1))
            pool, points, gains = (np.delete(each, best, axis=0) for each in (pool, points, gains))

    def _pool(self) -> Designs:
        """All designs where they are few, and else random ones and neighbours of the best."""
        sizes, random = self._space.sizes, self._random
        if self._space.size <= 2 * _POOL:
            return np.array(list(product(*map(range, sizes))))
        anywhere = random.integers(sizes, size=(_POOL, len(sizes)))
        trials = self._trials.all
        if not (best := [*self._judge.front(trials), *self._judge.closest(trials)[:_ANCHORS]]):
            return anywhere
        anchors = np.array([trial.design for trial in best])
        near = anchors[random.integers(len(best), size=_POOL) * (random.random(_POOL) < 0.7)]
        steps = random.standard_normal(near.shape) * sizes * 10 ** random.uniform(-2.5, -0.5, near.shape)
        stepped = (near + np.rint(steps).astype(np.int64)).clip(0, sizes - 1)
        jumps = random.random(near.shape) < random.uniform(0, 3, (_POOL, 1)) / len(sizes)
        near = np.where(jumps, anywhere, np.where(self._space.is_ordered, stepped, near))
        return np.unique(np.vstack([near, anywhere[: _POOL // 4]]), axis=0)
