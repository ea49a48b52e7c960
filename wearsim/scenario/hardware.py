"""The sections that describe electronics: a node's chips and the radio link.

A figure has the same key in a scenario as in a profile file. One that is left out comes from the profile.
"""

import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PlainSerializer, model_validator

from wearsim.errors import fold
from wearsim.scenario.fields import (
    DISTINCT_KEYS,
    Current,
    Decibels,
    Duration,
    Fraction,
    Frequency,
    Key,
    Microcoulombs,
    Name,
    NameOrFile,
    Number,
    Power,
    SignalLevel,
    Size,
    Speed,
    ValueSize,
    Voltage,
    Whole,
    is_yaml,
    measured_in,
)
from wearsim.scenario.section import KeyProblem, Section, ShortForm, default, switchable
from wearsim.scenario.sensors import SensorParameters
from wearsim.units import show

_INTERVAL_STEP = 1.25e-3
_USUAL_TIMEOUT, _LONGEST_TIMEOUT = 4, 32


def _whole_steps(seconds: float) -> float:
    if abs((steps := seconds / _INTERVAL_STEP) - round(steps)) > 1e-6:
        either = " or ".join(f"{1e3 * _INTERVAL_STEP * each(steps):g} ms" for each in (math.floor, math.ceil))
        raise ValueError(f"BLE counts it in steps of 1.25 ms; take {either}")
    return seconds


Interval = Annotated[
    float,
    *measured_in("duration", 0.0075, 4),
    AfterValidator(_whole_steps),
    Field(json_schema_extra={"x-step": "1.25 ms"}),
]


def _at_0_dbm(given: Any) -> Any:
    return given if isinstance(given, dict) else {"0 dBm": given}


def _packet(size: float) -> float:
    if size not in range(27, 252):
        raise ValueError("must be a whole number of bytes from 27 B to 251 B")
    return size


def _signed(level: float) -> str:
    """Keys are compared without their dashes, so `4 dBm` needs a plus sign to stand beside `-4 dBm`."""
    return ("+" if level > 0 else "") + show(level, "level")


SignedLevel = Annotated[SignalLevel, PlainSerializer(_signed, when_used="json")]


class RadioParameters(Section):
    """A BLE chip and its CPU."""

    supply: Voltage | None = None
    """Turns the node's currents into power. Its regulator is taken to be lossless."""
    sleep: Current | None = None
    """The chip's current when it does nothing."""
    tx: Annotated[dict[SignedLevel, Current], DISTINCT_KEYS, ShortForm(_at_0_dbm)] | None = None
    """The whole chip's current while sending, by transmit power. A single value is the one at 0 dBm."""
    rx: Current | None = None
    """The same while listening."""
    sensitivity: SignalLevel | None = None
    """The signal at which one bit in a thousand is wrong, on the 1M PHY."""
    phy_gain: dict[Key, Annotated[float, *measured_in("gain", -30, 30)]] | None = None
    """By how much each of its other PHYs is more sensitive."""
    event_charge: Microcoulombs | None = None
    """The charge of a connection event without data, at 0 dBm on the 1M PHY."""
    wake_charge: Microcoulombs | None = None
    """The charge of an advertisement, beside its time on air."""
    connect_charge: Microcoulombs | None = None
    """The charge of making a connection."""
    clock_drift: Fraction | None = None
    """How far its clock and the gateway's may differ, which makes it listen for longer."""
    memory: Size | None = None
    """What it can keep until it is sent."""
    connected: Current | None = None
    """Current between connection events, `sleep` included, where that is higher."""
    cpu: Current | None = None
    """Current while computing."""
    clock: Frequency | None = None
    """The CPU's clock."""
    macs_per_cycle: Speed | None = None
    """Multiply-accumulates a cycle."""
    bytes_per_cycle: Speed | None = None
    """Bytes of weights or tables read a cycle."""
    feature_size: ValueSize | None = None
    """The size of one feature as it is sent."""


class ReceiverParameters(RadioParameters):
    """A radio's profile, which also says what it does in the gateway."""

    central_charge: Microcoulombs | None = None
    """In place of `event_charge`."""
    scan_duty: Annotated[Fraction, Field(gt=0)] | None = None
    """The share of the time for which it listens for a node that it has lost."""
    connect_time: Duration | None = None


class NodeParameters(SensorParameters, RadioParameters):
    """A whole node."""

    idle: Power | None = None
    """Replaces the power that the node draws whenever it is not flat."""
    sensing: Power | None = None
    """Replaces the power of the sensor and of reading it."""


class NodeHardware(NodeParameters):
    """A radio chip and a sensor. `nrf52840-bmi160` is short for the two, and a file name for `profile`."""

    radio: NameOrFile = "nrf52840"
    """A bundled chip or a profile file."""
    sensor: NameOrFile = "bmi160"
    """A bundled sensor or a profile file."""
    profile: NameOrFile | None = None
    """A profile file of the whole node, whose figures replace those of the two."""

    @classmethod
    def expand(cls, shorthand: Any) -> Any:
        if is_yaml(shorthand):
            return {"profile": shorthand}
        radio, _, sensor = fold(shorthand).partition("_")
        if not sensor or not isinstance(shorthand, str):
            raise ValueError("expected a radio and a sensor, such as 'nrf52840-bmi160', or a profile file")
        return {"radio": radio, "sensor": sensor}

    @classmethod
    def displaces(cls, old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterable[str]:
        """A profile of the whole node would hide both of the chips that were named in its place."""
        return ["profile"] if {"radio", "sensor"} <= new.keys() else []


class NodeElectronics(Section):
    """The keys of a node that decide what a window costs it."""

    hardware: NodeHardware = default({})
    """The node's chips."""
    placement: Literal["gateway", "node"] = "gateway"
    """Where windows are encoded: `gateway` sends raw samples, `node` sends features."""
    tx_power: SignalLevel = default("0 dBm")
    """Transmit power."""
    path_loss: Decibels | None = None
    """Mean loss to the gateway. By default it follows the body location in the node's name."""


class FadingParameters(Section):
    """How deep and how slow the fades are."""

    depth: Decibels | None = None
    """Standard deviation; 7.4 dB on the default body."""
    coherence: Duration | None = None
    """The time in which the correlation falls to 5 %; 5 s on the default body."""


class Fading(FadingParameters):
    """Fading of each node's signal."""

    activities: dict[Name, Number] = default({})
    """Multiplies the depth during the named activities."""


class Link(Section):
    """The BLE connections from the nodes to the gateway, which share its one radio."""

    interval: Interval = default("50 ms")
    """Time between a node's connection events, in steps of 1.25 ms. It stretches if they do not all fit."""
    phy: Literal["1M", "2M", "S2", "S8"] = "1M"
    """1 or 2 Mbit/s, or coded for range at 500 or 125 kbit/s."""
    peripheral_latency: Annotated[Whole, Field(le=499)] = 0
    """How many events in a row a node may skip while it has nothing to send."""
    event_length: Duration | None = None
    """The most time that one node gets in an event. By default the interval."""
    timeout: Annotated[float, *measured_in("duration", 0.1, _LONGEST_TIMEOUT)] | None = None
    """The supervision timeout: the silence after which a connection is lost. By default 4 s, or as BLE requires."""
    advertising: Annotated[float, *measured_in("duration", 0.02, 10.24)] = default("375 ms")
    """Time between the advertisements of a node that has lost its connection."""
    packet: Annotated[float, *measured_in("size", 0, 1e10), AfterValidator(_packet)] = default("251 B")
    """The longest payload of a packet: 251 B, or 27 B without the data length extension."""
    deadline: Duration = default("1 s")
    """A window that has not arrived this long after it closed is missing."""
    retries: Annotated[Whole, Field(le=255)] | None = None
    """How often a packet is sent again before it, and so its window, is given up. By default it never is, as in BLE."""
    loss: Fraction = default("0 %")
    """The chance that a packet is lost whatever the signal, as through interference."""
    fading: Annotated[Fading | Literal[False], *switchable(Fading)] = default({})
    """By default with the body's figures; `false` switches it off."""
    receiver: NameOrFile = "nrf52840"
    """The gateway's radio: a bundled chip or a profile file."""
    body: NameOrFile = "right-hip"
    """Path loss by location, and fading: a bundled body or a profile file."""

    @property
    def supervision(self) -> float:
        return self.timeout or min(max(_USUAL_TIMEOUT, 1.5 * self._shortest_timeout), _LONGEST_TIMEOUT)

    @property
    def _shortest_timeout(self) -> float:
        return 2 * (1 + self.peripheral_latency) * self.interval

    @model_validator(mode="after")
    def _can_work_together(self) -> Self:
        if self.interval > self.deadline:
            raise KeyProblem("interval", "is above link.deadline, so windows would be lost for waiting alone")
        if self.event_length and self.event_length > self.interval:
            raise KeyProblem("event_length", "cannot be above link.interval")
        if self.supervision <= self._shortest_timeout:
            raise KeyProblem(
                "timeout" if self.timeout else "peripheral_latency",
                f"BLE needs a timeout above 2 × (1 + peripheral_latency) × interval = {self._shortest_timeout:g} s, "
                f"and of at most {_LONGEST_TIMEOUT} s",
            )
        return self
