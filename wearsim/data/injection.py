"""Putting a scenario's faults into windows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wearsim.data.dataset import Channel
from wearsim.data.faults import Fault, Readings, Swapped, Values, fault
from wearsim.data.limits import MAX_MAGNITUDE
from wearsim.data.rotation import triads
from wearsim.data.selection import nodes_of
from wearsim.errors import SettingError, position
from wearsim.scenario.faults import FaultSettings, SwappedFault, TurnedFault
from wearsim.scenario.schema import Scenario
from wearsim.seeds import stream

MOST_TYPICAL = 1000
_NOISES = 251


class NodeFault(NamedTuple):
    node: str
    fault: Fault
    settings: FaultSettings
    owner: str  # the node whose list it is in, which for one side of a swap is the other
    key: str


def faults_of(scenario: Scenario, channels: Sequence[Channel]) -> Iterator[NodeFault]:
    for node in nodes_of(channels):
        for index, rule in enumerate(scenario.node(node).faults):
            key, other = f"nodes.{node}.faults.{index}", ""
            if isinstance(rule, TurnedFault) and not triads(channels, node):
                raise SettingError(key, f"{node} has no signal with three axes to turn")
            if isinstance(rule, SwappedFault):
                other = _partner(channels, node, rule.node, key)
                yield NodeFault(other, Swapped(node), rule, node, key)
            yield NodeFault(node, fault(rule, other, key), rule, node, key)


def alike(channels: Sequence[Channel], node: str) -> list[str]:
    """The other nodes that have the same signals, starting with the next."""
    nodes = nodes_of(channels)
    signals = {name: [channel.signal for channel in channels if channel.node == name] for name in nodes}
    after = nodes.index(node) + 1
    return [name for name in (*nodes[after:], *nodes[: after - 1]) if signals[name] == signals[node]]


def _partner(channels: Sequence[Channel], node: str, named: str | None, key: str) -> str:
    others, nodes = alike(channels, node), nodes_of(channels)
    twins = [name for name in others if name.replace("left", "right") == node.replace("left", "right")]
    partner = (
        nodes[position(named, nodes, "node", f"{key}.node")] if named else next(iter(twins + others), "")
    )
    if partner not in others:
        raise SettingError(key, f"{node} can only be swapped with another node that has the same signals")
    return partner


class Injector:
    """`typical` are up to `MOST_TYPICAL` sound windows, which give each signal's scale."""

    def __init__(self, channels: Sequence[Channel], typical: Values) -> None:
        self._channels, self._typical = channels, typical
        self.columns = {
            node: np.flatnonzero([channel.node == node for channel in channels])
            for node in nodes_of(channels)
        }
        self._scales = np.empty((3, len(channels), 1), np.float32)
        for channel in dict.fromkeys(channels):
            own = typical[:, columns := [each == channel for each in channels]].astype(float)
            own = own[own.any(axis=(1, 2))] if own.any() else own  # a gap holds zeros
            at_rest = np.median(np.linalg.norm(own.mean(axis=2), axis=1))
            spread, rms = own.var(axis=(0, 2)).mean() ** 0.5, np.square(own).mean() ** 0.5
            self._scales[:, columns] = np.array([spread, rms, at_rest])[:, None, None]
        self._noise = stream(0, "faults", "noise").standard_normal((_NOISES, *typical.shape[1:]), np.float32)

    def inject(
        self,
        windows: Values,
        cases: NDArray[np.int64],
        faults: Sequence[tuple[str, Fault, float, int | NDArray[np.int64]]],
    ) -> Values:
        """A copy of `windows` with each fault in turn: its node, itself, its progress, and its spell's number."""
        faulty = windows.copy()
        for node, own, progress, spell in faults:
            columns = self.columns[node]
            onset = self._typical[(np.atleast_1d(spell) * 7919 + 101) % len(self._typical)][:, columns, -1:]
            readings = Readings(
                faulty[:, columns],
                tuple(self._channels[column].signal for column in columns.tolist()),
                spread=self._scales[0, columns],
                rms=self._scales[1, columns],
                at_rest=self._scales[2, columns],
                noise=self._noise[np.ix_(cases % _NOISES, columns)],
                onset=onset,
                progress=np.array(progress, np.float32),
                of_node=lambda other: windows[:, self.columns[other]],
            )
            values = np.asarray(own.apply(readings))
            if values.shape != readings.values.shape or np.isnan(values).any():
                raise SettingError(
                    f"nodes.{node}.faults",
                    f"apply must give numbers shaped {readings.values.shape}, with no NaN",
                )
            faulty[:, columns] = values.clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
        return faulty


def typical_of(count: int) -> NDArray[np.int64]:
    """Which of that many windows an `Injector` is given."""
    return np.arange(0, count, -(-count // MOST_TYPICAL))
