"""What chance decides on one node's link: how deep each step's fade is, and how long its window waits."""

import math

import numpy as np
from numpy.typing import NDArray

from wearsim.hardware.ble import Floats
from wearsim.hardware.channel import Fades
from wearsim.hardware.connection import LEVEL_DB, LEVELS, Connection
from wearsim.seeds import BLOCK, stream
from wearsim.sim.engine.calendar import SECOND
from wearsim.sim.stages.source import Block


class NodeChannel:
    """It has `room` for that many exchanges in an event. `depths` scales its fades by activity; None is no fading."""

    def __init__(
        self, connection: Connection, room: float, depths: Floats | None, step: float, seed: int
    ) -> None:
        radio = connection.radio
        self._connection, self._name, self._seed = connection, radio.name, seed
        self._depths = np.zeros(1) if depths is None else depths * radio.depth_db / LEVEL_DB
        self._fades = Fades(radio.name, step, radio.coherence)
        self._tail = connection.tail(room)

    def levels(self, block: Block) -> NDArray[np.uint8]:
        """Blocks come in order."""
        mean = self._connection.mean_level
        levels = np.full(len(block.cases), min(max(mean, 0), LEVELS - 1), np.uint8)
        if self._depths.any():
            spare = (LEVELS - 1 - mean) / self._depths.max()
            limit = spare if spare < 0 else math.inf
            windows, fades = self._fades.below(limit, self._seed, block.first // BLOCK, len(levels))
            levels[windows] = np.rint(mean + fades * self._depths[block.labels[windows]]).clip(0, LEVELS - 1)
        return levels

    def waits(self, block: Block, levels: NDArray[np.uint8]) -> Floats:
        """In ticks. The clocks of sensor and radio are unrelated, so a window closes anywhere between two events."""
        own, (seconds, further), number = self._connection, self._tail, block.first // BLOCK
        events = stream(self._seed, self._name, "phase", number).random(len(levels))
        if len(risky := ((further > 1e-9) | (own.intact < 1 - 1e-9)).take(levels).nonzero()[0]):
            luck = stream(self._seed, self._name, "packets", number).random(len(levels))[risky]
            more = np.floor(np.log1p(-luck) / np.log(further.clip(1e-300, 1 - 1e-12))[levels[risky]])
            events[risky] += np.where(luck < own.intact[levels[risky]], np.minimum(more, 1e9), 1e9)
        events *= own.cycle * SECOND
        events += (seconds * SECOND).take(levels)
        return events
