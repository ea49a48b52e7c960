"""From a finished search to its tables and its answer."""

import math
from typing import Any

import numpy as np
import pandas as pd

from wearsim.results.optimum import Optimum
from wearsim.results.record import provenance
from wearsim.studies import causes
from wearsim.studies.search.judge import bound
from wearsim.studies.search.search import Search
from wearsim.studies.search.trials import DesignTrial


def optimum(search: Search) -> Optimum:
    plan, trials, answers = search.plan, search.trials, search.answers()
    complete = [trial for trial in search.judge.closest(trials.all) if trial.is_complete]
    shown = next(iter(answers or complete), None)
    scenario = plan.layout.plain(shown.number if shown else 0)
    failures = trials.executor.failures.values()
    about = {
        "name": plan.problem.name,
        "keys": [choice.key for choice in plan.space.choices],
        "objectives": [objective.about() for objective in plan.objectives],
        "requirements": [requirement.about() for requirement in plan.requirements],
        "wearers": plan.layout.wearers,
        "replications": plan.replications,
        "confirmations": plan.confirmations,
        "confidence": plan.problem.confidence,
        "runs": trials.spent,
        "most_runs": plan.problem.runs,
        "is_settled": search.is_settled,
        "is_met": bool(answers),
        "trial": shown and shown.number,
        "worn": plan.layout.worn(scenario),
        "at_limits": _at_limits(search, shown) if shown else [],
        "caveats": sorted(filter(None, plan.layout.caveats)),
        "data": list(trials.executor.inputs.sources.values()),
        "versions": provenance(scenario, "", {})["versions"],
    }
    return Optimum(
        about,
        trials=_trials(search),
        figures=_figures(search, shown),
        wearers=_wearers(search, shown),
        scenario_yaml=scenario.to_yaml() if shown else "",
        tracebacks="\n".join(dict.fromkeys(failure.traceback for failure in failures if failure.traceback)),
    )


def _trials(search: Search) -> pd.DataFrame:
    plan, judge = search.plan, search.judge
    front = {*judge.front(search.trials.all), *search.answers()}
    keys = {choice.key for choice in plan.space.choices}

    def row(trial: DesignTrial) -> dict[str, Any]:
        missed = judge.misses(trial.levels if trial.runs else trial.hopes)
        if trial.refusal:
            status = "refused"
        elif trial.fresh is not None:
            status = "confirmed" if trial.is_confirmed else "unconfirmed"
        elif trial.is_complete:
            status = "infeasible" if missed else "feasible"
        else:
            status = "dropped" if trial.runs else "skipped"
        note = f"misses {', '.join(plan.criteria[index].name for index in missed)}" if missed else ""
        return {
            "trial": trial.number,
            **plan.space.labels(trial.design),
            "status": status,
            "front": trial in front,
            "runs": trial.runs + (0 if trial.fresh is None else trial.fresh[0].size),
            **{
                criterion.column + "_value" * (criterion.column in keys): level
                for criterion, level in zip(plan.criteria, trial.levels, strict=True)
            },
            "note": " ".join(trial.refusal.split()) or note or ("" if trial.is_complete else "beaten"),
        }

    return pd.DataFrame(map(row, search.trials.all))


def _figures(search: Search, trial: DesignTrial | None) -> pd.DataFrame:
    """A row for each objective and requirement. A requirement's cost is in the first objective."""
    plan, rows = search.plan, []
    for index, criterion in enumerate(plan.criteria):
        row: dict[str, Any] = {"figure": criterion.column, "threshold": criterion.threshold}
        row |= dict.fromkeys(("searched", "fresh", "bound", "without", "without_trial"), math.nan)
        row |= {"searched": trial.levels[index] if trial else math.nan, "binds": False}
        if trial and trial.fresh is not None:
            runs = trial.fresh[index]
            row |= {"fresh": criterion.level(runs), "bound": bound(criterion, runs, plan.problem.confidence)}
        if (judge := search.relaxed.get(index)) and (front := judge.front(search.trials.all)):
            binds = criterion.margin(front[0].levels[index]) < 0
            row |= {"without": front[0].levels[0], "without_trial": front[0].number, "binds": binds}
        rows.append(row)
    return pd.DataFrame(rows).astype({"threshold": float})


def _wearers(search: Search, trial: DesignTrial | None) -> pd.DataFrame:
    """A row for each requirement and wearer, by the fresh runs if there are any."""
    plan, trials = search.plan, search.trials
    columns = ["requirement", "figure", "wearer", "value", "meets", "best_seen", "cause"]
    if not trial:
        return pd.DataFrame(columns=columns)
    runs = trials.by_wearer(trial.values) if trial.fresh is None else trial.fresh
    replications = range(trial.fresh_from, trial.fresh_from + runs.shape[2])
    rows, blocks = [], len(plan.layout.blocks)
    for number, (index, requirement) in enumerate(search.judge.requirements.items(), 1):
        for at, block in enumerate(plan.layout.blocks):
            value, sign = float(runs[index, at].mean()), requirement.sign
            seen = np.concatenate([[value], *(each.values[index, at::blocks] for each in trials.all)])
            meets, cause = requirement.margin(value) >= 0, ""
            if not meets:
                figures = [trials.figures(trial, at, replication) for replication in replications]
                cause = causes.explain(requirement.name, figures)
            best = sign * np.fmax.reduce(sign * seen)
            rows.append((number, requirement.name, block.wearer or "", value, meets, best, cause))
    return pd.DataFrame(rows, columns=columns)


def _at_limits(search: Search, trial: DesignTrial) -> list[str]:
    """The keys whose value is at an end of their range."""
    return [
        choice.key
        for choice, at in zip(search.plan.space.choices, trial.design, strict=True)
        if choice.scale and len(choice.options) > 2 and at in (0, len(choice.options) - 1)
    ]
