"""The designs that may be chosen. Each choice is a list of options, so a design is an index into each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wearsim.errors import SettingError, fold, position
from wearsim.scenario.question import Varied
from wearsim.scenario.tree import Text
from wearsim.studies.factors import Changes, in_lockstep, key_mistake, values_of
from wearsim.studies.ranges import Range, Scale, in_unit, scale_if_any

WORN = "worn"

Design = tuple[int, ...]
Designs = NDArray[np.int64]  # shaped (design, choice)

_VALUES_IN_A_RANGE = 1000
_GRAINS = {"link.interval": "1.25 ms"}  # which a key's values must be multiples of


@dataclass(frozen=True)
class Choice:
    key: str
    labels: list[str]
    options: list[Changes]
    scale: Scale | None = None  # where the options are quantities, which then ascend
    worn: list[int] | None = None  # how many nodes each option puts on

    def coordinates(self) -> NDArray[np.float64]:
        """A row for each option. Options that should behave alike lie close together."""
        count = len(self.options)
        if not self.scale or count < 3:
            return np.eye(count) / math.sqrt(2)
        numbers = np.array(self.scale.numbers)
        numbers = np.log(numbers) if numbers[0] > 0 else numbers
        return np.asarray(2 * (numbers - numbers[0]) / (np.ptp(numbers) or 1))[:, None]


class Space:
    def __init__(self, choose: Varied, nodes: Sequence[str], worn: Sequence[str]) -> None:
        """`worn` are those of the `nodes` that the scenario wears as it stands."""
        self.choices: list[Choice] = []
        self._always_worn = len(worn)
        for key, given in choose.items():
            if fold(key) == WORN:
                self._add_worn(key, given, nodes, worn)
            else:
                self.choices.append(_choice(key, given))
        self.sizes = np.array([len(choice.options) for choice in self.choices])
        self.size = math.prod(self.sizes.tolist())
        self.is_ordered = np.array([bool(choice.scale) for choice in self.choices])
        self._coordinates = [choice.coordinates() for choice in self.choices]

    def changes(self, design: Design) -> list[tuple[Text, Any]]:
        return [item for c, at in zip(self.choices, design, strict=True) for item in c.options[at].items()]

    def labels(self, design: Design) -> dict[str, str]:
        return {choice.key: choice.labels[at] for choice, at in zip(self.choices, design, strict=True)}

    def numbers(self, design: Design) -> dict[str, float]:
        return {c.key: c.scale.numbers[at] for c, at in zip(self.choices, design, strict=True) if c.scale}

    def count_worn(self, designs: Designs) -> NDArray[np.int64]:
        counts = [np.take(c.worn, designs[:, i]) for i, c in enumerate(self.choices) if c.worn]
        return np.asarray(sum(counts, np.full(len(designs), self._always_worn)))

    def coordinates(self, designs: Designs) -> NDArray[np.float64]:
        """Mass and price go with the count of nodes, so that is a coordinate too."""
        columns = [table[designs[:, index]] for index, table in enumerate(self._coordinates)]
        return np.column_stack([*columns, np.log(self.count_worn(designs).clip(1))])

    def _add_worn(self, key: Text, given: Any, nodes: Sequence[str], worn: Sequence[str]) -> None:
        def named(names: Any) -> list[str]:
            try:
                return list(dict.fromkeys(nodes[position(name, nodes, "node", key)] for name in names))
            except SettingError as error:
                raise key_mistake(key, error.cause) from None

        def wear(node: str, is_worn: bool) -> Changes:
            return {Text.at(f"nodes.{node}.worn", key.origin): is_worn}

        if isinstance(given, dict):
            raise key_mistake(
                key, "expected 'any', the nodes that may be left off, or a list of sets of nodes"
            )
        if any(isinstance(item, list) for item in given):
            sets = [named(item if isinstance(item, list) else [item]) for item in given]
            options = [{k: v for node in nodes for k, v in wear(node, node in each).items()} for each in sets]
            self.choices.append(Choice(WORN, list(map(", ".join, sets)), options, worn=list(map(len, sets))))
            self._always_worn = 0
            return
        optional = nodes if list(map(fold, given)) == ["any"] else named(given)
        self._always_worn = len(set(worn) - set(optional))
        self.choices += [
            Choice(
                f"nodes.{node}.worn", ["false", "true"], [wear(node, False), wear(node, True)], worn=[0, 1]
            )
            for node in optional
        ]


def _choice(key: Text, given: Any) -> Choice:
    is_continuous = isinstance(given, dict) and not {"steps", "step"} & set(map(fold, given))
    factor = in_lockstep({key: _finely(key, given) if is_continuous else values_of(key, given)})
    options = dict(zip(factor.labels[key], factor.levels, strict=True))
    scale = scale_if_any(labels := list(options))
    if scale:
        labels = [label for _, label in sorted(zip(scale.numbers, labels, strict=True))]
        scale = scale._replace(numbers=sorted(scale.numbers))
    return Choice(str(key), labels, [options[label] for label in labels], scale)


def _finely(key: Text, given: dict[str, Any]) -> list[str]:
    """A continuous range as values that are too close together to matter, and short enough to read."""
    try:
        span = Range.parse(given)
        grain = in_unit(_GRAINS[fold(key)], span.unit) if fold(key) in _GRAINS else float(span.whole)
    except ValueError as error:
        raise key_mistake(key, error) from None
    low, high = sorted((span.start, span.end))
    values = (np.geomspace if span.logarithmic else np.linspace)(low, high, _VALUES_IN_A_RANGE)
    grains = grain or 10 ** np.ceil(np.log10(np.gradient(values)) - 0.5)
    rounded = np.concatenate([np.round(values / grains) * grains, [] if grain else [low, high]])
    inside = sorted({value for each in rounded if low <= (value := float(f"{each:.12g}")) <= high})
    if not inside:
        raise key_mistake(key, "the range holds no value that the key can take")
    return [f"{value + 0.0:.12g} {span.unit}".strip() for value in inside]
