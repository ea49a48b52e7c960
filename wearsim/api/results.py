"""Results that can draw and save themselves."""

import os
from pathlib import Path

from wearsim.reports.showing import Showable, View
from wearsim.results import assessment, record


class Result(record.Record, Showable):
    """A finished run: `summary` is a dictionary, and `series`, `events`, `queries` and the rest are DataFrames."""

    FILES = (*record.FILES, "qos.png", "wearers.png", "report.html")

    def _view(self) -> View:
        from wearsim.reports.run.report import VIEW

        return VIEW


class Evaluation(assessment.Assessment, Showable):
    """A model's accuracy with nodes missing: `by_missing`, `by_set` and `confusion` are DataFrames."""

    FILES = (*assessment.FILES, "accuracy.png", "confusion.png", "wearers.png", "report.html")

    def _view(self) -> View:
        from wearsim.reports.evaluation.report import VIEW

        return VIEW


def read_result(folder: str | os.PathLike[str]) -> Result:
    """A run that was saved earlier."""
    return Result.read(Path(folder))


def read_evaluation(folder: str | os.PathLike[str]) -> Evaluation:
    """An evaluation that was saved earlier."""
    return Evaluation.read(Path(folder))
