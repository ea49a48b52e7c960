"""Which trials meet the requirements, which are best, and whether that holds on fresh seeds."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import stdtrit

from wearsim.results.statistics import Floats
from wearsim.studies.criteria import Criterion
from wearsim.studies.pareto import on_front
from wearsim.studies.search.plan import SearchPlan
from wearsim.studies.search.trials import DesignTrial

_CAUTION = 1.25  # or the next design would fail as often as not


class Judge:
    def __init__(self, plan: SearchPlan, without: int | None = None) -> None:
        """Criteria go by their places in the plan. It ignores the requirement at `without`."""
        self._plan, self._signs = plan, np.array([objective.sign for objective in plan.objectives])
        self.requirements = {
            index: criterion
            for index, criterion in enumerate(plan.criteria)
            if criterion.threshold is not None and index != without
        }
        self.allowances = dict.fromkeys(self.requirements, 0.0)
        """The margin that each must be met by, where a design that only just met it has failed on fresh seeds."""

    def scores(self, levels: Floats) -> Floats:
        """By objective, where more is better."""
        scores = levels[: len(self._signs)] * self._signs
        return np.where(np.isnan(scores), -np.inf, scores)

    def misses(self, levels: Floats) -> dict[int, float]:
        """For each requirement that is missed, by how much of its threshold."""
        short = {i: self.allowances[i] - each.margin(levels[i]) for i, each in self.requirements.items()}
        return {index: min(gap, 1e3) for index, gap in short.items() if gap > 0}

    def is_feasible(self, trial: DesignTrial) -> bool:
        if trial.refusal or trial.fresh is not None:
            return trial.is_confirmed
        return trial.is_complete and not self.misses(trial.levels)

    def front(self, trials: Iterable[DesignTrial]) -> list[DesignTrial]:
        """The feasible trials that no other beats, from the best in the first objective. Of equals, the safest."""
        feasible = sorted(filter(self.is_feasible, trials), key=self._rank)
        by_scores = {tuple(self.scores(trial.levels)): trial for trial in reversed(feasible)}
        scores = np.array(list(by_scores)).reshape(-1, len(self._signs))
        best = [trial for trial, is_on in zip(by_scores.values(), on_front(scores), strict=True) if is_on]
        return sorted(best, key=self._rank)

    def is_promising(self, trial: DesignTrial, front: Sequence[DesignTrial]) -> bool:
        """Whether more runs may yet put it on the front."""
        if trial.refusal or trial.is_complete or self.misses(trial.hopes):
            return False
        return not any((self.scores(best.levels) >= self.scores(trial.hopes)).all() for best in front)

    def closest(self, trials: Iterable[DesignTrial]) -> list[DesignTrial]:
        """Those that have run, from the one that misses the requirements by least."""
        run = (trial for trial in trials if trial.runs and not trial.refusal)
        return sorted(run, key=lambda trial: (sum(self.misses(trial.levels).values()), self._rank(trial)))

    def confirm(self, trial: DesignTrial) -> None:
        """Judge it by its fresh runs alone."""
        if trial.fresh is None:
            return
        trial.is_confirmed = True
        for index, requirement in self.requirements.items():
            assured = requirement.margin(
                bound(requirement, trial.fresh[index], self._plan.problem.confidence)
            )
            if assured < 0:
                trial.is_confirmed = False
                if math.isfinite(luck := requirement.margin(trial.levels[index]) - assured):
                    self.allowances[index] = max(self.allowances[index], _CAUTION * luck)

    def _rank(self, trial: DesignTrial) -> tuple[float, ...]:
        margins = [each.margin(trial.levels[index]) for index, each in self.requirements.items()]
        return *(-self.scores(trial.levels)), -trial.is_confirmed, -min(margins, default=0), trial.number


def bound(criterion: Criterion, runs: Floats, confidence: float) -> float:
    """A one-sided t bound on the level of runs shaped (wearer, replication). It covers seeds, and not people."""
    wearers, replications = runs.shape
    finite = runs[np.isfinite(runs).all(axis=1)]
    if not len(finite):
        return criterion.level(runs)
    error = math.sqrt(
        finite.var(axis=1, ddof=1).mean() / replications / (1 if criterion.wearers else wearers)
    )
    quantile = float(stdtrit(len(finite) * (replications - 1), confidence))
    return criterion.level(runs) - criterion.sign * quantile * error
