"""A sensor node: while it is up and awake, it senses each window and sends it."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from wearsim.hardware.battery import nanojoules
from wearsim.hardware.connection import NODE
from wearsim.hardware.node import Electronics
from wearsim.scenario import schema
from wearsim.sim.engine.calendar import SECOND, Spells
from wearsim.sim.engine.clock import Process, Rank
from wearsim.sim.processes.device import Device, Surroundings
from wearsim.sim.processes.radio import SharedRadio
from wearsim.sim.stages import flags

_SENSING, _RADIO = 1, 3
_SENSES = (flags.EVERY_STATE & flags.SILENT) == 0


class NodeDevice(Device):
    causes = ("idle", "sensing", "compute", "radio")

    def __init__(
        self,
        around: Surroundings,
        name: str,
        index: int,
        settings: schema.Node,
        electronics: Electronics,
        radio: SharedRadio,
        absences: Sequence[tuple[Spells, int]],
    ) -> None:
        """`absences` has the spells of each dropout, and the flag of what it then is."""
        super().__init__(around, name, settings, Rank.NODES + index)
        self.index, self.electronics, self.idle_w = index, electronics, electronics.idle_w
        self.is_ever_worn = settings.worn
        self.sends_samples, self._radio, self._absences = settings.placement == "gateway", radio, absences
        step = self.clock.step / SECOND
        joules = np.array(
            [electronics.idle_w * step, electronics.sensing_w * step, electronics.encode.joules, 0]
        )
        # By cause and flags. What the radio takes varies, and comes on top.
        self._energy = nanojoules(joules)[:, None] * [np.ones_like(_SENSES), _SENSES, _SENSES, _SENSES]
        self.most_energy = int(
            self._energy[:, 0].sum() * math.ceil(1 + around.lead) + radio.link.most[NODE, index]
        )

    def live(self) -> Process:
        while not self.is_ever_worn:
            yield from self._wait(math.inf)
        self.charge_on_schedule()
        for spells, flag in self._absences:
            self.follow(spells, self._fail if flag == flags.FAILED else partial(self._change, flag))
        while True:
            yield from self.work_until_flat()
            yield from self.wait_until_recharged()

    def work(self, span: slice) -> None:
        """Sense, encode if that is done here, send, and pay."""
        energy, link = self._energy.take(self.status.flags[span], axis=1), self._radio.link
        self._radio.catch_up()
        energy[_RADIO] = link.usage(NODE, span, self.index)
        if self.around.lead:  # after a pause, a window also pays for the steps before its own
            energy[_SENSING] += np.rint(link.extra_steps[self.index, span] * energy[_SENSING]).astype(
                np.int64
            )
        self.pay(span, energy)

    def _sure_to_stay_above(self, level: int) -> float:
        """The radio's worst step costs a thousand usual ones, so the link is asked what is really ahead."""
        windows, clock, link = super()._sure_to_stay_above(level), self.clock, self._radio.link
        if windows >= len(clock.block) - clock.closed or self._harvest is not None:
            return windows
        energy, loss = self.battery.sure_to_give(level, self.most_energy)
        other = self.most_energy - int(link.most[NODE, self.index]) + loss
        return max(windows, link.windows_within(self.index, clock.closed, energy, other))

    def finish(self) -> None:
        if self.is_ever_worn:
            super().finish()

    def on_charger(self, plugged: bool) -> None:
        """A node on its charger is off the body."""
        self._switch(flags.CHARGING, plugged)

    def wear(self, worn: bool) -> None:
        self._switch_power(flags.REMOVED, not worn)

    def log_fault(self, kind: str, spells: Spells) -> None:
        """A fault changes what it sends, and nothing else of its life."""
        self.follow(
            spells,
            lambda begins: self.around.log.note(self.name, f"fault: {kind}", "start" if begins else "end"),
        )

    def _change(self, flag: int, begins: bool) -> None:
        """Off the body it harvests nothing, which bears on its battery."""
        (self._switch_power if flag == flags.OFF_BODY else self._switch)(flag, begins)

    def _fail(self, begins: bool) -> None:
        self._switch_power(flags.FAILED, begins)
        self.around.stop.note(self.name, is_empty=False)

    def _switch(self, flag: int, down: bool) -> None:
        (self.status.go_down if down else self.status.come_up)(flag)

    def _switch_power(self, flag: int, down: bool) -> None:
        self.catch_up()
        self._switch(flag, down)
        self.look_again()
