"""Running a study, and what can be done with a finished one. Heavy imports wait until the study is checked."""

import math
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import gettempdir
from typing import TYPE_CHECKING, Any, Unpack

from wearsim.errors import InputError
from wearsim.reports.showing import PlotOptions, Showable, View
from wearsim.reports.study.measures import measure
from wearsim.results import findings
from wearsim.results.findings import Findings
from wearsim.results.folder import claim
from wearsim.results.metrics import of_summary
from wearsim.scenario import loader
from wearsim.scenario.loader import Source
from wearsim.scenario.schema import Scenario
from wearsim.scenario.study import load_study
from wearsim.storage import sweep
from wearsim.studies import backends, journal
from wearsim.studies.plan import Plan

if TYPE_CHECKING:
    from wearsim.api.results import Result
    from wearsim.reports.markup import ResultTable

Folder = str | os.PathLike[str]

PLOTS = ("qos", "differences", "effects", "heat", "front", "sensitivity", "goal", "learning", "learning_cost")


@dataclass(frozen=True, eq=False, repr=False)
class StudyResult(Findings, Showable):
    """A finished study: `runs`, `comparison`, `effects`, `series`, `sensitivity` and `goal` are DataFrames."""

    FILES = (*findings.FILES, *(f"{kind}.png" for kind in PLOTS), "report.html")

    # A stored scenario only names the user's objects. A study that ran in this process still has them.
    _live: Callable[[int, int], Scenario] | None = None

    def plot(
        self,
        kind: str | None = None,
        figures: Sequence[str] = (),
        *,
        designs: Sequence[int] = (),
        **options: Unpack[PlotOptions],
    ) -> Any:
        """As `Result.plot`. `figures` chooses what is compared, and `designs` which lines are drawn."""
        from wearsim.api.plots import plot

        return plot({self.about["name"]: self}, kind, figures=figures, designs=designs, **options)

    def table(self, kind: str | None = None, figures: Sequence[str] = ()) -> "ResultTable":
        """As `Result.table`. `figures` chooses its columns."""
        known = {each["name"]: each for each in self.about["figures"]}
        names = [measure(self, name).name for name in ([figures] if isinstance(figures, str) else figures)]
        about = self.about | {"figures": [known[name] for name in names or known]}
        return Showable.table(replace(self, about=about), kind)

    def rerun(
        self, run: int, overrides: Mapping[str, Any] | None = None, *, out: Folder | None = None
    ) -> "Result":
        """The row of `runs` with that number, in full. `overrides` can give back objects that were not stored."""
        from wearsim.api.runs import run as run_in_full

        if out is not None and (Path(out) / findings.ABOUT).exists():
            raise InputError(
                f"{out}: holds a study, which the run would replace; choose another output folder"
            )
        stored = self.settings(run)
        source = self._live(*divmod(run - 1, self.about["replications"])) if self._live else stored
        scenario = loader.load(source, overrides)
        scenario._source = f"{self.about['name']}-run-{run}"
        result = run_in_full(scenario, out=out)
        row = self.runs.iloc[run - 1]
        values = {name: value for name, value in of_summary(result.summary).items() if value is not None}
        is_same = all(math.isclose(float(row.get(name, math.nan)), value) for name, value in values.items())
        if not (is_same or overrides or row["error"]):
            print(
                f"warning: run {run} differs from its row, so its data, files or code changed",
                file=sys.stderr,
            )
        return result

    def _view(self) -> View:
        from wearsim.reports.study.report import VIEW

        return VIEW


def study(
    source: Source,
    overrides: Mapping[str, Any] | None = None,
    *,
    out: Folder | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> StudyResult:
    """Run a study from a file, a bundled name or a mapping. `overrides` may name its keys or its scenario's.

    Runs go to `jobs` local processes, by default one a core, or to the Dask `scheduler` at that address. With
    `out`, they are kept there as they end, and a later call repeats none whose inputs are the same.
    """
    return carry_out(Plan(load_study(source, overrides)), None if out is None else Path(out), jobs, scheduler)


def carry_out(plan: Plan, folder: Path | None, jobs: int | None, scheduler: str | None) -> StudyResult:
    layout = plan.layout
    if folder:
        claim(folder, StudyResult.FILES)
    sweep(Path(gettempdir()))
    most_runs = layout.cells * layout.study.replications.at_most
    with journal.opened(folder) as kept:
        with closing(backends.choose(jobs, scheduler, most_runs)) as backend:
            from wearsim.studies import tables
            from wearsim.studies.runner import Runner

            runner = Runner(plan, kept, backend)
            measured = runner.run_all()
        result = StudyResult(**vars(tables.findings(runner, measured)), _live=layout.run_scenario)
        if result.tracebacks:
            where = folder / findings.TRACEBACKS if folder else "the result's `tracebacks`"
            print(f"warning: some runs raised an exception; see {where}", file=sys.stderr)
        if folder:
            result.save(folder)
            kept.keep_only(cell.inputs for cell in runner.inputs.cells)
    return result


def count_models(plan: Plan) -> tuple[int, int]:
    """How many it uses, and how many of those must be trained. This checks the study against its data too."""
    from wearsim.studies.inputs import Inputs

    models = Inputs(plan.layout).models.values()
    return len(models), sum(not model.is_ready for model in models)


def read_study(folder: Folder) -> StudyResult:
    """A study that was saved earlier."""
    return StudyResult.read(Path(folder))
