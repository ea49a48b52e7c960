"""`wearsim data`: looking at recordings, and getting the public ones."""

from pathlib import Path
from typing import Annotated

import typer

from wearsim.cli.options import Columns, PanelName, Style, Title, Width, user_style
from wearsim.errors import InputError, fold, unknown

app = typer.Typer(help="Look at recordings, and get the public data sets.", no_args_is_help=True)


@app.command()
def info(
    source: Annotated[
        str,
        typer.Argument(help="A source such as dsads, a scenario's name or file, or a file of recordings."),
    ],
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, as in data.window=4s."),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(help="Draw the signals, labels and gaps into this PNG, SVG or PDF file.")
    ] = None,
    panel: PanelName = None,
    columns: Columns = None,
    width: Width = None,
    title: Title = True,
    style: Style = None,
) -> None:
    """Show what was understood of the recordings: signals, rates, units, ranges, windows and gaps.

    For a bare file of recordings, also print a 'data:' block to start from.
    """
    from wearsim.data.catalog import SOURCES
    from wearsim.data.description import describe
    from wearsim.data.sources import load_dataset
    from wearsim.scenario import loader

    if plot:
        from wearsim.reports.images import kind_of

        kind_of(plot)
    if not plot and (panel or columns or width or style or not title):
        raise InputError("--panel, --columns, --width, --no-title and --style go with --plot")
    changes, block = assignments or [], None
    if fold(source) in SOURCES:
        scenario = loader.load({"duration": "1 h", "data": {"source": fold(source)}}, assignments=changes)
    elif _holds_recordings(path := Path(source)):
        from wearsim.data.survey import as_block, survey

        bare = {"source": {".ts": "ts", ".npz": "npz"}.get(path.suffix.lower(), "csv"), "path": source}
        found = survey(loader.load({"duration": "1 h", "data": bare}, assignments=changes).data)
        keys = bare | found.keys | {"path": source}
        block = as_block(keys, found.needs)
        if found.needs:
            typer.echo(f"{found.table}\n\n{block}")
            if plot:
                raise InputError(f"{plot}: can be drawn once the keys that are needed are given with --set")
            return
        scenario = loader.load({"duration": "1 h", "data": keys})
    else:
        scenario = loader.load(source, assignments=changes)
    try:
        with scenario.locating():
            dataset = load_dataset(scenario.data)
    except InputError:
        if block:  # the message names keys, which need a place to go
            typer.echo(block)
        raise
    typer.echo("\n\n".join(filter(None, [describe(dataset), block])))
    if plot:
        from wearsim.api import plots
        from wearsim.reports.images import save_plot

        with user_style(style):
            save_plot(plots.plot(dataset, panel=panel, columns=columns, width=width, title=title), plot)
        typer.echo(f"\nWrote {plot}")


def _holds_recordings(path: Path) -> bool:
    import os.path

    if os.path.isdir(path) or (path.suffix.lower() == ".zip" and os.path.isfile(path)):  # noqa: PTH112, PTH113
        if os.path.isfile(f"{path}.yaml"):  # noqa: PTH113 - never raises
            return False
        raise InputError(f"{path}: name one of its files, or a scenario that says how to read them all")
    return path.suffix.lower() not in ("", ".yaml", ".yml", ".json") and os.path.isfile(path)  # noqa: PTH113


@app.command()
def fetch(
    sources: Annotated[
        list[str] | None,
        typer.Argument(help="The data sets. By default all that have a direct link, which is several GB."),
    ] = None,
) -> None:
    """Download public data sets into WEARSIM_DATA, unless they are there and sound."""
    from wearsim.data import download
    from wearsim.data.public import PUBLIC

    for source in sources or []:
        if fold(source) not in PUBLIC:
            raise InputError(unknown("data set", source, PUBLIC))
    failures = []
    for source in map(fold, sources or [name for name, known in PUBLIC.items() if known.direct]):
        try:
            typer.echo(f"{source} is in {download.fetch(source).root}\n  {PUBLIC[source].credit}")
        except InputError as error:  # one server that is down need not hold up the rest
            failures.append(str(error))
    if failures:
        raise InputError("\n".join(failures))
