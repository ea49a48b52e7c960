"""The ways in which a node can drop out."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import model_validator

from wearsim.scenario.fields import LISTED, Delay, Duration, File, NameOrObject, Names
from wearsim.scenario.power import Schedule
from wearsim.scenario.section import AS_ITS_KIND, Section, by_kind, default


class DailyDropout(Schedule):
    """Down during the same hours each day."""

    kind: Literal["daily"] = "daily"


class RandomDropout(Section):
    """Up and down by turns, for exponentially distributed times."""

    kind: Literal["random"] = "random"
    mean_up: Duration
    """Mean time between dropouts."""
    mean_down: Duration
    """Mean length of a dropout."""


class OneDropout(Section):
    """Down once."""

    kind: Literal["once"] = "once"
    at: Delay
    """Time since the start of the run."""
    duration: Duration
    """How long it lasts."""


class FailureDropout(Section):
    """Down for good, at a given time or a random one."""

    kind: Literal["failure"] = "failure"
    at: Delay | None = None
    """Time since the start of the run."""
    mean_life: Duration | None = None
    """The mean of an exponentially distributed time."""

    @model_validator(mode="after")
    def _one_time(self) -> Self:
        if (self.at is None) == (self.mean_life is None):
            raise ValueError("give either 'at' or 'mean_life'")
        return self


class TraceDropout(Section):
    """Dropouts replayed from a file."""

    kind: Literal["trace"] = "trace"
    path: File
    """A CSV file with the start and end of each, since the start of the run, and optionally its node."""


class Custom(Section):
    """Your own code."""

    kind: Literal["custom"] = "custom"
    use: NameOrObject
    """The name of an installed entry point or, in Python, the object."""
    options: dict[str, Any] = default({})
    """Keyword arguments for the entry point. Values from YAML arrive as text."""

    @classmethod
    def displaces(cls, old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterable[str]:
        return ["options"] if "use" in old and new.get("use", old["use"]) != old["use"] else []


Dropout = Annotated[
    DailyDropout | RandomDropout | OneDropout | FailureDropout | TraceDropout | Custom,
    by_kind(DailyDropout, RandomDropout, OneDropout, FailureDropout, TraceDropout, Custom),
    AS_ITS_KIND,
]
Dropouts = Annotated[tuple[Dropout, ...], LISTED]


class Outage(Section):
    """Dropouts that take several nodes at once."""

    nodes: Names | None = None
    """By default all."""
    dropouts: Dropouts
    """When they happen."""
    cause: Literal["out_of_range", "power"] = "out_of_range"
    """Whether the nodes lose the gateway and go on sensing, or are switched off. A `failure` is always for good."""
