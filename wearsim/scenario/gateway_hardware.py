"""The sections that describe the gateway's electronics: its processor and its link to experts."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from wearsim.errors import fold, unknown
from wearsim.scenario.fields import (
    Count,
    Delay,
    Energy,
    Frequency,
    Key,
    Name,
    NameOrFile,
    Names,
    Power,
    Speed,
)
from wearsim.scenario.section import Section, ShapedLike, ShortForm, default, switchable
from wearsim.scenario.tree import Text

_IMPUTERS = ("cam", "gain", "mean", "zero", "custom")
OPERATIONS = ("classify", "check", "retrain", "select", *(f"impute.{imputer}" for imputer in _IMPUTERS))


def _operation(name: str) -> str:
    if (dotted := fold(name).replace("_", ".")) not in OPERATIONS:
        raise ValueError(unknown("operation", name, OPERATIONS))
    return dotted


def _imputers_by_name(given: Any) -> Any:
    """`impute: {cam: ...}`, which is what a dotted override makes, stands for `impute.cam`."""
    if not isinstance(given, dict):
        return given
    flat: dict[str, Any] = {}
    for name, cost in given.items():
        nested = fold(name) == "impute" and isinstance(cost, dict)
        named = {f"impute.{imputer}": each for imputer, each in cost.items()} if nested else {name: cost}
        if twice := {fold(key.replace(".", "_")) for key in flat} & {
            fold(key.replace(".", "_")) for key in named
        }:
            raise ValueError(f"{_operation(twice.pop())} is given twice")
        flat |= named
    return flat


def _imputers_nested(given: Any) -> Any:
    """The other way round, so that every spelling merges with every other."""
    if not isinstance(flat := _imputers_by_name(given), dict):
        return given
    named = {
        name: fold(name)[len("impute.") :] for name in flat if fold(name).startswith(("impute.", "impute_"))
    }
    imputers = {
        Text.at(named[name], name.origin) if isinstance(name, Text) else named[name]: flat[name]
        for name in named
    }
    return {name: flat[name] for name in flat if name not in named} | (
        {"impute": imputers} if imputers else {}
    )


class OperationCost(Section):
    """What one operation was measured to cost. A single value is its energy."""

    energy: Energy | None = None
    """Energy above idle."""
    energy_per_mb: Energy | None = None
    """Energy above idle for each MB of an imputer's stored size, in place of `energy`."""
    time: Delay | None = None
    """Run time."""

    @classmethod
    def expand(cls, shorthand: Any) -> Any:
        return {"energy": shorthand}

    @classmethod
    def displaces(cls, old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterable[str]:
        either = {"energy", "energy_per_mb"}
        return either if either & new.keys() else ()


class _Operations(Section):
    """The keys of `operations` while they are nested."""

    classify: OperationCost
    check: OperationCost
    retrain: OperationCost
    select: OperationCost
    impute: dict[Name, OperationCost]


class UploadParameters(Section):
    """A radio that reaches the experts."""

    power: Power | None = None
    """Power above idle while sending."""
    bytes_per_second: Speed | None = None
    """Throughput."""
    promotion: Delay | None = None
    """The time that the resting radio takes to connect."""
    promotion_power: Power | None = None
    """Power above idle meanwhile."""
    tail: Delay | None = None
    """How long the radio stays up after an upload. The next one within this time needs no promotion."""
    tail_power: Power | None = None
    """Power above idle meanwhile."""


class Upload(UploadParameters):
    """The gateway's link to experts. A single value is its network."""

    network: NameOrFile | None = None
    """`lte`, `wifi` or a profile file. By default the one in the gateway's profile, or else `lte`."""

    @classmethod
    def expand(cls, shorthand: Any) -> Any:
        return {"network": shorthand}


class GatewayCosts(Section):
    """The gateway's figures that a scenario may replace."""

    operations: (
        Annotated[
            dict[Annotated[Name, AfterValidator(_operation)], OperationCost],
            BeforeValidator(_imputers_by_name),
            ShortForm(_imputers_nested),
            ShapedLike(_Operations),
        ]
        | None
    ) = None
    """Measured costs by operation, such as `classify: 2 mJ`. They replace the modelled ones."""
    upload: Upload | None = None
    """What it costs to send a query."""


class Suspend(Section):
    """The gateway sleeps between windows, while its radio gathers them."""

    batch: Annotated[Count, Field(le=10_000)] = default(1)
    """It wakes once for this many windows, and so answers the earlier ones late."""
    power: Power | None = None
    """Its power while suspended. By default the profile's, as are the next two."""
    wake_energy: Energy | None = None
    """Of one resume and the return to suspend."""
    wake_time: Delay | None = None
    """The time for both."""


class GatewayElectronics(GatewayCosts):
    """The keys of the gateway that decide what its work costs."""

    hardware: NameOrFile = "odroid-xu3"
    """`odroid-xu3` (two of its rails), `odroid-xu3-board`, `pixel-4a`, `pixel-8`, `ticwatch-pro`, or a file."""
    cluster: Key | None = None
    """The cores that do the work. By default the profile's: on the XU3 `a7`, beside which it has `a15`."""
    frequency: Frequency | None = None
    """One of the cluster's operating points. By default the profile's: 600 MHz on the XU3."""
    rails: Names | None = None
    """The rails that the battery feeds. By default the profile's: the cluster's and `memory` on the XU3."""
    base_load: Power = default("0 W")
    """Power that the rails leave out, such as regulators and storage."""
    suspend: Annotated[Suspend | Literal[False] | None, *switchable(Suspend)] = None
    """By default it suspends between windows if its profile can and that saves energy."""
