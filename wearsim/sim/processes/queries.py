"""The life of a query: Co-MEAL's Algorithm 3 in simulated time, within a budget and until it expires."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import simpy
from numpy.typing import NDArray

from wearsim.learning.annotation import annotate
from wearsim.learning.experts import Answer, Expert
from wearsim.scenario.learning import Learning
from wearsim.sim.engine.calendar import SECOND, ticks
from wearsim.sim.engine.clock import Clock, Process
from wearsim.sim.processes.annotators import Annotator
from wearsim.sim.processes.budget import Spending
from wearsim.sim.processes.expert import Request
from wearsim.sim.processes.gateway import GatewayDevice

_SAMPLE_BYTES = 2


@dataclass
class Query:
    case: int
    present: NDArray[np.bool_]  # the nodes with which its window arrived
    asked: int
    gain: float
    outcome: str = "pending"  # then answered, unsure or expired
    requests: list[tuple[Expert, Request]] = field(default_factory=list)


class QueryManager:
    """Co-MEAL's expert management unit."""

    def __init__(
        self, clock: Clock, settings: Learning, gateway: GatewayDevice, annotators: Sequence[Annotator]
    ) -> None:
        self._clock, self._settings, self._gateway = clock, settings, gateway
        self.annotators = {annotator.expert: annotator for annotator in annotators}
        self._spending = Spending(settings.budget)
        self.queries: list[Query] = []
        self.spent = 0.0
        self._uploaded_s = -math.inf  # when the uplink sends its last byte

    def allowance(self) -> int:
        """How many queries the next round may hold."""
        today, spending = self._clock.today, self._spending
        affordable = spending.affordable(today, min(expert.cost for expert in self.annotators))
        return int(max(min(self._settings.round_size, spending.queries_left(today), affordable), 0))

    def can_ask(self, expert: Expert, present: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """About each of these windows, given as (window, node)."""
        is_affordable = self._spending.affordable(self._clock.today, expert.cost) >= 1
        return self.annotators[expert].can_judge(present) & is_affordable

    def pursue(self, query: Query, guess: Answer, on_end: Callable[[int, Answer | None], None]) -> Process:
        """`on_end` gets the case and its label, if any came. A query counts once an expert is asked."""
        clock, settings, gateway = self._clock, self._settings, self._gateway
        expires = query.asked + ticks(settings.expiry)

        def can_ask(expert: Expert) -> bool:
            return clock.now < expires and bool(self.can_ask(expert, query.present[None])[0])

        route = partial(self._route, query.asked + ticks(settings.deadline))
        steps = annotate(guess, list(self.annotators), settings.expert_threshold, can_ask, route)
        try:
            experts = next(steps)
            while True:
                sent = (self._send(query, expert, expires) for expert in experts if can_ask(expert))
                requests = [request for request in sent if request]
                if not query.requests:
                    on_end(query.case, None)
                    return
                yield clock.env.all_of([request.closed for request in requests])
                if gateway.status.down:  # only the gateway can take the query further
                    yield clock.env.process(gateway.status.until_up()) | clock.until(expires)
                experts = steps.send([request.answer for request in requests if request.answer])
        except StopIteration as end:
            query.outcome = self._outcome(query, end.value)
            if query.requests and all(request.started is None for _, request in query.requests):
                self._spending.count_queries(clock.calendar.day(query.asked), -1)  # it troubled nobody
            if query.outcome != "unsure":  # asking the same experts again would not help
                on_end(query.case, end.value if query.outcome == "answered" else None)

    def _outcome(self, query: Query, surest: Answer | None) -> str:
        """An answer that is as likely wrong as right is no label, unless the user's threshold accepts it."""
        if surest and (surest.uncertainty < 0.5 or surest.uncertainty <= self._settings.expert_threshold):
            return "answered"
        return "unsure" if surest and all(request.answer for _, request in query.requests) else "expired"

    def _route(self, deadline: int, experts: Sequence[Expert]) -> Expert:
        """The cheapest expert, and of equals the quickest. By deadline: of those in time, or else the quickest."""
        expected = {
            expert: self._clock.now + self.annotators[expert].queue.expected_answer() for expert in experts
        }
        if self._settings.routing == "deadline":
            experts = [
                expert for expert in experts if expected[expert] <= max(deadline, min(expected.values()))
            ]
        return min(experts, key=lambda expert: (expert.cost, expected[expert], expert.name))

    def _upload(self, query: Query) -> bool:
        """Tells whether the gateway could. The radio sends one window after another, beside the processor."""
        gateway, layout = self._gateway, self._gateway.model.layout
        size = int(query.present @ layout.widths) * layout.samples * _SAMPLE_BYTES
        start = max(self._clock.now / SECOND, self._uploaded_s)
        cost = gateway.processor.uplink.send(size, start - self._uploaded_s)
        if sent := gateway.pay_for_job("upload", cost.joules):
            self._uploaded_s = start + cost.seconds
        return sent

    def _send(self, query: Query, expert: Expert, expires: int) -> Request | None:
        """None if the gateway cannot."""
        annotator, gateway, today = self.annotators[expert], self._gateway, self._clock.today
        if annotator.needs_upload:
            if not self._upload(query):
                return None
        elif not gateway.is_up:
            return None
        if not query.requests:
            self.queries.append(query)
            self._spending.count_queries(today, 1)
        request = annotator.ask(query.case, expires - self._clock.now, query.gain)
        query.requests.append((expert, request))
        self._spending.reserve(today, expert.cost)

        def pay_or_refund(_: simpy.Event) -> None:
            if request.answer:
                self.spent += expert.cost
            else:
                self._spending.reserve(today, -expert.cost)

        request.closed.callbacks.append(pay_or_refund)
        return request
