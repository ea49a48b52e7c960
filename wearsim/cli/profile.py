"""`wearsim profile`: look at hardware figures, and bring your own."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wearsim.errors import InputError, SettingError, fold
from wearsim.terminal import text_table

if TYPE_CHECKING:
    from wearsim.hardware.parameters import Parameter

app = typer.Typer(help="Show hardware profiles, or make one from your own power logs.", no_args_is_help=True)


@app.command()
def show(
    name: Annotated[
        str | None, typer.Argument(help="A bundled profile or a profile file. Leave it out to list them.")
    ] = None,
) -> None:
    """Print each figure of a profile with its kind and source."""
    from wearsim.hardware import profiles
    from wearsim.hardware.completeness import gaps
    from wearsim.hardware.parameters import ParameterSet
    from wearsim.hardware.processor import derived_busy_power
    from wearsim.scenario.fields import is_yaml

    if name is None:
        listed = [profiles.load(each, None, "profile") for each in profiles.bundled()]
        rows = [(profile.name, profile.part, profile.description) for profile in listed]
        typer.echo(text_table(rows, text_columns=3))
        return
    radio, _, sensor = fold(name).partition("_")
    is_pair = sensor and radio in profiles.bundled("radio") and not is_yaml(name)
    for each in (radio, sensor) if is_pair else (name,):
        profile = profiles.load(each, None, "profile")
        parameters = ParameterSet(each, profile.entries)
        typer.echo(f"{profile.name} ({profile.part}). {profile.description}".strip() + "\n")
        lacking = gaps(profile.entries) if profile.part == "processor" else []
        derived = [] if lacking else derived_busy_power(parameters, profile.name)
        _print_parameters([entry.parameter for entry in parameters.entries.values()] + derived)
        if lacking:
            typer.echo(
                "\n  ".join(["Other profiles can extend it, but a scenario cannot use it yet:", *lacking])
            )


@app.command("import")
def import_(
    logs: Annotated[
        list[Path],
        typer.Argument(help="Power logs, each without marks with its intervals; or a power_profile.xml."),
    ],
    out: Annotated[Path, typer.Option(help="The profile to write, such as my-board.yaml.")],
    cluster: Annotated[
        str | None,
        typer.Option(help="The cores that were measured, a7 or a15. For a plain log, a7 by default."),
    ] = None,
    frequency: Annotated[
        str | None, typer.Option(help="The clock, such as 600MHz, for a log that has no column of it.")
    ] = None,
    voltage: Annotated[
        str | None,
        typer.Option(help="The supply, such as 3V, for a log of current that has no column of it."),
    ] = None,
    extends: Annotated[
        str | None,
        typer.Option(help="The profile that fills in what the logs leave out; odroid-xu3 by default."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the profile if it exists.")] = False,
) -> None:
    """Turn power logs, or an Android power_profile.xml, into a profile of the gateway.

    Reads the Odroid-XU3 logs of Nikov and of Walker, and any CSV with the
    columns 'time (s)', 'power (W)' or 'current (mA)', and 'mark'. A mark is
    idle, busy, or an operation such as classify or impute.cam; a 'count'
    column says how often the operation ran in its interval.
    """
    from wearsim.hardware.importing import import_android, import_logs

    if android := next((log for log in logs if log.suffix.lower() == ".xml"), None):
        if len(logs) > 1 or cluster or frequency or voltage or extends:
            raise InputError(
                f"{android}: describes a whole device; import it alone, with no option but --out and --force"
            )
        _print_parameters([entry.parameter for entry in import_android(android, out, force)])
        typer.echo(f"Wrote {out}. In a scenario, name it as gateway.hardware.")
        return
    hertz, volts = _positive(frequency, "frequency"), _positive(voltage, "voltage")
    cluster = fold(cluster) if cluster else None
    own = import_logs(logs, out, extends or "odroid-xu3", cluster, hertz, force, volts)
    _print_parameters([entry.parameter for entry in own])
    typer.echo(
        f"Wrote {out}. In a scenario, name it as gateway.hardware, and set gateway.frequency to a measured clock."
    )


def _positive(typed: str | None, dimension: str) -> float | None:
    from wearsim.units import quantity

    try:
        value = quantity(typed, dimension) if typed else None
    except ValueError as error:
        raise SettingError(f"--{dimension}", str(error)) from None
    if value is not None and value <= 0:
        raise SettingError(f"--{dimension}", f"must be above zero, not {typed!r}")
    return value


def _print_parameters(parameters: Sequence[Parameter]) -> None:
    sources = dict.fromkeys(parameter.source for parameter in parameters)
    notes = {source: f"[{number}]" for number, source in enumerate(sources, 1)}
    rows = [
        (parameter.name, parameter.value, parameter.kind, notes[parameter.source]) for parameter in parameters
    ]
    typer.echo(text_table(rows, text_columns=4))
    typer.echo("\n" + "".join(f"{note} {source}\n" for source, note in notes.items()))
