"""Running one scenario."""

import os
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from threading import Event
from typing import Any

from wearsim.api.results import Result
from wearsim.results.folder import claim
from wearsim.scenario.loader import Source, load
from wearsim.scenario.schema import Scenario
from wearsim.sim.prepare.setup import Setup, checked_data, peer_splits, prepare
from wearsim.sim.simulation import simulate


def run(
    scenario: Source,
    overrides: Mapping[str, Any] | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    progress: Callable[[float], None] | None = None,
    cancel: Event | None = None,
) -> Result:
    """Simulate a scenario, training its model first if the cache lacks it. With `out`, also save the result.

    `progress` is told the share of the simulated time that is done. Setting `cancel` from there, or from another
    thread, raises `wearsim.Cancelled`.
    """
    scenario = load(scenario, overrides)
    if out is not None:
        claim(Path(out), Result.FILES)
    started = time.perf_counter()
    setup = _prepare_cohort(scenario) if scenario.cohort else prepare(scenario)
    prepare_seconds = time.perf_counter() - started
    result = Result(**vars(simulate(scenario, setup, progress, cancel).record(prepare_seconds)))
    if out is not None:
        result.save(out)
    return result


def _prepare_cohort(scenario: Scenario) -> Setup:
    """Each recorded person has a model of their own, which `prepare` would train one after another."""
    from wearsim.studies.training import train_missing

    with scenario.locating():
        dataset, first = checked_data(scenario)
        train_missing(scenario.gateway, dataset, [first, *peer_splits(scenario, dataset, first).values()])
    return prepare(scenario, dataset)
