"""Each design's mean curves: QoS over time, and accuracy against labels and cost."""

import math
from typing import Any

import numpy as np
import pandas as pd

from wearsim.results import learning
from wearsim.results.statistics import Floats, ratios
from wearsim.studies.design import StudyLayout
from wearsim.studies.measurements import Measurements
from wearsim.studies.runner import Runner

_MOST_CURVES = 48
_MOST_POINTS = 48  # on a curve; finer ones show the bouts of activity more than the design


def _drawn(layout: StudyLayout) -> list[int]:
    """The designs whose curves are kept."""
    return sorted(list(dict.fromkeys([layout.baseline, *range(layout.designs)]))[:_MOST_CURVES])


def of_learning(runner: Runner, measured: Measurements) -> pd.DataFrame | None:
    layout, (_, blocks, replications) = runner.layout, measured.shape
    tables = []
    for design in _drawn(layout):
        places = np.argwhere(measured.finished[design]).tolist()
        if not (places and layout.scenario(design * blocks).learning.experts):
            continue
        runs: list[Any] = [measured.read(design * blocks + block, each) for block, each in places]
        for against in learning.AGAINST:
            curves = [np.array(run["learning"][against], float) for run in runs]
            spent, each = learning.aligned([(curve[0], curve[1]) for curve in curves])
            accuracy = np.full((len(spent), blocks, replications), np.nan)
            accuracy[:, measured.finished[design]] = each
            columns = runner.estimator.over_runs(accuracy).columns("accuracy", is_share=True)
            tables.append(pd.DataFrame({"design": design + 1, "against": against, "spent": spent, **columns}))
    return pd.concat(tables, ignore_index=True) if tables else None


def over_time(runner: Runner, measured: Measurements) -> pd.DataFrame:
    layout, tables = runner.layout, []
    for design in _drawn(layout):
        is_chosen = layout.scenario(design * len(layout.blocks)).report.resolution is not None
        times, qos = _curves(measured, design, coarsen=not is_chosen)
        columns = runner.estimator.over_runs(qos).columns("qos")
        tables.append(
            pd.DataFrame({"design": design + 1, "time_s": times[:-1], "end_s": times[1:], **columns})
        )
    return pd.concat(tables, ignore_index=True)


def _curves(measured: Measurements, design: int, coarsen: bool) -> tuple[Floats, Floats]:
    """Edges in time, and each run's QoS between them. They end with the shortest run, since those that go on
    longer are not a fair sample."""
    _, blocks, replications = measured.shape
    lengths = measured.of("duration_s")[design][measured.finished[design]]
    places = [(b, r) for b, r in np.ndindex(blocks, replications) if measured.finished[design, b, r]]

    def stored(block: int, replication: int) -> Any:
        return measured.read(design * blocks + block, replication)

    if not (width := max((stored(*place)["width_s"] for place in places), default=0)):
        return np.zeros(1), np.empty((0, blocks, replications))
    width *= math.ceil(lengths.min() / width / _MOST_POINTS) if coarsen else 1
    edges = np.append(np.arange(0, lengths.min(), width), lengths.min())
    qos = np.full((len(edges) - 1, blocks, replications), np.nan)
    for block, replication in places:
        series = stored(block, replication)["series"]
        rows = (np.array(series["time_s"]) / width + 1e-6).astype(np.int64)
        right, scored = (
            np.bincount(rows, series[what], len(qos))[: len(qos)] for what in ("right", "scored")
        )
        qos[:, block, replication] = ratios(right, scored)
    return edges, qos
