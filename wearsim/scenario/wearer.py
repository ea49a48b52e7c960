"""The sections on what the wearer does, and on what changes during the run."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from wearsim.scenario.fields import LISTED, Angle, Delay, Duration, Name, Names, Number
from wearsim.scenario.power import Schedule
from wearsim.scenario.section import KeyProblem, Section, default


def _some_weight(weights: dict[str, float]) -> dict[str, float]:
    if not any(weights.values()):
        raise ValueError("give at least one activity a weight above zero")
    return weights


Weights = Annotated[dict[Name, Number], AfterValidator(_some_weight)]


class RoutinePeriod(Schedule):
    """Hours with weights of their own. Where periods overlap, the later one in the list holds."""

    weights: Weights
    """The share of time for each activity. Those not named get none."""


class Routine(Section):
    """What the wearer does. Any key but `order` makes it `shuffled`."""

    order: Literal["recorded", "shuffled"] | None = None
    """`recorded` streams the wearer's sessions as they happened, over and over, and is the default where they hold
    changes of activity. `shuffled` draws bouts at random."""
    bout: Duration | None = None
    """Mean length of a bout. By default each activity's in the recordings, or 5 min if they are clips."""
    bouts: dict[Name, Duration] = default({})
    """Mean lengths by activity, in place of `bout`."""
    spread: Annotated[Number, Field(le=2)] | None = None
    """The standard deviation of the logarithm of a bout's length. By default as in the recordings, or 0.8."""
    weights: Weights | None = None
    """The share of time for each activity outside all periods; those not named get none. By default as in the
    recordings, or equal if they are clips."""
    periods: Annotated[tuple[RoutinePeriod, ...], LISTED] = ()
    """Weights by time of day."""

    @property
    def own_keys(self) -> list[str]:
        """Those that are given and describe shuffled bouts."""
        return [key for key, value in self if key != "order" and value not in (None, (), {})]

    @model_validator(mode="after")
    def _recorded_as_it_is(self) -> Self:
        if self.order == "recorded" and self.own_keys:
            raise KeyProblem(self.own_keys[0], "has no effect with 'order: recorded'; remove one of the two")
        return self


class Turn(Section):
    """A node is turned on its strap."""

    node: Name
    """Which node."""
    angle: Angle = default("90 deg")
    """By how much."""
    axis: Literal["x", "y", "z"] = "z"
    """About which of the sensor's axes."""


class Change(Section):
    """Something that changes during the run. The learner is not told."""

    at: Delay
    """Time since the start. A change after the end still holds back its wearer, activities and nodes."""
    wearer: Name | None = None
    """Another person puts the nodes on. The model has not been trained on them either."""
    remove: Names = ()
    """Nodes that are taken away."""
    add: Names = ()
    """Nodes that are put on. One that was not removed earlier is absent from the start."""
    activities: Names = ()
    """Activities that the wearer takes up. The model has not been trained on them."""
    turn: Annotated[tuple[Turn, ...], LISTED] = ()
    """Nodes that are turned."""

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.describe():
            raise ValueError("give one of 'wearer', 'remove', 'add', 'activities' and 'turn'")
        return self

    def describe(self) -> str:
        parts = [f"new wearer {self.wearer}"] if self.wearer else []
        turned = [turn.node for turn in self.turn]
        named = {"removed": self.remove, "added": self.add, "taken up": self.activities, "turned": turned}
        return "; ".join(parts + [f"{', '.join(names)} {what}" for what, names in named.items() if names])
