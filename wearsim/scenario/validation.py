"""Validating a tree against a section, with messages that name the file, line, key and cause."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, TypeVar

from pydantic import ValidationError

from wearsim.errors import InputError
from wearsim.scenario.section import KeyProblem, Refused, Section
from wearsim.scenario.tree import Tree, get, locate
from wearsim.units import show_fraction

S = TypeVar("S", bound=Section)

_MOST_REPORTED = 30
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
# By the first word of pydantic's type of error.
_CAUSES = {
    "missing": "is required",
    "model": "expected keys and values under it, not a single value or a list",
    "dict": "expected keys and values under it, not a single value or a list",
    "tuple": "expected a list",
    "string": "expected text",
    "bool": "expected true or false",
}


def validate(section: type[S], tree: Tree, source: str) -> S:
    """`source` names the input where a problem has no line, as when a key is missing."""
    try:
        return section.model_validate(tree)
    except ValidationError as error:
        problems: dict[tuple[str, str, str], str] = {}
        for problem in error.errors(include_url=False)[:200]:
            steps, cause = _explain(problem, tree)
            where = place(tree, steps, source)
            # A mistake in `nodes.all` recurs in every node: report it once.
            key = steps[2:] if steps[:1] == ["nodes"] else steps
            problems.setdefault((where, str(key), cause), f"{where}: {_dotted(steps)}{cause}")
        raise all_of(problems.values()) from None


def all_of(problems: Iterable[str]) -> InputError:
    """In the order of their lines. A key that was misspelt is not also reported as missing."""
    lines = list(dict.fromkeys(problems))
    meant = set(re.findall(r"unknown key .*did you mean '(\w+)'", "\n".join(lines)))
    lines = [line for line in lines if not any(line.endswith(f"{key}: is required") for key in meant)]
    lines.sort(key=lambda line: int(found[1]) if (found := re.match(r".*?:(\d+): ", line)) else math.inf)
    more = len(lines) - _MOST_REPORTED
    return InputError("\n".join(lines[:_MOST_REPORTED]) + f"\nand {more} more" * (more > 0))


def place(tree: Tree, steps: Sequence[str | int], source: str) -> str:
    origin = locate(tree, steps)
    return origin.place if origin else source


def _dotted(steps: Sequence[str | int]) -> str:
    return ".".join(map(str, steps)) + ": " if steps else ""


def _explain(problem: Mapping[str, Any], tree: Tree) -> tuple[list[str | int], str]:
    """In wearsim's words, never in pydantic's."""
    steps, facts = [step for step in problem["loc"] if step != "[key]"], problem.get("ctx", {})
    if isinstance(raised := facts.get("error"), KeyProblem):
        return [*steps, *raised.key.split(".")], str(raised)
    if raised is not None:
        return steps, str(raised)
    if isinstance(problem["input"], Refused):
        return steps, problem["input"].cause
    if problem["type"] == "missing" and isinstance(steps[-1], int):
        return steps[:-1], "has too few values"
    if problem["type"] == "literal_error":
        return steps, f"expected {facts['expected']}"
    if problem["type"] in ("too_short", "too_long"):
        return steps, _length(facts)
    for name in _BOUNDS.keys() & facts.keys():
        return steps, _bound(_BOUNDS[name], facts[name], get(tree, list(map(str, steps))))
    return steps, _CAUSES.get(problem["type"].partition("_")[0], "is not the kind of value that goes here")


def _length(facts: Mapping[str, Any]) -> str:
    given = "" if facts["actual_length"] is None else f", not {facts['actual_length']:,}"
    if "max_length" in facts:
        return f"may have at most {facts['max_length']} entries{given}"
    least = facts["min_length"]
    return "must not be empty" if least == 1 else f"needs at least {least} entries{given}"


def _bound(relation: str, bound: float, typed: object) -> str:
    if bound >= 1e9:  # the limit of a type, which says nothing about the setting
        return "is too large"
    shown = show_fraction(bound) if "%" in str(typed) else f"{Decimal(str(bound)).normalize():f}"
    return f"must be {relation} {shown}" + (
        f", not {typed!r}" if isinstance(typed, str | int | float) else ""
    )
