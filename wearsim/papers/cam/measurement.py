"""Training every model of the plan, and measuring it with each set of sensors missing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wearsim.errors import InputError
from wearsim.hardware.processor import Processor
from wearsim.papers.cam.plan import CAM, Task
from wearsim.progress import tell
from wearsim.recognition.costs import WindowCosts
from wearsim.recognition.evaluation import MOST_SETS, assess
from wearsim.recognition.recogniser import Recogniser
from wearsim.recognition.store import obtain
from wearsim.scenario.loader import load
from wearsim.scenario.schema import Scenario
from wearsim.sim.prepare.setup import checked_data

PROFILES = ("odroid-xu3", "odroid-xu3-paper")


@dataclass(frozen=True, eq=False)
class Accuracies:
    """Every table has the columns `data`, `model` and `seed`."""

    by_set: pd.DataFrame  # missing, nodes, accuracy, macro_f1
    overhead: pd.DataFrame  # imputer_bytes, classifier_bytes, and joules an imputation under each profile
    confusion: pd.DataFrame  # truth, answer, count: of the paper's CAM with one sensor missing
    about: dict[str, dict[str, Any]]  # each data set's credit and split, and whether it is synthetic

    @cached_property
    def by_missing(self) -> pd.DataFrame:
        """The mean over sets and seeds; the SD between sets, as the paper plots it; and that between seeds."""
        keys = ["data", "model", "missing"]

        def between(column: str) -> "pd.Series[float]":
            return self.by_set.groupby([*keys, column])["accuracy"].mean()

        table = self.by_set.groupby(keys, sort=False)[["accuracy", "macro_f1"]].mean()
        return table.assign(
            sd_sets=between("nodes").groupby(keys).std(ddof=0), sd_seeds=between("seed").groupby(keys).std()
        ).reset_index()

    def accuracy(self, model: str, missing: int | None = None) -> "pd.Series[float]":
        """For each data set that has that many to lose. By default the mean over all missing sets."""
        sizes = self.by_set["missing"]
        rows = self.by_set[
            (self.by_set["model"] == model) & (sizes > 0 if missing is None else sizes == missing)
        ]
        return rows.groupby("data", sort=False)["accuracy"].mean()

    def cost(self, model: str, column: str) -> "pd.Series[float]":
        """A column of `overhead`, for each data set."""
        return self.overhead[self.overhead["model"] == model].groupby("data", sort=False)[column].mean()

    def matrix(self, data: str) -> pd.DataFrame:
        """Counts by truth and answer, over all seeds and all sets of one sensor."""
        rows = self.confusion[self.confusion["data"] == data]
        names = rows["truth"].unique()
        counts = rows.pivot_table("count", "truth", "answer", aggfunc="sum")
        return counts.reindex(index=names, columns=names)


def measure(tasks: Sequence[Task], seeds: int) -> Accuracies:
    by_set, overhead, confusion, about = [], [], [], {}
    for task in tasks:
        dataset, parts = checked_data(load({}, task.keys))
        if len(dataset.nodes) < 2:
            raise InputError(f"{task.name}: has one node, so none can go missing")
        for name, keys in task.models.items():
            for seed in range(seeds):
                tell(f"{task.name}: {name}, seed {seed}")
                scenario = load(
                    {}, task.keys | keys | {"gateway.training.seed": seed, "gateway.fault_detection": False}
                )
                model = obtain(scenario.gateway, dataset, parts)
                assessment = assess(scenario, model, dataset, parts)
                which: dict[str, Any] = {"data": task.name, "model": name, "seed": seed}
                scores = assessment.by_set[["missing", "nodes", "accuracy", "macro_f1"]]
                by_set.append(pd.DataFrame(which | dict(scores.items())))
                overhead.append(which | _overhead(scenario, model))
                if name == CAM:
                    counts = assessment.confusion.query("missing == 1").drop(columns="missing")
                    confusion.append(pd.DataFrame(which | dict(counts.items())))
                about[task.name] = assessment.summary["data"]
    return Accuracies(
        pd.concat(by_set, ignore_index=True),
        pd.DataFrame(overhead),
        pd.concat(confusion, ignore_index=True),
        about,
    )


def _overhead(scenario: Scenario, model: Recogniser) -> dict[str, float]:
    """Energy is the mean over all missing sets."""
    sizes = range(1, model.sets.most + 1)
    masks = np.array([mask.numpy() for size in sizes for mask in model.sets.of_size(size, MOST_SETS)])
    overhead: dict[str, float] = {
        "imputer_bytes": model.imputer.size,
        "classifier_bytes": model.sizes["classifier"],
    }
    for profile in PROFILES:
        processor = Processor(load(scenario, {"gateway.hardware": profile}).gateway)
        _, imputing, _ = WindowCosts(model, processor, np.ones(masks.shape[1], bool)).of(masks)
        overhead[energy_column(profile)] = float(imputing.joules.mean())
    return overhead


def energy_column(profile: str) -> str:
    return f"{profile.replace('-', '_')}_j"
