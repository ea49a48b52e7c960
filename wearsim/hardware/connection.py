"""One node's connection at each depth of fade: what gets through in a step, and what that costs.

Packets are counted by their means, which `tests/oracle/packets.py` holds against single ones. One fade holds for a
step, and is known by its *level*.
"""

import math
from typing import NamedTuple

import numpy as np

from wearsim.hardware import ble
from wearsim.hardware.ble import Floats
from wearsim.hardware.radio import End, Radio
from wearsim.scenario.hardware import Link

LEVEL_DB = 0.25
_WORST_DB, _BEST_DB = -10, 6  # the margins below which no packet arrives, and above which none fails
LEVELS = round((_BEST_DB - _WORST_DB) / LEVEL_DB) + 1

# The rows of a *usage*, which has a column for each step: joules at either end, seconds, packets and bytes.
NODE, GATEWAY, AIR, RETRIES, ARRIVED = range(5)


class Conditions(NamedTuple):
    """Of some steps, which may be those of different nodes at different levels."""

    is_heard: Floats
    tries: Floats  # for a packet
    intact: Floats  # the chance that none of a window's packets is given up
    payload: Floats
    packets: Floats
    burst: Floats  # the packets that are sent together
    exchange_s: Floats
    memory: Floats
    reconnect_s: Floats
    node: End
    gateway: End

    @classmethod
    def of(cls, columns: Floats) -> "Conditions":
        """From columns of `Connection.conditions`."""
        ends = len(End._fields)
        return cls._make((*columns[: -2 * ends], End(*columns[-2 * ends : -ends]), End(*columns[-ends:])))

    def capacity(self, attempts: Floats) -> Floats:
        """The whole bytes that leave the queue in that many attempts."""
        return np.floor(attempts / self.tries * self.payload / self.packets + 1e-6)

    def usage(self, link: Link, cycle: float, attempts: Floats, moved: Floats, connected_s: Floats) -> Floats:
        """While connected and awake: for that many attempts, which take that many bytes off the queue."""
        events, packets = connected_s / cycle, moved * self.packets / self.payload
        bursts = np.where(self.burst, np.ceil(packets / np.maximum(self.burst, 1)), packets)
        retries = np.maximum(attempts - packets, 0)
        with_data = np.minimum(np.minimum(events, attempts), np.maximum(bursts, retries / 2))
        attended = events
        if (skipping := link.peripheral_latency + 1) > 1:
            gaps = np.ceil(events / np.maximum(with_data, 1e-9) / skipping - 1e-9)
            attended = np.minimum(np.maximum(with_data * gaps, events / skipping), events)
        return np.array(
            [
                self.node.joules(attended, attempts, with_data, connected_s),
                self.gateway.joules(events, attempts, with_data, connected_s),
                attempts * self.exchange_s + (events - with_data) * ble.PHYS[link.phy].exchange_s(),
                retries,
                moved * self.intact,
            ]
        )


class Connection:
    """`cycle` is the usual time between its events. Its arrays are by level."""

    def __init__(self, radio: Radio, link: Link, step: float, cycle: float) -> None:
        self.radio, self._link, self._step, self.cycle = radio, link, step, cycle
        self.mean_level = math.ceil((min(radio.margins_db) - _WORST_DB) / LEVEL_DB)
        """That of no fade, which may lie beyond the ends."""
        fades = (np.arange(LEVELS, dtype=np.float64) - self.mean_level) * LEVEL_DB
        fades[-1] += 100
        self._success = np.maximum(radio.success(fades), 1e-12)
        self._is_heard = (1 - radio.success(fades, empty=True)) ** (link.supervision / cycle) < 0.5
        delivery = np.ones(LEVELS) if link.retries is None else 1 - (1 - self._success) ** (link.retries + 1)
        self.tries, self.intact = delivery / self._success, delivery**radio.packets
        sending = radio.payload, radio.packets, 0 if radio.streams else radio.room, radio.exchange_s
        fixed = np.array([*sending, radio.memory, radio.reconnect_s, *radio.node, *radio.gateway])
        self.conditions = np.vstack(
            [self._is_heard, self.tries, self.intact, fixed[:, None].repeat(LEVELS, 1)]
        )

    def attempts(self, cycle: float, room: float) -> Floats:
        """Those of a step, if it always has something to send."""
        return ble.attempts_in_event(self._success, room) * self._step / cycle * self._is_heard

    def tail(self, room: float) -> tuple[Floats, Floats]:
        """The time for what is still to send when a window closes, and the chance of each further event."""
        radio, room = self.radio, max(room, 1)
        packets = (
            math.ceil(radio.packets * min(self.cycle / self._step, 1)) if radio.streams else radio.packets
        )
        events, last = np.divmod(np.minimum(packets * self.tries, 1e9) - 1, math.floor(room))
        # A second failure in a row closes the event. The odds of that count here, and its retries no longer.
        closes = (1 - self._success) ** 2 * (self._link.retries is None or self._link.retries > 1)
        further = packets * closes / np.maximum(1 - closes, 1e-12)
        seconds = np.minimum(
            events * self.cycle + (last + 1) * radio.exchange_s, math.ceil(2 * packets / room) * self.cycle
        )
        return radio.encode_s + seconds, further / (1 + further)

    def sending(self) -> Floats:
        """The usage of a step that sends its own data, and no more."""
        own = Conditions.of(self.conditions)
        return own.usage(self._link, self.cycle, own.packets * own.tries, own.payload, np.array(self._step))

    def dozing(self) -> Floats:
        """A sleeping node agrees on one event a step, or as few as keep the connection, so that it can be woken."""
        step, none = np.array(self._step), np.array(0.0)
        events = np.minimum(step / self.cycle, max(1, 2 * self._step / self._link.supervision))
        joules = [end.joules(events, none, none, step) for end in (self.radio.node, self.radio.gateway)]
        return np.array([*joules, events * ble.PHYS[self._link.phy].exchange_s(), 0, 0])
