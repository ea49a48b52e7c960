"""Rounds of queries, the experts' working days, and refits."""

import math
from types import SimpleNamespace

import numpy as np
import simpy
import torch

from oracle.shared import draw_latency, mean_latency, stream
from oracle.week import micro
from wearsim.hardware.work import Work
from wearsim.learning.annotation import annotate
from wearsim.recognition import features
from wearsim.recognition.forest import growing_work
from wearsim.recognition.imputer import Encoded


class Learning:
    def __init__(self, body):
        self.body, self.env, self.settings = body, body.env, body.scenario.learning
        self.driver, self.learner = body.shared.driver, body.shared.learner
        self.experts = {expert.name: expert for expert in body.shared.experts}
        self.places = {
            name: simpy.Resource(body.env, e.capacity) for name, e in self.settings.experts.items()
        }
        self.arrivals, self.requests, self.queries, self.labels = [], [], [], {}
        self.radio_free = self.radio_rests = -math.inf
        self.holding, self.learner.encoded = {}, self.encoded
        body.env.process(self.rounds())

    def encoded(self, cases):
        windows = [self.body.shared.encoded(self.holding[case])[case : case + 1] for case in cases.tolist()]
        windows = windows or [self.body.shared.encoded(())[:0]]
        return Encoded(
            torch.cat([each.codes for each in windows]), torch.cat([each.keys for each in windows])
        )

    def rounds(self):
        env, settings = self.env, self.settings
        while True:
            yield env.timeout(micro(settings.interval))
            queries = [] if self.body.gateway.down else self.choose()
            while any(query.is_alive for query in queries) or self.labels:
                yield env.all_of(queries) | env.timeout(micro(settings.refit_after))
                if self.labels:
                    yield from self.refit()

    def left(self, total, daily, spending):
        """Of a limit for the run and one for today, after these pairs of a time and an amount."""
        day = self.body.week.day
        today = sum(amount for time, amount in spending if day(time) == day(self.env.now))
        limits = [(total, sum(amount for _, amount in spending)), (daily, today)]
        return min((limit - spent for limit, spent in limits if limit is not None), default=math.inf)

    def affordable(self, price):
        held = [(r.asked, r.expert.cost) for r in self.requests if r.outcome in ("pending", "answered")]
        left = self.left(self.settings.budget.cost, self.settings.budget.cost_per_day, held)
        return (left + 1e-9) // price if price and left < math.inf else math.inf

    def node_of(self, expert):
        name = getattr(self.settings.experts[expert.name], "node", None)
        return name and self.body.nodes[self.body.shared.nodes.index(name)]

    def can_ask(self, expert, present):
        node = self.node_of(expert)
        sees_it = not node or (not node.down and present[self.body.nodes.index(node)])
        return (
            sees_it and self.settings.experts[expert.name].per_day != 0 and self.affordable(expert.cost) >= 1
        )

    def choose(self):
        body, settings = self.body, self.settings
        counted = [(query.asked, 1) for query in self.queries if query.counts]
        count = min(
            settings.round_size,
            self.left(settings.budget.queries, settings.budget.queries_per_day, counted),
            self.affordable(min(expert.cost for expert in self.experts.values())),
        )
        if count <= 0:
            return []
        kept = self.recall()
        cases = [case for case in kept if any(self.can_ask(e, kept[case]) for e in self.experts.values())]
        if not cases:
            return []
        work = Work(
            *(min(len(cases), max(600, int(count))) * amount for amount in body.model.classifier.work())
        )
        seconds, joules = body.shared.processor.cost("select", work)
        if not body.pay_for_work("select", seconds, joules):
            return []
        body.occupy(seconds)
        chosen = self.driver.choose(np.array(cases), int(count))
        return [self.env.process(self.pursue(case, guess, kept[case])) for case, guess, _ in chosen]

    def recall(self):
        now = self.env.now
        self.arrivals = [each for each in self.arrivals if each[0] >= now - micro(self.settings.memory)]
        fullest_last = sorted(self.arrivals, key=lambda arrival: (sum(arrival[2]), arrival[0]))
        new = [each for each in fullest_last if each[0] <= now and each[1] not in self.driver.asked]
        kept = dict(sorted({case: present for _, case, present, _ in new}.items()))
        self.holding |= {case: holding for _, case, _, holding in new}
        present = np.array(list(kept.values()), bool).reshape(len(kept), len(self.body.nodes))
        self.learner.note(np.array(list(kept), int), present)
        return kept

    def pursue(self, case, guess, present):
        env, settings, gateway = self.env, self.settings, self.body.gateway
        query = SimpleNamespace(asked=env.now, outcome="pending", number=len(self.queries), counts=True)
        expires = env.now + micro(settings.expiry)

        def can_ask(expert):
            return env.now < expires and self.can_ask(expert, present)

        def route(experts):
            ranked = sorted(experts, key=lambda expert: (expert.cost, self.expected(expert), expert.name))
            if settings.routing == "cheapest":
                return ranked[0]
            in_time = [e for e in ranked if self.expected(e) <= query.asked + micro(settings.deadline)]
            return in_time[0] if in_time else min(ranked, key=self.expected)

        steps = annotate(guess, list(self.experts.values()), settings.expert_threshold, can_ask, route)
        experts, label = next(steps, []), None
        while experts:
            requests = [self.send(e, query, case, present, expires) for e in experts if can_ask(e)]
            if not any(other is query for other in self.queries):
                if not any(requests):
                    break
                self.queries.append(query)
            yield env.all_of([request.process for request in requests if request])
            if gateway.down:
                yield gateway.back | env.timeout(max(expires - env.now, 0))
            try:
                experts = steps.send([request.answer for request in requests if request and request.answer])
            except StopIteration as end:
                experts, label = [], end.value
        guessed = label and label.uncertainty >= 0.5 and label.uncertainty > settings.expert_threshold
        if guessed and all(request.answer for request in self.requests if request.query is query):
            query.outcome = "unsure"
            return
        label = None if guessed else label
        query.outcome = "expired" if label is None else "answered"
        query.counts = any(request.started for request in self.requests if request.query is query)
        if label is None:
            self.driver.give_back(case)
        else:
            self.labels[case] = label

    def send(self, expert, query, case, present, expires):
        body, layout = self.body, self.body.model.layout
        if not self.node_of(expert):
            channels = sum(width for width, has in zip(layout.widths, present, strict=True) if has)
            if not self.upload(2 * channels * layout.samples):
                return None
        elif body.gateway.down:
            return None
        rng = stream(body.scenario.seed, expert.name, "request", len(self.requests_to(expert)))
        request = SimpleNamespace(
            expert=expert, query=query, case=case, asked=self.env.now, outcome="pending"
        )
        request.started = request.answered = request.answer = None
        request.process = self.env.process(self.work_on(request, expires, rng))
        self.requests.append(request)
        return request

    def upload(self, size):
        """Pays for the new tail, and takes back the part of the old one that is cut off."""
        radio, now = self.body.shared.processor.uplink, self.env.now / 1e6
        if now > self.radio_rests:
            begins, joules = now + radio.promotion, radio.promotion * radio.promotion_power
        else:
            begins = max(now, self.radio_free)
            joules = -(self.radio_rests - begins) * radio.tail_power
        ends = begins + size / radio.bytes_per_second
        joules += size / radio.bytes_per_second * radio.power + radio.tail * radio.tail_power
        if not self.body.gateway.pay_for_job("upload", joules):
            return False
        self.radio_free, self.radio_rests = ends, ends + radio.tail
        return True

    def requests_to(self, expert):
        return [request for request in self.requests if request.expert is expert]

    def taken_today(self, expert):
        day = self.body.week.day
        starts = [request.started for request in self.requests_to(expert) if request.started is not None]
        return sum(day(start) == day(self.env.now) for start in starts)

    def work_on(self, request, expires, rng):
        env, week, expert = self.env, self.body.week, request.expert
        own = self.settings.experts[expert.name]
        withdrawn = env.timeout(min(expires - env.now, micro(own.timeout or 1e9)))
        with self.places[expert.name].request() as place:
            yield place | withdrawn
            while not withdrawn.processed and request.started is None:
                if self.taken_today(expert) == own.per_day:
                    yield env.timeout(week.midnight(week.day(env.now) + 1) - env.now) | withdrawn
                elif not week.within(own.hours, own.days, env.now):
                    yield env.timeout(week.next_edge(own.hours, env.now) - env.now) | withdrawn
                else:
                    request.started, work = env.now, micro(draw_latency(own.latency, rng))
                    yield (
                        env.timeout(week.after_work(own.hours, own.days, env.now, work) - env.now) | withdrawn
                    )
        if withdrawn.processed:
            request.outcome = "withdrawn"
        elif rng.random() >= own.no_answer and self.node_answers(expert):
            request.outcome, request.answered, request.answer = (
                "answered",
                env.now,
                expert.answer(request.case),
            )
        else:
            request.outcome = "declined"

    def node_answers(self, expert):
        if not (node := self.node_of(expert)):
            return True
        layout = self.body.model.layout
        values = layout.widths[self.body.nodes.index(node)] * layout.samples
        return self.compute(node, Work(values * features.MACS_PER_SAMPLE, 0))

    def compute(self, node, work):
        return node.pay_for_job("expert", self.body.shared.electronics[node.name].compute(work).joules)

    def expected(self, expert):
        """When it would answer one more request, if each took the mean time."""
        own, week, start = self.settings.experts[expert.name], self.body.week, self.env.now
        ahead = [request for request in self.requests_to(expert) if request.outcome == "pending"]
        place, position = self.taken_today(expert) + sum(r.started is None for r in ahead), len(ahead)
        if own.per_day and place >= own.per_day:
            start, position = week.midnight(week.day(start) + place // own.per_day), place % own.per_day
        work = micro(mean_latency(own.latency) * (position // own.capacity + 1))
        return week.after_work(own.hours, own.days, start, work)

    def refit(self):
        body, gateway = self.body, self.body.gateway
        while gateway.down:
            yield gateway.back
        labels, self.labels = self.labels, {}
        self.recall()
        self.driver.absorb(dict(sorted(labels.items())))
        for expert in self.experts.values():
            if self.settings.collaborate and (node := self.node_of(expert)):
                examples = len(expert.examples) + len(self.driver.labels)
                if self.compute(node, growing_work(10, examples, expert.features.shape[1])):
                    expert.learn(*self.driver.labelled())
        seconds, joules = body.shared.processor.cost("retrain", self.learner.last_work)
        while not body.pay_for_work("retrain", seconds, joules):
            yield gateway.back
        yield self.env.timeout(body.occupy(seconds) - self.env.now)
        while gateway.down:
            yield gateway.back
        body.model = self.learner.model
        body.log("gateway", "refit", f"{len(self.driver.labels)} labels")
