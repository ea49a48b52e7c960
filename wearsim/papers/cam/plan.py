"""Which models are trained, on which data."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from wearsim.data import download
from wearsim.data.dataset import Dataset
from wearsim.errors import InputError, fold, unknown

Keys = dict[str, Any]  # dotted keys of a scenario

_ACCELEROMETERS: Keys = {"data.signals": ["acc"]}
DATA_SETS: dict[str, Keys] = {
    "dsads": _ACCELEROMETERS | {"data.split": "time"},  # not in the paper; it stands in for Shoaib and PAMAP2
    "shoaib": _ACCELEROMETERS,
    "pamap2": _ACCELEROMETERS,
    "emg": {},
    "ering": {},
    "scp1": {},
    "epilepsy": {},
    "wesad": {"gateway.always_available": ["temp"]},
}

IMPUTERS = ("cam", "gain", "mean", "zero")
TRAININGS = ("frozen", "robust")


def cnn(imputer: str, training: str) -> str:
    """The name of the paper's classifier with that imputer."""
    return f"cnn, {imputer}, {training}"


CAM, DEFAULT = cnn("cam", "robust"), "branched, cam"

COMPARED: dict[str, Keys] = {
    cnn(imputer, training): {
        "gateway.classifier": "cnn",
        "gateway.imputer": imputer,
        "gateway.robust": training == "robust",
    }
    for training in TRAININGS
    for imputer in IMPUTERS
} | {DEFAULT: {}}

_KEY: Keys = {"gateway.cam.key": "signal"}
_OBJECTIVE: Keys = {"gateway.cam.objective": "logits"}
_NO_CELLS: Keys = {"gateway.cam.support": 1_000_000}

ABLATED: dict[str, Keys] = {
    f"{model}, {change}": COMPARED[model] | keys
    for model, change, keys in (
        (cnn("cam", "frozen"), "paper's key", _KEY),
        (cnn("cam", "frozen"), "paper's objective", _OBJECTIVE),
        (cnn("cam", "frozen"), "paper's key and objective", _KEY | _OBJECTIVE),
        (cnn("cam", "frozen"), "witnesses alone", _NO_CELLS),
        (CAM, "paper's key and objective", _KEY | _OBJECTIVE),
        (CAM, "paper's order", {"gateway.cam.joint": False}),
        (CAM, "witnesses alone", _NO_CELLS),
        (DEFAULT, "one cluster", {"gateway.cam.clusters": 1}),
    )
} | {"branched, mean": {"gateway.imputer": "mean"}}


class Task(NamedTuple):
    name: str
    keys: Keys
    models: dict[str, Keys]


def tasks(data: Sequence[str | Dataset]) -> list[Task]:
    """By default every data set that is present. The ablation is run on DSADS, and on a user's own data."""
    chosen = list(data) or [name for name in DATA_SETS if download.find(name)]
    if not chosen:
        raise InputError(f"none of {', '.join(DATA_SETS)} is on this machine. {download.directions('ering')}")
    planned = {task.name: task for task in map(_task, chosen)}
    if len(planned) < len(chosen):
        raise InputError("data: two of the data sets have the same name")
    return list(planned.values())


def _task(data: str | Dataset) -> Task:
    common: Keys = {"duration": "1 h", "data.split": "random"}
    if isinstance(data, Dataset):
        return Task(data.name, common | {"data.source": data}, COMPARED | ABLATED)
    if (name := fold(data)) not in DATA_SETS:
        raise InputError(f"data: {unknown('data set', data, DATA_SETS)}")
    if not download.find(name):
        raise InputError(f"{name} is not on this machine. {download.directions(name)}")
    models = COMPARED | ABLATED if name == "dsads" else COMPARED
    return Task(name, common | {"data.source": name} | DATA_SETS[name], models)
