"""A node's `faults`: it goes on sending, but what it sends is wrong."""

from typing import Annotated, Literal

from wearsim.scenario.dropouts import Custom, Dropouts
from wearsim.scenario.fields import LISTED, Angle, Duration, Name, Number
from wearsim.scenario.section import AS_ITS_KIND, Section, by_kind, default


class _Scheduled(Section):
    schedule: Dropouts = ()
    """When it holds, given like dropouts. By default for the whole run."""


class StuckFault(_Scheduled):
    """Every sample repeats one reading."""

    kind: Literal["stuck"] = "stuck"


class NoiseFault(_Scheduled):
    """White noise is added."""

    kind: Literal["noise"] = "noise"
    size: Number = default(1)
    """Its standard deviation, in those of the signal over the wearer's recordings."""


class BiasFault(_Scheduled):
    """Every channel reads too high."""

    kind: Literal["bias"] = "bias"
    size: Number = default(1)
    """In standard deviations of the signal."""


class DriftFault(_Scheduled):
    """A bias that grows from the start of each spell, and then stays."""

    kind: Literal["drift"] = "drift"
    size: Number = default(2)
    """What it grows to, in standard deviations of the signal."""
    over: Duration = default("1 h")
    """How long that takes."""


class GainFault(_Scheduled):
    """Every reading is multiplied, as with a wrong range."""

    kind: Literal["gain"] = "gain"
    factor: Number = default(2)
    """By how much."""


class ClippingFault(_Scheduled):
    """Readings saturate."""

    kind: Literal["clipping"] = "clipping"
    limit: Number = default(1)
    """The largest reading either way, as a multiple of the signal's root mean square."""


class TurnedFault(_Scheduled):
    """The node is worn turned."""

    kind: Literal["turned"] = "turned"
    angle: Angle = default("90 deg")
    """By how much."""
    axis: Literal["x", "y", "z"] = "z"
    """About which of the sensor's axes."""


class SwappedFault(_Scheduled):
    """It has changed places with another node, which makes both faulty."""

    kind: Literal["swapped"] = "swapped"
    node: Name | None = None
    """The other one. By default its twin on the other side of the body, or else the next with the same signals."""


class OffBodyFault(_Scheduled):
    """It lies still on a table, and goes on sending."""

    kind: Literal["off_body"] = "off_body"


class CustomFault(Custom, _Scheduled):
    """Your own `wearsim.Fault`."""


FaultSettings = (
    StuckFault | NoiseFault | BiasFault | DriftFault | GainFault | ClippingFault | TurnedFault | SwappedFault
    | OffBodyFault | CustomFault
)  # fmt: skip
Faults = Annotated[
    tuple[Annotated[FaultSettings, by_kind(*FaultSettings.__args__), AS_ITS_KIND], ...], LISTED
]
