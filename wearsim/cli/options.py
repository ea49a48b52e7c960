"""Arguments that several commands take."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wearsim.errors import InputError, unknown

if TYPE_CHECKING:
    from wearsim.scenario.schema import Scenario

ScenarioName = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A YAML file, or a name from 'wearsim list'.")
]
Assignments = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Change a key, as in --set 'link.loss=5 %'. May be repeated."
    ),
]
OutFolder = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", help="Where results go; by default under out/.")
]
Jobs = Annotated[int | None, typer.Option(metavar="N", help="Local processes; by default one a core.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Send the runs to this Dask scheduler.")
]
PanelName = Annotated[
    str | None, typer.Option("--panel", metavar="NAME", help="Draw only this panel, by its name or number.")
]
Columns = Annotated[int | None, typer.Option(metavar="N", help="As wide as 1 or 2 columns of a paper.")]
Width = Annotated[str | None, typer.Option(metavar="LENGTH", help="Or this wide, as in 84mm or 3.3in.")]
Title = Annotated[bool, typer.Option("--title/--no-title", help="Whether the plot has a heading.")]
Style = Annotated[
    str | None, typer.Option(metavar="NAME", help="A matplotlib style, or a .mplstyle file of yours.")
]


@contextmanager
def user_style(name: str | None) -> Iterator[None]:
    from matplotlib import rc_context, rcParams, style

    # matplotlib would also fetch an address.
    if name and name not in (known := ["default", *style.available]) and not Path(name).is_file():
        raise InputError(f"--style: no such file, and {unknown('style', name, known)}")
    with rc_context():
        try:
            style.use(name or [])
        except (OSError, UnicodeError):
            raise InputError(f"{name}: cannot be read as a matplotlib style") from None
        try:
            yield
        except RuntimeError as error:
            if not rcParams["text.usetex"]:
                raise
            lines = str(error).splitlines()  # with all of TeX's log, in which "!" marks an error
            cause = next((line[2:] for line in lines if line.startswith("! ")), lines[0])
            raise InputError(f"your style has text.usetex, and TeX failed: {cause}") from None


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print("\nStopped. Finished runs are kept, and the same command goes on from there.", file=sys.stderr)
        raise typer.Exit(130) from None


def scenario_from(name: str, assignments: list[str] | None) -> "Scenario":
    """Checked here, so that a mistake is reported before the slow imports."""
    from wearsim.api.scenarios import checked
    from wearsim.scenario.loader import load

    return checked(load(name, assignments=assignments or ()))


def out_folder(out: Path | None, name: str, suffix: str = "") -> Path:
    return out or Path("out") / (Path(name).stem + suffix)
