"""All that the oracle takes from wearsim: parameters, models, random draws, and the link."""

from functools import cache

import numpy as np
import torch

from wearsim import seeds
from wearsim.data.injection import Injector, faults_of, typical_of
from wearsim.hardware.connection import GATEWAY, NODE
from wearsim.results.outcomes import REASONS
from wearsim.seeds import stream
from wearsim.sim.prepare.setup import prepare
from wearsim.sim.processes import dropouts, habits
from wearsim.sim.processes.expert import draw_latency, mean_latency
from wearsim.sim.simulation import assemble
from wearsim.sim.stages.link import RadioLink
from wearsim.sim.stages.source import Block, Source

__all__ = ["Shared", "draw_latency", "mean_latency", "stream"]


class Shared:
    def __init__(self, scenario):
        setup = prepare(scenario)
        unstarted = assemble(scenario, setup)
        self.scenario, self.model, self.pool = scenario, setup.model, setup.pool
        self.nodes, self.activities = setup.model.layout.nodes, setup.model.layout.activities
        self.step, self.block = round(setup.step * 1e6), seeds.BLOCK
        self.cells = {device.name: device.battery.cell for device in unstarted.monitor.devices}
        self.electronics = {node.name: node.electronics for node in unstarted.nodes}
        self.processor, self._calendar = unstarted.gateway.processor, unstarted.clock.calendar
        self.length = round(setup.model.layout.samples / setup.rate * 1e6)
        source = Source(
            scenario.routine, self.pool, self.activities, unstarted.clock.calendar, self.step, scenario.seed
        )
        self.cases = source.take(round(scenario.duration * 1e6) // self.step).tolist()
        self.faults, self.usual_bout = (
            list(faults_of(scenario, setup.model.layout.channels)),
            setup.usual_bout,
        )
        typical = self.pool.windows(typical_of(len(self.pool.phases[0].cases)))
        self._injector, self.encoded = Injector(setup.model.layout.channels, typical), cache(self._encoded)
        self.scored = self.pool.held_out if scenario.learning.experts else self.pool.labels >= 0
        self.classify = cache(self._classify)
        if learning := unstarted.learning:
            self.driver, self.learner = learning.driver, learning.learner
            self.experts = list(learning.manager.annotators)
        self.suspension = self.processor.suspension(setup.step, scenario.policy.sense_every)
        radios = [parts.radio for parts in self.electronics.values()]
        self.link = RadioLink(radios, scenario.link, self.activities, setup.step, setup.lead, scenario.seed)
        self.set_accuracy = lambda: setup.set_accuracy

    def transmit(self, index, missing):
        """What the link does in one step. `packets.py` is the link's own oracle.

        For each node: whether its window is lost, the gateway's wait for it, and the energy at either end.
        """
        link, place = self.link, index % self.block
        if not place:
            if index:
                link.close()
            cases = np.array(self.cases[index : index + self.block])
            self._states = np.zeros((len(self.nodes), len(cases)), np.uint16)
            link.open(Block(index, None, cases, self.pool.labels[cases]), self._states)
        self._states[:, place] |= np.array(list(map(self._flags, missing)), np.uint16)
        link.work(slice(place, place + 1))
        lost = self._states[:, place] & self._flags({"link"})
        return list(
            zip(
                lost.tolist(),
                link.latency[:, place].tolist(),
                *(link.usage(row, slice(place, place + 1))[:, 0].tolist() for row in (NODE, GATEWAY)),
                strict=True,
            )
        )

    def browned_out(self, index, node):
        self._states[node, index % self.block] |= self._flags({"flat"})

    @staticmethod
    def _flags(reasons):
        return sum(1 << list(REASONS).index(reason) for reason in reasons)

    def _encoded(self, holding):
        """All cases. `holding` has the number of each fault that holds, its progress, and its spell's number."""
        faults = [(self.faults[number].node, self.faults[number].fault, *state) for number, *state in holding]
        cases = np.resize(np.arange(count := len(self.pool.labels)), count + -count % 64)  # in whole batches
        return self.model.encode(self._injector.inject(self.pool.windows(cases), cases, faults))

    def _classify(self, model, case, present, holding=()):
        """The nodes that the model trusts, and its probabilities."""
        window = self.encoded(holding)[case : case + 1]
        trusted = model.trusted(window, torch.tensor([present]))
        return tuple(trusted[0].tolist()), model.probabilities(window, trusted)[0].numpy()

    def times_off(self):
        own = self.scenario
        return habits.off_the_body(own.habits.taking_off, self._calendar, round(own.duration * 1e6), own.seed)

    def random_spells(self, dropout, node, key):
        return dropouts.spells(dropout, node, None, stream(self.scenario.seed, key), key)
