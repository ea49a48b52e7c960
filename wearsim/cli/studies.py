"""`wearsim study` and `rerun`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import wearsim
from wearsim.cli.options import Assignments, Jobs, OutFolder, Scheduler, out_folder, resumable
from wearsim.reports import words
from wearsim.reports.study import prose
from wearsim.reports.study.measures import Measure, measures, moving
from wearsim.reports.words import counted
from wearsim.terminal import text_table

if TYPE_CHECKING:
    from wearsim.results.findings import Findings
    from wearsim.studies.plan import Plan

_MOST_PRINTED = 30  # designs
_WIDEST = 110  # characters


def plan_from(name: str, assignments: list[str] | None) -> "Plan":
    """Checked here, so that a mistake is reported before the slow imports."""
    from wearsim.scenario.study import load_study
    from wearsim.studies.plan import Plan

    return Plan(load_study(name, assignments=assignments or ()))


def describe_size(plan: "Plan") -> str:
    layout, wish = plan.layout, plan.layout.study.replications
    runs = counted(layout.cells * wish.at_most, "run")
    runs = f"{layout.cells * wish.at_least:,} to {runs}" if wish.at_least < wish.at_most else runs
    return f"{counted(layout.designs, 'design')}, {runs}"


def study(
    name: Annotated[str, typer.Argument(metavar="STUDY", help="A YAML file, or a name from 'wearsim list'.")],
    assignments: Assignments = None,
    out: OutFolder = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only count the runs and the models to train.")
    ] = False,
) -> None:
    """Run many designs of a scenario, and compare them.

    If it is stopped, the same command goes on from there.
    """
    plan, out = plan_from(name, assignments), out_folder(out, name)
    from wearsim.api import studies

    if dry_run:
        models, to_train = studies.count_models(plan)
        print(f"{describe_size(plan)}; {counted(models, 'model')}, {to_train:,} to train")
        return
    with resumable():
        result = studies.carry_out(plan, out, jobs, scheduler)
    print("\n".join(_describe(result)))
    print(f"\nTables: {out / 'runs.csv'}, {out / 'comparison.csv'}\nReport: {out / 'report.html'}")
    if len(result.failed):
        raise typer.Exit(1)


def _describe(findings: "Findings") -> list[str]:
    is_printed = len(findings.comparison) <= _MOST_PRINTED
    tables = _tables(findings) if is_printed else ["There are too many designs to print; see comparison.csv."]
    subject = prose.subject(findings)
    if is_printed and findings.keys:
        subject += f"\nDesigns are named by {', '.join(findings.keys)}"
    return [
        *(f"{paragraph}\n" for paragraph in (subject, *tables)),
        prose.coverage(findings),
        *prose.answers(findings),
        *prose.cautions(findings),
    ]


def _tables(findings: "Findings") -> list[str]:
    """Every figure, in as many tables as it takes. The first that differs between designs leads."""
    rows, first = findings.comparison.to_dict("records"), moving(findings)[0]

    def column(metric: Measure) -> list[str]:
        heading = words.with_unit(metric.name, metric.unit)
        return [heading, *(metric.estimate(row, metric.name) for row in rows)]

    designs = ["design", *(prose.design_name(findings, row) for row in rows)]
    differences = [
        "baseline" if row["baseline"] else first.estimate(row, f"{first.name}_diff", "+") for row in rows
    ]
    tables = [[designs, column(first), ["difference", *differences]]]
    for cells in (column(metric) for metric in measures(findings) if metric != first):
        if sum(max(map(len, each)) + 2 for each in (*tables[-1], cells)) > _WIDEST:
            tables.append([designs])
        tables[-1].append(cells)
    return [text_table(list(zip(*columns, strict=True))) for columns in tables]


def rerun(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A study's output folder.")],
    run: Annotated[int, typer.Argument(metavar="RUN", help="A number from the 'run' column of runs.csv.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default DIR/run-RUN.")] = None,
) -> None:
    """Run one row of a study again, with all the files of 'wearsim run'."""
    out = out or folder / f"run-{run}"
    summary = wearsim.read_study(folder).rerun(run, out=out).summary
    print(f"Run {run}: QoS {words.percent(summary['qos'])}; {words.subject(summary)}")
    print(f"Plot: {out / 'qos.png'}\nReport: {out / 'report.html'}")
