"""Plots of anything that has them: results, their folders, several at once, and recordings."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from wearsim.api.results import read_evaluation, read_result
from wearsim.api.searches import read_search
from wearsim.api.studies import StudyResult, read_study
from wearsim.data.dataset import Dataset
from wearsim.errors import InputError, fold
from wearsim.reports import overlay, recordings
from wearsim.reports.drawing.chart import Chart, Charts
from wearsim.reports.drawing.request import render
from wearsim.reports.paper import plots as paper
from wearsim.reports.showing import PlotOptions, Showable, chosen
from wearsim.reports.study import plots as study
from wearsim.results import findings, optimum

Plottable = Showable | Dataset | str | os.PathLike[str]
Several = Sequence[Plottable] | Mapping[str, Plottable]

_READERS = {
    "run.json": read_result,
    findings.ABOUT: read_study,
    "evaluation.json": read_evaluation,
    optimum.ABOUT: read_search,
}


def plot(
    what: Plottable | Several,
    kind: str | None = None,
    *,
    figures: Sequence[str] = (),
    designs: Sequence[int] = (),
    **options: Unpack[PlotOptions],
) -> Any:
    """Draw a result, its folder or a `Dataset`, with the options of `Result.plot`.

    A list of them, or a mapping from the names for the key, goes on one axis. Of a study, `figures` chooses what
    is compared, and `designs` which lines are drawn.
    """
    return render(chart_of(kind, charts(what, figures, designs), figures, designs), **options)


def chart_of(kind: str | None, offered: Charts, figures: Sequence[str], designs: Sequence[int]) -> Chart:
    if designs and kind and fold(kind) not in offered:
        raise InputError(f"designs can be chosen only for these kinds of plot: {', '.join(offered)}")
    chart = chosen("plot", kind, offered)
    if figures and fold(kind) not in study.WITH_FIGURES:
        raise InputError(
            f"figures can be chosen only for these kinds of plot: {', '.join(study.WITH_FIGURES)}"
        )
    return chart()


def read(folder: Path) -> Showable:
    """Whichever result it holds."""
    for name, reader in _READERS.items():
        if (folder / name).exists():
            return reader(folder)
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder; give the one that a command wrote its results to")
    raise InputError(
        f"{folder}: holds no run, study, evaluation or search, as it has none of {', '.join(_READERS)}"
    )


def charts(what: Plottable | Several, figures: Sequence[str] = (), designs: Sequence[int] = ()) -> Charts:
    named = dict(what) if isinstance(what, Mapping) else _named(what)
    if not named:
        raise InputError("there is nothing to plot")
    opened = {str(name): _opened(each) for name, each in named.items()}
    (first, *others) = opened.values()
    if figures:
        if others or designs or not isinstance(first, StudyResult):
            raise InputError("figures can be chosen only of one whole study")
        return study.charts(first, [figures] if isinstance(figures, str) else figures)
    if others or designs:
        return overlay.charts(opened, designs)
    if isinstance(first, Showable):
        return first._charts()
    return recordings.charts(first) if isinstance(first, Dataset) else paper.charts(first)


def _opened(what: Plottable) -> Showable | Dataset | dict[str, paper.Plot]:
    if isinstance(what, Showable | Dataset):
        return what
    if not isinstance(what, str | os.PathLike):
        raise InputError(f"cannot plot a {type(what).__name__}; give a result, its folder or a Dataset")
    return paper.read_plots(Path(what)) if (Path(what) / paper.STORED).exists() else read(Path(what))


def _named(what: Plottable | Sequence[Plottable]) -> dict[str, Plottable]:
    """By their own short names, if those tell them apart."""
    each = list(what) if isinstance(what, Sequence) and not isinstance(what, str) else [what]
    short, full = [], []
    for number, one in enumerate(each, 1):
        if isinstance(one, str | os.PathLike):
            short.append(Path(one).resolve().name)
            full.append(str(one))
        else:
            short.append(one._overview().title if isinstance(one, Showable) else "")
            full.append(f"{number}: {short[-1]}")
    return dict(zip(short if len(set(short)) == len(short) else full, each, strict=True))
