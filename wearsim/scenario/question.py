"""What the files of a study and of a search have in common, and how either is loaded."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BeforeValidator, Field, PlainValidator, PrivateAttr, model_validator

from wearsim.errors import InputError, fold
from wearsim.scenario import loader
from wearsim.scenario.fields import Fraction, Name, Names
from wearsim.scenario.schema import Scenario
from wearsim.scenario.section import KeyProblem, Section, ShapedLike, default
from wearsim.scenario.short_forms import Shape
from wearsim.scenario.tree import Text, Tree, assign, find_key, get, in_python
from wearsim.scenario.validation import place, validate

MOST_RUNS = 200_000

# The keys under these are dotted themselves, so `--set vary.link.loss=...` must not split them.
_OF_DOTTED_KEYS = (
    "vary",
    "choose",
    "set",
    "baseline",
    "pareto",
    "sample.over",
    "sensitivity.over",
    "replications.until",
)


def _key(given: object) -> object:
    """Left as it is, so that it still knows its line."""
    return given


def _levels(given: Any) -> Any:
    if isinstance(given, dict):
        return given
    is_one = isinstance(given, str) or not isinstance(given, Iterable) or callable(given)
    if given is None or not (levels := [given] if is_one else given):
        raise ValueError("expected a list of values, or a range such as {from: 1 h, to: 4 h, steps: 4}")
    return levels


def _listing(given: Any) -> Any:
    """Arrays and ranges from Python stand for lists."""
    if hasattr(given, "tolist"):
        return given.tolist()
    return list(given[: MOST_RUNS + 1]) if isinstance(given, range) else given


Key = Annotated[Text, PlainValidator(_key)]
Changes = Annotated[
    dict[Any, Any], ShapedLike(Scenario), BeforeValidator(lambda given: {} if given is None else given)
]
Varied = dict[Key, Annotated[Any, BeforeValidator(_levels), BeforeValidator(_listing)]]
"""For each dotted key, a list of values or the keys of a range."""


class Requirement(Section):
    """What a figure must come to."""

    at_least: Name | None = None
    """Its lowest good value."""
    at_most: Name | None = None
    """Its highest good value."""
    wearers: Annotated[Fraction, Field(gt=0, le=1)] | None = None
    """The share of wearers for whom it must be so. By default the requirement is about the mean."""

    @model_validator(mode="after")
    def _has_bound(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError("give 'at_least', 'at_most' or both")
        return self


class Question(Section):
    """What a study and a search for a design have in common."""

    scenario: Annotated[Any, ShapedLike(Scenario)]
    """A file, a bundled name, or a scenario's keys."""
    set: Changes = default({})
    """Dotted keys that are changed in every design."""
    wearers: Annotated[Names, Field(min_length=1)] | None = None
    """`all`, or some subjects. Each design runs on each of them, and intervals are taken over them."""
    require: Annotated[dict[Name, Requirement], Field(max_length=20)] = default({})
    """What a design must meet, by figure."""
    confidence: Annotated[Fraction, Field(ge=0.5, lt=1)] = default("95 %")
    """Of every interval, and of an answer."""

    _tree: Tree = PrivateAttr(default_factory=dict)
    _source: str = PrivateAttr(default="study")

    @model_validator(mode="after")
    def _names_a_scenario(self) -> Self:
        if not isinstance(self.scenario, Scenario | dict | str):
            raise KeyProblem("scenario", "expected a file, a bundled name, or a scenario's keys")
        return self

    @property
    def name(self) -> str:
        return Path(self._source).stem

    def mistake(self, cause: str, *steps: str | int) -> InputError:
        """An error about the key at `steps`, with its file and line."""
        return InputError(f"{place(self._tree, steps, self._source)}: {'.'.join(map(str, steps))}: {cause}")


Q = TypeVar("Q", bound=Question)


def is_problem(tree: Tree) -> bool:
    """Whether it is a file for `wearsim optimise`."""
    return loader.is_study(tree) and find_key(tree, "choose") is not None


def load_question(
    kind: type[Q], source: loader.Source, overrides: Mapping[str, Any] | None, assignments: Iterable[str]
) -> Q:
    shape, is_search = Shape((kind,)), "choose" in kind.model_fields
    what, example = ("search", "choose") if is_search else ("study", "vary")
    if isinstance(source, Scenario):
        raise InputError(
            f"this is a scenario; a {what} is a mapping such as {{'scenario': it, '{example}': {{...}}}}"
        )
    tree, name = loader.read_source(source, shape, what)
    if not loader.is_study(tree):
        raise InputError(
            f"{name}: has no 'scenario' key, so it is no {what}; for a scenario use 'wearsim run'"
        )
    if not is_search and is_problem(tree):
        raise InputError(f"{name}: has 'choose', so it is a search for a design; use 'wearsim optimise'")
    for key, value in loader.gather(overrides, assignments):
        tree = shape.expand(_assign(kind, tree, key, value), in_python())
    question = validate(kind, tree, name)
    question._tree, question._source = tree, name
    return question


def _assign(kind: type[Question], tree: Tree, key: Text, value: Any) -> Tree:
    first, _, rest = key.partition(".")
    if fold(first) not in kind.model_fields or (fold(first) == "scenario" and rest):
        key = Text.at(f"set.{rest if fold(first) == 'scenario' else key}", key.origin)
    if not (parent := next((p for p in _OF_DOTTED_KEYS if fold(key).startswith(f"{p}.")), None)):
        return assign(tree, key, value)
    old = get(tree, parent.split("."))
    inner = Text.at(key[len(parent) + 1 :], key.origin)
    entries = {fold(name): (name, item) for name, item in (old if isinstance(old, dict) else {}).items()}
    if parent == "set":  # a whole section also replaces the file's keys inside it
        inside = (name for name, (old, _) in entries.items() if old.origin != key.origin)
        for name in [name for name in inside if name.startswith(f"{fold(inner)}.")]:
            del entries[name]
    entries[fold(inner)] = inner, value
    return assign(tree, Text.at(parent, key.origin), dict(entries.values()))
