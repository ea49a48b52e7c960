"""What `wearsim reproduce` leaves."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from wearsim.reports.paper import plots
from wearsim.reports.paper.report import Paper, claims_table, write_paper_report
from wearsim.reports.showing import Overview, Showable, View
from wearsim.results.files import write_csv

FILES = ("claims.csv", plots.STORED, "report.html")  # those of every paper


@dataclass(frozen=True, eq=False, repr=False)
class Reproduction(Showable):
    claims: pd.DataFrame
    """Each claim's `source`, the `claim`, `ours` and the `verdict`."""
    tables: dict[str, pd.DataFrame]
    """Everything that was measured, by the name of its CSV file."""
    paper: Paper
    """The report's text and plots."""

    def __repr__(self) -> str:
        return "\n".join(
            f"{row['source']}: {row['claim']}\n    {row['ours']}\n    -> {row['verdict']}"
            for row in self.claims.to_dict("records")
        )

    def write(self, folder: Path) -> None:
        for name, table in {"claims": self.claims, **self.tables}.items():
            write_csv(table, folder / f"{name}.csv")

    def _view(self) -> View:
        paper = self.paper
        exhibits = {exhibit.name: exhibit.table for exhibit in paper.exhibits if exhibit.table}
        return View(
            lambda _: plots.charts(paper.plots),
            lambda _: {"claims": claims_table(self.claims), **exhibits},
            lambda _: Overview(paper.title, paper.citation, ["The data is synthetic."] * paper.synthetic, ()),
            lambda _, folder: write_paper_report(paper, self.claims, folder),
        )
