"""`wearsim optimise`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from wearsim.cli.options import Assignments, Jobs, OutFolder, Scheduler, out_folder, resumable
from wearsim.reports.words import counted
from wearsim.terminal import text_table

if TYPE_CHECKING:
    from wearsim.studies.search.plan import SearchPlan


def plan_from(name: str, assignments: list[str] | None) -> "SearchPlan":
    """Checked here, so that a mistake is reported before the slow imports."""
    from wearsim.scenario.problem import load_problem
    from wearsim.studies.search.plan import SearchPlan

    return SearchPlan(load_problem(name, assignments=assignments or ()))


def describe_size(plan: "SearchPlan") -> str:
    return f"a search over {counted(len(plan.space.choices), 'key')}, in at most {counted(plan.problem.runs, 'run')}"


def optimise(
    name: Annotated[str, typer.Argument(metavar="FILE", help="A YAML file with 'scenario' and 'choose'.")],
    assignments: Assignments = None,
    out: OutFolder = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Search for the best design that meets your requirements.

    If it is stopped, the same command goes on from there.
    """
    plan, out = plan_from(name, assignments), out_folder(out, name)
    from wearsim.api.searches import carry_out
    from wearsim.reports.search import prose
    from wearsim.results.findings import TRACEBACKS
    from wearsim.results.optimum import scenario_file

    with resumable():
        result = carry_out(plan, out, jobs, scheduler)
    print(f"{prose.subject(result)}\n\n{prose.verdict(result)}")
    if result.chosen:
        print(f"\n{text_table(prose.choices(result), 2)}\n\n{text_table(prose.figures(result))}\n")
    print("\n".join([*prose.costs(result), *prose.failures(result), *prose.cautions(result)]))
    if result.chosen:
        print(f"\nScenario: {out / scenario_file(result.about)}")
    print(f"Trials: {out / 'trials.csv'}\nReport: {out / 'report.html'}")
    if result.tracebacks:
        print(f"warning: some runs raised an exception; see {out / TRACEBACKS}", file=sys.stderr)
        raise typer.Exit(1)
