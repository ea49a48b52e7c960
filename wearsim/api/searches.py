"""Searching for a design. Heavy imports wait until the problem is checked."""

import os
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from wearsim.progress import track
from wearsim.reports.showing import Showable, View
from wearsim.results import optimum
from wearsim.results.folder import claim
from wearsim.scenario.loader import Source
from wearsim.scenario.problem import load_problem
from wearsim.storage import sweep
from wearsim.studies import backends, journal
from wearsim.studies.search.plan import SearchPlan

_MOST_SETUPS_KEPT = 32


class SearchResult(optimum.Optimum, Showable):
    """A finished search: `best` has the chosen keys, and `trials`, `front`, `figures` and `wearers` are DataFrames."""

    FILES = (*optimum.FILES, "front.png", "report.html")

    def _view(self) -> View:
        from wearsim.reports.search.report import VIEW

        return VIEW


def optimise(
    source: Source,
    overrides: Mapping[str, Any] | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> SearchResult:
    """Search for the best design, as a file or a mapping asks. The other arguments are those of `wearsim.study`."""
    plan = SearchPlan(load_problem(source, overrides))
    return carry_out(plan, None if out is None else Path(out), jobs, scheduler)


def carry_out(plan: SearchPlan, folder: Path | None, jobs: int | None, scheduler: str | None) -> SearchResult:
    runs = plan.problem.runs
    if folder:
        claim(folder, SearchResult.FILES)
    sweep(Path(gettempdir()))
    with journal.opened(folder) as kept:
        with closing(backends.choose(jobs, scheduler, runs)) as backend:
            from threadpoolctl import threadpool_limits

            from wearsim.studies.execution import Executor
            from wearsim.studies.search import tables
            from wearsim.studies.search.search import Search
            from wearsim.studies.search.trials import Trials

            setups = min(len(plan.layout.blocks) + 3, _MOST_SETUPS_KEPT)
            search = Search(trials := Trials(plan, Executor(plan.layout, kept, backend, setups)))
            with threadpool_limits(1):  # so that the surrogate's sums are the same on any number of cores
                for _ in track(search.runs(), f"Searching, with at most {runs:,} runs", runs):
                    pass
        result = SearchResult(**vars(tables.optimum(search)))
        if folder:
            result.save(folder)
            kept.keep_only(cell.inputs for cell in trials.cells.values())
    return result


def read_search(folder: str | os.PathLike[str]) -> SearchResult:
    """A search that was saved earlier."""
    return SearchResult.read(Path(folder))
