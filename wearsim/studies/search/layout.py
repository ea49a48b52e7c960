"""A search laid out as a study whose designs come one by one. Design 0 is the scenario as it stands."""

from collections.abc import Iterator
from typing import Any

from wearsim.errors import fold
from wearsim.scenario.problem import Problem
from wearsim.scenario.schema import Scenario
from wearsim.scenario.study import Study
from wearsim.scenario.tree import Text
from wearsim.studies.design import WEARER, DesignBlock, StudyLayout
from wearsim.studies.factors import key_mistake
from wearsim.studies.search.space import Design, Space


class SearchLayout(StudyLayout):
    def __init__(self, problem: Problem) -> None:
        study = Study(scenario=problem.scenario, wearers=problem.wearers).model_copy(
            update={"set": problem.set}
        )
        study._tree, study._source = problem._tree, problem._source
        self._problem = problem
        self._designs: list[Design] = []
        super().__init__(study)
        self.names = self.check()
        self.nodes = self.names["device"][:-1]
        self.space = Space(problem.choose, self.nodes, self.worn(self.base))
        chosen = [fold(key) for choice in self.space.choices for key in choice.options[0]]
        chosen += [WEARER] * bool(self.wearers)
        for key in problem.choose:
            if chosen.count(fold(key)) > 1:
                raise key_mistake(key, "is varied twice, also by 'worn' or 'wearers'")
            if fold(key) == "seed":
                raise key_mistake(key, "cannot be chosen, since that would only find the luckiest")

    def add(self, design: Design) -> int:
        self._designs.append(design)
        return len(self._designs)

    def forget(self) -> None:
        self._designs.clear()

    def note_experts(self, scenario: Scenario) -> None:
        """If experts are shown some windows in any design, no design is scored on those."""
        self.names["expert"] += [
            name for name in scenario.learning.experts if name not in self.names["expert"]
        ]
        self._holds_out = bool(self.names["expert"])
        self.scenario.cache_clear()

    def worn(self, scenario: Scenario) -> list[str]:
        """Choosing `data.nodes` may leave some of the scenario's nodes out."""
        nodes = scenario.data.nodes if scenario.data.nodes != self.base.data.nodes else None
        return [name for name in nodes or self.nodes if scenario.node(name).worn]

    def plain(self, design: int) -> Scenario:
        """With the scenario's own wearer."""
        return self.scenario_of(design, DesignBlock(None, None))

    def changes(self, design: int) -> list[tuple[Text, Any]]:
        return self.space.changes(self._designs[design - 1]) if design else []

    def _always_varied(self) -> Iterator[str]:
        yield from self._problem.choose
        yield from super()._always_varied()
