"""A battery and its ledger, in whole nanojoules: initial + charged − used = final, exactly.

It advances by whole windows, and gives the same levels however the windows are grouped into calls.
"""

import math
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from wearsim.hardware.cells import Cell
from wearsim.scenario.power import Charger
from wearsim.seeds import BLOCK

NANO = 10**9
MOST_ENERGY = 2**62 // BLOCK  # of one window, so that a block's sum cannot overflow
_MONTH_S = 30 * 86_400
_LOOKAHEAD = 1024  # windows

Nanojoules = NDArray[np.int64]


def nanojoules(joules: NDArray[np.float64] | float) -> Nanojoules:
    return np.rint(np.minimum(np.multiply(joules, NANO), MOST_ENERGY)).astype(np.int64)


class _Charge:
    """One stay on the charger: constant power, then power that falls steadily to zero at full."""

    def __init__(self, missing: int, capacity: int, per_window: float, taper_from: float) -> None:
        self.missing, self.per_window, self.windows, self.given = missing, per_window, 0, 0
        self.taper = 2 * capacity * (1 - taper_from) / per_window  # its length in windows
        at_full_power = missing / per_window
        tapering = at_full_power < self.taper / 2
        self.needed = (
            math.sqrt(2 * at_full_power * self.taper) if tapering else at_full_power + self.taper / 2
        )

    def give(self, windows: int) -> Nanojoules:
        """The energy that goes into the cell from now until the end of each of the next windows."""
        left = np.maximum(self.needed - np.arange(self.windows + 1, self.windows + windows + 1), 0)
        to_come = np.where(left < self.taper, left * left / (2 * self.taper or 1), left - self.taper / 2)
        given: Nanojoules = (
            np.maximum(self.missing - (to_come * self.per_window).astype(np.int64), 0) - self.given
        )
        self.windows, self.given = self.windows + windows, self.given + int(given[-1])
        return given


class BatteryState:
    """`step` is a window's length in seconds, and `causes` names the rows of a span's energy, idling first."""

    def __init__(self, cell: Cell, charger: Charger, step: float, causes: tuple[str, ...]) -> None:
        self.cell, self.charger, self.step, self.causes = cell, charger, step, causes
        self.nominal = self.capacity = round(cell.capacity_j * NANO)
        self.initial = self.level = round(self.nominal * cell.initial)
        self.floor = round(self.nominal * cell.cutoff)
        self.harvested = 0
        self._from_charger = 0  # into the cell, and for the device's own load
        self._drawn = 0  # from the cell
        # While the device ran off the charger: the windows, what they drew, and the harvest on offer.
        self._running_windows = self._running_drain = self._running_harvest = 0
        self._used_by_windows = np.zeros(len(causes), dtype=object)
        self._used_otherwise: Counter[str] = Counter()
        self._charge: _Charge | None = None

        per_hour = charger.power.value * (cell.capacity_j if charger.power.dimension == "c_rate" else 3600)
        self._charge_per_window = per_hour / 3600 * step * NANO
        self._leak = min(round(self.nominal * cell.self_discharge * step / _MONTH_S), self.nominal)
        # The share that is lost grows in step with the load, through the one point that is given.
        load = cell.under_load
        self._strain = (1 / load.capacity - 1) / (load.current * cell.voltage * step * NANO) if load else 0.0

    @property
    def empty(self) -> bool:
        return self.level <= self.floor

    @property
    def restart_level(self) -> int:
        return max(min(self.floor + round(self.nominal * self.cell.restart), self.capacity), self.floor + 1)

    @property
    def charged(self) -> int:
        return self._from_charger + self.harvested

    @property
    def used(self) -> dict[str, int]:
        used = Counter(dict(zip(self.causes, map(int, self._used_by_windows), strict=True)))
        used.update(self._used_otherwise)
        return {cause: used[cause] for cause in (*self.causes, *sorted(used.keys() - set(self.causes)))}

    def projected_life(self, first_empty: int | None, most_energy: int) -> float | None:
        """Seconds that a full charge would now last at the mean drain so far, net of harvest; None if for ever.

        A harvest that covers the drain on average, yet let the battery run flat, is not counted on. A device
        that was flat before it ever ran is taken to draw `most_energy` in each window.
        """
        drain, windows = self._running_drain, self._running_windows
        if first_empty is not None and not windows:
            drain, windows = self._most_drain(most_energy), 1
        elif not (first_empty and self._running_harvest >= drain):
            drain -= self._running_harvest
        return (
            max(self.capacity - self.floor, 0) / drain * windows * self.step
            if drain > 0 and windows
            else None
        )

    def plug(self, plugged: bool) -> None:
        self._charge = None
        if plugged:
            self.age()
            missing = self.capacity - self.level
            self._charge = _Charge(missing, self.capacity, self._charge_per_window, self.charger.taper_from)

    def age(self) -> None:
        if (ageing := self.cell.ageing) and not self._charge:
            faded = (1 - ageing.capacity) * self._drawn / ageing.cycles
            self.capacity = max(self.nominal - round(faded), 0)
            self._used_otherwise["ageing"] += max(self.level - self.capacity, 0)
            self.level = min(self.level, self.capacity)

    def windows_above(self, floor: int, most_energy: int, harvest: Nanojoules | None) -> float:
        """For how many windows it is sure to stay above that level. `harvest` starts with the next."""
        if self._charge or not (drain := self._most_drain(most_energy)):
            return math.inf
        windows = (self.level - floor) // drain
        if harvest is None or not len(harvest) or windows >= _LOOKAHEAD:
            return windows
        # Harvest may keep a small battery nearly empty for long, and its device need not wake for each window.
        lowest = self._levels(np.full(min(len(harvest), _LOOKAHEAD), min(drain, MOST_ENERGY)), harvest)[0]
        return max(windows, int(np.argmax(np.append(lowest <= floor, True))) + 1)

    def sure_to_give(self, floor: int, most_energy: int) -> tuple[int, int]:
        """The energy above `floor` if no window takes over `most_energy`, and what each loses beside its own."""
        return int((self.level - floor) / (1 + most_energy * self._strain)), self._leak + 1

    def windows_below(self, level: int, harvest: Nanojoules | None) -> float:
        """How many windows it is sure to need to reach that level. `harvest` starts with the next."""
        missing = level - self.level
        if self._charge:
            return missing // (math.ceil(self._charge_per_window) + 1)
        return math.inf if harvest is None else int(harvest[:_LOOKAHEAD].cumsum().searchsorted(missing)) + 1

    def run(self, energy: Nanojoules, harvest: Nanojoules | None) -> tuple[Nanojoules, bool]:
        """Pay for `energy` (cause, window). Gives the level after each window, and whether it lasted the last.

        The caller keeps the span short enough that no earlier window can empty the battery.
        """
        if self._charge:
            self._used_by_windows += (load := energy.sum(axis=1))
            self._from_charger += int(load.sum())
            return self._take_charge(self._charge, energy.shape[1]), True
        drawn, windows = self._drawn, energy.shape[1]
        levels, lasted = self._discharge(energy, harvest, self._leak)
        self._running_windows += windows
        self._running_drain += self._drawn - drawn
        self._running_harvest += 0 if harvest is None else int(harvest[:windows].sum())
        return levels, lasted

    def rest(self, windows: int, harvest: Nanojoules | None, is_flat: bool) -> Nanojoules:
        """The levels while the device has no power. A flat cell leaks no further."""
        if self._charge:
            return self._take_charge(self._charge, windows)
        nothing = np.zeros((len(self.causes), windows), np.int64)
        return self._discharge(nothing, harvest, 0 if is_flat else self._leak)[0]

    def spend(self, cause: str, amount: int) -> bool:
        """Pay for a single job, as far as the charge goes. Tells whether that was all the way."""
        if self._charge:
            paid = amount
            self._from_charger += paid
        else:
            paid = min(amount, max(self.level - self.floor, 0))
            self.level -= paid
            self._drawn += paid
            self._running_drain += paid
        self._used_otherwise[cause] += paid
        return paid == amount

    def _most_drain(self, energy: int) -> int:
        return energy + self._leak + math.ceil(energy**2 * self._strain)

    def _take_charge(self, charge: _Charge, windows: int) -> Nanojoules:
        given = charge.give(windows)
        levels = self.level + given
        self._from_charger += int(given[-1])
        self.level = int(levels[-1])
        return levels

    def _levels(self, drain: Nanojoules, harvest: Nanojoules | None) -> tuple[Nanojoules, int]:
        """After each window, and the harvest that found room."""
        if harvest is None:
            return self.level - drain.cumsum(), 0
        harvest = harvest[: len(drain)]
        levels = self.level - (drain - harvest).cumsum()
        spilt = np.maximum.accumulate(np.maximum(levels - self.capacity, 0))
        return levels - spilt, int(harvest.sum()) - int(spilt[-1])

    def _discharge(
        self, energy: Nanojoules, harvest: Nanojoules | None, leak: int
    ) -> tuple[Nanojoules, bool]:
        drain = energy.sum(axis=0)
        losses = {}
        if self._strain:
            # More than any cell holds empties it just the same, and would overflow.
            losses["load_loss"] = np.minimum(np.square(drain, dtype=float) * self._strain, 2.0**60).astype(
                np.int64
            )
        if leak:
            losses["self_discharge"] = np.full(len(drain), leak)
        drain = sum(losses.values(), drain)
        levels, gained = self._levels(drain, harvest)

        lasted = not (drain[-1] and levels[-1] < self.floor)
        if not lasted:
            # The device browns out: what was left goes, and the window's work is not done.
            self._used_otherwise["idle"] += int(levels[-1] + drain[-1]) - self.floor
            levels[-1] = self.floor
        paid = len(drain) - (not lasted)
        self._used_by_windows += energy[:, :paid].sum(axis=1)
        for cause, loss in losses.items():
            self._used_otherwise[cause] += int(loss[:paid].sum())
        self.harvested += gained
        self._drawn += self.level + gained - int(levels[-1])
        self.level = int(levels[-1])
        return levels, lasted
