"""The order in which an expert takes the requests that wait. No result shows their expected gains."""

import numpy as np
import pytest

from wearsim.learning.experts import Answer
from wearsim.scenario.learning import PerfectExpert
from wearsim.sim.engine.calendar import DAY, SECOND, Calendar
from wearsim.sim.engine.clock import Clock
from wearsim.sim.processes.expert import ExpertQueue


@pytest.mark.parametrize(("by_gain", "seconds"), [(False, [1, 2, 3, 4]), (True, [4, 1, 3, 2])])
def test_the_oldest_or_the_most_useful_goes_first(by_gain, seconds):
    clock, rng = Clock(Calendar(0), step=DAY, end=DAY), np.random.default_rng(0)
    queue = ExpertQueue(clock, "expert", PerfectExpert(latency="1 s"), by_gain)
    requests = [queue.ask(lambda: Answer(0, 0), DAY, rng, gain) for gain in (0.1, 0.9, 0.5, 0.9)]
    clock.env.run()
    assert [request.answered / SECOND for request in requests] == seconds
