"""What watches one body."""

from wearsim.scenario.schema import Scenario
from wearsim.sim.engine.calendar import SECOND, ticks
from wearsim.sim.engine.clock import Cursor
from wearsim.sim.monitor.adherence import Adherence
from wearsim.sim.monitor.recovery import Checkpoint, balanced_accuracy
from wearsim.sim.monitor.scoring import Scorer
from wearsim.sim.monitor.series import TimeSeries
from wearsim.sim.monitor.totals import Totals
from wearsim.sim.monitor.windows import WindowLog
from wearsim.sim.prepare.pool import Phase, Pool
from wearsim.sim.processes.gateway import GatewayDevice
from wearsim.sim.processes.learner import ActiveLearning
from wearsim.sim.stages.backlog import NEVER


class Monitor:
    def __init__(
        self, scenario: Scenario, pool: Pool, gateway: GatewayDevice, learning: ActiveLearning | None
    ) -> None:
        self.pool, self.gateway, self.learning, self.clock = pool, gateway, learning, gateway.clock
        self.devices = [*gateway.nodes, gateway]
        self.totals = Totals(pool, len(gateway.nodes), len(gateway.model.layout.activities))
        self.over_time = TimeSeries(self.clock, self.devices, scenario.report.resolution)
        self.scored = pool.scored(scenario.holds_out)
        self.windows = (
            WindowLog(gateway, scenario.report.windows_from or 0) if scenario.report.windows else None
        )
        self.adherence = Adherence(self.clock, scenario.scoring)
        self.checkpoints: list[Checkpoint] = []
        settings = scenario.gateway
        self._scorer = Scorer(gateway, pool.recorded, ticks(settings.deadline), ticks(settings.hold))
        self._cursor = Cursor(self.clock)

    def observe(self) -> None:
        """Score the windows that have closed. It is due before a block ends, and before a model is replaced."""
        self.gateway.radio.catch_up()
        for device in self.devices:
            device.catch_up()
        if span := self._cursor.advance():
            gateway, scores = self.gateway, self._scorer.score(span)
            cases, starts, answers = gateway.block.cases[span], gateway.block.starts[span], gateway.answers
            scored, faulty, distrusted = (
                self.scored.take(cases),
                gateway.faulty(span),
                answers.distrusted[span],
            )
            scored &= self.adherence.count(starts, gateway.node_flags[:, span])
            self.totals.add_scores(scores, cases, starts + self.clock.step, scored)
            self.totals.add_checks(answers.masks[span] * (answers.done[span] != NEVER), faulty, distrusted)
            self.totals.add_traffic(
                gateway.radio.link, span, gateway.node_flags[:, span], self._scorer.latency(span)
            )
            self.over_time.add(span, starts, scores.outcome, scored)
            self.over_time.add_faults(starts, faulty, distrusted)
            if self.windows:
                self.windows.add(span, scores, scored)

    def checkpoint(self, phase: Phase, event: str, detail: str = "") -> None:
        accuracy, learning = (
            balanced_accuracy(self.gateway.inference, self.pool, self.scored, phase),
            self.learning,
        )
        spent = (
            (learning.labels_in_use, len(learning.manager.queries), learning.manager.spent)
            if learning
            else (0, 0, 0.0)
        )
        self.checkpoints.append(Checkpoint(self.clock.now / SECOND, event, detail, accuracy, *spent))
