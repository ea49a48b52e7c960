"""The shared radio against single packets."""

import numpy as np
import pytest
from oracle.packets import Network, Node

from wearsim.hardware.connection import AIR, ARRIVED, LEVEL_DB, LEVELS, NODE
from wearsim.hardware.node import Electronics
from wearsim.hardware.work import Work
from wearsim.scenario.hardware import Link, NodeElectronics
from wearsim.sim.stages import flags
from wearsim.sim.stages.link import UNITS, RadioLink
from wearsim.sim.stages.source import Block

STEP = 2


def radio(name, link, channels, **settings):
    own = NodeElectronics(**settings, hardware={"sensing": "1 mW", "memory": "32 kB"})
    return Electronics(name, own, link, ("emg",) * channels, (50,) * channels, STEP, Work(0, 0), 500).radio


def both(channels, steps=200, away=(), node=None, **keys):
    """In time, arrived at all, air time, the nodes' energy, and the median latency: wearsim's, and by packets."""
    link = Link(**{"fading": False} | keys)
    radios = [radio(f"n{index}", link, count, **node or {}) for index, count in enumerate(channels)]
    ours, states = (
        RadioLink(radios, link, ("any",), STEP, 0, seed=1),
        np.zeros((len(radios), steps), np.uint16),
    )
    states[:, list(away)] = flags.OUT_OF_RANGE
    ours.open(Block(0, None, np.zeros(steps, int), np.zeros(steps, int)), states)
    ours.work(slice(0, steps))
    usage, sensed = (
        ours.total_usage(slice(0, steps)).sum(axis=1) / UNITS,
        steps * sum(each.payload for each in radios),
    )
    latency = np.median(ours.latency[states == 0]) / 1e6 if (states == 0).any() else np.nan
    fast = (states == 0).mean(), usage[ARRIVED] / sensed, usage[AIR] / steps / STEP, usage[NODE], latency

    nodes = []
    for each, own, levels in zip(radios, ours._connections, ours._levels.astype(int), strict=True):
        fades = (levels - own.mean_level) * LEVEL_DB + 100 * (levels == LEVELS - 1)
        nodes.append(
            Node(each, [each.success(fades, empty) for empty in (0, 1)], np.isin(range(steps), away))
        )
    network = Network(nodes, link, STEP, steps)
    latencies = np.array([network.latencies(each) for each in nodes])
    in_time = latencies <= link.deadline
    arrived = sum(sum(map(len, n.arrived.values())) * n.radio.payload / n.packets for n in nodes) / sensed
    joules = sum(each.joules + each.radio.node.connected_w * steps * STEP for each in nodes)
    latency = np.median(latencies[in_time]) if in_time.any() else np.nan
    return fast, (in_time.mean(), arrived, network.air / steps / STEP, joules, latency)


CASES = {
    "light": {"channels": [3] * 5},
    "short packets and loss": {"channels": [9] * 5, "packet": "27 B", "loss": "5 %"},
    "heavy loss": {"channels": [9] * 3, "loss": "60 %"},
    "skipped events": {"channels": [3, 9], "peripheral_latency": 9, "interval": "15 ms", "steps": 100},
    "coded": {"channels": [3] * 4, "phy": "S8", "interval": "100 ms"},
    "features": {"channels": [3] * 5, "node": {"placement": "node"}, "interval": "200 ms"},
    "busy": {"channels": [90] * 8, "steps": 50},
    "more nodes than fit an interval": {"channels": [3] * 20, "interval": "10 ms", "steps": 30},
    "overloaded": {"channels": [90] * 32, "steps": 60},
    "one heavy node among light ones": {"channels": [900, 3, 3, 3], "steps": 60},
    "short events": {"channels": [60, 3], "event_length": "3.75 ms", "steps": 100},
    "out of range": {"channels": [9] * 3, "away": [*range(20, 60), 100, *range(140, 150)]},
    "fading": {"channels": [9] * 4, "fading": True, "node": {"tx_power": "-20 dBm"}, "steps": 600},
}


@pytest.mark.parametrize("case", CASES)
def test_it_agrees_with_single_packets(case):
    (in_time, arrived, air, joules, latency), by_packets = both(**CASES[case])
    assert (in_time, arrived) == pytest.approx(by_packets[:2], abs=0.025)
    assert (air, joules) == pytest.approx(by_packets[2:4], rel=0.08)
    assert air <= 1
    if in_time > 0.5:
        assert latency == pytest.approx(by_packets[4], rel=0.35, abs=0.015)
