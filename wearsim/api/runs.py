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
from wearsim.sim.prepare.setup import prepare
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
    setup = prepare(scenario)
    prepare_seconds = time.perf_counter() - started
    result = Result(**vars(simulate(scenario, setup, progress, cancel).record(prepare_seconds)))
    if out is not None:
        result.save(out)
    return result
