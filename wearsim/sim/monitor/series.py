"""The figures, each device's charge and its absences, over time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wearsim.results.bins import Bins
from wearsim.results.outcomes import REASONS
from wearsim.results.statistics import ratios
from wearsim.sim.engine.calendar import SECOND, Ticks, ticks
from wearsim.sim.engine.clock import Clock
from wearsim.sim.monitor import scoring
from wearsim.sim.monitor.totals import STATES, crosstab
from wearsim.sim.processes.device import Device
from wearsim.sim.stages import flags
from wearsim.sim.stages.masks import Integers, unpack

_SERIES_ROWS, _PRESENCE_ROWS = 370, 1500
_FEWEST_WINDOWS_A_ROW = 12
_COUNT: type[Any] = np.int16  # holds a block's windows; a large cohort's memory is mostly these rows

Columns = dict[str, np.ndarray]


def score_bins(step: int, resolution: float | None) -> Bins:
    return Bins(SECOND, _SERIES_ROWS, _FEWEST_WINDOWS_A_ROW * step, ticks(resolution or 0))


class TimeSeries:
    def __init__(self, clock: Clock, devices: Sequence[Device], resolution: float | None) -> None:
        self._clock, self._devices = clock, devices
        self._scores = score_bins(clock.step, resolution)
        self._presence = Bins(SECOND, _PRESENCE_ROWS, clock.step)
        self._faults = Bins(SECOND, _PRESENCE_ROWS, clock.step)
        self.states = np.zeros((len(devices), STATES), np.int64)
        """Each device's windows, by the reason for which they were missing."""

    def add(self, span: slice, starts: Ticks, outcome: Integers, scored: NDArray[np.bool_]) -> None:
        edges = self._scores.edges(starts, self._clock.now)
        kinds = (
            np.ones_like(scored),
            scored,
            scored & (outcome <= scoring.IMPUTED),
            scored & (outcome == scoring.RIGHT),
        )
        counts = [np.add.reduceat(kind, edges, dtype=np.int64) for kind in kinds]
        self._scores.add(starts[edges], np.column_stack(counts), self._levels(span, edges))

        edges = self._presence.edges(starts, self._clock.now)
        bins = np.arange(len(edges)).repeat(np.diff(edges, append=len(starts)))
        reasons = (flags.FIRST_REASON.take(device.status.flags[span]) for device in self._devices)
        states = np.hstack([crosstab(bins, own, (len(edges), STATES)) for own in reasons])
        self._presence.add(starts[edges], states.astype(_COUNT), self._levels(span, edges))
        self.states += states.sum(axis=0).reshape(self.states.shape)

    def add_faults(self, starts: Ticks, faulty: Integers, distrusted: NDArray[np.uint32]) -> None:
        edges, nodes = self._faults.edges(starts, self._clock.now), len(self._devices) - 1
        counts = np.zeros((len(edges), 2, nodes), _COUNT)
        for kind, masks in enumerate((faulty, distrusted.astype(np.int64))):
            (some,) = masks.nonzero()
            window, node = unpack(masks[some], nodes).nonzero()
            counts[:, kind] = crosstab(
                edges.searchsorted(some[window], "right") - 1, node, (len(edges), nodes)
            )
        self._faults.add(starts[edges], counts.reshape(len(edges), -1), np.empty((len(edges), 0), np.int64))

    def _levels(self, span: slice, edges: Integers) -> Integers:
        lasts = np.r_[span.start + edges[1:], span.stop] - 1
        return np.column_stack([device.levels[lasts] for device in self._devices])

    def _table(self, bins: Bins, columns: int) -> tuple[Columns, Integers, Columns]:
        now = self._clock.now
        starts, counts, levels = bins.table(now, (columns, len(self._devices)))
        times = {"time_s": starts / SECOND, "end_s": np.minimum(starts + bins.width(now), now) / SECOND}
        pairs = zip(self._devices, levels.T, strict=True)
        return times, counts, {f"charge.{each.name}": level / each.battery.nominal for each, level in pairs}

    def series(self) -> pd.DataFrame:
        times, counts, charge = self._table(self._scores, 4)
        windows, scored, answered, right = counts.T
        shares = {
            "qos": ratios(right, scored),
            "accuracy": ratios(right, answered),
            "availability": ratios(answered, scored),
        }
        totals = {"windows": windows, "scored": scored, "answered": answered, "right": right}
        return pd.DataFrame({"time_s": times["time_s"]} | shares | times | totals | charge)

    def presence(self) -> pd.DataFrame:
        """For each bin, the share of its windows that each device lost to each reason."""
        times, counts, charge = self._table(self._presence, self.states.size)
        counts = counts.reshape(len(counts), *self.states.shape)
        shares = {
            f"{reason}.{device.name}": ratios(counts[:, index, state], counts[:, index].sum(axis=1))
            for index, device in enumerate(self._devices)
            for state, reason in enumerate(REASONS, 1)
            if self.states[index, state]
        }
        names = [f"{kind}.{node.name}" for kind in ("faulty", "distrusted") for node in self._devices[:-1]]
        marked = zip(names, self._faults.table(self._clock.now, (len(names), 0))[1].T, strict=True)
        shares |= {name: ratios(own, counts[:, 0].sum(axis=1)) for name, own in marked if own.any()}
        return pd.DataFrame(times | charge | shares)
