"""The wearer's changes over the run. What they do is laid out by the source; here nodes come and go."""

from collections.abc import Callable, Sequence

import numpy as np

from wearsim.scenario.wearer import Change
from wearsim.sim.engine.calendar import ticks
from wearsim.sim.engine.clock import Clock, Process
from wearsim.sim.engine.log import EventLog
from wearsim.sim.prepare.pool import Phase
from wearsim.sim.processes.node import NodeDevice


class Wearer:
    def __init__(
        self,
        clock: Clock,
        log: EventLog,
        nodes: Sequence[NodeDevice],
        timeline: Sequence[Change],
        phases: Sequence[Phase],
    ) -> None:
        self._clock, self._log, self._nodes = clock, log, nodes
        ever_worn = np.array([node.is_ever_worn for node in nodes])
        phases = [phase._replace(worn=phase.worn & ever_worn) for phase in phases]
        self.phase, self._changes = phases[0], list(zip(timeline, phases[1:], strict=True))

    def live(self, on_change: Callable[[str], None]) -> Process:
        for node in np.flatnonzero(~self.phase.worn).tolist():
            self._nodes[node].wear(False)
        for change, phase in self._changes:
            yield self._clock.until(ticks(change.at))
            for node in np.flatnonzero(phase.worn != self.phase.worn).tolist():
                self._nodes[node].wear(phase.worn[node])
            self.phase = phase
            self._log.note("wearer", "change", change.describe())
            on_change(change.describe())
