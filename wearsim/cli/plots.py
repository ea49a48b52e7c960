"""`wearsim plot` and `wearsim table`."""

from pathlib import Path
from typing import Annotated

import typer

from wearsim.cli.options import Columns, PanelName, Style, Title, Width, user_style
from wearsim.errors import InputError, fold, position

Figures = Annotated[
    list[str] | None,
    typer.Option("--figure", metavar="NAME", help="Compare a study's designs in this. May be repeated."),
]


def plot(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="DIR...", help="Output folders. With --kind recordings, a scenario."),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .png, .svg or .pdf file.")] = Path("plot.png"),
    kind: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Which plot, as --list names them. 'all' writes a file for each."),
    ] = None,
    panel: PanelName = None,
    columns: Columns = None,
    width: Width = None,
    title: Title = True,
    style: Style = None,
    figures: Figures = None,
    designs: Annotated[
        list[int] | None,
        typer.Option("--design", metavar="N", help="Draw only this design's line. May be repeated."),
    ] = None,
    is_listing: Annotated[bool, typer.Option("--list", help="Only name the plots and their panels.")] = False,
) -> None:
    """Draw a finished result again, or several on one axis."""
    import wearsim
    from wearsim.api import plots
    from wearsim.reports.drawing.request import render
    from wearsim.reports.images import kind_of, save_plot

    kind_of(out)
    if panel and fold(kind) == "all":
        raise InputError("--panel is of one plot, so it cannot go with --kind all")
    sources = list(map(wearsim.read_data, folders)) if fold(kind) == "recordings" else folders
    charts = plots.charts(sources, figures or (), designs or ())
    if is_listing:
        for name, make in charts.items():
            print(f"{name}: {', '.join(each.name for each in make().panels)}")
        return
    if fold(kind) == "all":
        files = {out.with_stem(f"{out.stem}-{name}"): make() for name, make in charts.items()}
    else:
        files = {out: plots.chart_of(kind, charts, figures or (), designs or ())}
    with user_style(style):
        for path, chart in files.items():
            save_plot(render(chart, panel, columns, width, title), path)
            print(f"Wrote {path}")


def table(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="An output folder.")],
    kind: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which table, as --list names them.")
    ] = None,
    form: Annotated[
        str, typer.Option("--format", metavar="FORMAT", help="'markdown' or 'latex'.")
    ] = "markdown",
    figures: Figures = None,
    is_listing: Annotated[bool, typer.Option("--list", help="Only name the tables.")] = False,
) -> None:
    """Print a table of a finished result as Markdown or LaTeX."""
    is_latex = position(form, ("markdown", "latex"), "format", "--format")
    from wearsim.api.plots import read
    from wearsim.api.studies import StudyResult

    result = read(folder)
    if is_listing:
        print("\n".join(result.table_kinds))
        return
    if isinstance(result, StudyResult):
        chosen = result.table(kind, figures or ())
    elif figures:
        raise InputError("figures can be chosen only of a study")
    else:
        chosen = result.table(kind)
    print(chosen.to_latex() if is_latex else chosen.to_markdown(), end="")
