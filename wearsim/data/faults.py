"""What each kind of fault does to a node's readings."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from wearsim.data.rotation import rotation
from wearsim.plugins import create
from wearsim.scenario import faults as settings

Values = NDArray[np.float32]

_NOISE_AT_REST = 0.005  # of a signal's standard deviation; assumed


@dataclass(frozen=True)
class Readings:
    """Some windows of one node. The arrays broadcast against `values`."""

    values: Values
    """(window, channel, sample), in the data's own units."""
    signals: tuple[str, ...]
    """By channel."""
    spread: Values
    """The standard deviation of each channel's signal over all windows."""
    rms: Values
    """Its root mean square."""
    at_rest: Values
    """The usual length of its mean over a window: gravity, for an accelerometer."""
    noise: Values
    """Standard normal draws, which are the same whenever a window comes again."""
    onset: Values
    """A reading of this node that stands for the last one before the fault."""
    progress: Values
    """From 0 at the start of the fault to 1 after its `ramp`."""
    of_node: Callable[[str], Values]
    """What another node senses in these windows."""

    def triads(self) -> list[slice]:
        """The signals that have three axes."""
        ends = np.cumsum([0, *(len(list(run)) for _, run in groupby(self.signals))]).tolist()
        return [slice(start, end) for start, end in pairwise(ends) if end - start == 3]


class Fault(ABC):
    """Your own fault. Put an instance in a node's `faults`, or install it under `wearsim.faults`."""

    ramp: float = 0
    """Seconds in which `progress` rises to 1."""
    uses_onset: bool = False
    """Whether `onset` should differ from one spell to the next."""

    @abstractmethod
    def apply(self, readings: Readings) -> Values:
        """What the node sends in place of `readings.values`. Each window's result depends on that window alone."""


class Stuck(Fault):
    uses_onset = True

    def apply(self, readings: Readings) -> Values:
        return np.broadcast_to(readings.onset, readings.values.shape)


@dataclass
class Noise(Fault):
    size: float

    def apply(self, readings: Readings) -> Values:
        return readings.values + self.size * readings.spread * readings.noise


@dataclass
class Bias(Fault):
    size: float | Values
    ramp: float = 0

    def apply(self, readings: Readings) -> Values:
        return readings.values + self.size * readings.spread * readings.progress


@dataclass
class WrongGain(Fault):
    factor: float

    def apply(self, readings: Readings) -> Values:
        return readings.values * self.factor


@dataclass
class Clipping(Fault):
    limit: float

    def apply(self, readings: Readings) -> Values:
        return readings.values.clip(-self.limit * readings.rms, self.limit * readings.rms)


@dataclass
class Turned(Fault):
    matrix: NDArray[np.float64]

    def apply(self, readings: Readings) -> Values:
        values = readings.values.copy()
        for axes in readings.triads():
            values[:, axes] = self.matrix @ values[:, axes]
        return values


@dataclass
class Swapped(Fault):
    node: str

    def apply(self, readings: Readings) -> Values:
        return readings.of_node(self.node)


class OffBody(Fault):
    """Face up: a field such as gravity lies along z, and a signal that averages to nothing is silent."""

    def apply(self, readings: Readings) -> Values:
        still = np.zeros_like(readings.at_rest)
        for axes in readings.triads():
            if not readings.signals[axes.start].startswith(("gyr", "lin")):
                still[axes.stop - 1] = readings.at_rest[axes.start]
        return still + _NOISE_AT_REST * readings.spread * readings.noise


def fault(rule: settings.FaultSettings, twin: str, key: str) -> Fault:
    """`twin` is the node that a swap is with."""
    match rule:
        case settings.StuckFault():
            return Stuck()
        case settings.NoiseFault():
            return Noise(rule.size)
        case settings.BiasFault():
            return Bias(rule.size)
        case settings.DriftFault():
            return Bias(rule.size, rule.over)
        case settings.GainFault():
            return WrongGain(rule.factor)
        case settings.ClippingFault():
            return Clipping(rule.limit)
        case settings.TurnedFault():
            return Turned(rotation(rule.axis, rule.angle))
        case settings.SwappedFault():
            return Swapped(twin)
        case settings.OffBodyFault():
            return OffBody()
    return copy.deepcopy(create("faults", rule.use, Fault, key, rule.options))  # type: ignore[type-abstract]
