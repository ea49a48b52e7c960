"""From a scenario and its setup to a finished run. Single runs and studies both come through here."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from threading import Event
from typing import Any

import pandas as pd

from wearsim.errors import Cancelled
from wearsim.recognition.costs import unknown_costs
from wearsim.recognition.descent import one_thread
from wearsim.results import cohorts
from wearsim.results.record import Record, provenance
from wearsim.scenario.cohort import Cohort
from wearsim.scenario.schema import Scenario
from wearsim.sim.build import Body, expert_queues, new_clock
from wearsim.sim.cohort import Clinic
from wearsim.sim.engine.calendar import SECOND
from wearsim.sim.monitor import activities, tables
from wearsim.sim.monitor.summary import summary
from wearsim.sim.prepare.setup import Setup

_PROGRESS_REPORTS = 200


@dataclass
class Simulation:
    """A finished run. Its tables are made when they are asked for, as a study needs few of them."""

    scenario: Scenario
    setup: Setup
    body: Body
    started: float

    @cached_property
    def summary(self) -> dict[str, Any]:
        about = self.setup.about | {
            "unknown_costs": unknown_costs(self.setup.model, self.body.gateway.processor)
        }
        return summary(self.body.monitor, self.scenario, self.body.source.order, about)

    @cached_property
    def series(self) -> pd.DataFrame:
        return self.body.monitor.over_time.series()

    @cached_property
    def checkpoints(self) -> pd.DataFrame:
        return tables.checkpoints(self.body.monitor)

    def record(self, prepare_seconds: float) -> Record:
        monitor, text = self.body.monitor, self.scenario.to_yaml()
        return Record(
            scenario_yaml=text,
            summary=self.summary,
            series=self.series,
            presence=monitor.over_time.presence(),
            events=tables.events(self.body.log),
            queries=tables.queries(monitor),
            activities=activities.activities(monitor),
            confusion=activities.confusion(monitor),
            calibration=activities.calibration(monitor),
            windows=monitor.windows.table() if monitor.windows else None,
            checkpoints=self.checkpoints,
            figures=tables.hardware(monitor),
            run=provenance(
                self.scenario,
                text,
                self.setup.digests,
                prepare=prepare_seconds,
                simulate=time.perf_counter() - self.started,
            ),
        )


class CohortSimulation(Simulation):
    """`body` is the first member's."""

    def __init__(
        self, scenario: Scenario, cohort: Cohort, setup: Setup, clinic: Clinic, started: float
    ) -> None:
        self._members = [Simulation(each.scenario, each.setup, each.body, started) for each in clinic.members]
        super().__init__(scenario, setup, clinic.members[0].body, started)
        self._cohort, self._clinic = cohort, clinic
        self._starts = [each.body.clock.origin / SECOND for each in clinic.members]

    @cached_property
    def summary(self) -> dict[str, Any]:
        summaries = [each.summary for each in self._members]
        return cohorts.cohort_summary(summaries, 1 + len(self.setup.peers), self._cohort.target)

    @cached_property
    def series(self) -> pd.DataFrame:
        return cohorts.cohort_series(
            [each.series for each in self._members], self._starts, self._clinic.row / SECOND
        )

    @cached_property
    def checkpoints(self) -> pd.DataFrame:
        each = [member.checkpoints for member in self._members]
        return cohorts.stacked(each, self._starts, ["time_s"]) if len(each) > 1 else each[0]

    def record(self, prepare_seconds: float) -> Record:
        whole, monitors = super().record(prepare_seconds), [each.body.monitor for each in self._members]
        checkpoints = [each.checkpoints for each in self._members]
        rows = [
            {"wearer": number, "seed": each.scenario.seed, "enrolled_s": start}
            | cohorts.wearer_row(each.summary)
            | dict(
                zip(
                    ("accuracy_first", "accuracy_last"),
                    own["accuracy"].iloc[[0, -1]] if len(own) else (),
                    strict=False,
                )
            )
            | enrolled.drawn
            for number, each, start, own, enrolled in zip(
                count(1), self._members, self._starts, checkpoints, self._clinic.members
            )
        ]
        whole = replace(whole, wearers=pd.DataFrame(rows))
        if len(monitors) == 1:
            return whole
        confusion = activities.confusion(monitors[0]).assign(
            count=sum(each.totals.confusion.ravel() for each in monitors)
        )
        presence = [each.over_time.presence() for each in monitors]
        merged = replace(
            whole,
            presence=cohorts.over_time(presence, self._starts, self._clinic.row / SECOND),
            events=cohorts.stacked(
                [tables.events(each.body.log) for each in self._members], self._starts, ["time_s"]
            ),
            queries=cohorts.stacked(
                list(map(tables.queries, monitors)), self._starts, ["asked_s", "started_s", "answered_s"]
            ),
            activities=cohorts.cohort_activities(self.summary, confusion, whole.activities),
            confusion=confusion,
            calibration=cohorts.cohort_calibration(list(map(activities.calibration, monitors))),
        )
        merged.run["seconds"]["simulate"] = time.perf_counter() - self.started
        return merged


def assemble(scenario: Scenario, setup: Setup) -> Body | Clinic:
    """A run that has not started. Some mistakes, such as a sensor too slow for the data, show only here."""
    with scenario.locating(), one_thread():
        queues = expert_queues(clock := new_clock(scenario, setup), scenario)
        if scenario.cohort:
            return Clinic(clock, scenario, scenario.cohort, setup, queues)
        return Body(clock, scenario, setup, queues)


def simulate(
    scenario: Scenario,
    setup: Setup,
    progress: Callable[[float], None] | None = None,
    cancel: Event | None = None,
) -> Simulation:
    """`progress` is told the share that is done. Once `cancel` is set, this raises `Cancelled`."""
    started, running = time.perf_counter(), assemble(scenario, setup)
    clock = running.clock
    parts = min(_PROGRESS_REPORTS, clock.end) if progress or cancel else 1
    with scenario.locating(), one_thread():
        for part in range(1, parts + 1):
            if cancel and cancel.is_set():
                raise Cancelled
            clock.run(until=clock.end * part // parts)
            if progress:
                progress(part / parts)
        running.finish()
    if isinstance(running, Body):
        return Simulation(scenario, setup, running, started)
    assert scenario.cohort
    if focus := scenario.cohort.focus:
        return Simulation(
            scenario, running.members[focus - 1].setup, running.members[focus - 1].body, started
        )
    return CohortSimulation(scenario, scenario.cohort, setup, running, started)
