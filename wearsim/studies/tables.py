"""From a study's finished runs to its tables."""

import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from wearsim.results import learning
from wearsim.results.findings import Findings
from wearsim.results.record import provenance
from wearsim.results.statistics import Floats, ratios
from wearsim.studies import answers, pareto
from wearsim.studies.design import TRAINING_SEED, WEARER, StudyLayout
from wearsim.studies.fingerprints import code_digest
from wearsim.studies.measurements import Measurements
from wearsim.studies.ranges import scale_if_any
from wearsim.studies.runner import Runner
from wearsim.studies.worker import TaskFailure

MOST_CURVES = 48
_MOST_POINTS = 48  # on a curve; finer ones show the bouts of activity more than the design


def findings(runner: Runner, measured: Measurements) -> Findings:
    layout, plan = runner.layout, runner.plan
    designs = pd.DataFrame([{"design": index + 1} | layout.labels(index) for index in range(layout.designs)])
    comparison = _comparison(runner, measured, designs)
    means = {metric.name: comparison[metric.name].to_numpy(float) for metric in plan.metrics}
    goal, failures = plan.goal, _failures(runner, measured)
    return Findings(
        about=_about(runner, measured),
        runs=_runs(runner, measured, designs, failures),
        comparison=comparison,
        effects=_effects(runner, measured),
        series=_series(runner, measured),
        sensitivity=answers.sensitivity(layout, means) if layout.study.sensitivity else None,
        goal=answers.seek(layout, goal, measured, runner.estimator) if goal else None,
        scenarios=runner.inputs.scenarios,
        tracebacks=_tracebacks(failures),
        learning=_learning(runner, measured),
    )


def _failures(runner: Runner, measured: Measurements) -> dict[int, TaskFailure]:
    """By the number of the run."""
    failures = {}
    for index in np.flatnonzero(~measured.finished).tolist():
        cell, replication = divmod(index, measured.replications)
        failures[index + 1] = runner.failures[
            runner.inputs.cells[cell].inputs, runner.seed(cell, replication)
        ]
    return failures


def _tracebacks(failures: dict[int, TaskFailure]) -> str:
    """Each once, headed by the runs that raised it."""
    runs = defaultdict(list)
    for run, failure in failures.items():
        runs[failure.traceback].append(str(run))
    return "\n".join(
        f"Run {', '.join(numbers)}:\n{traceback}" for traceback, numbers in runs.items() if traceback
    )


def _runs(
    runner: Runner, measured: Measurements, designs: pd.DataFrame, failures: dict[int, TaskFailure]
) -> pd.DataFrame:
    layout, cells = runner.layout, runner.inputs.cells
    runs = list(np.ndindex(layout.cells, measured.replications))
    seeds = [runner.seed(*run) for run in runs]
    columns: dict[str, Any] = {"run": np.arange(len(runs)) + 1}
    columns |= {name: designs[name].to_numpy().repeat(len(runs) // len(designs)) for name in designs.columns}
    if layout.wearers:
        columns[WEARER] = [layout.block(cell).wearer for cell, _ in runs]
    if layout.study.trainings > 1:
        columns[TRAINING_SEED] = [cells[cell].training_seed for cell, _ in runs]
    columns |= {"replication": [replication + 1 for _, replication in runs], "run_seed": seeds}
    for name in measured.names:
        values = measured.of(name).ravel()
        is_count = name not in measured.fractional and not np.isnan(values).any()
        columns[name] = values.astype(np.int64) if is_count else values
    columns["error"] = [
        " ".join(failures[run].cause.split()) if run in failures else "" for run in columns["run"]
    ]
    return pd.DataFrame(columns)


def _comparison(runner: Runner, measured: Measurements, designs: pd.DataFrame) -> pd.DataFrame:
    layout, estimator, finished = runner.layout, runner.estimator, measured.finished
    columns: dict[str, Any] = {
        "baseline": designs.index == layout.baseline,
        "runs": finished.sum(axis=(1, 2)),
        "failed": (~finished).sum(axis=(1, 2)),
    }
    for name in (metric.name for metric in runner.plan.metrics):
        values = measured.of(name)
        columns |= estimator.levels(measured.of, name, finished).columns(name)
        columns |= estimator.differences(values, finished, layout.baseline).columns(f"{name}_diff")
        columns[f"{name}_undefined"] = (np.isnan(values) & finished).sum(axis=(1, 2))
    if runner.plan.pareto:
        columns |= pareto.front(runner.plan, measured, columns)
    return pd.concat([designs, pd.DataFrame(columns)], axis=1)


def _effects(runner: Runner, measured: Measurements) -> pd.DataFrame:
    """Each level's mean over all levels of the other factors, and its difference from the baseline's level."""
    layout, estimator = runner.layout, runner.estimator
    tables = []
    for index, factor in enumerate(layout.factors):
        if factor.points is not None:
            continue

        def by_level(runs: np.ndarray, index: int = index) -> np.ndarray:
            grid = np.moveaxis(runs.reshape(*layout.shape, *runs.shape[1:]), index, 0)
            return grid.reshape(len(grid), -1, *runs.shape[1:])

        def level_means(name: str, by_level: Callable[[Floats], Floats] = by_level) -> Floats:
            return np.asarray(by_level(measured.of(name)).mean(axis=1))

        # A replication counts only where it is whole, or a failed run would tilt the mean.
        whole = np.asarray(by_level(measured.finished).all(axis=1))
        key, labels = next(iter(factor.labels.items()))
        for metric in runner.plan.metrics:
            values = level_means(metric.name)
            columns = estimator.levels(level_means, metric.name, whole).columns("mean")
            columns |= estimator.differences(values, whole, layout.levels(layout.baseline)[index]).columns(
                "diff"
            )
            tables.append(pd.DataFrame({"factor": key, "level": labels, "figure": metric.name, **columns}))
    return (
        pd.concat(tables, ignore_index=True)
        if tables
        else pd.DataFrame(columns=["factor", "level", "figure"])
    )


def _drawn(layout: StudyLayout) -> list[int]:
    """The designs whose curves are kept."""
    return sorted(list(dict.fromkeys([layout.baseline, *range(layout.designs)]))[:MOST_CURVES])


def _learning(runner: Runner, measured: Measurements) -> pd.DataFrame | None:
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
            columns = runner.estimator.over_runs(accuracy)._replace(is_share=True).columns("accuracy")
            tables.append(pd.DataFrame({"design": design + 1, "against": against, "spent": spent, **columns}))
    return pd.concat(tables, ignore_index=True) if tables else None


def _series(runner: Runner, measured: Measurements) -> pd.DataFrame:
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


def _about(runner: Runner, measured: Measurements) -> dict[str, Any]:
    layout, plan, study = runner.layout, runner.plan, runner.layout.study
    first = layout.scenario(layout.baseline * len(layout.blocks))
    goal = plan.goal
    return {
        "name": study.name,
        "designs": layout.designs,
        "replications": measured.replications,
        "wearers": layout.wearers,
        "trainings": study.trainings,
        "confidence": study.confidence,
        "baseline": layout.baseline + 1,
        "factors": [
            {
                "keys": list(factor.labels),
                "levels": len(factor),
                "sampled": factor.points is not None,
                "scales": {
                    key: s._asdict() for key, texts in factor.labels.items() if (s := scale_if_any(texts))
                },
            }
            for factor in layout.factors
        ],
        "figures": [
            {"name": metric.name, "title": metric.title, "kind": metric.kind, "better": metric.better}
            for metric in plan.metrics
        ],
        "precision": {metric.name: width for metric, width in plan.precision.items()},
        "precision_of": study.replications.of,
        "is_precise": runner.is_precise,
        "pareto": [metric.name for metric in plan.pareto],
        "require": [requirement.about() for requirement in plan.requirements],
        "sensitivity": study.sensitivity and study.sensitivity.method,
        "goal": goal
        and {
            "key": goal.key,
            "wanted": "smallest" if study.goal and study.goal.smallest else "largest",
            "figure": goal.metric.name,
            "sign": goal.sign,
            "threshold": goal.threshold,
            "share": goal.share,
        },
        "caveats": sorted(filter(None, layout.caveats)),
        "start_s": first.week_offset,
        "data": list(runner.inputs.sources.values()),
        "scenario": first.to_yaml(),
        "versions": provenance(first, "", {})["versions"] | {"code": code_digest()},
    }
