"""The nodes and the gateway. Each window is sensed, sent, received, classified, paid for and scored."""

import math
from collections import Counter
from itertools import count
from typing import NamedTuple

import simpy

from oracle.faults import Fault
from oracle.learning import Learning
from oracle.policy import Policy
from oracle.power import Device, nano
from oracle.shared import Shared
from oracle.smoothing import Smoothing
from oracle.week import SECOND, Week, micro
from wearsim.hardware.work import Work

REASONS = (
    "removed",
    "failed",
    "charging",
    "off_body",
    "flat",
    "dropout",
    "gap",
    "asleep",
    "out_of_range",
    "link",
)


class Window(NamedTuple):
    outcome: str
    predicted: int  # -1 for none
    missing: list  # for each node, the set of reasons


class Body:
    def __init__(self, scenario):
        self.scenario, self.shared = scenario, Shared(scenario)
        self.env, self.week, self.step = simpy.Environment(), Week(scenario), self.shared.step
        self.end, self.model = micro(scenario.duration), self.shared.model
        self.events, self.windows, self.missing, self.latencies = [], [], [], []
        self.nodes = [Device(self, name, scenario.node(name)) for name in self.shared.nodes]
        self.gateway = Device(self, "gateway", scenario.gateway)
        self.devices = [*self.nodes, self.gateway]
        self.idle_w = (self.shared.suspension or [self.shared.processor.idle_w])[0]
        self.policy, self.learning = Policy(self), scenario.learning.experts and Learning(self)
        self.sampled_until, self.woke_for = [0] * len(self.nodes), None
        self.busy_until, self.waiting, self.last_sensed_at = 0, [], 0
        self.last_sensed = Window("too_few_nodes", -1, [{"asleep"}] * len(self.nodes))
        self.smoothing, self.checks = Smoothing(self), Counter()

    def log(self, device, event, detail):
        self.events.append((self.env.now, device, event, detail))

    def run(self):
        env = self.env
        self.start_processes()
        for device in self.devices:
            device.check_charge()
        # A window closes, and the policy decides, before anything else that happens at that instant.
        for index in count():
            asleep, close = self.policy.asleep(index), (index + 1) * self.step
            while not self.has_stopped() and env.peek() < min(close, self.end):
                env.step()
            if self.has_stopped() or env.now == self.end:
                break
            env.run(until=min(close, self.end))
            if env.now == close:
                self.close_window(index, asleep)
        for device in self.devices:
            idle_w = self.shared.electronics.get(device.name, self.shared.processor).idle_w
            idle_w = self.idle_w if device is self.gateway else idle_w
            device.finish(idle_w * (env.now % self.step) / SECOND)
        return self

    def has_stopped(self):
        emptied = [device.first_empty is not None for device in self.devices]
        spent = all(node.first_empty is not None or "failed" in node.down for node in self.nodes)
        reached = {"first_empty": any(emptied), "nodes_empty": spent, "all_empty": spent and emptied[-1]}
        return reached.get(self.scenario.stop)

    def start_processes(self):
        process = self.env.process
        for device in self.devices:
            for schedule in device.settings.charging:
                process(self.daily(schedule, lambda d=device: d.plug(+1), lambda d=device: d.plug(-1)))
        for node in self.nodes:
            own = {f"nodes.{node.name}.dropouts.{i}": d for i, d in enumerate(node.settings.dropouts)}
            for number, outage in enumerate(self.scenario.outages):
                if outage.nodes is None or node.name in outage.nodes:
                    own |= {f"outages.{number}.dropouts.{i}": d for i, d in enumerate(outage.dropouts)}
            for key, dropout in own.items():
                is_outage = (
                    key.startswith("outages")
                    and self.scenario.outages[int(key.split(".")[1])].cause != "power"
                )
                reason = "failed" if dropout.kind == "failure" else "out_of_range" if is_outage else "dropout"
                process(self.drop_out(node, dropout, key, reason))
            if (habit := self.scenario.habits.taking_off) and node.name in (habit.nodes or [node.name]):
                for start, end in self.shared.times_off():
                    process(self.take_off(node, start, end))
            for number, spell in enumerate(node.settings.out_of_range):
                process(
                    self.drop_out(node, spell, f"nodes.{node.name}.out_of_range.{number}", "out_of_range")
                )
            changes = [change for change in self.scenario.timeline if node.name in change.add + change.remove]
            if changes and node.name in changes[0].add:
                node.go_down("removed")
        process(self.timeline())
        self.faults = [Fault(self, given) for given in self.shared.faults]

    def daily(self, schedule, begin, end):
        inside, hours = False, [schedule.hours]
        yield self.env.timeout(0)
        while True:
            if self.week.within(hours, schedule.days, self.env.now) != inside:
                inside = not inside
                (begin if inside else end)()
            yield self.env.timeout(self.week.next_edge(hours, self.env.now) - self.env.now)

    def drop_out(self, node, dropout, key, reason=None):
        if dropout.kind == "daily":
            yield from self.daily(dropout, lambda: node.go_down(reason), lambda: node.come_up(reason))
        for start, end in self.shared.random_spells(dropout, node.name, key):
            yield self.env.timeout(start - self.env.now)
            node.go_down(reason)
            if end is not None:
                yield self.env.timeout(end - start)
                node.come_up(reason)

    def take_off(self, node, start, end):
        yield self.env.timeout(start)
        node.go_down("off_body")
        yield self.env.timeout(end - start)
        node.come_up("off_body")

    def timeline(self):
        for change in self.scenario.timeline:
            yield self.env.timeout(micro(change.at) - self.env.now)
            for node in self.nodes:
                if node.name in change.remove:
                    node.go_down("removed")
                elif node.name in change.add:
                    node.come_up("removed")
            self.log("wearer", "change", change.describe())

    def close_window(self, index, asleep):
        case = self.shared.cases[index]
        activity = [*self.shared.activities, ""][self.shared.pool.labels[case]]
        missing = [self.reasons(number, case, asleep) for number in range(len(self.nodes))]
        self.traffic = self.shared.transmit(index, missing)
        for number, reasons in enumerate(missing):
            self.sense_and_send(number, index, reasons, activity)
        self.missing.append(missing)
        self.windows.append(self.hold(self.answer(index, missing, activity), case))
        ends_block = (index + 1) % self.shared.block == 0 and index + 1 < len(self.shared.cases)
        for device in self.devices:
            if ends_block and not device.chargers:
                device.age()
            device.check_charge()

    def reasons(self, number, case, asleep):
        missing = self.nodes[number].reasons_since(self.env.now - self.shared.length)
        if not self.shared.pool.recorded[case, number]:
            missing.add("gap")
        if number in asleep:
            missing.add("asleep")
        return missing

    def sense_and_send(self, number, index, missing, activity):
        node, seconds = self.nodes[number], self.step / SECOND
        parts, (is_lost, _, radio, _) = self.shared.electronics[node.name], self.traffic[number]
        energy = {"idle": nano(parts.idle_w * seconds), "radio": radio} if node.is_on else {}
        if missing <= {"out_of_range", "off_body"}:
            energy["sensing"], energy["compute"] = nano(parts.sensing_w * seconds), nano(parts.encode.joules)
            # The window needs samples that the node did not take for the last one that it sent.
            fresh = min(self.shared.length, self.env.now - self.sampled_until[number]) / self.step
            self.sampled_until[number] = self.env.now
            energy["sensing"] += round((fresh - 1) * energy["sensing"])
        if not node.pay_for_window(energy, activity):
            missing.add("flat")
            self.shared.browned_out(index, number)
        if is_lost and missing <= {"off_body"}:
            missing.add("link")

    def can_answer(self, present):
        settings = self.scenario.gateway
        needed = self.shared.nodes if settings.imputer == "none" else settings.always_available
        return any(present) and all(present[self.shared.nodes.index(name)] for name in needed)

    def answer(self, index, missing, activity):
        shared, gateway, now = self.shared, self.gateway, self.env.now
        case, present = shared.cases[index], tuple(not reasons for reasons in missing)
        truth, energy, done = shared.pool.labels[case], {}, None
        is_off = gateway.reasons_since(now - shared.length)
        states = [fault.state(now - self.step + self.step // 2) for fault in self.faults]
        holding = tuple((number, *state) for number, state in enumerate(states) if state)
        faulty = [any(shared.faults[number].node == node for number, *_ in holding) for node in shared.nodes]
        if gateway.down:
            self.busy_until, self.waiting = 0, []
        else:
            energy["idle"] = nano(self.idle_w * self.step / SECOND)
            energy["receive"] = sum(receiving for *_, receiving in self.traffic)
            if any(why & {"failed", "flat", "charging", "dropout"} for why in missing):
                energy["receive"] += nano(
                    shared.electronics[shared.nodes[0]].radio.gateway.seeking_w * self.step / SECOND
                )
            waits = [own[1] for own, why in zip(self.traffic, missing, strict=True) if why <= {"link"}]
            ready = now + max(waits, default=0)
            if suspension := shared.suspension:
                whole = now + (-(index + 1) % suspension.batch) * self.step
                ready = max(ready, whole) + micro(suspension.wake.seconds / 2)
            self.waiting = [start for start in self.waiting if start > ready]
            is_full = self.busy_until > ready and len(self.waiting) >= self.scenario.gateway.buffer
            if self.can_answer(present) and not is_full and not is_off:
                trusted, probabilities = shared.classify(self.model, case, present, holding)
                check, impute, classify = self.costs(present, trusted)
                energy |= {"check": nano(check[1]), "impute": nano(impute[1]), "classify": nano(classify[1])}
                if (start := max(self.busy_until, ready)) > ready:
                    self.waiting.append(start)
                self.busy_until = done = (
                    start
                    + max(math.ceil((check[0] + classify[0]) * SECOND), 1)
                    + math.ceil(impute[0] * SECOND)
                )
                if suspension:
                    wakes, self.woke_for = self.woke_for != whole, whole
                    energy["wake"] = nano(
                        (done - start) / SECOND * suspension.awake_w + wakes * suspension.wake.joules
                    )

        if not gateway.pay_for_window(energy, activity) or is_off:
            self.policy.hear(None, missing)
            return Window("gateway_off", -1, missing)
        if done is None:
            self.policy.hear(0, missing)
            return Window("dropped" if self.can_answer(present) else "too_few_nodes", -1, missing)
        answer, confidence = self.smoothing(index, probabilities)
        self.policy.hear(confidence, missing)
        self.checks.update((n, faulty[n], trusted[n]) for n in range(len(present)) if present[n])
        self.latencies.append(done - now)
        if self.learning and shared.pool.askable[case]:
            self.learning.arrivals.append((done, case, trusted, holding))
        if done - now > micro(self.scenario.gateway.deadline):
            outcome = "late"
        elif answer == truth:
            outcome = "right"
        elif probabilities.argmax() == truth:
            outcome = "smoothing"
        elif (
            shared.classify(self.model, case, tuple(shared.pool.recorded[case].tolist()))[1].argmax() != truth
        ):
            outcome = "classifier"
        else:
            outcome = "faulty" if any(map(all, zip(faulty, present, strict=True))) else "imputed"
        return Window(outcome, answer, missing)

    def costs(self, present, trusted):
        model, cost = self.model, self.shared.processor.cost
        check = cost("check", model.check.work()) if model.check else (0, 0)
        smoothing = 4 * len(self.shared.activities) * (self.scenario.gateway.smoothing.kind != "none")
        works = [model.classifier.work(), Work(smoothing, smoothing)]
        for number, node in enumerate(self.nodes):
            if present[number] and node.settings.placement == "gateway":
                works.append(model.encode_work(number))
        classify = cost("classify", Work(*map(sum, zip(*works, strict=True))))
        if all(trusted):
            return check, (0, 0), classify
        filling = model.imputer.work(trusted.count(True), trusted.count(False))
        return check, cost(f"impute.{model.imputer.name}", filling, model.imputer.size), classify

    def hold(self, window, case):
        """While every node sleeps, the answer to the last window that was sensed stands."""
        if window.outcome == "gateway_off" or not all("asleep" in reasons for reasons in window.missing):
            self.last_sensed, self.last_sensed_at = window, self.env.now
            return window
        in_touch = [reasons == {"asleep"} for reasons in window.missing]
        if self.env.now - self.last_sensed_at > micro(self.scenario.gateway.hold) or not self.can_answer(
            in_touch
        ):
            return window
        held = self.last_sensed
        if held.outcome not in ("right", "classifier", "smoothing", "faulty", "imputed"):
            return held
        if held.predicted == self.shared.pool.labels[case]:
            return held._replace(outcome="right")
        return held._replace(outcome="held_answer") if held.outcome == "right" else held

    def pay_for_work(self, cause, seconds, joules):
        """For a job of the processor, which may have to wake for it."""
        if (own := self.shared.suspension) and not self.gateway.pay_for_job(
            "wake", own.wake.joules + seconds * own.awake_w
        ):
            return False
        return self.gateway.pay_for_job(cause, joules)

    def occupy(self, seconds):
        """Give the processor a job other than a window. Tells when it is done."""
        self.busy_until = max(self.busy_until, self.env.now) + micro(seconds)
        return self.busy_until
