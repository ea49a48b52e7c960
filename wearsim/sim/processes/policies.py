"""Power policies: which nodes sleep. Imputation covers for them, which turns it into battery life."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wearsim.errors import position
from wearsim.plugins import create
from wearsim.scenario import policies as settings
from wearsim.sim.engine.calendar import SECOND, Ticks, ticks
from wearsim.sim.prepare.set_accuracy import SetAccuracy

Awake = NDArray[np.bool_]


@dataclass(frozen=True)
class Situation:
    """What a policy decides on. The functions tell how things stand now; call only those you need."""

    nodes: tuple[str, ...]
    times: NDArray[np.float64]
    """When each of the windows to be decided starts, in seconds since the start of the run."""
    step: float
    """Seconds from one window to the next."""
    up: Callable[[], NDArray[np.bool_]]
    """By node: whether it could report if it were awake."""
    charge: Callable[[], NDArray[np.float64]]
    """By node: its state of charge, from 0 to 1."""
    confidence: Callable[[], float | None]
    """The probability of the latest answer: 0 if there was none, None while the gateway is off."""
    charged_to: Callable[[float], NDArray[np.bool_]]
    """By node: whether its state of charge is at least that. It keeps a run much faster than `charge` does."""


class Policy(ABC):
    """Your own policy. Give an instance as `policy`, or install it under `wearsim.policies`."""

    interval: float | None = None
    """Seconds between decisions. None suits a schedule, which is then asked about many hours at once."""

    @abstractmethod
    def awake(self, situation: Situation) -> Awake:
        """Which nodes are awake, shaped (node,) or (window, node). While none is, the last answer holds."""


class _Subset(Policy):
    def __init__(self, chosen: tuple[str, ...] | None) -> None:
        self.chosen = chosen

    def awake(self, situation: Situation) -> Awake:
        nodes = situation.nodes
        awake = np.zeros(len(nodes), bool)
        awake[[position(name, nodes, "node", "policy.nodes") for name in self.chosen or nodes]] = True
        return awake


class _Rotate(Policy):
    def __init__(self, rule: settings.Rotate) -> None:
        self.rule = rule

    def awake(self, situation: Situation) -> Awake:
        nodes = np.arange(len(situation.nodes))
        by_turn: Awake = (nodes - nodes[:, None]) % len(nodes) < self.rule.awake
        # A turn shorter than the time between sensed windows could fall to the same nodes every time.
        turn = ticks(max(self.rule.turn, self.rule.sense_every * situation.step))
        middles: Ticks = np.rint((situation.times + situation.step / 2) * SECOND).astype(np.int64)
        return by_turn[middles // turn % len(nodes)]


class _ChargeOrder:
    """The nodes in order of their charge. That moves slowly, so it is read only every half hour."""

    _HOLDS = 1800

    def __init__(self) -> None:
        self._order: list[int] = []
        self._read_at = -np.inf

    def fullest(self, situation: Situation, among: Awake, count: int) -> Awake:
        if situation.times[0] >= self._read_at + self._HOLDS:
            self._order = np.argsort(-situation.charge(), kind="stable").tolist()
            self._read_at = situation.times[0]
        fullest, allowed = np.zeros(len(among), bool), among.tolist()
        for node in [node for node in self._order if allowed[node]][:count]:
            fullest[node] = True
        return fullest


class _Shed(Policy):
    def __init__(self, rule: settings.Shed) -> None:
        self.rule, self.interval, self.ranking = rule, rule.interval, _ChargeOrder()

    def awake(self, situation: Situation) -> Awake:
        charged, up = situation.charged_to(self.rule.below), situation.up()
        if (short := self.rule.keep - np.count_nonzero(charged & up)) <= 0:
            return charged
        return charged | self.ranking.fullest(situation, up & ~charged, int(short))


class _WakeWhenUnsure(Policy):
    def __init__(self, rule: settings.WakeWhenUnsure) -> None:
        self.rule, self.interval, self.ranking = rule, rule.interval, _ChargeOrder()

    def awake(self, situation: Situation) -> Awake:
        confidence = situation.confidence()
        if confidence is not None and confidence < self.rule.confidence:
            return np.ones(len(situation.nodes), bool)
        return self.ranking.fullest(situation, situation.up(), self.rule.awake)


class _Fewest(Policy):
    """Each node has a price that rises as it drains, and the cheapest of the sets that are accurate enough is awake."""

    _DEARER = 20  # by a factor of e for each twentieth of its charge

    def __init__(self, rule: settings.Fewest, known: SetAccuracy) -> None:
        self.within, self.interval = rule.within, rule.interval
        order = np.argsort(-known.accuracy, kind="stable")
        self.sets, self.accuracy = known.sets[order], known.accuracy[order]

    def awake(self, situation: Situation) -> Awake:
        up = situation.up()
        if not (possible := ~(self.sets & ~up).any(axis=1)).any():
            return np.ones_like(up)
        sets = self.sets[possible & (self.accuracy >= self.accuracy[possible].max() - self.within)]
        cheapest: Awake = sets[(sets @ np.exp(-self._DEARER * situation.charge())).argmin()]
        return cheapest


def policy(rule: settings.PolicySettings, set_accuracy: Callable[[], SetAccuracy]) -> Policy:
    match rule:
        case settings.AllOn():
            return _Subset(None)
        case settings.Subset():
            return _Subset(rule.nodes)
        case settings.Rotate():
            return _Rotate(rule)
        case settings.Shed():
            return _Shed(rule)
        case settings.WakeWhenUnsure():
            return _WakeWhenUnsure(rule)
        case settings.Fewest():
            return _Fewest(rule, set_accuracy())
    # A copy, so that what it remembers of one run does not reach the next.
    return copy.deepcopy(create("policies", rule.use, Policy, "policy", rule.options))  # type: ignore[type-abstract]
