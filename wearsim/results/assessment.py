"""What `wearsim evaluate` leaves: a model's accuracy with each set of nodes missing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from wearsim.results import implied
from wearsim.results.files import write_json
from wearsim.results.intervals import Bounds
from wearsim.results.stored import read_header, read_tables, reading, write_tables

FORMAT = 1
# Each table, with its columns of text.
_TABLES = {"by_missing": (), "by_set": ("nodes",), "confusion": ("truth", "answer"), "by_wearer": ("wearer",)}
FILES = ("evaluation.json", "scenario.yaml", *(f"{table}.csv" for table in _TABLES))


def by_size(by_set: pd.DataFrame, intervals: Sequence[Bounds]) -> pd.DataFrame:
    """`intervals` are of the accuracy with each number of nodes missing."""
    groups = by_set.groupby("missing")
    table = groups[["accuracy", "macro_f1", "impute_j", "classify_j", "check_j"]].mean()
    table.insert(1, "sd", groups["accuracy"].std(ddof=0))
    low, high = np.array(intervals, dtype=float).T
    table = table.assign(worst=groups["accuracy"].min(), sets=groups.size())
    return table.assign(accuracy_low=low, accuracy_high=high).reset_index()


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    summary: dict[str, Any]
    """The data, the model and its size, and accuracy over all sets."""
    by_missing: pd.DataFrame
    """By number of missing nodes: mean and SD of accuracy over the sets, and mean energy for a window."""
    by_set: pd.DataFrame
    """The same for each set."""
    confusion: pd.DataFrame
    """Counts by number of missing nodes, truth and answer."""
    scenario_yaml: str
    by_wearer: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["wearer"]))
    """Each wearer's accuracy and macro-F1 with every node. Evaluations from wearsim 0.1.0 have no rows here."""

    def __repr__(self) -> str:
        return self.by_missing.to_string(index=False)

    def write(self, folder: Path) -> None:
        extents = write_tables({name: getattr(self, name) for name in _TABLES}, folder)
        write_json({"format": FORMAT} | self.summary | {"tables": extents}, folder / "evaluation.json")
        (folder / "scenario.yaml").write_text(self.scenario_yaml, encoding="utf-8", newline="\n")

    @classmethod
    def read(cls, folder: Path) -> Self:
        summary = read_header(folder / "evaluation.json", "an evaluation", FORMAT)
        del summary["format"]
        with reading(folder / "scenario.yaml") as path:
            text = path.read_text(encoding="utf-8")
        extents = summary.pop("tables", None)
        stored = {
            name: texts for name, texts in _TABLES.items() if name != "by_wearer" or name in (extents or ())
        }
        tables = read_tables(folder, stored, extents, partial(implied.of_evaluation, summary))
        return cls(summary=summary, scenario_yaml=text, **tables)
