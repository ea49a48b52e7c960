"""A file for `wearsim optimise`: what may be chosen, what to make best, and what must hold."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from wearsim.scenario import loader
from wearsim.scenario.fields import Count, Fraction, Name, Number, Whole
from wearsim.scenario.question import MOST_RUNS, Question, Varied, load_question
from wearsim.scenario.section import Section, default


class Objective(Section):
    """How a figure is taken over wearers."""

    wearers: Annotated[Fraction, Field(gt=0, le=1)] | None = None
    """The value that this share of wearers reach. By default the mean."""


def _by_figure(given: Any) -> Any:
    if isinstance(given, dict):
        return {figure: how or {} for figure, how in given.items()}
    objectives: dict[Any, Any] = {}
    for item in given if isinstance(given, list) else str(given).split(","):
        if isinstance(item, list):
            raise ValueError("expected names of figures, not a list within the list")
        objectives |= _by_figure(item) if isinstance(item, dict) else {item: {}}
    return objectives


Objectives = Annotated[dict[Name, Objective], BeforeValidator(_by_figure), Field(max_length=4)]


class Prices(Section):
    """The user's own prices, in any one currency."""

    node: Number = default(0)
    """Of each node that is worn, beyond its parts."""
    battery_mah: Number = default(0)
    """Of each mAh in a worn node's battery."""
    parts: dict[Name, Number] = default({})
    """Of each sensor, radio, battery preset or gateway, by the name that a scenario gives it."""
    label: Number | None = None
    """Of each answer from an expert. By default each expert's own `cost`."""


class Problem(Question):
    """A search for a design."""

    choose: Annotated[Varied, Field(min_length=1, max_length=50)]
    """For each dotted key, a list or a range. `worn` chooses among the nodes."""
    minimise: Objectives = default({})
    """Figures to make small."""
    maximise: Objectives = default({})
    """Figures to make large."""
    prices: Prices | None = None
    runs: Annotated[Count, Field(le=MOST_RUNS)] = default(1000)
    """The most runs to spend in all."""
    replications: Annotated[Count, Field(le=1000)] | None = None
    """The runs on each wearer by which a design is judged."""
    confirm: Annotated[Count, Field(ge=2, le=1000)] | None = None
    """The runs on each wearer, with fresh seeds, by which the answer is confirmed."""
    seed: Whole | None = None
    """Decides the designs that are tried and the runs' seeds. By default the scenario's."""

    @model_validator(mode="after")
    def _has_an_aim(self) -> Self:
        if not self.minimise and not self.maximise:
            raise ValueError("give a figure to 'minimise' or to 'maximise'")
        return self


def load_problem(
    source: loader.Source, overrides: Mapping[str, Any] | None = None, *, assignments: Iterable[str] = ()
) -> Problem:
    """From a file or a mapping. A change that names no key of a problem goes to its scenario."""
    return load_question(Problem, source, overrides, assignments)
