"""The designs that have been tried, and their runs. Every design meets the same wearers and seeds, in one order."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from wearsim.errors import InputError
from wearsim.results.metrics import zero_if_absent
from wearsim.results.statistics import Floats
from wearsim.studies.causes import Figures
from wearsim.studies.execution import Executor, PlannedRun
from wearsim.studies.inputs import CellInputs
from wearsim.studies.search import parts
from wearsim.studies.search.plan import SearchPlan
from wearsim.studies.search.projection import project
from wearsim.studies.search.space import Design


@dataclass(eq=False)
class DesignTrial:
    number: int
    design: Design
    values: Floats  # shaped (criterion, run so far)
    levels: Floats  # by criterion, as far as can be told; NaN before any run
    hopes: Floats  # the best that they may yet come to
    known: dict[str, float] = field(default_factory=dict)  # the figures that need no run
    refusal: str = ""
    is_complete: bool = False
    fresh: Floats | None = None  # shaped (criterion, wearer, replication)
    fresh_from: int = 0  # the first of those replications
    is_confirmed: bool = False

    @property
    def runs(self) -> int:
        return len(self.values.T)


class Trials:
    def __init__(self, plan: SearchPlan, executor: Executor) -> None:
        self.plan, self.executor = plan, executor
        self.by_design: dict[Design, DesignTrial] = {}
        self.spent = 0
        """The runs that were asked for. Those found in the journal count, so that a search resumes on its path."""
        self.cells: dict[int, CellInputs] = {}
        self._blocks, self._unused = len(plan.layout.blocks), plan.replications
        self._complete: list[Floats] = []

    @property
    def all(self) -> list[DesignTrial]:
        return list(self.by_design.values())

    def add(self, design: Design) -> DesignTrial:
        plan, layout = self.plan, self.plan.layout
        hopes = np.array([criterion.sign * math.inf for criterion in plan.criteria])
        trial = DesignTrial(layout.add(design), design, np.empty((len(hopes), 0)), hopes * np.nan, hopes)
        self.by_design[design] = trial
        try:
            scenario = layout.scenario(trial.number * self._blocks)
            with scenario.locating():
                trial.known = parts.known_figures(scenario, layout.worn(scenario), plan.problem.prices)
        except InputError as error:
            trial.refusal = str(error)
            return trial
        trial.known |= plan.space.numbers(design)
        for index, criterion in enumerate(plan.criteria):
            if all(term.name in trial.known for term in criterion.formula.terms):
                trial.levels[index] = trial.hopes[index] = criterion.formula.value(trial.known.__getitem__)
        return trial

    def advance(self, trials: Sequence[DesignTrial], runs: int) -> None:
        """Bring each up to that many runs."""
        self._run((trial, unit) for trial in trials for unit in range(trial.runs, runs))
        for trial in trials:
            if trial.refusal or trial.runs >= runs:
                continue
            trial.values = np.hstack([trial.values, self._values(trial, range(trial.runs, runs))])
            trial.is_complete = runs == self.plan.runs_to_judge
            for index, criterion in enumerate(self.plan.criteria):
                if not all(term.name in trial.known for term in criterion.formula.terms):
                    others = [values[index] for values in self._complete]
                    shape = self.plan.replications, self._blocks
                    trial.levels[index], trial.hopes[index] = project(
                        criterion, trial.values[index], others, shape
                    )
            self._complete += [trial.values] * trial.is_complete

    def run_afresh(self, trial: DesignTrial) -> None:
        """On seeds that no design has met."""
        first, self._unused = self._unused, self._unused + self.plan.confirmations
        units = range(first * self._blocks, self._unused * self._blocks)
        self._run((trial, unit) for unit in units)
        if not trial.refusal:
            trial.fresh, trial.fresh_from = self.by_wearer(self._values(trial, units)), first

    def by_wearer(self, values: Floats) -> Floats:
        """From (criterion, run) to (criterion, wearer, replication)."""
        return values.reshape(len(values), -1, self._blocks).swapaxes(1, 2)

    def figures(self, trial: DesignTrial, block: int, replication: int) -> Figures:
        run = self._planned(trial, replication * self._blocks + block)
        stored = self.executor.journal.get(run.inputs, run.seed)
        assert stored
        return parts.with_labels(stored["figures"] | trial.known, self.plan.problem.prices)

    def _values(self, trial: DesignTrial, units: range) -> Floats:
        runs = [self.figures(trial, unit % self._blocks, unit // self._blocks) for unit in units]

        def of(name: str) -> list[float | None]:
            return [run.get(name, 0 if zero_if_absent(name) else None) for run in runs]

        return np.array([criterion.formula.value(of) for criterion in self.plan.criteria])

    def _planned(self, trial: DesignTrial, unit: int) -> PlannedRun:
        replication, block = divmod(unit, self._blocks)
        if (cell := trial.number * self._blocks + block) not in self.cells:
            self.cells[cell] = self.executor.inputs.add(cell)
        seed = self.plan.layout.blocks[block].seed(self.plan.seed, replication)
        return PlannedRun(self.cells[cell].group, self.cells[cell].inputs, seed, cell)

    def _run(self, wanted: Iterable[tuple[DesignTrial, int]]) -> None:
        executor, planned = self.executor, []
        for trial, unit in wanted:
            try:
                planned.append((trial, self._planned(trial, unit)))
            except InputError as error:
                trial.refusal = str(error)
        planned = [(trial, run) for trial, run in planned if not trial.refusal]
        if guard := self.plan.cost_guard:
            for _, run in planned:
                guard.check(executor.inputs.unknown_costs(run.cell, run.group))
        self.spent += len(planned)
        missing = sorted(run for _, run in planned if run.seed not in executor.journal.seeds(run.inputs))
        executor.train(missing)
        list(executor.finishing(missing))
        for trial, run in planned:
            if failure := executor.failures.get((run.inputs, run.seed)):
                trial.refusal = failure.cause
