"""Results that can draw and save themselves."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from wearsim.reports.showing import Overview, Showable
from wearsim.results import assessment, record
from wearsim.results.folder import publishing

if TYPE_CHECKING:
    from wearsim.reports.drawing.chart import Charts
    from wearsim.reports.page import PageTable


class Result(record.Record, Showable):
    """A finished run: `summary` is a dictionary, and `series`, `events`, `queries` and the rest are DataFrames."""

    FILES = (*record.FILES, "qos.png", "wearers.png", "report.html")

    def save(self, out: str | os.PathLike[str]) -> None:
        from wearsim.reports.run.report import write_run_report

        with publishing(Path(out)) as folder:
            self.write(folder)
            write_run_report(self, folder)

    def _charts(self) -> "Charts":
        from wearsim.reports.run.plots import charts

        return charts(self)

    def _tables(self) -> dict[str, "PageTable"]:
        from wearsim.reports.run.report import main_tables

        return main_tables(self)

    def _overview(self) -> Overview:
        from wearsim.reports.run.report import overview

        return overview(self)


class Evaluation(assessment.Assessment, Showable):
    """A model's accuracy with nodes missing: `by_missing`, `by_set` and `confusion` are DataFrames."""

    FILES = (*assessment.FILES, "accuracy.png", "confusion.png", "wearers.png", "report.html")

    def save(self, out: str | os.PathLike[str]) -> None:
        from wearsim.reports.evaluation.report import write_evaluation_report

        with publishing(Path(out)) as folder:
            self.write(folder)
            write_evaluation_report(self, folder)

    def _charts(self) -> "Charts":
        from wearsim.reports.evaluation.plots import charts

        return charts(self)

    def _tables(self) -> dict[str, "PageTable"]:
        from wearsim.reports.evaluation.report import main_tables

        return main_tables(self)

    def _overview(self) -> Overview:
        from wearsim.reports.evaluation.report import overview

        return overview(self)


def read_result(folder: str | os.PathLike[str]) -> Result:
    """A run that was saved earlier."""
    return Result.read(Path(folder))


def read_evaluation(folder: str | os.PathLike[str]) -> Evaluation:
    """An evaluation that was saved earlier."""
    return Evaluation.read(Path(folder))
