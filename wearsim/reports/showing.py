"""What every kind of result offers: plots, tables, a report, and a view in a notebook.

Heavy imports wait until one is asked for.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, TypeVar, Unpack

from wearsim.errors import InputError, fold, unknown
from wearsim.results.folder import publishing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from wearsim.reports.drawing.chart import Charts
    from wearsim.reports.markup import ResultTable
    from wearsim.reports.page import PageTable

T = TypeVar("T")


class PlotOptions(TypedDict, total=False):
    panel: str | int | None  # only this one, by its name or its place from 1
    columns: int | None  # of a paper: 1 or 2
    width: str | float | None  # or else a length such as "84 mm", or a number of inches
    title: bool
    ax: "Axes | None"  # to draw the panel on; by default the first panel


class Overview(NamedTuple):
    title: str
    subject: str
    warnings: Sequence[str]
    findings: Sequence[str]


class View(NamedTuple):
    """How one kind of result is shown. Each function takes such a result."""

    charts: Callable[[Any], "Charts"]
    tables: Callable[[Any], Mapping[str, "PageTable"]]
    overview: Callable[[Any], Overview]
    write_report: Callable[[Any, Path], None]  # with its plots, into a folder


def chosen(what: str, kind: str | None, offered: Mapping[str, T]) -> T:
    """By default the first."""
    by_kind = {fold(name): each for name, each in offered.items()}
    kind = next(iter(offered), "") if kind is None else kind
    if fold(kind) in by_kind:
        return by_kind[fold(kind)]
    if what == "plot" and fold(kind) in ("learning", "learning_cost"):
        raise InputError(
            "a learning curve needs experts in every result that is drawn (a study without learning.csv must be "
            f"run again); choose from {', '.join(offered)}"
        )
    raise InputError(unknown(what, kind, offered))


class Showable:
    @property
    def plot_kinds(self) -> list[str]:
        """The kinds that `plot` can draw of this result."""
        return list(self._charts())

    @property
    def table_kinds(self) -> list[str]:
        """The kinds that `table` can give of this result."""
        return list(self._filled_tables())

    def plot(self, kind: str | None = None, **options: Unpack[PlotOptions]) -> Any:
        """A matplotlib figure of one of `plot_kinds`, by default the first. With `ax`, gives those axes instead.

        The options are `columns` (1 or 2) or `width` ("84 mm"), `title`, `panel` and `ax`.
        """
        from wearsim.reports.drawing.request import render

        return render(chosen("plot", kind, self._charts())(), **options)

    def table(self, kind: str | None = None) -> "ResultTable":
        """One of `table_kinds`, by default the first. It has `to_latex()` and `to_markdown()`."""
        from wearsim.reports.markup import ResultTable

        return ResultTable(chosen("table", kind, self._filled_tables()))

    def save(self, out: str | os.PathLike[str]) -> None:
        """Write its tables, plots and report into the folder `out`."""
        with publishing(Path(out)) as folder:
            self.write(folder)
            self._view().write_report(self, folder)

    def write(self, folder: Path) -> None:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        from wearsim.reports.page import templates

        tables = self._filled_tables()
        page, main = templates().get_template("notebook.html"), next(iter(tables.values()), {"rows": ()})
        return page.render(overview=self._overview(), content=main, plots=self.plot_kinds, tables=tables)

    def _filled_tables(self) -> dict[str, "PageTable"]:
        return {kind: table for kind, table in self._view().tables(self).items() if table.rows}

    def _charts(self) -> "Charts":
        return self._view().charts(self)

    def _overview(self) -> Overview:
        return self._view().overview(self)

    def _view(self) -> View:
        raise NotImplementedError
