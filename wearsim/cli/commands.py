"""All commands, in the order in which `--help` lists them."""

from typing import Annotated

import typer

from wearsim.cli import data, explore, models, papers, plots, profile, runs, scenarios, searches, studies

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"wearsim {version('wearsim')}")
        raise typer.Exit


@app.callback()
def _wearsim(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Simulate a wearable body network: batteries, missing sensors, imputation and expert queries.

    Try: wearsim run demo
    """


app.command()(runs.run)
app.command()(explore.explore)
app.command()(studies.study)
app.command()(searches.optimise)
app.command()(studies.rerun)
app.command()(plots.plot)
app.command()(plots.table)
app.command()(models.evaluate)
app.command()(models.train)
app.command()(models.export)
app.command()(papers.reproduce)
app.command("list")(scenarios.list_bundled)
app.command()(scenarios.new)
app.command()(scenarios.check)
app.command()(scenarios.schema)
app.add_typer(data.app, name="data")
app.add_typer(profile.app, name="profile")
