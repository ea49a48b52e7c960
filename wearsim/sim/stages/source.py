"""What the wearer does: their sessions as they were recorded, or shuffled bouts of their windows."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wearsim.data.dataset import UNLABELLED
from wearsim.data.split import Rows
from wearsim.errors import SettingError, position
from wearsim.scenario.wearer import Routine
from wearsim.seeds import stream
from wearsim.sim.engine.calendar import DAY, Calendar, Ticks, ticks
from wearsim.sim.prepare.pool import Phase, Pool
from wearsim.sim.stages.bouts import BoutPattern, bouts, pattern_in

_CHUNK = 20_000  # about this many windows are laid out at a time


class Block(NamedTuple):
    """The windows at hand."""

    first: int  # the number of the first
    starts: Ticks  # of the step at whose end each one closes
    cases: Rows
    labels: NDArray[np.int64]


def by_activity(
    values: Mapping[str, float], activities: tuple[str, ...], rest: float = 0
) -> NDArray[np.float64]:
    spread = np.full(len(activities), float(rest))
    for name, value in values.items():
        spread[position(name, activities, "activity", "routine")] = value
    return spread


def by_label(
    values: Mapping[str, float], activities: tuple[str, ...], rest: float = 0
) -> NDArray[np.float64]:
    """With a last entry, for windows that have no label."""
    return np.append(by_activity(values, activities, rest), rest)


class Source:
    """Gives the case of each window in turn. It depends on nothing that happens in the run."""

    def __init__(
        self,
        settings: Routine,
        pool: Pool,
        activities: tuple[str, ...],
        calendar: Calendar,
        step: int,
        seed: int,
    ) -> None:
        self.settings, self.pool, self.activities = settings, pool, activities
        self.calendar, self.step, self.seed = calendar, step, seed
        self.order = settings.order or (
            "recorded" if pool.has_changes and not settings.own_keys else "shuffled"
        )
        self._stretches, self._ready = self._lay_out(), np.empty(0, np.int64)

    def block(self, numbers: range) -> Block:
        """Blocks are asked for in order."""
        cases = self.take(len(numbers))
        starts = np.arange(numbers.start, numbers.stop) * self.step
        return Block(numbers.start, starts, cases, self.pool.labels.take(cases))

    def take(self, windows: int) -> Rows:
        parts, held = [self._ready], len(self._ready)
        while held < windows:
            parts.append(next(self._stretches))
            held += len(parts[-1])
        cases = np.concatenate(parts)
        self._ready = cases[windows:]
        return cases[:windows]

    def _lay_out(self) -> Iterator[Rows]:
        window = 0
        while True:
            phase, key, weights, until = self._rules(window * self.step)
            windows = range(window, -(-until // self.step))
            cases = phase.cases[np.r_[phase.activities, True][self.pool.labels[phase.cases]]]
            if self.order == "recorded":
                yield from self._recorded(cases, windows)
            else:
                yield from self._shuffled(cases, self._pattern(cases, key, weights), windows)
            window = windows.stop

    def _rules(self, now: int) -> tuple[Phase, str, Mapping[str, float] | None, int]:
        """The phase that holds now, the key of the weights and those weights, and until when."""
        phase = [phase for phase in self.pool.phases if ticks(phase.start) <= now][-1]
        edges = [ticks(later.start) for later in self.pool.phases if ticks(later.start) > now]
        key, weights = "routine.weights", self.settings.weights
        for index, period in enumerate(self.settings.periods):
            start, end = next(self.calendar.periods([period.hours], period.days, now))
            edges.append(start if start > now else end)
            if start == now:
                key, weights = f"routine.periods.{index}.weights", period.weights
        return phase, key, weights, min(edges, default=now + 40_000 * DAY)

    def _recorded(self, cases: Rows, windows: range) -> Iterator[Rows]:
        if not len(cases):
            raise SettingError("timeline", "the wearer takes up all of their activities only later")
        for first in windows[::_CHUNK]:
            yield cases[np.arange(first, min(first + _CHUNK, windows.stop)) % len(cases)]

    def _pattern(self, cases: Rows, key: str, weights: Mapping[str, float] | None) -> BoutPattern:
        """What the scenario says, and for the rest what the recordings show."""
        settings, step = self.settings, self.step / ticks(1)
        usual = pattern_in(self.pool, cases, len(self.activities), step)
        shares = by_activity(weights, self.activities) * (usual.shares > 0) if weights else usual.shares
        if not shares.any():
            raise SettingError(key, "the wearer has no recording of these activities, or takes them up later")
        given = by_activity(settings.bouts, self.activities, rest=settings.bout or 0) / step
        spread = usual.spread if settings.spread is None else settings.spread
        return BoutPattern(
            shares / shares.sum(), np.maximum(np.where(given, given, usual.lengths), 1), spread
        )

    def _shuffled(self, cases: Rows, pattern: BoutPattern, windows: range) -> Iterator[Rows]:
        """Each bout replays its activity's windows in order, from a random place."""
        cases = cases[self.pool.labels[cases] != UNLABELLED]
        labels, rng = self.pool.labels[cases], stream(self.seed, "wearer", "bouts", windows.start)
        cases, sizes = cases[labels.argsort(kind="stable")], np.bincount(labels)
        starts, left = sizes.cumsum() - sizes, len(windows)
        for activities, lengths in bouts(pattern, min(left, _CHUNK), rng):
            ends = lengths.cumsum()
            offsets = rng.integers(sizes[activities]) - (ends - lengths)
            for first in range(0, min(ends[-1], left), _CHUNK):
                numbers = np.arange(first, min(first + _CHUNK, ends[-1], left))
                bout = np.arange(len(ends)).repeat(np.diff(ends.clip(first, numbers[-1] + 1), prepend=first))
                yield cases[starts[activities][bout] + (numbers + offsets[bout]) % sizes[activities][bout]]
            if (left := left - int(ends[-1])) <= 0:
                return
