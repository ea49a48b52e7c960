"""What the nodes and the gateway have in common: a battery that runs flat, a charger, and harvest."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import simpy

from wearsim.errors import SettingError
from wearsim.hardware.battery import MOST_ENERGY, BatteryState, Nanojoules, nanojoules
from wearsim.scenario.power import Powered
from wearsim.sim.engine.calendar import SECOND, Spells, merged
from wearsim.sim.engine.clock import Clock, Cursor, Process
from wearsim.sim.engine.log import EventLog
from wearsim.sim.prepare.checks import cell_of, key_of
from wearsim.sim.prepare.limits import BatteryEvents
from wearsim.sim.processes.status import Status
from wearsim.sim.processes.stop import StopRule
from wearsim.sim.stages import flags
from wearsim.sim.stages.flags import Flags
from wearsim.sim.stages.harvest import Harvester
from wearsim.sim.stages.source import Block


class Surroundings(NamedTuple):
    """What the devices on one body share."""

    clock: Clock
    log: EventLog
    stop: StopRule
    events: BatteryEvents
    activities: tuple[str, ...]
    lead: float  # the steps that a window reaches back beyond its own


class _Gauge(NamedTuple):
    """On which side of a state of charge a battery is sure to stay, unless its device's process wakes first."""

    share: float
    is_above: bool
    until: float


_UNREAD = _Gauge(0, True, 0)


class Device(ABC):
    """It works through windows in arrears, a span at a time: whoever needs its state calls `catch_up` first.

    Its own process wakes no later than the first window that could cross a battery threshold, so running flat
    and starting again are events at their exact window, and nothing is ever rolled back.
    """

    causes: tuple[str, ...]
    idle_w: float
    most_energy: int  # that any window of the block may take

    def __init__(self, around: Surroundings, name: str, settings: Powered, rank: int) -> None:
        self.around, self.clock, self.name, self._rank = around, around.clock, name, rank
        clock, self._key = around.clock, key_of(name)
        self.status = Status(clock, around.log, name, around.lead)
        self.battery = BatteryState(
            cell_of(name, settings), settings.charger, clock.step / SECOND, self.causes
        )
        self.first_empty: int | None = None
        self._harvesters = [
            Harvester(source, clock.calendar, around.activities, f"{self._key}.harvest")
            for source in settings.harvest
        ]
        self._charging, self._chargers, self._cursor = settings.charging, 0, Cursor(clock)
        self._gauge = _UNREAD
        self._life = clock.env.process(self.live())

    @abstractmethod
    def live(self) -> Process: ...

    @abstractmethod
    def work(self, span: slice) -> None:
        """Do what those windows of the block ask of it, and pay."""

    @abstractmethod
    def on_charger(self, plugged: bool) -> None: ...

    def work_until_flat(self) -> Process:
        while not self.battery.empty:
            yield from self._wait(self._sure_to_stay_above(self.battery.floor))
        self._run_flat()

    def wait_until_recharged(self) -> Process:
        while self.battery.level < self.battery.restart_level:
            yield from self._wait(self._sure_to_stay_below(self.battery.restart_level))
        self.status.come_up(flags.FLAT)

    def charge_on_schedule(self) -> None:
        for schedule in self._charging:
            self.follow(self.clock.calendar.periods([schedule.hours], schedule.days), self.plug)

    def follow(self, spells: Spells, switch: Callable[[bool], None]) -> None:
        """Start a process that calls `switch` with True as each spell begins, and with False as it ends."""

        def process(clock: Clock) -> Process:
            for start, end in merged(spells, clock.end):
                yield clock.until(start)
                switch(True)
                if end is not None:
                    yield clock.until(end)
                    switch(False)

        self.clock.env.process(process(self.clock))

    def open(self, block: Block, states: Flags) -> None:
        self.status.open(states)
        self.levels = np.empty(len(states), np.int64)
        self._harvest = None
        if self._harvesters:
            self._harvest = nanojoules(sum(each.joules(block, self.clock.step) for each in self._harvesters))
        if max(self.most_energy, 0 if self._harvest is None else self._harvest.max(initial=0)) >= MOST_ENERGY:
            raise SettingError(
                self._key, f"one window may take or give over {MOST_ENERGY / 1e12:,.0f} kJ, the limit"
            )
        self.battery.age()

    def catch_up(self) -> None:
        if span := self._cursor.advance():
            if self.status.down & flags.POWERLESS:
                self.levels[span] = self.battery.rest(
                    span.stop - span.start,
                    self._harvest_from(span.start),
                    bool(self.status.down & flags.FLAT),
                )
            else:
                self.work(span)

    def pay(self, span: slice, energy: Nanojoules) -> bool:
        """For the windows of a span, by cause. Tells whether the battery lasted the last of them."""
        self.levels[span], lasted = self.battery.run(energy, self._harvest_from(span.start))
        if not lasted:
            self.status.flags[span.stop - 1] |= flags.FLAT
        return lasted

    def is_charged_to(self, share: float, now: int) -> bool:
        """Policies ask this often, so it catches up only once the answer could have changed."""
        if share != self._gauge.share or now >= self._gauge.until:
            self.catch_up()
            level = share * self.battery.nominal
            if is_above := self.battery.level / self.battery.nominal >= share:
                windows = self._sure_to_stay_above(math.ceil(level) + 1)
            else:
                windows = self._sure_to_stay_below(math.floor(level) - 1)
            self._gauge = _Gauge(share, is_above, now + windows * self.clock.step)
        return self._gauge.is_above

    @property
    def is_up(self) -> bool:
        """A job may have emptied the battery this very instant, before the device has run flat."""
        return not (self.status.down or self.battery.empty)

    def pay_for_job(self, cause: str, joules: float) -> bool:
        """Tells whether the job gets done: a device that is down, or whose battery gives out, does none."""
        self.catch_up()
        if not self.is_up:
            return False
        self.look_again()
        return self.battery.spend(cause, int(nanojoules(joules)))

    def look_again(self) -> None:
        """Its drain or its charge has changed, so its wait for the next threshold is void."""
        self._life.interrupt()

    def finish(self) -> None:
        """Pay for idling through the part of a window with which the run ends."""
        self.catch_up()
        if self.first_empty is None and self.battery.empty:  # at the very instant that another ended the run
            self._run_flat()
        if not self.status.down & flags.POWERLESS:
            self.battery.spend(
                "idle", int(nanojoules(self.idle_w * (self.clock.now % self.clock.step) / SECOND))
            )

    def _harvest_from(self, window: int) -> Nanojoules | None:
        """Nothing is harvested off the body, or by a node that has failed."""
        if self._harvest is None or self.status.down & (flags.REMOVED | flags.FAILED | flags.OFF_BODY):
            return None
        return self._harvest[window:]

    def _sure_to_stay_below(self, level: int) -> float:
        return self.battery.windows_below(level, self._harvest_from(self.clock.closed))

    def _sure_to_stay_above(self, level: int) -> float:
        energy = 0 if self.status.down & flags.POWERLESS else self.most_energy
        return self.battery.windows_above(level, energy, self._harvest_from(self.clock.closed))

    def _wait(self, windows: float) -> Process:
        """Let up to that many windows go by, and work through them."""
        clock = self.clock
        longest = min(clock.max_span, len(clock.block) - clock.closed)
        if windows < longest:
            self.around.events.add(clock.now / SECOND, f"{self._key}.battery")
        with suppress(simpy.Interrupt):
            yield clock.after(max(int(min(windows, longest)), 1), self._rank)
        self.catch_up()
        self._gauge = _UNREAD

    def _run_flat(self) -> None:
        self.status.go_down(flags.FLAT)
        if self.first_empty is None:
            self.first_empty = self.clock.now
            self.around.stop.note(self.name, is_empty=True)

    def plug(self, plugged: bool) -> None:
        """Schedules may overlap."""
        self._chargers += 1 if plugged else -1
        if self._chargers == int(plugged):
            self.catch_up()
            self.battery.plug(plugged)
            self.on_charger(plugged)
            self.look_again()
