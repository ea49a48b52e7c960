"""The gateway: it receives what the nodes send, fills in for the others, classifies, and pays for all of it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wearsim.hardware.battery import Nanojoules, nanojoules
from wearsim.hardware.connection import GATEWAY as RECEIVING
from wearsim.hardware.processor import Processor
from wearsim.hardware.work import Cost
from wearsim.scenario import schema
from wearsim.sim.engine.calendar import SECOND, Ticks, ticks
from wearsim.sim.engine.clock import Process, Rank
from wearsim.sim.prepare.checks import GATEWAY
from wearsim.sim.processes.device import Device, Surroundings
from wearsim.sim.processes.node import NodeDevice
from wearsim.sim.processes.radio import SharedRadio
from wearsim.sim.stages import flags
from wearsim.sim.stages.backlog import NEVER, Backlog
from wearsim.sim.stages.costs import ProcessingCosts
from wearsim.sim.stages.faults import FaultyNodes
from wearsim.sim.stages.flags import Flags
from wearsim.sim.stages.inference import NO_ANSWER, VIEW_SHIFT, CachedInference, InOrder, Predictions
from wearsim.sim.stages.masks import Integers, pack
from wearsim.sim.stages.smoothing import Smoother
from wearsim.sim.stages.source import Block
from wearsim.sim.stages.suspend import Waking


class Answers(NamedTuple):
    """For each window of the block."""

    masks: Integers  # of the nodes that reported
    distrusted: NDArray[np.uint32]  # those among them that were imputed all the same
    done: Ticks  # or NEVER
    unsmoothed: NDArray[np.int16]
    predicted: NDArray[np.int16]  # or NO_ANSWER
    confidence: NDArray[np.float32]


class GatewayDevice(Device):
    causes = ("idle", "receive", "check", "impute", "classify", "wake")
    answers: Answers
    _consulted: int  # the windows of the block that `confidence` has looked at

    def __init__(
        self,
        around: Surroundings,
        settings: schema.Gateway,
        nodes: list[NodeDevice],
        radio: SharedRadio,
        inference: CachedInference,
        smoother: Smoother | None,
        faults: FaultyNodes | None,
        sense_every: int,
    ) -> None:
        super().__init__(around, GATEWAY, settings, Rank.GATEWAY)
        self.nodes, self.processor, self._backlog = nodes, Processor(settings), Backlog(settings.buffer)
        self.radio, self._smoother, self._faults = radio, smoother, faults
        suspension = self.processor.suspension(self.clock.step / SECOND, sense_every)
        self._waking = Waking(suspension, self.clock.step) if suspension else None
        self.idle_w = suspension.suspended_w if suspension else self.processor.idle_w
        self._idle = int(nanojoules(self.idle_w * self.clock.step / SECOND))
        self._earlier_confidence: float | None = None
        self._in_order = InOrder(inference) if inference.model.classifier.keeps_state else None
        self._use(inference)

    def live(self) -> Process:
        self.charge_on_schedule()
        while True:
            yield from self.work_until_flat()
            self._backlog.clear()
            if self._smoother:
                self._smoother.forget()
            if self._in_order:
                self._in_order.forget()
            yield from self.wait_until_recharged()

    def work(self, span: slice) -> None:
        """Receive, check, impute and classify, pay, and answer."""
        energy = np.empty((len(self.causes), span.stop - span.start), np.int64)
        masks, ready, energy[1] = self._receive(span)
        predictions = self.inference.predict(self.arrivals(span, masks), self.block.cases[span])
        processing, service = self._costs.of(masks, predictions.distrusted)
        first, waking = self.block.first + span.start, self._waking
        done = self._backlog.serve(waking.ready(first, ready) if waking else ready, service)
        energy[0], energy[2:5] = self._idle, processing * (done != NEVER)
        energy[5] = waking.energy(first, done != NEVER, service) if waking else 0
        if not self.pay(span, energy):
            done[-1] = NEVER
        self.answers.masks[span], self.answers.done[span] = masks, done
        if self._in_order:
            self._in_order.revise(
                predictions, self.arrivals(span, masks), self.block.cases[span], done != NEVER
            )
        self._answer(span, done != NEVER, predictions)

    def _answer(self, span: slice, served: NDArray[np.bool_], predictions: Predictions) -> None:
        answers = self.answers
        answers.unsmoothed[span] = answers.predicted[span] = np.where(served, predictions.labels, NO_ANSWER)
        answers.confidence[span] = predictions.confidence * served
        answers.distrusted[span] = predictions.distrusted * served
        if self._smoother and len(places := served.nonzero()[0]):
            answers.predicted[span][places], answers.confidence[span][places] = self._smoother(
                places + self.block.first + span.start,
                predictions.labels[places],
                predictions.probabilities[places],
            )

    def arrivals(self, span: slice, masks: Integers) -> Integers:
        """The masks, with the view of the faults. That picks the codes which it gets; it is not told."""
        return masks | self._views[span] << VIEW_SHIFT if self._faults else masks

    def faulty(self, span: slice) -> Integers:
        """The mask of the nodes that are faulty in each window."""
        return self._faults.masks.take(self._views[span]) if self._faults else self._views[span]

    def _receive(self, span: slice) -> tuple[Integers, Ticks, Nanojoules]:
        """Who reported, when the last of them came in, and the energy that it took.

        It waits for a node that is sending, until the link's deadline at most, but not for one that is away.
        """
        self.radio.catch_up()
        states, link = self.node_flags[:, span], self.radio.link
        masks = pack(states == 0)
        if self.around.lead:
            masks[self.status.flags[span] != 0] = 0  # it was off when these windows began
        waits = link.latency[:, span] * ((states & (flags.AWAY | flags.ASLEEP)) == 0)
        ready = waits.max(axis=0) + self.block.starts[span] + self.clock.step
        is_scanning = ((states & flags.MISSED) != 0).any(axis=0)
        return masks, ready, link.usage(RECEIVING, span).sum(axis=0) + is_scanning * link.scanning

    def on_charger(self, plugged: bool) -> None:
        """The gateway works while it charges."""
        self.around.log.note(self.name, "charging", "start" if plugged else "end")

    def start_job(self, cause: str, cost: Cost) -> int | None:
        """Give the processor a job, which holds up windows. Tells when it is done, or None if it cannot be."""
        if self._waking and not self.pay_for_job("wake", self._waking.for_job(cost)):
            return None
        if not self.pay_for_job(cause, cost.joules):
            return None
        return self._backlog.occupy(self.clock.now, ticks(cost.seconds))

    def carry_out(self, cause: str, cost: Cost) -> Process:
        """See a job through. If the battery gives out, it starts over later."""
        while (done := self.start_job(cause, cost)) is None:
            yield self.clock.env.timeout(0)  # in which it runs flat
            yield from self.status.until_up()
        yield self.clock.until(done)
        yield from self.status.until_up()

    def install(self, inference: CachedInference) -> None:
        """Windows that close from now on get this model's answers."""
        if inference is not self.inference:
            self.catch_up()
            self._use(inference)
            self.look_again()

    def _use(self, inference: CachedInference) -> None:
        self.inference, self.model = inference, inference.model
        encodes = np.array([node.sends_samples for node in self.nodes])
        self._costs = ProcessingCosts(
            self.model, self.processor, encodes, self._smoother.work if self._smoother else None
        )
        self.most_energy = self._idle + int(self.radio.link.most[RECEIVING].sum()) + self._costs.most_energy
        self.most_energy += self._waking.most_energy(self._costs.most_time) if self._waking else 0

    def confidence(self) -> float | None:
        """In the latest window that any node was awake for: 0 if it got no answer, None if the gateway was off."""
        closed = self.clock.closed
        for window in range(closed - 1, self._consulted - 1, -1):
            if not all(state & flags.ASLEEP for state in self.node_flags[:, window].tolist()):
                self._earlier_confidence = None if self.status.flags[window] else self._confidence_in(window)
                break
        self._consulted = closed
        return self._earlier_confidence

    def _confidence_in(self, window: int) -> float:
        """A policy may ask each minute. Where no other window bears on this one, the rest can wait."""
        step, link, unworked = self.clock.step, self.radio.link, self._cursor.next
        most_wait = link.deadline + (self._waking.most_wait if self._waking else 0)
        has_room = self._backlog.has_room((unworked + 1) * step, step, most_wait, self._costs.most_time)
        if self._smoother or self._in_order or not has_room or self.block.first + window < unworked:
            self.catch_up()
            return float(self.answers.confidence[window])
        if not link.will_deliver(mask := self._reporting(window), window):
            self.radio.catch_up()
            mask = self._reporting(window)
        return self.inference.confidence(
            mask | self._views.item(window) << VIEW_SHIFT, self.block.cases.item(window)
        )

    def _reporting(self, window: int) -> int:
        return sum(1 << node for node, state in enumerate(self.node_flags[:, window].tolist()) if not state)

    def start_block(self, block: Block, node_flags: Flags) -> None:
        count = len(block.cases)
        self.block, self.node_flags, self._consulted = block, node_flags, 0
        self.answers = Answers(
            np.zeros(count, np.int64),
            np.zeros(count, np.uint32),
            np.full(count, NEVER),
            np.full(count, NO_ANSWER, np.int16),
            np.full(count, NO_ANSWER, np.int16),
            np.zeros(count, np.float32),
        )
        self._views = self._faults.views(block) if self._faults else np.zeros(count, np.int64)
        self.open(block, np.zeros(count, node_flags.dtype))
