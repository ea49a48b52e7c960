"""The gateway's processor as a queue: one window at a time, in order, with a bounded buffer."""

from collections import deque

import numpy as np

from wearsim.sim.engine.calendar import Ticks

NEVER = -1


class Backlog:
    def __init__(self, buffer: int) -> None:
        self.buffer = buffer
        self.busy_until = 0
        self._waiting: deque[int] = deque()  # when each of the windows in the buffer gets its turn

    def serve(self, ready: Ticks, service: Ticks) -> Ticks:
        """When each window is done, or NEVER if it needs no service or finds the buffer full."""
        done = ready + service
        if self.busy_until <= ready[0] and (done[:-1] <= ready[1:]).all():
            # Nobody waits, as nearly always.
            done[service == 0] = NEVER
            self.busy_until = max(self.busy_until, int(done.max()))
            self._waiting.clear()
            return done
        return np.array(list(map(self._admit, ready.tolist(), service.tolist())))

    def _admit(self, ready: int, service: int) -> int:
        waiting = self._waiting
        while waiting and waiting[0] <= ready:
            waiting.popleft()
        must_wait = self.busy_until > ready
        if not service or (must_wait and len(waiting) >= self.buffer):
            return NEVER
        if must_wait:
            waiting.append(self.busy_until)
        self.busy_until = max(self.busy_until, ready) + service
        return self.busy_until

    def has_room(self, now: int, step: int, most_wait: int, most_service: int) -> bool:
        """Whether it is sure to drop none of the windows that close from `now` on, unless a job comes between.

        Each is ready at most `most_wait` after it closes.
        """
        keeps_up = most_service <= step and most_wait + most_service <= (self.buffer + 1) * step
        return keeps_up and self.busy_until <= now

    def occupy(self, now: int, service: int) -> int:
        """Take on a job other than a window, and tell when it is done."""
        self.busy_until = max(self.busy_until, now) + service
        return self.busy_until

    def clear(self) -> None:
        self.busy_until = 0
        self._waiting.clear()
