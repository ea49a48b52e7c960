"""A study laid out: its designs, and for each the scenarios that it runs. Nothing here imports torch.

A *design* takes one level of each factor. A *block* is a wearer and a trained model, and every design runs in
every block. A *cell* is a design in a block, which is one scenario; its *replications* differ only in seed.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wearsim.data.catalog import Outline, outline
from wearsim.data.dataset import Dataset
from wearsim.errors import InputError, SettingError, fold, position, unknown
from wearsim.hardware.processor import Processor
from wearsim.recognition.own.wearers import check_across_wearers
from wearsim.scenario import loader
from wearsim.scenario.schema import Scenario
from wearsim.scenario.study import Study
from wearsim.scenario.tree import Origin, Text, locate
from wearsim.seeds import stream
from wearsim.sim.prepare.checks import GATEWAY, check
from wearsim.studies.factors import VARIANT, Changes, factors_of, label
from wearsim.studies.ranges import same

WEARER, TRAINING_SEED = "data.wearer", "gateway.training.seed"


class DesignBlock(NamedTuple):
    wearer: str | None
    training: int | None  # added to the scenario's training seed

    def seed(self, scenario_seed: int, replication: int) -> int:
        """The same in every design, which pairs them. Blocks share no seeds, or their errors would agree."""
        return int(
            stream(scenario_seed, "replication", fold(self.wearer), str(self.training), replication).integers(
                10**15
            )
        )


class StudyLayout:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.base = loader.load(study.scenario, study.set)
        self.wearers = self._wearers()
        wearers: list[str | None] = [*self.wearers] or [None]
        blocks = len(wearers) * study.trainings
        self.factors = factors_of(study, blocks * study.replications.at_most)
        self.blocks = [
            DesignBlock(wearer, index if study.trainings > 1 else None)
            for index, (wearer, _) in enumerate(product(wearers, range(study.trainings)))
        ]
        self.shape = tuple(map(len, self.factors))
        self.designs = math.prod(self.shape)
        self.cells = self.designs * blocks
        self.scenario = lru_cache(1024)(self._scenario)  # bounded, so that memory is flat in the designs
        self.caveats: set[str] = set()  # on the gateways' lives; `check` gathers them
        self.cohorts: set[int] = set()  # their sizes, likewise
        self._holds_out = False
        self._check_keys()
        self.baseline = self._baseline()

    def levels(self, design: int) -> tuple[int, ...]:
        return tuple(map(int, np.unravel_index(design, self.shape)))

    def labels(self, design: int) -> dict[str, str]:
        return {
            column: labels[level]
            for factor, level in zip(self.factors, self.levels(design), strict=True)
            for column, labels in factor.labels.items()
        }

    def block(self, cell: int) -> DesignBlock:
        return self.blocks[cell % len(self.blocks)]

    def describe(self, cell: int) -> str:
        design, wearer = cell // len(self.blocks), self.block(cell).wearer
        labels = self.labels(design) | ({WEARER: wearer} if wearer else {})
        return f"design {design + 1} ({', '.join(f'{key}={value}' for key, value in labels.items())})"

    def changes(self, design: int) -> list[tuple[Text, Any]]:
        levels = zip(self.factors, self.levels(design), strict=True)
        return [change for factor, level in levels for change in factor.levels[level].items()]

    def _scenario(self, cell: int) -> Scenario:
        return self.scenario_of(cell // len(self.blocks), self.block(cell))

    def scenario_of(self, design: int, block: DesignBlock) -> Scenario:
        changes = self.changes(design)
        # A whole section goes in before a key inside it.
        ordered: dict[Any, Any] = dict(sorted(changes, key=lambda change: change[0].count(".")))
        if block.wearer:
            ordered[self._key(WEARER, "wearers")] = block.wearer
        if block.training is not None:
            ordered[self._key(TRAINING_SEED, "trainings")] = self.base.gateway.training.seed + block.training
        scenario = loader.load(self.base, ordered)
        _check_not_drawn(changes, scenario)
        if self._holds_out and not (scenario.holds_out or scenario.scoring.windows):
            return loader.load(scenario, {"scoring.windows": "held_out"})
        return scenario

    def run_scenario(self, cell: int, replication: int) -> Scenario:
        scenario = self.scenario(cell)
        return loader.load(scenario, {"seed": self.block(cell).seed(scenario.seed, replication)})

    def check(self) -> dict[str, list[str]]:
        """Validate every cell. Gives the names of all devices, activities, experts and changes, which metrics go by."""
        names: dict[str, dict[str, None]] = {"device": {}, "activity": {}, "expert": {}, "change": {}}
        read: dict[str, Outline] = {}
        first_wearers: dict[object, str | None] = {}  # by classifier
        for cell in range(self.cells):
            try:
                scenario = self.scenario(cell)
                with scenario.locating():
                    check(scenario, known := outline(scenario.data))
                    model, wearer = scenario.gateway.classifier, scenario.data.wearer
                    if (
                        first_wearers.setdefault(model if isinstance(model, Path) else id(model), wearer)
                        != wearer
                    ):
                        check_across_wearers(scenario.gateway)
                    self.caveats.add(Processor(scenario.gateway).caveat or "")
                    if not (known.nodes and known.activities):
                        if (data := repr(scenario.data)) not in read:
                            dataset = _read(scenario)
                            read[data] = known._replace(nodes=dataset.nodes, activities=dataset.activities)
                        known = read[data]
            except InputError as error:
                raise self.in_design(cell, error) from None
            names["device"] |= dict.fromkeys((*(known.nodes or ()), GATEWAY))
            names["activity"] |= dict.fromkeys(known.activities or ())
            self.cohorts |= {scenario.cohort.size} if scenario.cohort and not scenario.cohort.focus else set()
            names["expert"] |= dict.fromkeys(scenario.learning.experts)
            names["change"] |= dict.fromkeys(map(str, range(len(scenario.timeline))))
        # If experts are shown some windows in any design, no design is scored on those.
        if names["expert"] and not self._holds_out:
            self._holds_out = True
            self.scenario.cache_clear()
        return {sort: list(found) for sort, found in names.items()}

    def in_design(self, cell: int, error: InputError) -> InputError:
        return InputError(f"{error}\n  in {self.describe(cell)}" if self.factors else str(error))

    def _key(self, dotted: str, written_at: str) -> Text:
        origin = locate(self.study._tree, [written_at])
        assert isinstance(origin, Origin)
        return Text.at(dotted, origin)

    def _wearers(self) -> list[str]:
        if not (named := self.study.wearers):
            return []
        with self.base.locating():
            subjects = outline(self.base.data).subjects
            subjects = _read(self.base).subjects if subjects is None else subjects
        if list(map(fold, named)) == ["all"]:
            named = subjects
        try:
            wearers = [subjects[position(name, subjects, "subject", "wearers")] for name in named]
        except SettingError as error:
            raise self.study.mistake(error.cause, "wearers") from None
        if len(set(wearers)) < max(len(wearers), 2):
            raise self.study.mistake(
                "needs two subjects or more, each once; for one, set data.wearer", "wearers"
            )
        return wearers

    def _check_keys(self) -> None:
        """No change may silently undo another."""
        study = self.study
        owners: list[Changes] = [
            {
                key: None
                for level in factor.levels
                for change in level.items()
                for key in loader.keys_set(*change)
            }
            for factor in self.factors
        ]
        owners += [{self._key(WEARER, "wearers"): None}] if study.wearers else []
        owners += [{self._key(TRAINING_SEED, "trainings"): None}] if study.trainings > 1 else []
        for one, other in combinations(owners, 2):
            for first, second in product(one, other):
                if fold(first) == fold(second):
                    raise InputError(
                        f"{second.origin.place}: {second}: is varied twice, also at {first.origin.place}"
                    )
        for fixed, varied in product(study.set, self._always_varied()):
            if _is_within(fixed, varied):
                raise InputError(
                    f"{fixed.origin.place}: {fixed}: would have no effect, since the study varies {varied}"
                    + (
                        f"; to change its values, use --set 'vary.{varied}=[...]'"
                        if varied in study.vary
                        else ""
                    )
                )

    def _always_varied(self) -> Iterator[str]:
        yield from (column for factor in self.factors for column in factor.labels if column != VARIANT)
        yield from [WEARER] if self.wearers else []

    def _baseline(self) -> int:
        """The first design that has the named levels."""
        wanted = self.study.baseline
        if wanted is None:
            return 0
        columns = {fold(column): column for factor in self.factors for column in factor.labels}
        if not isinstance(wanted, dict):
            wanted = {VARIANT if self.study.variants or len(columns) != 1 else next(iter(columns)): wanted}
        for key in wanted:
            if fold(key) not in columns:
                raise self.study.mistake(unknown("varied key", key, columns.values()), "baseline", key)
        levels = []
        for factor in self.factors:
            fitting = list(range(len(factor)))
            for key, value in wanted.items():
                if labels := factor.labels.get(columns[fold(key)]):
                    choices = [labels[level] for level in fitting]
                    if not (fitting := [level for level in fitting if same(labels[level], label(value))]):
                        raise self.study.mistake(unknown("value", label(value), choices), "baseline", key)
            levels.append(fitting[0])
        return int(np.ravel_multi_index(levels, self.shape)) if levels else 0


def _is_within(key: str, other: str) -> bool:
    """Whether it is that dotted key, or one under it."""
    return f"{fold(key)}.".startswith(f"{fold(other)}.")


def _check_not_drawn(changes: list[tuple[Text, Any]], scenario: Scenario) -> None:
    drawn = scenario.cohort.vary if scenario.cohort else {}
    for change, own in product(changes, drawn):
        for key in loader.keys_set(*change):
            if _is_within(key, own):
                raise InputError(
                    f"{key.origin.place}: {key}: would have no effect, since cohort.vary draws {own} for each wearer"
                )


def _read(scenario: Scenario) -> Dataset:
    """For what only a user's own files can tell."""
    from wearsim.data.sources import load_dataset

    return load_dataset(scenario.data)
