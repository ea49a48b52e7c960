"""Training and evaluating a scenario's model, with no simulation."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from wearsim.api.results import Evaluation
from wearsim.data.dataset import Dataset
from wearsim.data.sources import load_dataset
from wearsim.errors import InputError, SettingError, fold, position
from wearsim.progress import tell
from wearsim.recognition import bundle
from wearsim.recognition.evaluation import assess, describe
from wearsim.recognition.export import package
from wearsim.recognition.export.to_c import Footprint
from wearsim.recognition.own.wearers import check_across_wearers, check_held_out, for_wearer
from wearsim.recognition.store import model_for, obtain
from wearsim.results.folder import claim, publishing
from wearsim.results.pooling import pooled
from wearsim.scenario.loader import Source, load
from wearsim.scenario.schema import Scenario
from wearsim.sim.prepare.checks import check
from wearsim.sim.prepare.setup import checked_data
from wearsim.storage import replacing


def evaluate(
    scenario: Source,
    overrides: Mapping[str, Any] | None = None,
    *,
    wearers: str | Sequence[str] | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Evaluation:
    """Classify all of the wearer's held-out windows with each set of nodes missing.

    With `wearers`, which is `"all"` or their names, each is in turn the wearer and gets a model of their own.
    """
    scenario = load(scenario, overrides)
    if out is not None:
        claim(Path(out), Evaluation.FILES)
    with scenario.locating():
        check(scenario)
        dataset = load_dataset(scenario.data)
    scenarios = [scenario] if wearers is None else _by_wearer(scenario, dataset, wearers)
    splits = []
    for own in scenarios:
        with own.locating():
            splits.append(checked_data(own, dataset)[1])
    if len(splits) > 1:
        from wearsim.studies.training import train_missing

        with scenario.locating():
            train_missing(scenario.gateway, dataset, splits)
    each = []
    for number, (own, parts) in enumerate(zip(scenarios, splits, strict=True), 1):
        if len(scenarios) > 1:
            tell(f"Wearer {own.data.wearer}, {number} of {len(scenarios)}")
        with own.locating():
            each.append(assess(own, model_for(own, dataset, parts), dataset, parts))
    evaluation = Evaluation(**vars(each[0] if len(each) == 1 else pooled(each, scenario.to_yaml())))
    if out is not None:
        evaluation.save(out)
    return evaluation


def _by_wearer(scenario: Scenario, dataset: Dataset, wearers: str | Sequence[str]) -> list[Scenario]:
    """All that can be refused is, before the first training."""
    named, subjects = wearers.split(",") if isinstance(wearers, str) else wearers, dataset.subjects
    if list(map(fold, named)) != ["all"]:
        subjects = tuple(
            dict.fromkeys(subjects[position(name, subjects, "subject", "wearers")] for name in named)
        )
    if not subjects:
        raise InputError(
            f"wearers: {dataset.name} names no subjects" if named else "wearers: name at least one"
        )
    with scenario.locating():
        if len(subjects) > 1:
            check_across_wearers(scenario.gateway)
        if scenario.data.split in (None, "wearer"):
            check_held_out(scenario.gateway, subjects, dataset.subjects)
        for subject in subjects:
            for_wearer(scenario.gateway, subject)
    return [load(scenario, {"data.wearer": subject}) for subject in subjects]


def train(
    scenario: Source, overrides: Mapping[str, Any] | None = None, *, out: str | os.PathLike[str]
) -> Path:
    """Write the scenario's model to the new file `out`, which scenarios can name as `gateway.model`."""
    scenario, path = load(scenario, overrides), Path(out)
    if path.exists():
        raise InputError(
            f"{path}: exists already, and a trained model is never replaced; choose another name"
        )
    claim(path.parent, ())
    with scenario.locating():
        if not bundle.is_storable(scenario.gateway):
            raise SettingError("gateway", "a bundle can hold only wearsim's own classifiers and imputers")
        # It is rounded when it is opened, if the scenario says so then.
        model = obtain(scenario.gateway.model_copy(update={"precision": "float32"}), *checked_data(scenario))
    with replacing(path) as scratch:
        bundle.save(model, scratch)
    return path


def export(
    scenario: Source,
    overrides: Mapping[str, Any] | None = None,
    *,
    format: str = "onnx",
    out: str | os.PathLike[str],
) -> list[Footprint]:
    """Write the scenario's model to the folder `out`, as `onnx` or `c`. For C, gives each device's flash and RAM."""
    scenario = load(scenario, overrides)
    form = package.FORMATS[position(format, package.FORMATS, "format", "format")]
    claim(Path(out), ["README.md"])
    with scenario.locating():
        dataset, parts = checked_data(scenario)
        package.check_exportable(for_wearer(scenario.gateway, parts.wearers[0]), form)
        model = model_for(scenario, dataset, parts)
        package.check_holds_no_window(model, dataset, parts.train)
        with publishing(Path(out)) as folder:
            return package.write(
                model, form, folder, describe(scenario.gateway, model, dataset, parts), dataset.rate
            )
