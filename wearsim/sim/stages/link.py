"""The gateway's one radio: which windows reach it in time, and what that costs both ends.

Nearly all steps are *clear*: the node's queue is empty before and after, so its usage is a column of a table. Only
the steps around a fade, an overload or a spell out of range go through `SendQueues.carry`.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from wearsim.hardware import ble, schedule
from wearsim.hardware.battery import NANO, nanojoules
from wearsim.hardware.ble import Floats
from wearsim.hardware.connection import LEVELS, NODE, Conditions, Connection
from wearsim.hardware.queues import SendQueues, Steps, clamped_sums
from wearsim.hardware.radio import Radio
from wearsim.scenario.hardware import Link
from wearsim.sim.engine.calendar import SECOND, ticks
from wearsim.sim.stages import flags
from wearsim.sim.stages.fading import NodeChannel
from wearsim.sim.stages.flags import Flags
from wearsim.sim.stages.masks import Integers, pack, unpack
from wearsim.sim.stages.overlap import Overlap
from wearsim.sim.stages.source import Block, by_label

UNITS = np.array([NANO, NANO, NANO, 1e6, 1e3])
"""Of the rows of a usage. They are whole, so that sums do not depend on their order."""
_DOZING, _OFF = LEVELS, LEVELS + 1  # a node's columns in the table, after those of its levels
_IDLE = np.select(
    [flags.EVERY_STATE & flags.OFF > 0, flags.EVERY_STATE & flags.ASLEEP > 0], [_OFF, _DOZING], 0
).astype(np.uint8)
_AT_ONCE = 4096  # steps that are carried, so that their arrays stay in the processor's cache


class RadioLink:
    """Its arrays are for the block's windows, shaped (node, window)."""

    latency: Integers
    """How long the gateway waits after the window's close."""
    extra_steps: Floats
    """The earlier steps that were sampled for that window's sake alone."""

    def __init__(
        self,
        radios: Sequence[Radio],
        settings: Link,
        activities: tuple[str, ...],
        step: float,
        lead: float,
        seed: int,
    ) -> None:
        self._settings, self._step, self._lead = settings, step, lead
        self.deadline, self._radios = ticks(settings.deadline), radios
        exchange = np.array([radio.exchange_s for radio in radios])
        load = np.array([radio.packets for radio in radios]) * exchange / step / max(1 - settings.loss, 0.01)
        longest = np.array([radio.room for radio in radios]) * exchange
        self._demands = schedule.Demands(load, exchange, longest, ble.PHYS[settings.phy].exchange_s())
        self.cycle = schedule.cycle(self._demands, settings.interval)
        self._connections = [Connection(radio, settings, step, self.cycle) for radio in radios]
        self._queues = SendQueues(self._connections, settings, step)
        depths = by_label(settings.fading.activities, activities, 1) if settings.fading else None
        rooms = schedule.shares(self._demands, settings.interval)[1]
        self._channels = [
            NodeChannel(each, room, depths, step, seed)
            for each, room in zip(self._connections, rooms, strict=True)
        ]
        self._overlaps = [Overlap(lead) for _ in radios]
        self._attempts = lru_cache(4096)(self._attempts_among)
        self._everyone = self._connected = 2 ** len(radios) - 1
        self.scanning = int(nanojoules(radios[0].gateway.seeking_w * step))
        """What a step of looking for nodes that are off takes of the gateway. One scan serves them all."""
        self._streams = np.array([radio.streams for radio in radios])
        self._tabulate()
        self._bound_energy()
        self._is_settled = True

    def _attempts_among(self, mask: int) -> Floats:
        """By node and level, while the nodes of `mask` are connected. The others leave them their share."""
        present = unpack(np.array([mask]), len(self._connections))[0]
        load, exchange, longest, empty = self._demands
        own = schedule.Demands(load[present], exchange[present], longest[present], empty)
        cycle, room = schedule.shares(own, self._settings.interval)
        attempts = np.zeros((len(present), LEVELS))
        for node, exchanges in zip(np.flatnonzero(present).tolist(), room.tolist(), strict=True):
            attempts[node] = self._connections[node].attempts(cycle, exchanges)
        return attempts if mask == self._everyone else np.maximum(attempts, self._attempts(self._everyone))

    def _tabulate(self) -> None:
        connections = self._connections
        own = Conditions.of(np.stack([each.conditions for each in connections], axis=1))
        spare = own.capacity(self._attempts(self._everyone)) - own.payload
        self._surplus = spare[:, -1] // 2  # the bytes of a backlog that a clear step is sure to send
        self._is_clear = (spare >= self._surplus[:, None]) & (self._surplus[:, None] > 0)
        draining = own.memory[:, 0] / np.maximum(self._surplus, 1)
        self._settles = np.minimum(draining + own.reconnect_s[:, 0] / self._step + 2, 2**30).astype(np.int32)
        tables = [np.column_stack([each.sending(), each.dozing(), 0 * UNITS]) for each in connections]
        self._clear = _whole(np.hstack(tables))
        self._starts = np.arange(len(tables), dtype=np.int32)[:, None] * (_OFF + 1)

    def _bound_energy(self) -> None:
        self.most = np.zeros((2, len(self._radios)), np.int64)
        """The energy that a step may take of each node, and of the gateway for it."""
        self._usual: list[tuple[float, float]] = []  # nJ at most of a clear step, and of a byte
        step, steps = self._step, math.ceil(1 + self._lead)
        for node, radio in enumerate(self._radios):
            # At worst it fills every event that it could get, for each step of a window, and reconnects.
            most = np.array(min(step / self._settings.interval * radio.room, step / radio.exchange_s))
            for row, end in enumerate((radio.node, radio.gateway)):
                busy = end.joules(np.array(step / self.cycle), most, 0 * most, np.array(step))
                self.most[row, node] = nanojoules((busy + end.seeking_w * step) * steps + end.connect_j) + 1
            end, tries = radio.node, self._connections[node].tries[self._is_clear[node]].max(initial=0)
            byte = tries * radio.packets / radio.payload * (end.data_j + end.exchange_j)
            idle = (end.event_j / self.cycle + end.connected_w + end.seeking_w) * step + end.connect_j
            self._usual.append(((idle + byte * radio.payload) * steps * NANO + 1, byte * NANO))

    def open(self, block: Block, states: Flags) -> None:
        """Lay out the block as if every step were clear, and flag the windows that would then be lost."""
        shape, self._first, self._states, self._worked = states.shape, block.first, states, 0
        self.extra_steps = np.zeros(shape) if self._lead else np.broadcast_to(0.0, shape)
        self._levels, self._weak = np.empty(shape, np.uint8), np.empty(shape, bool)
        self.latency = np.empty(shape, np.int64)
        for node, channel in enumerate(self._channels):
            self._levels[node] = levels = channel.levels(block)
            self._weak[node] = ~self._is_clear[node].take(levels)
            self.latency[node] = channel.waits(block, levels)
        self._table, self._used = self._clear, self._clear.shape[1]  # it grows by the steps that are carried
        self._columns = np.empty(shape, np.int32)
        self._weak_windows = np.flatnonzero(self._weak.any(axis=0))
        self._doubtful: Integers | None = None
        np.bitwise_or(states, flags.LINK, out=states, where=self.latency > self.deadline)
        np.minimum(self.latency, self.deadline, out=self.latency)

    def work(self, span: slice) -> None:
        """Spans come in order, and before any node has paid for them."""
        states, self._worked = self._states[:, span], span.stop
        idle = _IDLE.take(states)
        self._columns[:, span] = np.maximum(self._levels[:, span], idle) + self._starts
        weak = self._weak_windows.searchsorted((span.start, span.stop))
        if self._lead or weak[0] < weak[1] or not self._is_settled or _any(states, flags.OUT_OF_RANGE):
            trouble = self._weak[:, span] | (states & flags.OUT_OF_RANGE > 0)
            if self._lead:
                for node, overlap in enumerate(self._overlaps):
                    self.extra_steps[node, span] = overlap.extra_steps(
                        idle[node] == 0, self._first + span.start
                    )
                trouble |= (self.extra_steps[:, span] > 0) & self._streams[:, None]
            nodes, windows = self._within_reach(trouble)
            for start in range(0, len(nodes), _AT_ONCE):
                self._carry(nodes[start : start + _AT_ONCE], windows[start : start + _AT_ONCE] + span.start)
            self._is_settled = bool(self._queues.are_settled().all())

    def usage(self, row: int, span: slice, nodes: int | slice = slice(None)) -> Integers:
        """Of windows that `work` has been through."""
        used: Integers = self._table[row].take(self._columns[nodes, span])
        return used

    def total_usage(self, span: slice) -> Integers:
        """By row and node."""
        table = self._table[:, : self._used]
        return np.column_stack(
            [table @ np.bincount(own, minlength=self._used) for own in self._columns[:, span]]
        )

    def will_deliver(self, mask: int, window: int) -> bool:
        """Whether `work` is sure to lose none of these nodes' parts of a window."""
        if window < self._worked:
            return True
        if self._lead or not self._is_settled:
            return False
        if self._doubtful is None:
            self._doubtful = pack(np.array([self._may_be_behind(node) for node in range(len(self._radios))]))
        unworked = self._states[:, self._worked : window + 1]
        return not (self._doubtful[window] & mask or _any(unworked, flags.OUT_OF_RANGE))

    def _may_be_behind(self, node: int) -> NDArray[np.bool_]:
        """By window: if it never slept, and sent nothing in a weak step or while it reconnects after one."""
        radio, impaired = self._radios[node], self._weak[node].copy()
        for delay in range(1, min(math.ceil(radio.reconnect_s / self._step) + 1, len(impaired))):
            impaired[delay:] |= self._weak[node, :-delay]
        changes = np.where(impaired, radio.payload, -self._surplus[node])
        return clamped_sums(changes, np.full(len(changes), radio.memory), np.array([0]), np.zeros(1)) > 0

    def windows_within(self, node: int, start: int, energy: int, other: int) -> int:
        """How many windows from `start` on that energy is sure to pay for, if each also takes `other`.

        A backlog only moves the cost of sending to a later step, so only weak steps can cost the `most`.
        """
        step, byte = self._usual[node]
        left, step = energy - byte * self._queues.queued[node], step + other
        if (windows := int(left // step)) <= 0:
            return 0
        weak = np.flatnonzero(self._weak[node, start : start + windows])
        affordable = (left - np.arange(len(weak) + 1) * float(self.most[NODE, node])) // step
        return int(np.minimum(affordable, np.append(weak, windows)).max())

    def close(self) -> None:
        self._connected = int(self._connected_before(np.array([self._states.shape[1]]))[0])

    def _connected_before(self, windows: Integers) -> Integers:
        """The air is shared as things stood a step earlier, which is settled whichever node is asked first."""
        masks = pack((self._states.take(windows - 1, axis=1) & flags.UNCONNECTED) == 0)
        return np.where(windows > 0, masks, self._connected)

    def _within_reach(self, trouble: NDArray[np.bool_]) -> tuple[Integers, Integers]:
        """The node and the place of each step that some trouble, in the span or before it, may reach."""
        places, settles = np.arange(trouble.shape[1], dtype=np.int32), self._settles[:, None]
        earlier = np.where(self._queues.are_settled()[:, None], np.int32(-1), settles)
        reach = np.maximum.accumulate(np.where(trouble, places + settles, earlier), axis=1)
        return np.divmod((places <= reach).ravel().nonzero()[0], len(places))

    def _carry(self, nodes: Integers, windows: Integers) -> None:
        levels, states = self._levels[nodes, windows], self._states[nodes, windows]
        masks, of_step = np.unique(self._connected_before(windows) | 1 << nodes, return_inverse=True)
        attempts = np.array([self._attempts(mask) for mask in masks.tolist()])[of_step, nodes, levels]
        sensed = (_IDLE.take(states) == 0) + self.extra_steps[nodes, windows] * self._streams.take(nodes)
        usage, wait_s = self._queues.carry(
            Steps(nodes, levels, sensed, states & flags.OUT_OF_RANGE > 0, states & flags.OFF > 0, attempts)
        )
        self._columns[nodes, windows] = self._append(_whole(usage))
        waits = np.rint(np.minimum(wait_s * SECOND, self.deadline))
        self.latency[nodes, windows] = np.maximum(waits, self.latency[nodes, windows])
        self._states[nodes, windows] = np.where(wait_s > self._settings.deadline, states | flags.LINK, states)

    def _append(self, usage: Integers) -> Integers:
        """Gives the columns that they get in the table."""
        start, self._used = self._used, self._used + usage.shape[1]
        if self._used > self._table.shape[1]:
            self._table = np.hstack([self._table[:, :start], np.empty((len(usage), self._used), np.int64)])
        self._table[:, start : self._used] = usage
        return np.arange(start, self._used)


def _any(states: Flags, flag: int) -> bool:
    return bool(np.bitwise_or.reduce(states, axis=None) & flag)


def _whole(usage: Floats) -> Integers:
    return np.array(np.rint(np.minimum(usage * UNITS[:, None], 2.0**48)), np.int64)
