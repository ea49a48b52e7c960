"""Getting a scenario's model: from its bundle, from the cache, or by training it."""

from functools import cache
from pathlib import Path

import numpy as np
import torch

from wearsim.data import disk, faults, injection
from wearsim.data.dataset import Dataset
from wearsim.data.split import Rows, Split, split
from wearsim.errors import SettingError, position
from wearsim.recognition import bundle
from wearsim.recognition.own import wearers
from wearsim.recognition.own.order import check_order
from wearsim.recognition.recipe import recipe_of
from wearsim.recognition.recogniser import Recogniser
from wearsim.recognition.training import fingerprints, train
from wearsim.scenario.recognition import Recognition
from wearsim.scenario.schema import Scenario
from wearsim.storage import cached, digest, file_digest


def split_for(scenario: Scenario, dataset: Dataset) -> Split:
    """The scenario's split. Wearers and activities that its timeline brings are kept out of training."""
    changes = list(enumerate(scenario.timeline))
    parts = split(
        dataset, scenario.data, [(f"timeline.{i}.wearer", c.wearer) for i, c in changes if c.wearer]
    )
    new = [
        position(name, dataset.activities, "activity", f"timeline.{index}.activities")
        for index, change in changes
        for name in change.activities
    ]
    known = parts.train[~np.isin(dataset.labels[parts.train], new)]
    if not len(known):
        raise SettingError("timeline", "every activity is new, which leaves none to train on")
    return parts._replace(train=known)


@cache
def _code_digest() -> str:
    """Changing how models are trained must not leave old ones in use."""
    own = [path for path in sorted(Path(__file__).parent.rglob("*.py")) if path.parent.name != "export"]
    files = [*own, Path(faults.__file__), Path(injection.__file__)]
    return digest(torch.__version__, [file_digest(path) for path in files])


def with_check(settings: Recognition) -> Recognition:
    """The cache holds models with their fault check, so that switching it off takes no training."""
    return settings.model_copy(update={"fault_detection": True})


def model_digest(settings: Recognition, dataset: Dataset, rows: Rows) -> str:
    """Names all that a trained model depends on, users' own objects aside."""
    if settings.model and settings.model.is_file():
        return file_digest(settings.model)[:32]
    plan = [recipe_of(settings).model_dump(), dataset.units, *map(file_digest, wearers.files(settings))]
    return digest(
        _code_digest(), bundle.settings_of(with_check(settings)), plan, dataset.digest, rows.tolist()
    )


def cache_entry(model: str) -> str:
    return f"models/{model}.safetensors"


def model_for(scenario: Scenario, dataset: Dataset, parts: Split) -> Recogniser:
    """As `obtain`, once a user's fitted model is known to suit the scenario."""
    settings = wearers.for_wearer(scenario.gateway, parts.wearers[0])
    if settings.origin == "fitted":
        if parts.method == "wearer":
            wearers.check_held_out(settings, parts.wearers, dataset.subjects)
        check_order(settings, scenario.data, dataset, parts.train)
    return obtain(settings, dataset, parts)


def obtain(settings: Recognition, dataset: Dataset, parts: Split) -> Recogniser:
    if settings.model:
        model = _checked(bundle.load(settings.model), dataset, parts)
    elif bundle.is_storable(settings):
        entry = cache_entry(model_digest(settings, dataset, parts.train))
        model = cached(
            entry, lambda: train(dataset, parts.train, with_check(settings)), bundle.save, bundle.load
        )
    else:
        model = train(dataset, parts.train, settings)
    model = model if settings.fault_detection else model.without_check()
    return model.in_int8() if settings.precision == "int8" else model


def _checked(model: Recogniser, dataset: Dataset, parts: Split) -> Recogniser:
    for what in ("channels", "samples", "activities"):
        if getattr(model.layout, what) != getattr(dataset, what):
            raise SettingError(
                "gateway.model", f"it was trained on data with other {what}; use the same `data` keys as then"
            )
    for label in np.setdiff1d(model.replay_labels.numpy(), dataset.labels[parts.train]):
        raise SettingError(
            "gateway.model",
            f"it was trained on {dataset.activities[label]!r}, which is meant to be new; train it from this scenario",
        )
    streamed = np.concatenate(parts.streams)
    marks = [fingerprints(dataset.windows[streamed[part]]) for part in disk.chunks(len(streamed), 1024)]
    if seen := np.isin(np.concatenate(marks), model.fingerprints.numpy()).sum():
        raise SettingError(
            "gateway.model",
            f"it was trained on {seen} of the windows that this scenario would score; use the same wearer and split",
        )
    if model.provenance:
        model.provenance.check(dataset, parts)
    return model
