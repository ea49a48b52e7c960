"""Carrying out a study: train what is missing, then run rounds of replications until there are enough."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from wearsim.errors import InputError
from wearsim.progress import track
from wearsim.reports.words import counted
from wearsim.scenario.schema import Scenario
from wearsim.sim.prepare.setup import Setup
from wearsim.sim.simulation import assemble
from wearsim.studies.backends import Backend
from wearsim.studies.estimates import Estimator
from wearsim.studies.execution import Executor, PlannedRun
from wearsim.studies.journal import Journal
from wearsim.studies.measurements import Measurements
from wearsim.studies.plan import Plan


class Runner(Executor):
    def __init__(self, plan: Plan, journal: Journal, backend: Backend) -> None:
        super().__init__(plan.layout, journal, backend)
        self.plan = plan
        study = self.layout.study
        units = len(self.layout.wearers) or (study.trainings if study.trainings > 1 else None)
        self.estimator = Estimator(study.confidence, units, bool(self.layout.wearers))
        self.is_precise = True
        self._assembled: set[int] = set()

    def run_all(self) -> Measurements:
        """Each round's size follows from the runs before it alone, so the end does not depend on how they ran."""
        if guard := self.plan.cost_guard:
            for index, cell in enumerate(self.inputs.cells):
                guard.check(self.inputs.unknown_costs(index, cell.group))
        wish = self.layout.study.replications
        count = wish.at_least
        while True:
            self._run(list(self._missing(count)))
            shortfall = self._shortfall(count)
            self.is_precise = shortfall <= 1
            if self.is_precise or count == wish.at_most:
                return Measurements(self.read, self._shape(count))
            # An interval narrows with the root of the count. An early guess is rough, so at most double.
            count = min(math.ceil(count * min(max(shortfall**2, 1.2), 2)), wish.at_most)

    def seed(self, cell: int, replication: int) -> int:
        return self.layout.block(cell).seed(self.inputs.cells[cell].seed, replication)

    def read(self, cell: int, replication: int) -> dict[str, Any] | None:
        return self.journal.get(self.inputs.cells[cell].inputs, self.seed(cell, replication))

    def _shape(self, replications: int) -> tuple[int, int, int]:
        return self.layout.designs, len(self.layout.blocks), replications

    def _missing(self, replications: int) -> Iterator[PlannedRun]:
        """Designs that come to the same scenario share their runs."""
        first = {
            cell.inputs + str(self.layout.block(i)): i
            for i, cell in reversed(list(enumerate(self.inputs.cells)))
        }
        ranks = {group: rank for rank, group in enumerate(self.inputs.groups)}
        for index in sorted(first.values(), key=lambda index: (ranks[self.inputs.cells[index].group], index)):
            cell = self.inputs.cells[index]
            done = self.journal.seeds(cell.inputs)
            for replication in range(replications):
                seed = self.seed(index, replication)
                if seed not in done and (cell.inputs, seed) not in self.failures:
                    yield PlannedRun(cell.group, cell.inputs, seed, index)

    def _shortfall(self, replications: int) -> float:
        """The widest interval, as a multiple of the width that was asked for."""
        if not (precision := self.plan.precision):
            return 0
        measured = Measurements(
            self.read, self._shape(replications), only={metric.name for metric in precision}
        )
        widest = 0.0
        for metric, wanted in precision.items():
            values = measured.of(metric.name)
            estimates = [self.estimator.differences(values, measured.finished, self.layout.baseline)]
            if self.layout.study.replications.of == "all":
                estimates.append(self.estimator.means(values, measured.finished))
            # More runs cannot define a mean that is undefined, so it does not keep the study going.
            widest = np.nanmax(np.concatenate([[widest], *(e.half_width / wanted for e in estimates)]))
        return float(widest)

    def _run(self, runs: list[PlannedRun]) -> None:
        if not runs:
            return
        self.train(runs)
        self._assemble(runs)
        for _ in track(self.finishing(runs), f"Simulating {counted(len(runs), 'run')}", len(runs)):
            pass

    def _assemble(self, runs: list[PlannedRun]) -> None:
        """Some mistakes, such as a link too slow for the data, show only once a network is put together."""
        for cell in dict.fromkeys(run.cell for run in runs if run.cell not in self._assembled):
            try:
                _build(self.layout.scenario(cell), self.inputs.setup(self.inputs.cells[cell].group))
            except InputError as error:
                raise self.layout.in_design(cell, error) from None
            self._assembled.add(cell)


def _build(scenario: Scenario, setup: Setup) -> None:
    try:
        assemble(scenario, setup)
    except InputError:
        raise
    except Exception:  # anything else is reported with its runs, and does not stop the others
        return
