"""An expert as one wearer's gateway deals with it: what it knows of that wearer, its queue, and any node it is on."""

from functools import partial
from itertools import count

import numpy as np
from numpy.typing import NDArray

from wearsim.errors import position
from wearsim.hardware.work import Work
from wearsim.learning import experts
from wearsim.learning.experts import Answer, Expert, Person, Sensor, TrainingCases
from wearsim.learning.forest import PAPER_TREES
from wearsim.learning.strategies import Floats, Indices
from wearsim.recognition import features
from wearsim.recognition.forest import growing_work
from wearsim.scenario.learning import (
    ExpertSettings,
    ImperfectExpert,
    OnDemandExpert,
    PerfectExpert,
    RatedExpert,
)
from wearsim.seeds import stream
from wearsim.sim.prepare.setup import Setup
from wearsim.sim.processes.expert import ExpertQueue, Request
from wearsim.sim.processes.node import NodeDevice
from wearsim.sim.stages.source import by_activity


class Annotator:
    """A person, to whom the gateway uploads the window."""

    needs_upload = True

    def __init__(self, expert: Expert, queue: ExpertQueue, seed: int) -> None:
        self.expert, self.queue, self._seed, self._asked = expert, queue, seed, count()

    def ask(self, case: int, patience: int, gain: float) -> Request:
        """The draws are this wearer's own, so that others in the queue change only the wait."""
        rng = stream(self._seed, self.expert.name, "request", next(self._asked))
        return self.queue.ask(partial(self.judge, case), patience, rng, gain)

    def can_judge(self, present: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """For each row of (window, node): whether it can be asked about that window now."""
        return np.full(len(present), self.queue.settings.per_day != 0)

    def judge(self, case: int) -> Answer | None:
        return self.expert.answer(case)

    def retrain(self, cases: Indices, labels: Indices) -> None:
        """On all the labels so far. People do not."""


class NodeAnnotator(Annotator):
    """A classifier on a node: it is away when the node is, and pays from its battery."""

    needs_upload = False
    expert: Sensor

    def __init__(self, expert: Sensor, queue: ExpertQueue, seed: int, node: NodeDevice, values: int) -> None:
        super().__init__(expert, queue, seed)
        self._node, self._judging = node, Work(values * features.MACS_PER_SAMPLE, 0)

    def can_judge(self, present: NDArray[np.bool_]) -> NDArray[np.bool_]:
        has_it: NDArray[np.bool_] = present[:, self._node.index] & (not self._node.status.down)
        return has_it & super().can_judge(present)

    def judge(self, case: int) -> Answer | None:
        return self.expert.answer(case) if self._compute(self._judging) else None

    def retrain(self, cases: Indices, labels: Indices) -> None:
        examples, width = len(self.expert.examples) + len(cases), self.expert.features.shape[1]
        if self._compute(growing_work(PAPER_TREES, examples, width)):
            self.expert.learn(cases, labels)

    def _compute(self, work: Work) -> bool:
        return self._node.pay_for_job("expert", self._node.electronics.compute(work).joules)


def annotator(
    queue: ExpertQueue, settings: ExpertSettings, setup: Setup, nodes: list[NodeDevice], seed: int
) -> Annotator:
    name, pool, layout = queue.name, setup.pool, setup.model.layout
    if isinstance(settings, PerfectExpert | RatedExpert):
        return Annotator(
            Person(name, settings.cost, pool.labels, _confusion(settings, layout.activities), seed),
            queue,
            seed,
        )

    node = nodes[position(settings.node, layout.nodes, "node", f"learning.experts.{name}.node")]
    if isinstance(settings, ImperfectExpert):
        shares = experts.imperfect_shares(settings.share, len(layout.activities))
    else:
        known = [position(activity, layout.activities, "activity", "learning") for activity in settings.knows]
        shares = experts.on_demand_shares(known, len(layout.activities))
    channels = [channel.node == node.name for channel in layout.channels]
    view = setup.features(lambda windows: features.statistics(windows[:, channels])).numpy()
    training = TrainingCases.halving(
        pool.for_experts[pool.recorded[pool.for_experts, node.index]], pool.labels
    )
    sensor = Sensor(name, settings.cost, view, training, shares, seed, isinstance(settings, OnDemandExpert))
    return NodeAnnotator(sensor, queue, seed, node, sum(channels) * layout.samples)


def _confusion(settings: PerfectExpert | RatedExpert, activities: tuple[str, ...]) -> Floats:
    if isinstance(settings, PerfectExpert):
        return experts.confusion_from(1 - settings.error, len(activities))
    confusion = experts.confusion_from(settings.accuracy, len(activities))
    for truth, answers in settings.confusion.items():
        row = position(truth, activities, "activity", "learning")
        confusion[row] = by_activity(answers, activities)
        confusion[row, row] += max(1 - confusion[row].sum(), 0)
    return confusion
