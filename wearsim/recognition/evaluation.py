"""A model's accuracy and energy with each set of nodes missing, on windows that it was not trained on."""

from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from wearsim.data import disk
from wearsim.data.dataset import Dataset
from wearsim.data.injection import Injector, faults_of, typical_of
from wearsim.data.omissions import omissions
from wearsim.data.split import Rows, Split, labelled
from wearsim.data.subsets import affordable
from wearsim.hardware.processor import Processor
from wearsim.recognition.costs import WindowCosts, unknown_costs
from wearsim.recognition.descent import one_thread
from wearsim.recognition.imputer import Encoded
from wearsim.recognition.missing import MissingSets
from wearsim.recognition.own import wearers
from wearsim.recognition.recogniser import Recogniser
from wearsim.results.assessment import Assessment, by_size
from wearsim.results.intervals import blocks_of, intervals
from wearsim.results.statistics import macro_f1, ratio
from wearsim.scenario.recognition import Recognition
from wearsim.scenario.schema import Scenario
from wearsim.units import show

MOST_SETS = 1000  # of one size; enough for all those of 12 nodes


def describe(settings: Recognition, model: Recogniser, dataset: Dataset, parts: Split) -> dict[str, Any]:
    """The data and the model, as every summary names them."""
    named = model.settings.model_dump(mode="json", include={"classifier", "imputer", "robust", "precision"})
    if files := wearers.files(model.settings):
        named["classifier"] = files[0].name
    return {
        "data": {
            "source": dataset.name,
            "synthetic": dataset.synthetic,
            "credit": dataset.credit,
            "split": parts.method,
            "wearers": parts.wearers,
            "new_wearer": wearers.novelty(settings, parts.method, parts.wearers),
            "step_s": dataset.step,
            "left_out": omissions(
                dataset, np.concatenate(parts.streams), None if "everyone" in parts.wearers else parts.wearers
            ),
        },
        "model": named
        | {
            "clusters": model.clusters if model.imputer.name == "cam" else None,
            **{f"{part}_bytes": size for part, size in model.sizes.items()},
        },
    }


def _as_sensed(scenario: Scenario, dataset: Dataset, rows: Rows) -> NDArray[np.float32]:
    """With no clock, every fault holds in full for every window."""
    windows, cases = disk.take(dataset.windows, rows), np.arange(len(rows))
    if faults := [(each.node, each.fault, 1.0, cases) for each in faults_of(scenario, dataset.channels)]:
        return Injector(dataset.channels, windows[typical_of(len(rows))]).inject(windows, cases, faults)
    return windows


def _answers(model: Recogniser, windows: Encoded, present: torch.Tensor) -> NDArray[np.int64]:
    stream = model.classifier.stream() if model.classifier.keeps_state else None
    return model.probabilities(windows, model.trusted(windows, present), stream).argmax(1).numpy()


def assess(scenario: Scenario, model: Recogniser, dataset: Dataset, parts: Split) -> Assessment:
    rows, names, classes = (
        affordable(dataset, labelled(dataset, parts.streams[0])),
        np.array(dataset.nodes),
        len(dataset.activities),
    )
    sets = MissingSets(len(names), model.always_available)
    masks = np.array(
        [m.numpy() for missing in range(sets.most + 1) for m in sets.of_size(missing, MOST_SETS)]
    )
    missing = (~masks).sum(axis=1)

    labels, blocks = (
        dataset.labels[rows],
        blocks_of(dataset.episode[rows], dataset.recording[rows], dataset.step),
    )
    (blocks, truths), groups_of = np.unique([blocks, labels], axis=1, return_inverse=True)
    # By the number missing, a block's windows of one activity, and the answer. The last is for none.
    by_block = np.zeros((sets.most + 1, len(blocks), classes + 1), np.int64)
    confusions = np.zeros((sets.most + 1, classes, classes), np.int64)
    scores = []
    with one_thread():
        windows = model.encode(_as_sensed(scenario, dataset, rows))
        for mask, size in zip(masks, missing, strict=True):
            present = dataset.present[rows] & mask
            confusion = np.zeros((classes, classes), np.int64)
            if len(answered := np.flatnonzero(model.answers_with(present))):
                predicted = _answers(model, windows[answered], torch.from_numpy(present[answered]))
                np.add.at(confusion, (labels[answered], predicted), 1)
                np.add.at(by_block[size], (groups_of.ravel()[answered], predicted), 1)
            confusions[size] += confusion
            scores.append((ratio(np.trace(confusion), confusion.sum()), macro_f1(confusion)))
    ranges = [intervals(each, blocks, truths) for each in by_block]

    encodes = np.array([scenario.node(node).placement == "gateway" for node in dataset.nodes])
    processor = Processor(scenario.gateway)
    check, impute, classify = WindowCosts(model, processor, encodes).of(masks)
    by_set = pd.DataFrame({"missing": missing, "nodes": [" + ".join(names[~mask]) for mask in masks]})
    by_set[["accuracy", "macro_f1"]] = np.array(scores, dtype=float)
    by_set = by_set.assign(impute_j=impute.joules, classify_j=classify.joules, check_j=check.joules)
    if "classify" in (unknown := unknown_costs(model, processor)):
        by_set["classify_j"] = np.nan
    if "impute.custom" in unknown:
        by_set.loc[missing > 0, "impute_j"] = np.nan
    by_missing = by_size(by_set, [of_accuracy for of_accuracy, _ in ranges])

    cells = pd.MultiIndex.from_product(
        [range(sets.most + 1), dataset.activities, dataset.activities], names=["missing", "truth", "answer"]
    )
    overall = by_set.loc[missing > 0, "accuracy"].dropna()
    figures: dict[str, Any] = {"windows": len(rows)}
    for name, score, (low, high) in zip(("accuracy", "macro_f1"), scores[0], ranges[0], strict=True):
        figures |= {name: score, f"{name}_low": low, f"{name}_high": high}
    figures["accuracy_with_missing"] = ratio(overall.sum(), len(overall))
    by_wearer = pd.DataFrame([figures], dtype=float).astype({"windows": int})
    by_wearer.insert(0, "wearer", parts.wearers[0])
    summary = figures | {
        "unknown_costs": unknown,
        "hardware": {
            "hardware": scenario.gateway.hardware,
            "cluster": processor.cluster,
            "frequency": show(processor.hertz, "frequency"),
        },
        "faults": [f"{each.node}: {each.settings.kind}" for each in faults_of(scenario, dataset.channels)],
    }
    summary |= describe(scenario.gateway, model, dataset, parts)
    counts = pd.DataFrame({"count": confusions.ravel()}, index=cells).reset_index()
    return Assessment(summary, by_missing, by_set, counts, scenario.to_yaml(), by_wearer)
