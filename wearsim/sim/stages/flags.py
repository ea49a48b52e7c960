"""Why a device's window does not count, as a bit for each reason. A window's flags are 0 if it does."""

import numpy as np
from numpy.typing import NDArray

from wearsim.results.outcomes import REASONS

Flag = np.uint16
Flags = NDArray[Flag]

REMOVED, FAILED, CHARGING, OFF_BODY, FLAT, DROPOUT, GAP, ASLEEP, OUT_OF_RANGE, LINK = (
    1 << bit for bit in range(len(REASONS))
)
NAMES = {1 << bit: reason for bit, reason in enumerate(REASONS)}
ALL = (1 << len(REASONS)) - 1
EVERY_STATE = np.arange(ALL + 1)

POWERLESS = REMOVED | FAILED | FLAT
OFF = POWERLESS | CHARGING | DROPOUT | GAP  # its sensor and its radio
SILENT = OFF | ASLEEP  # in any other state it senses the window, and tries to send it
UNCONNECTED = OFF | OUT_OF_RANGE
AWAY = UNCONNECTED | OFF_BODY  # as the gateway knows
MISSED = FAILED | FLAT | CHARGING | DROPOUT  # off, for all that the gateway knows only out of range
NOT_WORN = REMOVED | CHARGING | OFF_BODY

FIRST_REASON = np.array([(flags & -flags).bit_length() for flags in EVERY_STATE.tolist()])
"""By flags: 0 for none, else 1 + the place in `REASONS`."""
