"""The clock: whole microseconds, windows that close at even steps, and a fixed order within an instant.

Windows come a *block* at a time, which keeps a long run's memory flat. Between two events, a process works
out the windows that have closed as arrays: a *span*.
"""

from collections.abc import Callable, Generator
from enum import IntEnum
from typing import Any

import simpy
from simpy.events import NORMAL, EventPriority

from wearsim.seeds import BLOCK
from wearsim.sim.engine.calendar import Calendar

Process = Generator[simpy.Event, Any, None]


class Rank(IntEnum):
    """At one instant these act in this order, and all of them before SimPy's ordinary events."""

    FAILURE = -300  # of a process: a run that ended at this instant would otherwise never hear of it
    BLOCK = -200
    NODES = -100  # the first node; the others follow it
    GATEWAY = -3
    STOP = -2
    POLICY = -1


class _RankedTimeout(simpy.Timeout):
    def __init__(self, env: simpy.Environment, delay: int, rank: int) -> None:
        self.rank = rank
        super().__init__(env, delay)


class _Environment(simpy.Environment):
    def schedule(self, event: simpy.Event, priority: EventPriority = NORMAL, delay: float = 0) -> None:
        if isinstance(event, simpy.Process) and not event.ok:
            priority = EventPriority(Rank.FAILURE)
        super().schedule(event, getattr(event, "rank", priority), delay)


class Clock:
    def __init__(
        self,
        calendar: Calendar,
        step: int,
        end: int,
        max_span: int | None = None,
        env: simpy.Environment | None = None,
    ) -> None:
        self.env = env or _Environment()
        self.origin = int(self.env.now)
        """Its time 0, in the time of the first clock of its environment."""
        self.calendar, self.step, self.end, self.max_span = calendar, step, end, max_span or BLOCK
        self.block = self._block_from(0)
        """The numbers of the windows at hand."""
        self.has_stopped = False
        self._users: list[tuple[Callable[[], None], Callable[[], None]]] = []
        self.env.process(self._turn_blocks())

    @property
    def now(self) -> int:
        return self.env.now - self.origin  # type: ignore[return-value]

    def from_now(self) -> "Clock":
        """A clock that starts now, and goes and ends with this one."""
        return Clock(
            self.calendar.from_time(self.now), self.step, self.end - self.now, self.max_span, self.env
        )

    @property
    def today(self) -> int:
        return self.calendar.day(self.now)

    @property
    def closed(self) -> int:
        """How many of the block's windows have closed."""
        return self.now // self.step - self.block.start

    def after(self, windows: int, rank: int) -> simpy.Event:
        """Happens when that many more windows have closed; at once for none."""
        return _RankedTimeout(self.env, windows and windows * self.step - self.now % self.step, rank)

    def until(self, time: int) -> simpy.Event:
        return self.env.timeout(max(time - self.now, 0))

    def for_each_block(self, open_: Callable[[], None], close: Callable[[], None]) -> None:
        """Call these as each block begins and ends. The present one is opened now."""
        self._users.append((open_, close))
        open_()

    def run(self, until: int) -> None:
        """Go on to that time, unless something stops the clock first."""
        if not self.has_stopped:
            self.env.run(until)

    def stop(self) -> None:
        """End the run at this instant, once the window that closes at it is dealt with."""
        self.after(0, Rank.STOP).callbacks.append(self._halt)

    def _halt(self, event: simpy.Event) -> None:
        self.has_stopped = True
        simpy.core.StopSimulation.callback(event)

    def _block_from(self, first: int) -> range:
        return range(first, min(first + BLOCK, self.end // self.step))

    def _turn_blocks(self) -> Process:
        while self.block.stop < self.end // self.step:
            yield self.after(len(self.block), Rank.BLOCK)
            for _, close in self._users:
                close()
            self.block = self._block_from(self.block.stop)
            for open_, _ in self._users:
                open_()


class Cursor:
    """How far through the block someone has worked."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self.next = clock, 0
        """The number of the first window that they have not."""

    def advance(self) -> slice | None:
        """The block's windows that have closed since the last call, if any."""
        first, closed = self._clock.block.start, self._clock.closed
        start, self.next = self.next - first, first + closed
        return slice(start, closed) if closed > start else None
