"""A reproduction's report: one offline page with a paper's claims, and our plots and tables."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from wearsim.reports.images import published
from wearsim.reports.page import PageTable, write_page
from wearsim.reports.paper.plots import Plot, charts, write_plots


class Exhibit(NamedTuple):
    """The counterpart of one of the paper's figures or tables."""

    name: str  # of its image file, and its table's id
    title: str
    text: str
    plot: Plot | None = None
    table: PageTable | None = None


class Paper(NamedTuple):
    title: str
    citation: str
    synthetic: bool
    method: Sequence[str]  # a point each
    exhibits: Sequence[Exhibit]

    @property
    def plots(self) -> dict[str, Plot]:
        return {exhibit.name: exhibit.plot for exhibit in self.exhibits if exhibit.plot}


def claims_table(claims: pd.DataFrame) -> PageTable:
    rows = claims[["source", "claim", "ours", "verdict"]].to_numpy().tolist()
    return PageTable(["Source", "Claim", "Measured here", "Verdict"], rows)


def write_paper_report(paper: Paper, claims: pd.DataFrame, folder: Path) -> None:
    """Writes `report.html`, a PNG for each plot, and the plots' numbers."""
    write_plots(paper.plots, folder)
    write_page(
        "paper/report.html",
        folder / "report.html",
        title=paper.title,
        subtitle=paper.citation,
        synthetic=paper.synthetic,
        claims=claims_table(claims),
        paper=paper,
        images=published(charts(paper.plots), folder),
    )
