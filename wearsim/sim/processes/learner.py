"""The learner's process: Co-MEAL's Algorithm 1 in simulated time. It asks while it is unsure, and refits."""

from collections.abc import Callable

import numpy as np
import simpy
from numpy.typing import NDArray

from wearsim.learning.distances import MOST_COMPARED
from wearsim.learning.driver import Driver
from wearsim.learning.experts import Answer
from wearsim.learning.strategies import strategy
from wearsim.learning.wearer import GatewayLearner, LocalLearner, PaperLearner
from wearsim.recognition.classifier import total
from wearsim.recognition.imputer import Encoded
from wearsim.recognition.recogniser import Recogniser
from wearsim.scenario.learning import Learning
from wearsim.sim.engine.calendar import ticks
from wearsim.sim.engine.clock import Clock, Cursor, Process
from wearsim.sim.prepare.setup import Setup
from wearsim.sim.processes.candidates import RecentWindows
from wearsim.sim.processes.gateway import GatewayDevice
from wearsim.sim.processes.queries import Query, QueryManager
from wearsim.sim.stages.backlog import NEVER
from wearsim.sim.stages.inference import VIEW_SHIFT
from wearsim.sim.stages.masks import Integers, unpack
from wearsim.sim.stages.source import by_activity


class ActiveLearning:
    def __init__(
        self,
        clock: Clock,
        settings: Learning,
        setup: Setup,
        gateway: GatewayDevice,
        manager: QueryManager,
        seed: int,
    ) -> None:
        self._clock, self._settings, self._gateway, self.manager = clock, settings, gateway, manager
        self._askable, self._cursor = setup.pool.askable, Cursor(clock)
        self._recent = RecentWindows(len(self._askable), len(gateway.nodes), ticks(settings.memory))
        self._views = np.zeros(len(self._askable), np.int64)  # in which each case last arrived
        self.learner: GatewayLearner = LocalLearner(setup.model, len(self._askable), self._encoded, seed)
        if settings.learner == "paper" and setup.related:
            self.learner = PaperLearner(setup.model, len(self._askable), self._encoded, setup.related, seed)
        thresholds = by_activity(settings.thresholds, setup.model.layout.activities, settings.threshold)
        self.driver = Driver(self.learner, strategy(settings.strategy), thresholds, seed, MOST_COMPARED)
        self.labels_in_use = self.refits = 0
        self._new_labels: dict[int, Answer] = {}
        self._label_came = clock.env.event()

    def live(self, deploy: Callable[[Recogniser, int], None]) -> Process:
        env, refit_after = self._clock.env, ticks(self._settings.refit_after)
        while True:
            yield env.timeout(ticks(self._settings.interval))
            queries = self._start_round()
            while any(query.is_alive for query in queries) or self._new_labels:
                since = self._clock.now
                yield env.all_of(queries) | self._label_came
                # While the round is incomplete, answers are learnt each time that `refit_after` has passed.
                yield env.all_of(queries) | env.timeout(refit_after - (self._clock.now - since) % refit_after)
                if self._new_labels:
                    yield from self._refit()
                    deploy(self.learner.model, self.labels_in_use)

    def _start_round(self) -> list[simpy.Process]:
        clock, gateway, manager = self._clock, self._gateway, self.manager
        if not (gateway.is_up and (allowance := manager.allowance())):
            return []
        cases, present = self._recall()
        usable = np.any([manager.can_ask(expert, present) for expert in manager.annotators], axis=0)
        if not usable.any():
            return []
        work = total([gateway.model.classifier.work()], min(int(usable.sum()), max(MOST_COMPARED, allowance)))
        if gateway.start_job("select", gateway.processor.cost("select", work)) is None:
            return []
        queries = []
        for case, guess, gain in self.driver.choose(cases[usable], allowance):
            query = Query(case, present[cases.searchsorted(case)], clock.now, gain)
            queries.append(clock.env.process(manager.pursue(query, guess, self._on_end)))
        return queries

    def _recall(self) -> tuple[Integers, NDArray[np.bool_]]:
        """Show the learner the windows in memory that it has not asked about. Gives them, and their nodes."""
        self.collect()
        cases, masks = self._recent.at(self._clock.now)
        new = ~np.isin(cases, self.driver.asked)
        cases, present = cases[new], unpack(masks[new], len(self._gateway.nodes))
        self._views[cases] = masks[new] >> VIEW_SHIFT
        self.learner.note(cases, present)
        return cases, present

    def _encoded(self, cases: Integers) -> Encoded:
        return self._gateway.inference.encoder(self._views[cases], cases)

    def collect(self) -> None:
        """Take note of the windows that the gateway has classified since the last call."""
        self._gateway.catch_up()
        span = self._cursor.advance() or slice(0)
        answers, cases = self._gateway.answers, self._gateway.block.cases[span]
        kept = (answers.done[span] != NEVER) & self._askable[cases]
        trusted = self._gateway.arrivals(span, answers.masks[span] ^ answers.distrusted[span])
        self._recent.add(answers.done[span][kept], cases[kept], trusted[kept], self._clock.now)

    def _on_end(self, case: int, answer: Answer | None) -> None:
        if answer is None:
            self.driver.give_back(case)
            return
        self._new_labels[case] = answer
        if not self._label_came.triggered:
            self._label_came.succeed()

    def _refit(self) -> Process:
        gateway = self._gateway
        yield from gateway.status.until_up()
        labels, self._new_labels, self._label_came = self._new_labels, {}, self._clock.env.event()
        self._recall()
        self.driver.absorb(dict(sorted(labels.items())))
        for annotator in self.manager.annotators.values() if self._settings.collaborate else ():
            annotator.retrain(*self.driver.labelled())
        yield from gateway.carry_out("retrain", gateway.processor.cost("retrain", self.learner.last_work))
        self.labels_in_use, self.refits = len(self.driver.labels), self.refits + 1
