"""The `learning` section: when the gateway asks for labels, whom, and what it may spend."""

import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from wearsim.scenario.fields import (
    LISTED,
    Count,
    Days,
    Delay,
    Duration,
    Fraction,
    Hours,
    Name,
    NameOrObject,
    Names,
    Number,
    Whole,
    measured_in,
)
from wearsim.scenario.section import AS_ITS_KIND, KeyProblem, Section, by_kind, default

Z95 = 1.6448536269514722  # the standard normal's 95th percentile
STRATEGIES = ("medoids", "diverse", "entropy", "margin", "committee", "random")
_DISTRIBUTIONS = ({"fixed"}, {"mean"}, {"median", "p95"})


class Latency(Section):
    """The working time that an expert needs for a query. A single time is short for `fixed`."""

    fixed: Delay | None = None
    """Always this long."""
    mean: Duration | None = None
    """Exponentially distributed."""
    median: Duration | None = None
    """Log-normally distributed, together with `p95`."""
    p95: Duration | None = None
    """The 95th percentile."""

    @classmethod
    def expand(cls, shorthand: Any) -> Any:
        return {"fixed": shorthand}

    @classmethod
    def displaces(cls, old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterable[str]:
        return [key for keys in _DISTRIBUTIONS if new and keys.isdisjoint(new) for key in keys]

    @model_validator(mode="after")
    def _one_distribution(self) -> Self:
        given = {key for key, value in self if value is not None}
        if given not in _DISTRIBUTIONS:
            raise ValueError("give one time, or 'mean', or 'median' and 'p95'")
        if self.median and self.p95 and self.p95 < self.median:
            raise KeyProblem("p95", "must be at least the median")
        return self


class ExpertAvailability(Section):
    """The keys that every expert has. All experts are simulated."""

    cost: Number = default(1)
    """The price of an answer, in any currency."""
    latency: Latency = default("5 min")
    """Working time for a query. Time in the queue and off duty comes on top."""
    capacity: Annotated[Count, Field(le=1000)] = default(1)
    """How many queries it works on at once."""
    hours: Annotated[tuple[Hours, ...], LISTED, Field(min_length=1)] = default("00:00-24:00")
    """When it is on duty. Work pauses in between."""
    days: Days = default("mon-sun")
    """The days on which those hours begin."""
    per_day: Whole | None = None
    """The most queries that it takes up in a calendar day; the rest wait."""
    no_answer: Fraction = default("0 %")
    """The chance that it gives up on a query, for no charge."""
    timeout: Duration | None = None
    """How long a query waits for this expert before it goes to the next."""


class PerfectExpert(ExpertAvailability):
    """Knows the truth, but for slips."""

    kind: Literal["perfect"] = "perfect"
    error: Fraction = default("0 %")
    """The chance of a wrong label."""


class RatedExpert(ExpertAvailability):
    """Right as often as its rating says, such as the wearer."""

    kind: Literal["rated"] = "rated"
    accuracy: Fraction = default("90 %")
    """The chance of the right label, for activities that `confusion` does not list."""
    confusion: dict[Name, dict[Name, Fraction]] = default({})
    """For a true activity, the chance of each answer. What is left over goes to the right one."""

    @model_validator(mode="after")
    def _rows_are_chances(self) -> Self:
        for activity, row in self.confusion.items():
            if sum(row.values()) > 1 + 1e-6:
                raise KeyProblem(f"confusion.{activity}", "the chances add up to more than 100 %")
        return self


class NodeExpert(ExpertAvailability):
    """The keys of an expert that is a classifier on a body node."""

    node: Name
    """The node that it runs on. It is away when that node is, and pays from its battery."""
    latency: Latency = default("1 s")
    """Working time for a query."""


class ImperfectExpert(NodeExpert):
    """A classifier on a node that has seen few examples of each activity."""

    kind: Literal["imperfect"] = "imperfect"
    share: Annotated[Fraction, Field(gt=0)] = default("30 %")
    """The share of the experts' examples that it has seen."""


class OnDemandExpert(NodeExpert):
    """A classifier on a node that knows some activities well. These are asked first, all together."""

    kind: Literal["on_demand"] = "on_demand"
    knows: Names
    """The activities that it knows well."""
    cost: Number = default(0)
    """The price of an answer."""


ExpertSettings = Annotated[
    PerfectExpert | RatedExpert | ImperfectExpert | OnDemandExpert,
    by_kind(PerfectExpert, RatedExpert, ImperfectExpert, OnDemandExpert, default="perfect"),
    AS_ITS_KIND,
]


class Budget(Section):
    """What may be spent. Every limit that is given holds."""

    queries: Whole | None = None
    """Queries in the whole run."""
    cost: Number | None = None
    """Cost in the whole run."""
    queries_per_day: Whole | None = None
    """Queries in a calendar day."""
    cost_per_day: Number | None = None
    """Cost of what is asked in a calendar day."""


class Learning(Section):
    """Active learning. It is off while there are no experts."""

    experts: Annotated[dict[Name, ExpertSettings], Field(max_length=100)] = default({})
    """The experts, by name."""
    budget: Budget = default({})
    """Limits on spending."""
    batch: Annotated[Count, Field(le=1000)] | None = None
    """Queries in a round. By default 10, or a fifth of `budget.queries` if that is fewer."""
    learner: Literal["local", "paper"] = "local"
    """`local` lets each label correct the model on the windows like its own. `paper` is Co-MEAL's forest with its
    transfer from related people, and needs `gateway.classifier: forest`."""
    strategy: NameOrObject = "medoids"
    """How queries are chosen: `medoids`, `diverse`, `entropy`, `margin`, `committee`, `random`, or your own."""
    threshold: Fraction = default("5 %")
    """The learner asks while its uncertainty about any activity is above this."""
    thresholds: dict[Name, Fraction] = default({})
    """Other thresholds for the named activities."""
    expert_threshold: Fraction = default("20 %")
    """An answer whose uncertainty is above this goes on to another expert."""
    routing: Literal["cheapest", "deadline"] = "cheapest"
    """Ask the cheapest confident expert, or the cheapest one that is expected to answer by `deadline`."""
    deadline: Duration = default("1 h")
    """For `routing: deadline`, counted from the query's start."""
    expiry: Duration = default("4 d")
    """A query that has no answer by then is withdrawn."""
    collaborate: bool = True
    """Experts that are classifiers learn from the labels that others give."""
    interval: Annotated[float, *measured_in("duration", 1, 86400 * 365)] = default("1 h")
    """How often the learner considers a new round."""
    memory: Duration = default("6 h")
    """How long the gateway keeps a window that it might ask about."""
    refit_after: Annotated[float, *measured_in("duration", 1, 86400 * 365)] = default("1 d")
    """While a round is incomplete, the learner refits this often on the answers that it has."""

    @property
    def round_size(self) -> int:
        """A few labels go further in several rounds, as each round's answers show what to ask next."""
        return self.batch or min(math.ceil((self.budget.queries or 50) / 5), 10)
