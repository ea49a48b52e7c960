"""A study file: a scenario, what to vary in it, how often to run each design, and what to ask of the runs."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from wearsim.errors import fold
from wearsim.scenario import loader
from wearsim.scenario.fields import LISTED, Count, Fraction, Name, Names, Whole
from wearsim.scenario.question import Changes, Question, Varied, load_question
from wearsim.scenario.section import KeyProblem, Section, default


def _directions(given: Any) -> Any:
    if isinstance(given, dict):
        return {metric: None if way is None else fold(way) for metric, way in given.items()}
    metrics = given if isinstance(given, list) else str(given).split(",")
    return dict.fromkeys(map(str, metrics))


class Replications(Section):
    """How often each design runs. A single number is short for `at_least` and `at_most` alike."""

    at_least: Count = default(10)
    """The first round. A spread that is judged from fewer than ten runs stops the study too soon."""
    at_most: Count = default(200)
    """Where to give up."""
    until: dict[Name, Name] = default({})
    """For each metric, the half-width that its intervals must come down to."""
    of: Literal["all", "differences"] = "all"
    """Whether that holds for the means too, or only for the differences from the baseline."""

    @classmethod
    def expand(cls, shorthand: Any) -> Any:
        return {"at_least": shorthand, "at_most": shorthand}

    @model_validator(mode="after")
    def _can_stop(self) -> Self:
        if self.at_most < self.at_least:
            raise KeyProblem("at_most", f"must not be below at_least, which is {self.at_least}")
        if self.at_most > self.at_least and not self.until:
            raise ValueError("give one number, or say when to stop, as in 'until: {qos: 0.5 %}'")
        if self.until and self.at_least < 2:
            raise KeyProblem("at_least", "must be 2 or more, since one run gives no interval")
        return self


class _Points(Section):
    points: Count = default(64)
    """How many."""
    over: Annotated[Varied, Field(min_length=1, max_length=100)]
    """For each dotted key, a range or a list."""
    seed: Whole = default(0)
    """Decides the points."""


class Sample(_Points):
    """Designs spread evenly over several ranges at once."""

    method: Literal["sobol", "halton", "latin"] = "sobol"


class Sensitivity(_Points):
    """Which inputs matter most. With k inputs, a point takes k + 2 designs (Sobol) or k + 1 (Morris)."""

    method: Literal["sobol", "morris"] = "sobol"

    @model_validator(mode="after")
    def _enough(self) -> Self:
        if len(self.over) < 2:
            raise KeyProblem("over", "needs two inputs or more to rank")
        if self.points < 4:
            raise KeyProblem("points", "must be 4 or more")
        if self.method == "sobol" and self.points.bit_count() != 1:
            raise KeyProblem(
                "points", f"Sobol's method needs a power of two, such as {2 ** self.points.bit_length()}"
            )
        return self


class Goal(Section):
    """The smallest or largest value of a varied key at which a metric is good enough."""

    smallest: Name | None = None
    """A key under `vary`."""
    largest: Name | None = None
    """A key under `vary`."""
    figure: Name = "qos"
    """What must be good enough."""
    at_least: Name | None = None
    """Its lowest good value."""
    at_most: Name | None = None
    """Its highest good value."""
    share: Annotated[Fraction, Field(gt=0, lt=1)] | None = None
    """The share of runs in which it must be so. By default the goal is about the mean."""

    @model_validator(mode="after")
    def _one_of_each(self) -> Self:
        for one, other in (("smallest", "largest"), ("at_least", "at_most")):
            if (getattr(self, one) is None) == (getattr(self, other) is None):
                raise ValueError(f"give either '{one}' or '{other}'")
        return self


class Study(Question):
    """A study. Its designs are all combinations of `variants`, `together`, `vary` and `sample`."""

    variants: dict[Name, Changes] = default({})
    """Named sets of changes."""
    together: Annotated[tuple[Annotated[Varied, Field(min_length=1)], ...], LISTED] = ()
    """Groups of keys that move in lockstep."""
    vary: Varied = default({})
    """Keys whose values form a grid."""
    sample: Sample | None = None
    sensitivity: Sensitivity | None = None
    baseline: Any = None
    """The design that the others are compared with: a variant's name, or keys and values. By default the first."""
    trainings: Count = default(1)
    """How many models, from different training seeds, each design runs with for each wearer."""
    replications: Replications = default(10)
    figures: Annotated[Names, Field(min_length=1, max_length=100)] | None = None
    """The columns of `runs.csv` to compare."""
    pareto: Annotated[dict[Name, Literal["max", "min"] | None], BeforeValidator(_directions)] = default({})
    """Metrics or varied keys to trade against each other, each with `max` or `min` where that is not plain."""
    goal: Goal | None = None

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.sensitivity and (self.variants or self.together or self.vary or self.sample):
            raise KeyProblem("sensitivity", "makes its own designs; list all that varies under its 'over'")
        if len(self.pareto) == 1:
            raise KeyProblem("pareto", "needs two figures or more")
        if self.require and not self.pareto:
            raise KeyProblem("require", "limits the front, so it needs 'pareto'")
        if self.goal and self.replications.until:
            raise KeyProblem("goal", "needs a fixed number of replications for its confidence to hold")
        return self


def load_study(
    source: loader.Source, overrides: Mapping[str, Any] | None = None, *, assignments: Iterable[str] = ()
) -> Study:
    """From a file, a bundled name or a mapping. A change that names no key of a study goes to its scenario."""
    return load_question(Study, source, overrides, assignments)
