"""All that each cell's runs depend on: read once, named by digests, and packed for workers."""

import gzip
import io
import json
from collections.abc import Callable, Iterator
from functools import lru_cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NamedTuple

from wearsim import storage
from wearsim.data.catalog import Outline
from wearsim.data.dataset import Dataset
from wearsim.data.sources import load_dataset
from wearsim.data.split import Split
from wearsim.errors import InputError, fold
from wearsim.hardware.processor import Processor
from wearsim.recognition import bundle
from wearsim.recognition.costs import unknown_costs
from wearsim.recognition.descent import one_thread
from wearsim.recognition.own import wearers
from wearsim.recognition.recogniser import Recogniser
from wearsim.recognition.store import cache_entry, model_digest, model_for, split_for
from wearsim.scenario.data import Data
from wearsim.scenario.dropouts import Custom
from wearsim.scenario.recognition import Recognition
from wearsim.scenario.schema import Scenario
from wearsim.sim.prepare.checks import check
from wearsim.sim.prepare.setup import Setup, needs_of, peer_splits, prepare
from wearsim.studies.design import StudyLayout
from wearsim.studies.fingerprints import code_digest, fingerprint
from wearsim.studies.own_parts import enclose, is_object, rewritten
from wearsim.studies.worker import SharedInputs
from wearsim.wording import unknown_cost

_SETUPS_KEPT = 8


class ModelSource(NamedTuple):
    cell: int  # the first that uses it
    entry: str | None  # in the cache; None for a bundle, or for one with a user's own parts
    is_given: bool
    peer: str | None = None  # whom it is for, if that is another of a cohort's people than the first

    @property
    def is_ready(self) -> bool:
        return self.is_given or bool(self.entry and storage.is_cached(self.entry))


class SetupGroup(NamedTuple):
    """Cells that share a setup."""

    cell: int  # the first
    model: str
    files: dict[str, bytes]
    peer_models: tuple[str, ...]


class CellInputs(NamedTuple):
    inputs: str  # the digest of everything but a run's seed
    group: str
    seed: int
    training_seed: int


class Inputs:
    def __init__(self, layout: StudyLayout, setups_kept: int = 1) -> None:
        self.layout = layout
        self.models: dict[str, ModelSource] = {}
        self.groups: dict[str, SetupGroup] = {}
        self.sources: dict[tuple[str, str], dict[str, Any]] = {}  # the data sets, for the report
        self._data: tuple[str, Dataset] | None = None
        self.setup = lru_cache(max(setups_kept, _SETUPS_KEPT))(self._setup)
        self._own_models: dict[str, Recogniser] = {}
        self._fingerprints: dict[int, tuple[object, str]] = {}
        self._enclosed: dict[Path, tuple[str, dict[str, bytes]]] = {}
        self._plugins: dict[tuple[str, str], str | None] = {}
        with gzip.GzipFile(fileobj=(packed := io.BytesIO()), mode="wb", mtime=0) as lines:
            self.cells = [self._cell(cell, lines.write) for cell in range(layout.cells)]
        self.scenarios = packed.getvalue()

    def add(self, cell: int) -> CellInputs:
        """For a cell that the layout has gained since."""
        return self._cell(cell, len)

    def data(self, scenario: Scenario) -> Dataset:
        """Only the latest is kept: a data set may be large, and cells that share one mostly come together."""
        key = self._describe(scenario.data.model_copy(update={"wearer": None, "split": None}))
        if not self._data or self._data[0] != key:
            self._data = None
            self._data = key, load_dataset(scenario.data)
        return self._data[1]

    def data_and_split(self, scenario: Scenario) -> tuple[Dataset, Split]:
        with scenario.locating():
            dataset = self.data(scenario)
            return dataset, split_for(scenario, dataset)

    def _setup(self, group: str) -> Setup:
        cell, model, *_ = self.groups[group]
        scenario = self.layout.scenario(cell)
        dataset, parts = self.data_and_split(scenario)
        if self._group(scenario, dataset) != group:
            raise InputError(
                f"{scenario.source}: its data or model changed while the study ran; start it again"
            )
        if not self.models[model].entry and not self.models[model].is_given and model not in self._own_models:
            with scenario.locating():
                self._own_models[model] = model_for(scenario, dataset, parts)
        setup = prepare(scenario, dataset, self._own_models.get(model))
        self.layout.caveats.update(map(unknown_cost, unknown_costs(setup.model, Processor(scenario.gateway))))
        with one_thread():
            setup.encodings[setup.pool.phases[0].cases]  # once here, and not once in each worker
        return setup

    def unknown_costs(self, cell: int, group: str) -> list[str]:
        """Only a user's own model has any. It is trained to find out."""
        model = self.models[self.groups[group].model]
        if model.entry or model.is_given:
            return []
        return unknown_costs(self.setup(group).model, Processor(self.layout.scenario(cell).gateway))

    def shared(self, group: str) -> SharedInputs:
        names = {str(path): name for path, (name, _) in self._enclosed.items()}
        return SharedInputs(self.setup(group), self.groups[group].files, names)

    def portable(self, cell: int) -> Scenario:
        """Without the data and the model, which a setup holds, and without the places that it was read from."""
        scenario = _without_model(self.layout.scenario(cell))
        scenario._tree, scenario._source = {}, Path(scenario.source).name
        return scenario

    def _cell(self, cell: int, keep: Callable[[bytes], object]) -> CellInputs:
        scenario = self.layout.scenario(cell)
        try:
            with scenario.locating():
                dataset = self.data(scenario)
                check(scenario, Outline(dataset.nodes, dataset.subjects, dataset.activities, dataset.step))
                if (group := self._group(scenario, dataset)) not in self.groups:
                    model = self._model(cell, scenario, dataset)
                    peers = self._peer_models(cell, scenario, dataset) if self.models[model].entry else ()
                    self.groups[group] = SetupGroup(cell, model, {}, tuple(peers))
                own = self._own_parts(scenario, self.groups[group].files)
        except InputError as error:
            raise self.layout.in_design(cell, error) from None
        keep((text := scenario.model_dump_json()).encode() + b"\n")
        inputs = storage.digest(code_digest(), text, group, own)
        return CellInputs(inputs, group, scenario.seed, scenario.gateway.training.seed)

    def _group(self, scenario: Scenario, dataset: Dataset) -> str:
        gateway = scenario.gateway
        return storage.digest(
            dataset.digest,
            dataset.name,
            self._describe(scenario.data),
            [change.model_dump_json() for change in scenario.timeline],
            needs_of(scenario),
            gateway.fault_detection,
            gateway.precision,
            storage.file_digest(gateway.model) if gateway.model else self._recipe(gateway),
        )

    def _recipe(self, settings: Recognition) -> list[object]:
        own = [self._fingerprint(part) for part in (settings.classifier, settings.imputer) if is_object(part)]
        own += map(storage.file_digest, wearers.files(settings))
        return [bundle.settings_of(settings), own, self._plugin("imputers", settings.imputer)]

    def _model(self, cell: int, scenario: Scenario, dataset: Dataset) -> str:
        settings = scenario.gateway
        parts = split_for(scenario, dataset)
        facts = {"source": dataset.name, "synthetic": dataset.synthetic, "credit": dataset.credit}
        source = self.sources.setdefault(
            (dataset.name, parts.method), facts | {"split": parts.method, "wearers": []}
        )
        source["wearers"] = list(dict.fromkeys([*source["wearers"], *parts.wearers]))
        if scenario.data.assumes_rate:
            source["rate_assumed"] = True
        # Where designs differ in this, the weakest claim holds for the study.
        claims = wearers.novelty(settings, parts.method, parts.wearers), source.get("new_wearer", "known")
        source["new_wearer"] = max(claims, key=["known", "false", "stated", "unknown"].index)
        key = model_digest(settings, dataset, parts.train)
        entry = cache_entry(key) if bundle.is_storable(settings) and not settings.model else None
        key = key if entry or settings.model else storage.digest(key, self._recipe(settings), parts.wearers)
        self.models.setdefault(key, ModelSource(cell, entry, is_given=bool(settings.model)))
        return key

    def _peer_models(self, cell: int, scenario: Scenario, dataset: Dataset) -> Iterator[str]:
        """A cohort has a model for each of its people, which `prepare` would train one after another."""
        for peer, parts in peer_splits(scenario, dataset, split_for(scenario, dataset)).items():
            key = model_digest(scenario.gateway, dataset, parts.train)
            self.models.setdefault(key, ModelSource(cell, cache_entry(key), is_given=False, peer=peer))
            yield key

    def _own_parts(self, scenario: Scenario, files: dict[str, bytes]) -> list[str | None]:
        """Digests of the files, objects and entry points that its runs use. The files are added to `files`."""
        scenario = _without_model(scenario)
        parts = [self._plugin("strategies", scenario.learning.strategy)]
        dropouts = [
            dropout for node in scenario.nodes.values() for dropout in (*node.dropouts, *node.out_of_range)
        ]
        dropouts += [dropout for outage in scenario.outages for dropout in outage.dropouts]
        faults = [fault for node in scenario.nodes.values() for fault in node.faults]
        dropouts += [dropout for fault in faults for dropout in fault.schedule]
        for group, choices in (("policies", [scenario.policy]), ("dropouts", dropouts), ("faults", faults)):
            parts += [self._plugin(group, choice.use) for choice in choices if isinstance(choice, Custom)]
        for path in scenario.files():
            if path not in self._enclosed:
                found: dict[str, bytes] = {}
                self._enclosed[path] = enclose(path, found), found
            parts.append(self._enclosed[path][0])
            files.update(self._enclosed[path][1])
        rewritten(
            scenario, lambda value: parts.append(self._fingerprint(value)) if is_object(value) else None
        )
        return parts

    def _plugin(self, group: str, name: object) -> str | None:
        if not isinstance(name, str):
            return None
        if (group, name) not in self._plugins:
            points = [
                point for point in entry_points(group=f"wearsim.{group}") if fold(point.name) == fold(name)
            ]
            try:
                found = [(point.dist and point.dist.version, fingerprint(point.load())) for point in points]
            except ImportError as error:
                raise InputError(f"{name} cannot be set up: {error}") from error
            self._plugins[group, name] = storage.digest(found) if found else None
        return self._plugins[group, name]

    def _fingerprint(self, thing: object) -> str:
        if isinstance(thing, Dataset):
            return f"{thing.name} {thing.digest}"
        if id(thing) not in self._fingerprints:
            self._fingerprints[id(thing)] = thing, fingerprint(thing)  # holding it keeps its id its own
        return self._fingerprints[id(thing)][1]

    def _describe(self, data: Data) -> str:
        return json.dumps([data.model_dump_json(), is_object(data.source) and self._fingerprint(data.source)])


def _without_model(scenario: Scenario) -> Scenario:
    gateway = scenario.gateway.model_copy(update=dict.fromkeys(("classifier", "imputer", "model")))
    return scenario.model_copy(
        update={"gateway": gateway, "data": scenario.data.model_copy(update={"source": None})}
    )
