"""The process that puts nodes to sleep as the policy says."""

import math

import numpy as np
from numpy.typing import NDArray

from wearsim.errors import SettingError
from wearsim.sim.engine.calendar import SECOND, ticks
from wearsim.sim.engine.clock import Clock, Process, Rank
from wearsim.sim.prepare.limits import check_decisions
from wearsim.sim.processes.gateway import GatewayDevice
from wearsim.sim.processes.policies import Policy, Situation
from wearsim.sim.stages import flags

_ASLEEP = flags.Flag(flags.ASLEEP)


class PowerManager:
    def __init__(
        self, clock: Clock, policy: Policy, sense_every: int, gateway: GatewayDevice, lead: float
    ) -> None:
        check_decisions(policy.interval, clock.step / SECOND, clock.end / SECOND)
        self._clock, self._policy, self._sense_every, self._gateway = clock, policy, sense_every, gateway
        self._nodes, self._names = gateway.nodes, tuple(node.name for node in gateway.nodes)
        # A schedule is known ahead, so nodes wake in good time. One that a decision wakes must first fill a window.
        self._filling = math.ceil(lead) if policy.interval else 0
        self._ready = np.zeros((len(self._nodes), 1), np.int64)  # the first window that each could give

    def live(self) -> Process:
        clock, interval = self._clock, self._policy.interval
        stride = max(round(ticks(interval) / clock.step), 1) if interval else clock.end
        yield clock.after(0, Rank.POLICY)
        while windows := clock.block[(closed := clock.closed) :]:
            windows = windows[: stride - windows.start % stride]
            span = slice(closed, closed + len(windows))
            asleep = ~self._decide(span)
            if self._filling:
                asleep = self._while_filling(asleep, windows)
            if self._sense_every > 1:
                asleep = asleep | (np.arange(windows.start, windows.stop) % self._sense_every > 0)
            if np.count_nonzero(asleep):
                states = self._gateway.node_flags[:, span]
                states |= asleep * _ASLEEP
            yield clock.after(len(windows), Rank.POLICY)

    def _decide(self, span: slice) -> NDArray[np.bool_]:
        """Who is awake, shaped (node, window) or (node, 1)."""
        gateway, nodes, count = self._gateway, len(self._nodes), span.stop - span.start
        times, step = gateway.block.starts[span] / SECOND, self._clock.step / SECOND
        situation = Situation(
            self._names, times, step, self._up, self._charge, gateway.confidence, self._charged_to
        )
        awake = np.asarray(self._policy.awake(situation))
        if awake.dtype != bool or awake.shape not in ((nodes,), (count, nodes)):
            raise SettingError("policy", f"awake must give booleans shaped ({nodes},) or ({count}, {nodes})")
        return awake.T.reshape(nodes, -1)

    def _while_filling(self, asleep: NDArray[np.bool_], windows: range) -> NDArray[np.bool_]:
        filling = np.arange(windows.start, windows.stop) < self._ready
        self._ready[asleep[:, -1]] = windows.stop + self._filling
        return asleep | filling

    def _charge(self) -> NDArray[np.float64]:
        for node in self._nodes:
            node.catch_up()
        return np.array([node.battery.level / node.battery.nominal for node in self._nodes])

    def _charged_to(self, share: float) -> NDArray[np.bool_]:
        now = self._clock.now
        return np.array([node.is_charged_to(share, now) for node in self._nodes])

    def _up(self) -> NDArray[np.bool_]:
        return np.array([not node.status.down for node in self._nodes])
