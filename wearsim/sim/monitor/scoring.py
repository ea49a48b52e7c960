"""What became of each window, and whose fault it was."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wearsim.results.outcomes import OUTCOMES
from wearsim.sim.engine.calendar import Ticks
from wearsim.sim.processes.gateway import GatewayDevice
from wearsim.sim.stages import flags
from wearsim.sim.stages.backlog import NEVER
from wearsim.sim.stages.flags import Flags
from wearsim.sim.stages.holding import Holding
from wearsim.sim.stages.inference import NO_ANSWER
from wearsim.sim.stages.masks import Integers, pack

# Those up to IMPUTED were answered in time.
RIGHT, CLASSIFIER, HELD_ANSWER, SMOOTHING, FAULTY, IMPUTED, TOO_FEW_NODES, LATE, DROPPED, GATEWAY_OFF = range(
    len(OUTCOMES)
)


class Scores(NamedTuple):
    outcome: NDArray[np.int64]
    predicted: NDArray[np.int16]
    confidence: NDArray[np.float32]
    latency: Ticks  # from the window's close to its answer; negative if there is none
    states: Flags  # (node, window), of the window that the answer was made from

    @property
    def answers(self) -> NDArray[np.int16]:
        """Those that came in time."""
        return np.where(self.outcome <= IMPUTED, self.predicted, np.int16(NO_ANSWER))

    @property
    def columns(self) -> Sequence[np.ndarray]:
        return self

    def at(self, windows: Integers) -> "Scores":
        return Scores(*(column.take(windows, axis=-1) for column in self.columns))

    def followed_by(self, later: "Scores") -> "Scores":
        return Scores(
            *(np.concatenate(pair, axis=-1) for pair in zip(self.columns, later.columns, strict=True))
        )


class Scorer:
    """`recorded` says which nodes the recordings hold, shaped (case, node)."""

    def __init__(
        self, gateway: GatewayDevice, recorded: NDArray[np.bool_], deadline: int, longest_hold: int
    ) -> None:
        self._gateway, self._recorded, self._deadline = gateway, recorded, deadline
        self._holding = Holding(longest_hold // gateway.clock.step, gateway.model.answers_with)
        asleep = np.full((len(gateway.nodes), 1), flags.ASLEEP, flags.Flag)
        self._last = Scores(
            np.array([TOO_FEW_NODES]),
            np.array([NO_ANSWER], np.int16),
            np.zeros(1, np.float32),
            np.array([-1]),
            asleep,
        )

    def latency(self, span: slice) -> Ticks:
        """From each window's close to its answer; negative if there is none."""
        gateway = self._gateway
        return gateway.answers.done[span] - gateway.block.starts[span] - gateway.clock.step

    def score(self, span: slice) -> Scores:
        """Spans come in order, and each while the model that answered it is still installed."""
        own = self._as_sensed(span)
        scores = own
        if held := self._holding(own.states, own.outcome == GATEWAY_OFF):
            scores = self._last.followed_by(own).at(held.source)
        self._last = scores.at(np.array([-1]))
        if held:
            outcome, answered = scores.outcome, held.asleep & (scores.outcome <= IMPUTED)
            outcome[answered & (outcome == RIGHT)] = HELD_ANSWER
            outcome[answered & (scores.predicted == self._gateway.block.labels[span])] = RIGHT
            outcome[held.lapsed], scores.predicted[held.lapsed] = TOO_FEW_NODES, NO_ANSWER
            scores.latency[held.asleep] = 0
            scores.states[:, held.lapsed] = own.states[:, held.lapsed]
        return scores

    def _as_sensed(self, span: slice) -> Scores:
        gateway = self._gateway
        predicted, states = gateway.answers.predicted[span], gateway.node_flags[:, span]
        labels, unanswered = gateway.block.labels[span], gateway.answers.done[span] == NEVER
        outcome = np.where(predicted == labels, RIGHT, CLASSIFIER)

        # A wrong answer is the nodes' fault only if a whole and sound window would have been right.
        (wrong,) = ((predicted != labels) & ~unanswered).nonzero()
        cases = gateway.block.cases[span][wrong]
        with_all = gateway.inference.predict(pack(self._recorded[cases].T), cases).labels
        nodes_to_blame = wrong[with_all == labels[wrong]]
        was_misled = gateway.faulty(span)[nodes_to_blame] & gateway.answers.masks[span][nodes_to_blame]
        outcome[nodes_to_blame] = np.where(was_misled, FAULTY, IMPUTED)
        outcome[wrong[gateway.answers.unsmoothed[span][wrong] == labels[wrong]]] = SMOOTHING

        outcome[(latency := self.latency(span)) > self._deadline] = LATE
        were_enough = gateway.model.answers_with(states[:, unanswered].T == 0)
        outcome[unanswered] = np.where(were_enough, DROPPED, TOO_FEW_NODES)
        outcome[gateway.status.flags[span] != 0] = GATEWAY_OFF
        return Scores(outcome, predicted, gateway.answers.confidence[span], latency, states)
