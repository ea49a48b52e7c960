"""Putting a body on a clock: its wearer, nodes, gateway, policy and learner, with experts that it may share."""

import heapq
from collections.abc import Iterator, Mapping
from itertools import tee
from operator import itemgetter

import numpy as np

from wearsim.data.injection import NodeFault, faults_of
from wearsim.errors import fold
from wearsim.hardware.node import Electronics
from wearsim.recognition.recogniser import Recogniser
from wearsim.scenario.schema import Scenario
from wearsim.seeds import stream
from wearsim.sim.engine.calendar import Calendar, Spells, merged, ticks
from wearsim.sim.engine.clock import Clock
from wearsim.sim.engine.log import EventLog
from wearsim.sim.monitor.monitor import Monitor
from wearsim.sim.prepare.limits import BatteryEvents
from wearsim.sim.prepare.setup import Setup
from wearsim.sim.processes import dropouts, habits, policies
from wearsim.sim.processes.annotators import annotator
from wearsim.sim.processes.device import Surroundings
from wearsim.sim.processes.expert import ExpertQueue
from wearsim.sim.processes.gateway import GatewayDevice
from wearsim.sim.processes.learner import ActiveLearning
from wearsim.sim.processes.node import NodeDevice
from wearsim.sim.processes.policy import PowerManager
from wearsim.sim.processes.queries import QueryManager
from wearsim.sim.processes.radio import SharedRadio
from wearsim.sim.processes.stop import StopRule
from wearsim.sim.processes.wearer import Wearer
from wearsim.sim.stages import flags
from wearsim.sim.stages.faults import FaultyNodes
from wearsim.sim.stages.inference import CachedInference
from wearsim.sim.stages.link import RadioLink
from wearsim.sim.stages.smoothing import smoother
from wearsim.sim.stages.source import Source


def new_clock(scenario: Scenario, setup: Setup) -> Clock:
    calendar = Calendar(scenario.week_offset)
    return Clock(calendar, ticks(setup.step), ticks(scenario.duration), scenario.engine.max_span)


def expert_queues(clock: Clock, scenario: Scenario) -> dict[str, ExpertQueue]:
    """By name, so that their order in the file changes nothing."""
    experts = scenario.learning.experts
    by_gain = bool(scenario.cohort and scenario.cohort.queue == "gain")
    return {name: ExpertQueue(clock, name, experts[name], by_gain) for name in sorted(experts)}


class Body:
    def __init__(
        self, clock: Clock, scenario: Scenario, setup: Setup, queues: Mapping[str, ExpertQueue]
    ) -> None:
        layout, pool, seed = setup.model.layout, setup.pool, scenario.seed
        self.clock, self.log, self._recorded = clock, EventLog(clock), pool.recorded
        worn = tuple(name for name in layout.nodes if scenario.node(name).worn)
        stop, events = StopRule(clock, scenario.stop, worn), BatteryEvents(scenario.duration)
        around = Surroundings(clock, self.log, stop, events, layout.activities, setup.lead)

        self.source = Source(scenario.routine, pool, layout.activities, clock.calendar, clock.step, seed)
        electronics = [_electronics(scenario, setup, index) for index in range(len(layout.nodes))]
        radios = [each.radio for each in electronics]
        self.radio = SharedRadio(
            clock, RadioLink(radios, scenario.link, layout.activities, setup.step, setup.lead, seed)
        )
        self.nodes = [
            NodeDevice(
                around,
                name,
                index,
                scenario.node(name),
                electronics[index],
                self.radio,
                list(_absences(scenario, name, clock)),
            )
            for index, name in enumerate(layout.nodes)
        ]
        self.gateway = _gateway(around, scenario, setup, self.nodes, self.radio)
        self.wearer = Wearer(clock, self.log, self.nodes, scenario.timeline, pool.phases)
        self.learning = _learning(scenario, setup, self.gateway, queues) if queues else None
        self.monitor = Monitor(scenario, pool, self.gateway, self.learning)
        policy = policies.policy(scenario.policy, lambda: setup.set_accuracy)

        clock.for_each_block(self._open_block, self._close_block)
        for device in self.monitor.devices:
            own = scenario.gateway if device is self.gateway else scenario.node(device.name)
            if own.charging_habit:
                habits.charge_by_habit(device, own.charging_habit, seed)
        clock.env.process(self.wearer.live(self._note_change))
        clock.env.process(
            PowerManager(clock, policy, scenario.policy.sense_every, self.gateway, setup.lead).live()
        )
        if self.learning:
            clock.env.process(self.learning.live(self._deploy))
        if self.learning or scenario.timeline:
            self.monitor.checkpoint(self.wearer.phase, "start")

    def _open_block(self) -> None:
        """Lay out what depends on nothing in the run. The devices then work through it as the clock goes."""
        block = self.source.block(self.clock.block)
        states = ~self._recorded.take(block.cases, axis=0).T * flags.Flag(flags.GAP)
        self.radio.link.open(block, states := np.ascontiguousarray(states))
        for node, own in zip(self.nodes, states, strict=True):
            node.open(block, own)
        self.gateway.start_block(block, states)

    def _close_block(self) -> None:
        self.monitor.observe()
        self.radio.link.close()
        self.gateway.confidence()  # which the policy may ask for before another window closes
        if self.learning:
            self.learning.collect()

    def finish(self) -> None:
        self.monitor.observe()
        for device in self.monitor.devices:
            device.finish()

    def _note_change(self, detail: str) -> None:
        self.monitor.checkpoint(self.wearer.phase, "change", detail)

    def _deploy(self, model: Recogniser, labels: int) -> None:
        self.monitor.observe()
        self.gateway.install(self.gateway.inference.of(model))
        self.log.note(self.gateway.name, "refit", f"{labels} labels")
        self.monitor.checkpoint(self.wearer.phase, "refit")


def _electronics(scenario: Scenario, setup: Setup, index: int) -> Electronics:
    model, name = setup.model, setup.model.layout.nodes[index]
    settings, signals = scenario.node(name), tuple(c.signal for c in model.layout.channels if c.node == name)
    encoding = model.encode_work(index), model.classifier.width, model.is_int8
    rates = tuple(rate for rate, c in zip(setup.rates, model.layout.channels, strict=True) if c.node == name)
    return Electronics(name, settings, scenario.link, signals, rates, setup.step, *encoding)


def _gateway(
    around: Surroundings, scenario: Scenario, setup: Setup, nodes: list[NodeDevice], radio: SharedRadio
) -> GatewayDevice:
    settings, layout, inference = scenario.gateway, setup.model.layout, setup.inference
    smoothing = smoother(
        settings.smoothing, len(layout.activities), setup.step, settings.hold, setup.usual_bout
    )
    faults = []
    for fault in faults_of(scenario, layout.channels):
        spells, to_log = tee(_fault_spells(scenario, fault, around.clock))
        nodes[layout.nodes.index(fault.node)].log_fault(fault.settings.kind, to_log)
        faults.append((fault, spells))
    faulty = FaultyNodes(faults, setup, around.clock.step) if faults else None
    if (whole := bool(smoothing and smoothing.needs_probabilities)) or faulty:
        encoder = faulty.encoded if faulty else setup.sound_codes
        inference = CachedInference(setup.model, encoder, len(setup.pool.labels), whole)
    return GatewayDevice(
        around, settings, nodes, radio, inference, smoothing, faulty, scenario.policy.sense_every
    )


def _fault_spells(scenario: Scenario, fault: NodeFault, clock: Clock) -> Spells:
    each: list[Spells] = []
    for number, dropout in enumerate(fault.settings.schedule):
        key = f"{fault.key}.schedule.{number}"
        each.append(dropouts.spells(dropout, fault.owner, clock.calendar, stream(scenario.seed, key), key))
    return merged(heapq.merge(*each, key=itemgetter(0)), clock.end) if each else iter([(0, None)])


def _absences(scenario: Scenario, node: str, clock: Clock) -> Iterator[tuple[Spells, int]]:
    own, off, left = scenario.node(node), scenario.habits.taking_off, scenario.habits.leaving_gateway
    if off and (off.nodes is None or fold(node) in map(fold, off.nodes)):
        yield habits.off_the_body(off, clock.calendar, clock.end, scenario.seed), flags.OFF_BODY
    if left:
        yield habits.by_day(left, clock.calendar, clock.end, scenario.seed, "leaving"), flags.OUT_OF_RANGE
    lists = [(f"nodes.{node}.dropouts", own.dropouts, flags.DROPOUT)]
    lists += [(f"nodes.{node}.out_of_range", own.out_of_range, flags.OUT_OF_RANGE)]
    for number, outage in enumerate(scenario.outages):
        if outage.nodes is None or fold(node) in map(fold, outage.nodes):
            flag = flags.DROPOUT if outage.cause == "power" else flags.OUT_OF_RANGE
            lists.append((f"outages.{number}.dropouts", outage.dropouts, flag))
    for owner, listed, flag in lists:
        for number, dropout in enumerate(listed):
            # The key names the random stream, so all nodes of an outage draw the same times.
            key = f"{owner}.{number}"
            spells = dropouts.spells(dropout, node, clock.calendar, stream(scenario.seed, key), key)
            yield spells, flags.FAILED if dropout.kind == "failure" and owner.endswith("dropouts") else flag


def _learning(
    scenario: Scenario, setup: Setup, gateway: GatewayDevice, queues: Mapping[str, ExpertQueue]
) -> ActiveLearning:
    settings, seed = scenario.learning, scenario.seed
    annotators = [
        annotator(queue, settings.experts[name], setup, gateway.nodes, seed) for name, queue in queues.items()
    ]
    manager = QueryManager(gateway.clock, settings, gateway, annotators)
    return ActiveLearning(gateway.clock, settings, setup, gateway, manager, seed)
