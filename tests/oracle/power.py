"""A device and its battery, a window at a time, in nanojoules."""

import math
from collections import Counter

from oracle.week import SECOND


def nano(joules):
    return round(joules * 1e9)


class Device:
    def __init__(self, body, name, settings):
        self.body, self.name, self.settings = body, name, settings
        self.cell = cell = body.shared.cells[name]
        self.nominal = self.capacity = nano(cell.capacity_j)
        self.level, self.floor = round(self.nominal * cell.initial), round(self.nominal * cell.cutoff)
        self.used, self.charged, self.harvested, self.drawn = Counter(), 0, 0, 0
        self.levels, self.first_empty = [], None
        self.down = Counter()  # how many things keep it down, by reason
        self.down_until = {}
        self.chargers, self.back = 0, body.env.event()

    def go_down(self, reason):
        self.down[reason] += 1
        self.down_until[reason] = math.inf
        if self.down[reason] == 1:
            self.body.log(self.name, reason, "start")

    def come_up(self, reason):
        self.down -= Counter([reason])
        if reason not in self.down:
            self.down_until[reason] = self.body.env.now
            self.body.log(self.name, reason, "end")
        if not self.down:
            self.back.succeed()
            self.back = self.body.env.event()

    def reasons_since(self, time):
        return {reason for reason, until in self.down_until.items() if until > time}

    @property
    def is_on(self):
        return not self.down.keys() & {"flat", "failed", "removed"}

    def plug(self, change):
        self.chargers += change
        if self.chargers == max(change, 0):
            if self.chargers:
                self.age()
                self.missing = self.capacity - self.level
            if self.name == "gateway":
                self.body.log(self.name, "charging", "start" if self.chargers else "end")
            else:
                (self.go_down if self.chargers else self.come_up)("charging")
            self.check_charge()

    def age(self):
        if ageing := self.cell.ageing:
            self.capacity = max(self.nominal - round((1 - ageing.capacity) * self.drawn / ageing.cycles), 0)
            self.used["ageing"] += max(self.level - self.capacity, 0)
            self.level = min(self.level, self.capacity)

    def pay_for_window(self, energy_by_cause, activity):
        """Tells whether the battery lasted the window."""
        energy = Counter({cause: int(amount) for cause, amount in energy_by_cause.items()})
        paid = self._pay_on_charger(energy) if self.chargers else self._pay_from_cell(energy, activity)
        self.levels.append(self.level)
        return paid

    def _pay_on_charger(self, energy):
        charger, seconds = self.settings.charger, self.body.step / SECOND
        rate = charger.power
        power = 1e9 * rate.value * (self.cell.capacity_j / 3600 if rate.dimension == "c_rate" else 1)
        knee = self.capacity * (1 - charger.taper_from)
        steady = min(seconds, max(self.missing - knee, 0) / power)
        self.missing -= power * steady
        if steady < seconds:
            # Power that falls steadily in time goes with the root of what is missing.
            root = math.sqrt(max(self.missing, 0)) - power * (seconds - steady) / (
                2 * math.sqrt(knee) or 1e-9
            )
            self.missing = max(root, 0) ** 2
        gain = self.capacity - int(self.missing) - self.level
        self.level += gain
        self.charged += gain + energy.total()
        self.used += energy
        return True

    def _pay_from_cell(self, energy, activity):
        cell, seconds, is_flat = self.cell, self.body.step / SECOND, "flat" in self.down
        if load := cell.under_load:
            amps = energy.total() / 1e9 / seconds / cell.voltage
            energy["load_loss"] = int(energy.total() * (1 / load.capacity - 1) * amps / load.current)
        if not is_flat:
            energy["self_discharge"] = round(self.nominal * cell.self_discharge * seconds / (30 * 86_400))
        harvest = nano(sum(self._harvest_w(source, activity) * seconds for source in self.settings.harvest))
        harvest *= not self.down.keys() & {"removed", "failed", "off_body"}
        harvest = min(harvest, self.capacity - self.level + energy.total())
        paid = is_flat or self.level + harvest - energy.total() >= self.floor
        if not paid:
            energy = Counter(idle=self.level + harvest - self.floor)
        self.level += harvest - energy.total()
        self.charged, self.harvested = self.charged + harvest, self.harvested + harvest
        self.drawn += energy.total()
        self.used.update(energy)
        return paid

    def _harvest_w(self, source, activity):
        if source.kind == "activity":
            return source.power.get(activity, 0)
        middle = self.body.env.now - self.body.step + self.body.step // 2
        return source.power * (
            source.kind == "constant" or self.body.week.within([source.hours], source.days, middle)
        )

    def pay_for_job(self, cause, joules):
        if self.down:
            return False
        paid = nano(joules) if self.chargers else min(nano(joules), max(self.level - self.floor, 0))
        self.used[cause] += paid
        if self.chargers:
            self.charged += paid
        else:
            self.level, self.drawn = self.level - paid, self.drawn + paid
        self.check_charge()
        return paid == nano(joules)

    def finish(self, idle_j):
        if self.is_on:
            paid = nano(idle_j) if self.chargers else min(nano(idle_j), self.level - self.floor)
            self.used["idle"] += paid
            self.charged, self.level = (
                self.charged + paid * bool(self.chargers),
                self.level - paid * (not self.chargers),
            )

    def check_charge(self):
        restart = max(
            min(self.floor + round(self.nominal * self.cell.restart), self.capacity), self.floor + 1
        )
        if "flat" in self.down:
            if self.level >= restart:
                self.come_up("flat")
        elif self.level <= self.floor:
            self.go_down("flat")
            if self.name == "gateway":
                self.body.smoothing.forget()
            if self.first_empty is None:
                self.first_empty = self.body.env.now
