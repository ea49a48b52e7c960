"""From a study's finished runs to its tables."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from wearsim.results.findings import Findings
from wearsim.results.record import provenance
from wearsim.results.statistics import Floats
from wearsim.studies import curves, pareto, sensitivity
from wearsim.studies.design import TRAINING_SEED, WEARER
from wearsim.studies.fingerprints import code_digest
from wearsim.studies.goal import seek
from wearsim.studies.measurements import Measurements
from wearsim.studies.ranges import scale_if_any
from wearsim.studies.runner import Runner
from wearsim.studies.worker import TaskFailure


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
        series=curves.over_time(runner, measured),
        sensitivity=sensitivity.indices_of(layout, means) if layout.study.sensitivity else None,
        goal=seek(layout, goal, measured, runner.estimator) if goal else None,
        scenarios=runner.inputs.scenarios,
        tracebacks=_tracebacks(failures),
        learning=curves.of_learning(runner, measured),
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
    for metric in runner.plan.metrics:
        values = measured.of(name := metric.name)
        columns |= estimator.levels(measured.of, name, finished).columns(name, metric.kind == "share")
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
            columns = estimator.levels(level_means, metric.name, whole).columns(
                "mean", metric.kind == "share"
            )
            columns |= estimator.differences(values, whole, layout.levels(layout.baseline)[index]).columns(
                "diff"
            )
            tables.append(pd.DataFrame({"factor": key, "level": labels, "figure": metric.name, **columns}))
    return (
        pd.concat(tables, ignore_index=True)
        if tables
        else pd.DataFrame(columns=["factor", "level", "figure"])
    )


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
        "cohorts": sorted(layout.cohorts),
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
