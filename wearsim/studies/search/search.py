"""Carrying out a search: improve on the best design, see what each requirement costs, and confirm the answer."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from wearsim.errors import InputError
from wearsim.studies.search.judge import Judge
from wearsim.studies.search.proposals import Proposer
from wearsim.studies.search.trials import DesignTrial, Trials

_PATIENCE, _BRIEF_PATIENCE = 60, 10  # designs in a row that gain nothing, before a search and a brief one end
_WORTHWHILE = 0.005  # of an objective
_FOR_COSTS = 0.1  # of the runs
_MOST_CONFIRMED = 10
_PROPOSED_FOR_EACH, _IDLE_ROUNDS = 6, 10  # many designs are ruled out with no run


class Search:
    def __init__(self, trials: Trials) -> None:
        self.trials, self.plan, self.judge = trials, trials.plan, Judge(trials.plan)
        self.relaxed = {index: Judge(self.plan, without=index) for index in self.judge.requirements}
        self.is_settled = False
        """Whether it ran out of ways to improve, and not out of runs."""
        # A round's size follows from the file alone, so that the answer does not depend on the workers.
        self._round = int(np.clip(self.plan.problem.runs // (60 * self.plan.runs_to_judge), 1, 32))

    def runs(self) -> Iterator[int]:
        """Do it all, counting the runs as they are spent."""
        told = 0
        for _ in self._rounds():
            yield from range(told, told := self.trials.spent)

    def _rounds(self) -> Iterator[None]:
        plan, trials, runs = self.plan, self.trials, self.plan.problem.runs
        confirmed = 3 if len(plan.objectives) == 1 else _MOST_CONFIRMED
        limit = runs - max(min(confirmed * plan.runs_to_confirm, runs // 5), plan.runs_to_confirm)
        for_costs = int(runs * _FOR_COSTS) if self.relaxed and runs >= 20 * plan.runs_to_judge else 0
        yield from self._improve(self.judge, limit - for_costs, _PATIENCE)
        if not self.judge.closest(trials.all):
            refusal = next((trial.refusal for trial in trials.all if trial.refusal), None)
            if refusal and not any(self.judge.misses(t.hopes) for t in trials.all if not t.refusal):
                raise InputError(f"{refusal}\n  and no other design could be run either")
        for left, judge in zip(range(len(self.relaxed), 0, -1), self.relaxed.values(), strict=True):
            yield from self._improve(judge, trials.spent + (limit - trials.spent) // left, _BRIEF_PATIENCE)
        yield from self._confirm()
        if not self.answers():
            trials.advance(self.judge.closest(trials.all)[: self._affordable(runs)][:1], plan.runs_to_judge)

    def answers(self) -> list[DesignTrial]:
        """The front of the designs that held on fresh seeds."""
        return self.judge.front(trial for trial in self.trials.all if trial.is_confirmed)

    def _affordable(self, limit: int) -> int:
        return max(limit - self.trials.spent, 0) // self.plan.runs_to_judge

    def _improve(self, judge: Judge, limit: int, patience: int) -> Iterator[None]:
        proposer, best = Proposer(self.trials, judge), judge.front(self.trials.all)
        tried = fruitless = idle = 0
        while size := min(self._round, self._affordable(limit)):
            if idle >= _IDLE_ROUNDS or fruitless >= max(patience, tried - fruitless):
                self.is_settled |= patience == _PATIENCE
                return
            batch = self._choose(judge, proposer, size)
            self._race(judge, batch)
            front, count = judge.front(self.trials.all), sum(trial.runs > 0 for trial in batch)
            tried, fruitless, idle = tried + count, fruitless + count, 0 if count else idle + 1
            if any(_gains(judge, trial, best) for trial in front):
                best, fruitless = front, 0
            yield

    def _choose(self, judge: Judge, proposer: Proposer, size: int) -> list[DesignTrial]:
        """First a design that was dropped under other requirements, or for a rival that has since failed."""
        front = judge.front(self.trials.all)
        revived = [t for t in judge.closest(self.trials.all) if judge.is_promising(t, front)][:1]
        proposed = map(self.trials.add, islice(proposer.designs(), size * _PROPOSED_FOR_EACH))
        return revived + list(
            islice((t for t in proposed if judge.is_promising(t, front)), size - len(revived))
        )

    def _race(self, judge: Judge, batch: list[DesignTrial]) -> None:
        """Give each more and more of its runs, for as long as it has a hope."""
        runs = 0
        while batch:
            runs = min(max(runs + 1, runs * 3 // 2), self.plan.runs_to_judge)
            self.trials.advance(batch, runs)
            front = judge.front(self.trials.all)
            batch = [trial for trial in batch if judge.is_promising(trial, front)]

    def _confirm(self) -> Iterator[None]:
        """Where the best fails on fresh seeds, look again for one with as much to spare as it lacked."""
        trials, judge = self.trials, self.judge
        limit = self.plan.problem.runs - self.plan.runs_to_confirm
        for _ in range(2 * _MOST_CONFIRMED):
            if not judge.front(trials.all):
                judge.allowances = dict.fromkeys(judge.allowances, 0.0)
            front = judge.front(trials.all)
            spread = np.linspace(0, len(front) - 1, min(len(front), _MOST_CONFIRMED)).round().astype(int)
            waiting = [front[index] for index in spread if not front[index].is_confirmed]
            if not waiting or trials.spent > limit or len(self.answers()) >= _MOST_CONFIRMED:
                break
            trials.run_afresh(waiting[0])
            judge.confirm(waiting[0])
            yield
            if not waiting[0].is_confirmed:
                yield from self._improve(judge, (trials.spent + limit) // 2, _BRIEF_PATIENCE)
        judge.allowances = dict.fromkeys(judge.allowances, 0.0)


def _gains(judge: Judge, trial: DesignTrial, front: list[DesignTrial]) -> bool:
    scores = judge.scores(trial.levels)
    rivals = (judge.scores(rival.levels) for rival in front)
    return all(((scores > rival) & ~np.isclose(scores, rival, _WORTHWHILE, 0)).any() for rival in rivals)
