"""What the nodes' connections remember from step to step: data that waits, and losing and finding the gateway."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wearsim.hardware.ble import Floats
from wearsim.hardware.connection import GATEWAY, LEVELS, NODE, Conditions, Connection
from wearsim.scenario.hardware import Link

Integers = NDArray[np.int64]
Booleans = NDArray[np.bool_]

_LONG_AGO = 2**40  # steps


class Steps(NamedTuple):
    """Those of one node are adjacent, and follow each other."""

    nodes: Integers
    levels: NDArray[np.uint8]
    sensed: Floats  # in steps' worth of data: 0 while it sleeps, and over 1 after a pause if windows overlap
    out_of_range: Booleans
    off: Booleans
    attempts: Floats  # that it has the air for


class SendQueues:
    def __init__(self, connections: Sequence[Connection], link: Link, step: float) -> None:
        self._link, self._step, self._cycle = link, step, connections[0].cycle
        self._conditions = np.hstack([each.conditions for each in connections])
        self._dozing = np.column_stack([each.dozing() for each in connections])
        self._reconnecting = np.array([each.radio.reconnect_s for each in connections]) / step
        self.queued = np.zeros(len(connections))
        """Bytes, by node."""
        self._unheard = np.zeros(len(connections), np.int64)  # steps
        self._since_lost = np.full(len(connections), _LONG_AGO)

    def are_settled(self) -> Booleans:
        """By node: whether its next step depends on none before."""
        is_connected = (self._unheard == 0) & (self._since_lost >= self._reconnecting)
        return np.asarray(is_connected & (self.queued == 0))

    def carry(self, steps: Steps) -> tuple[Floats, Floats]:
        """Work through the steps. Gives their usage, and how long after each its window is through, if ever."""
        nodes, step, on = steps.nodes, self._step, ~steps.off
        own = Conditions.of(self._conditions.take(nodes * LEVELS + steps.levels, axis=1))
        edges = np.concatenate([[0], (nodes[1:] != nodes[:-1]).nonzero()[0] + 1, [len(nodes)]])
        firsts, lasts = edges[:-1], edges[1:] - 1

        unheard = (steps.out_of_range | (own.is_heard == 0)) & on
        heard = on ^ unheard
        lost_s, since_lost = self._losses(unheard, nodes, firsts, lasts)
        reconnecting_s = np.maximum(own.reconnect_s - (since_lost - 1) * step, 0) * heard
        seeking_s = lost_s + np.minimum(reconnecting_s, step)
        connected_s = (step - seeking_s) * on

        room = steps.attempts * heard * connected_s / step
        new, capacity = np.rint(steps.sensed * own.payload), own.capacity(room)
        queued = clamped_sums(new - capacity, own.memory * on, firsts, self.queued[nodes[firsts]])
        waiting = np.concatenate([queued[:1], queued[:-1]])
        waiting[firsts], self.queued[nodes[lasts]] = self.queued[nodes[firsts]], queued[lasts]
        waiting += new
        moved = np.minimum(waiting, capacity)
        attempts = np.where(waiting > capacity, room, moved * own.packets / own.payload * own.tries)

        # The steps that were sampled for this window's sake alone have paid for dozing.
        earlier, dozing = np.maximum(steps.sensed - 1, 0), self._dozing.take(nodes, axis=1)
        awake = own.usage(self._link, self._cycle, attempts, moved, connected_s + earlier * step)
        usage = np.where(waiting == 0, dozing * (connected_s / step), awake - earlier * dozing)
        connects = (reconnecting_s > 0) & (reconnecting_s <= step)
        for row, end in ((NODE, own.node), (GATEWAY, own.gateway)):
            usage[row] += seeking_s * end.seeking_w + connects * end.connect_j

        rate = own.capacity(steps.attempts) / step
        arrives = ~unheard & (rate > 0) & (waiting - capacity <= own.memory)
        wait_s = np.maximum(reconnecting_s - step, 0) + queued / np.maximum(rate, 1e-9)
        return usage, np.where(arrives, wait_s, np.inf)

    def _losses(
        self, unheard: Booleans, nodes: Integers, firsts: Integers, lasts: Integers
    ) -> tuple[Floats, Integers]:
        """By step: the time in it after the connection timed out, and the steps since there was any."""
        numbers = np.arange(len(nodes)) + nodes * 2 * _LONG_AGO  # so no node reaches back into another

        def steps_since(marked: Booleans, so_far: Integers) -> Integers:
            marks = numbers * marked - 2 * _LONG_AGO * ~marked
            marks[firsts] = np.maximum(marks[firsts], numbers[firsts] - 1 - so_far[nodes[firsts]])
            since: Integers = numbers - np.maximum.accumulate(marks)
            so_far[nodes[lasts]] = np.minimum(since[lasts], _LONG_AGO)
            return since

        silent_s = steps_since(~unheard, self._unheard) * self._step
        lost_s = np.minimum(np.maximum(silent_s - self._link.supervision, 0), self._step)
        return lost_s, steps_since(lost_s > 0, self._since_lost)


def clamped_sums(changes: Floats, most: Floats, firsts: Integers, starts: Floats) -> Floats:
    """The running sum that is held between 0 and `most` at each step, and begins anew at the `firsts`.

    Two such steps make one of the same form, so they are joined in pairs, then in fours, and so on, until each
    sum's bounds meet.
    """
    shift, bounds, reach = changes.copy(), np.array([np.zeros(len(changes)), most]), 1
    bounds[:, firsts] = np.minimum(np.maximum(starts + changes[firsts], 0), most[firsts])
    while (bounds[0] != bounds[1]).any():
        low, high = bounds[:, reach:]
        bounds[:, reach:] = np.minimum(np.maximum(bounds[:, :-reach] + shift[reach:], low), high)
        shift[reach:], reach = shift[reach:] + shift[:-reach], 2 * reach
    sums: Floats = bounds[0]
    return sums
