"""Running one scenario after another, without making again what they share."""

import time
from collections.abc import Mapping
from threading import Event
from typing import Any

from wearsim.api.results import Result
from wearsim.data.dataset import Dataset
from wearsim.data.sources import load_dataset
from wearsim.errors import Cancelled
from wearsim.progress import Watcher, watching
from wearsim.scenario.loader import Source, load
from wearsim.scenario.recognition import Recognition
from wearsim.scenario.schema import Scenario
from wearsim.sim.prepare.checks import check
from wearsim.sim.prepare.setup import Setup, checked_data, needs_of, prepare
from wearsim.sim.simulation import simulate


class Workbench:
    """Gives what `wearsim.run` gives, but keeps the latest data, model and inferences for as long as they fit.

    It does not notice that a file of data or a model has changed on disk. Use it from one thread at a time.
    """

    def __init__(self) -> None:
        self._kept: tuple[object, Dataset, Setup] | None = None

    def run(
        self,
        scenario: Source,
        overrides: Mapping[str, Any] | None = None,
        *,
        progress: Watcher | None = None,
        cancel: Event | None = None,
    ) -> Result:
        """`progress` is told what is being done, such as training, and its share. `cancel` stops that too."""

        def watch(doing: str, share: float) -> None:
            if cancel and cancel.is_set():
                raise Cancelled
            if progress:
                progress(doing, share)

        scenario, started = load(scenario, overrides), time.perf_counter()
        with watching(watch):
            watch("Preparing", 0)
            setup = self._setup(scenario)
            seconds = time.perf_counter() - started
            finished = simulate(scenario, setup, lambda share: watch("Simulating", share))
        return Result(**vars(finished.record(seconds)))

    def _setup(self, scenario: Scenario) -> Setup:
        model = [getattr(scenario.gateway, key) for key in Recognition.model_fields]
        needs = (
            scenario.data,
            scenario.timeline,
            model,
            needs_of(scenario),
            bool(scenario.learning.experts),
        )
        with scenario.locating():
            if self._kept and self._kept[0] == needs:
                checked_data(scenario, self._kept[1])
            else:
                check(scenario)
                dataset = load_dataset(scenario.data)
                self._kept = needs, dataset, prepare(scenario, dataset)
        return self._kept[2]
