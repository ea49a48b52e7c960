"""Everything that a study leaves, in memory and on disk. Its plots and its report need nothing else."""

import gzip
import io
import json
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Self

import pandas as pd

from wearsim.errors import InputError, unknown
from wearsim.results import implied
from wearsim.results.files import write_json
from wearsim.results.stored import read_header, read_tables, reading, write_tables

FORMAT = 1
ABOUT, SCENARIOS, TRACEBACKS = "study.json", "scenarios.jsonl.gz", "tracebacks.txt"
_TABLES = ("runs", "comparison", "effects", "series", "sensitivity", "goal", "learning")
FILES = (ABOUT, SCENARIOS, TRACEBACKS, *(f"{table}.csv" for table in _TABLES))
_TEXTS = ("data.wearer", "error", "factor", "level", "figure", "input", "failing", "unserved", "against")


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    about: dict[str, Any]
    """The design, the questions, the data and the versions."""
    runs: pd.DataFrame
    """A row for each run."""
    comparison: pd.DataFrame
    """A row for each design: means, and paired differences from the baseline, with their intervals."""
    effects: pd.DataFrame
    """The same for each level of a factor, averaged over the other factors."""
    series: pd.DataFrame
    """Each design's QoS over time."""
    sensitivity: pd.DataFrame | None
    """Sobol or Morris indices, by figure and input."""
    goal: pd.DataFrame | None
    """The values tried for the goal, with `answer` marking the one found."""
    scenarios: bytes
    """The scenario of each design, wearer and training seed, as gzipped lines of JSON."""
    tracebacks: str = ""
    """Of the runs that raised an exception. Unlike the tables, they hold paths of the machine."""
    learning: pd.DataFrame | None = None
    """The accuracy of each design that has experts, against labels and against cost."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.about['name']!r}, designs={len(self.comparison)}, runs={len(self.runs)})"

    @property
    def keys(self) -> list[str]:
        """The columns that tell designs apart."""
        return [key for factor in self.about["factors"] for key in factor["keys"]]

    @property
    def failed(self) -> pd.DataFrame:
        return self.runs[self.runs["error"] != ""]

    def by_wearer(self, figure: str) -> pd.DataFrame:
        """The figure's mean, with a row for each design and a column for each wearer."""
        if not self.about["wearers"]:
            raise InputError(f"{self.about['name']}: is not a study over wearers")
        if figure not in self.runs:
            raise InputError(f"{self.about['name']}: {unknown('figure', figure, self.runs.columns)}")
        means = self.runs.groupby(["design", "data.wearer"], sort=False)[figure].mean()
        return means.unstack().reindex(columns=self.about["wearers"])

    def settings(self, run: int) -> dict[str, Any]:
        """The keys of the scenario that a row of `runs` ran."""
        if not 1 <= run <= len(self.runs):
            raise InputError(f"there is no run {run}; they are numbered from 1 to {len(self.runs):,}")
        with gzip.open(io.BytesIO(self.scenarios)) as lines:
            line = next(islice(lines, (run - 1) // self.about["replications"], None))
        return dict(json.loads(line), seed=int(self.runs["run_seed"].iloc[run - 1]))

    def write(self, folder: Path) -> None:
        tables = {name: table for name in _TABLES if (table := getattr(self, name)) is not None}
        write_json({"format": FORMAT} | self.about | {"tables": write_tables(tables, folder)}, folder / ABOUT)
        (folder / SCENARIOS).write_bytes(self.scenarios)
        if self.tracebacks:
            (folder / TRACEBACKS).write_text(self.tracebacks, encoding="utf-8", errors="backslashreplace")

    @classmethod
    def read(cls, folder: Path) -> Self:
        about = read_header(folder / ABOUT, "a study", FORMAT)
        del about["format"]
        with reading(folder / ABOUT):
            columns = (*_TEXTS, *(key for factor in about["factors"] for key in factor["keys"]))
        extents = about.pop("tables", None)
        stored = extents or [name for name in _TABLES if about.get(name, name != "learning")]
        texts = {name: columns for name in _TABLES if name in stored}
        tables: dict[str, Any] = dict.fromkeys(_TABLES)
        tables |= read_tables(folder, texts, extents, partial(implied.of_study, about))
        with reading(folder / SCENARIOS) as path:
            gzip.decompress(scenarios := path.read_bytes())
        with reading(folder / TRACEBACKS) as path:
            tracebacks = path.read_text(encoding="utf-8") if path.exists() else ""
        return cls(about, scenarios=scenarios, tracebacks=tracebacks, **tables)
