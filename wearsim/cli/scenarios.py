"""`wearsim list`, `new`, `check` and `schema`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from wearsim.cli import searches
from wearsim.cli.options import Assignments, ScenarioName, scenario_from
from wearsim.cli.studies import describe_size, plan_from
from wearsim.errors import InputError, position
from wearsim.reports import words


def list_bundled() -> None:
    """List the bundled scenarios and studies."""
    from wearsim.scenario import document
    from wearsim.scenario.loader import bundled, is_study

    files = bundled()
    width = max(map(len, files))

    def show(name: str, path: Path) -> None:
        print(f"  {name:{width}}  {path.read_text(encoding='utf-8').splitlines()[0].removeprefix('# ')}")

    for title, studies in (("Scenarios (wearsim run NAME)", False), ("\nStudies (wearsim study NAME)", True)):
        print(title)
        for name, path in files.items():
            if is_study(document.read(path)) == studies:
                show(name, path)
    print("\nPython programs (wearsim new --from NAME)")
    for name, path in bundled(".py").items():
        show(name, path)


def new(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to create.")] = Path("scenario"),
    example: Annotated[
        str, typer.Option("--from", metavar="NAME", help="The bundled example to copy.")
    ] = "demo",
) -> None:
    """Copy a commented example to start from."""
    from wearsim.scenario.loader import bundled
    from wearsim.storage import replacing

    files = bundled() | bundled(".py")
    source = list(files.values())[position(example, files, "example", "--from")]
    file = file if file.suffix or file.is_dir() else file.with_suffix(source.suffix)
    if file.exists():
        raise InputError(f"{file}: exists already; choose another name")
    with replacing(file) as scratch:
        scratch.write_bytes(source.read_bytes())
    print(f"Wrote {file}")


def check(scenario: ScenarioName, assignments: Assignments = None) -> None:
    """Validate a scenario, a study or a search without running it."""
    from wearsim.scenario import loader
    from wearsim.scenario.question import is_problem

    if is_problem(tree := loader.read_tree(loader.find(scenario))):
        print(f"{scenario} is valid: {searches.describe_size(searches.plan_from(scenario, assignments))}")
        return
    if loader.is_study(tree):
        print(f"{scenario} is valid: {describe_size(plan_from(scenario, assignments))}")
        return
    settings = scenario_from(scenario, assignments)
    print(f"{scenario} is valid: {words.duration(settings.duration)} of {settings.data.source} data")


def schema(
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print the reference of all keys instead.")
    ] = False,
) -> None:
    """Print the JSON Schema of a scenario, for editors."""
    from wearsim.scenario import reference

    print(reference.markdown() if markdown else json.dumps(reference.json_schema(), indent=2))
