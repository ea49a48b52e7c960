"""The `policy` section: which nodes sleep, and when."""

from typing import Annotated, Literal

from wearsim.scenario.dropouts import Custom
from wearsim.scenario.fields import Count, Duration, Fraction, Names
from wearsim.scenario.section import AS_ITS_KIND, Section, by_kind, default


class _Sensing(Section):
    sense_every: Count = default(1)
    """Sense only every nth window; the gateway holds its answer in between."""


class AllOn(_Sensing):
    """Every node is awake."""

    kind: Literal["all_on"] = "all_on"


class Subset(_Sensing):
    """A fixed set of nodes is awake."""

    kind: Literal["subset"] = "subset"
    nodes: Names
    """The nodes that are awake."""


class Rotate(_Sensing):
    """Nodes take turns."""

    kind: Literal["rotate"] = "rotate"
    awake: Count = default(2)
    """How many are awake at a time."""
    turn: Duration = default("10 min")
    """Time until the next ones take over."""


class Shed(_Sensing):
    """Nodes that are low on charge sleep."""

    kind: Literal["shed"] = "shed"
    below: Fraction = default("30 %")
    """The state of charge under which a node sleeps."""
    keep: Count = default(2)
    """The fullest nodes, up to this many, stay awake however low they are."""
    interval: Duration = default("1 min")
    """Time between decisions."""


class WakeWhenUnsure(_Sensing):
    """The fullest nodes are awake, and the others join them while the classifier is unsure."""

    kind: Literal["wake_when_unsure"] = "wake_when_unsure"
    awake: Count = default(2)
    """How many are awake while the classifier is sure."""
    confidence: Fraction = default("70 %")
    """The classifier is unsure when the probability of its latest answer is below this."""
    interval: Duration = default("1 min")
    """Time between decisions."""


class Fewest(_Sensing):
    """As few nodes are awake as keep the accuracy, and the fuller ones for longer."""

    kind: Literal["fewest"] = "fewest"
    within: Fraction = default("1 %")
    """How much less accurate than the best set of nodes a set may be, on a sample of the training windows."""
    interval: Duration = default("30 min")
    """Time between decisions."""


class CustomPolicy(Custom, _Sensing):
    """Your own `wearsim.Policy`."""


PolicySettings = Annotated[
    AllOn | Subset | Rotate | Shed | WakeWhenUnsure | Fewest | CustomPolicy,
    by_kind(AllOn, Subset, Rotate, Shed, WakeWhenUnsure, Fewest, CustomPolicy, default="all_on"),
    AS_ITS_KIND,
]
