"""Counts over the whole run."""

import numpy as np
from numpy.typing import NDArray

from wearsim.results.outcomes import OUTCOMES, REASONS
from wearsim.results.statistics import Percentiles
from wearsim.sim.engine.calendar import Ticks
from wearsim.sim.monitor import scoring
from wearsim.sim.monitor.episodes import NEVER_RIGHT, Runs
from wearsim.sim.monitor.scoring import Scores
from wearsim.sim.prepare.pool import Pool
from wearsim.sim.stages import flags
from wearsim.sim.stages.flags import Flags
from wearsim.sim.stages.link import UNITS, RadioLink
from wearsim.sim.stages.masks import Integers, unpack

STATES = 1 + len(REASONS)  # present, or missing for a reason
CONFIDENCE_BINS = 10
CONFIDENCE_UNIT = 2**20  # whole numbers add up the same in any order


class Totals:
    def __init__(self, pool: Pool, nodes: int, activities: int) -> None:
        self._pool, self.windows = pool, 0
        self.outcomes = np.zeros((activities, len(OUTCOMES)), np.int64)  # of scored windows, by true activity
        self.answers = np.zeros((len(pool.pieces.labels), activities + 1), np.int64)  # the last is for none
        self.was_scored = np.zeros(len(pool.labels), bool)
        self.calibration = np.zeros((3, CONFIDENCE_BINS))  # answers, right ones, and their confidence
        self.episodes, self.alarms = Runs(activities), Runs(activities)
        self.blame = np.zeros((nodes, STATES))  # lost windows, shared among the missing nodes
        self.checks = np.zeros((4, nodes), np.int64)  # checked, faulty, distrusted, and both
        self.usage = np.zeros((len(UNITS), nodes), object)  # of the link
        self.sent, self.in_time = np.zeros((2, nodes), np.int64)
        self.sensed_steps = np.zeros(nodes)  # beyond those of the windows that were sent
        self.latency = Percentiles()

    @property
    def confusion(self) -> Integers:
        """By truth and answer."""
        confusion = np.zeros((len(self.outcomes),) * 2, np.int64)
        np.add.at(confusion, self._pool.pieces.labels, self.answers[:, :-1])
        return confusion

    def add_scores(self, scores: Scores, cases: Integers, closes: Ticks, scored: NDArray[np.bool_]) -> None:
        labels = np.where(scored, self._pool.labels.take(cases), -1)
        answers = np.where(scored, scores.answers, -1)
        right_at = np.where(scored & (scores.outcome == scoring.RIGHT), closes + scores.latency, NEVER_RIGHT)
        self.windows += len(cases)
        self.episodes.add(labels, closes, right_at)
        self.alarms.add(answers, closes, right_at)

        if not scored.all():
            (kept,) = scored.nonzero()
            scores, cases, labels, answers = scores.at(kept), cases[kept], labels[kept], answers[kept]
        outcome, columns = scores.outcome, self.answers.shape[1]
        self.was_scored[cases] = True
        self.outcomes += crosstab(labels, outcome, self.outcomes.shape)
        np.add.at(
            self.answers.ravel(), self._pool.pieces.of_case.take(cases) * columns + answers % columns, 1
        )
        self._add_calibration(scores.confidence, answers >= 0, outcome == scoring.RIGHT)

        lost_to_nodes = (outcome == scoring.IMPUTED) | (outcome == scoring.TOO_FEW_NODES)
        reasons = flags.FIRST_REASON[scores.states[:, lost_to_nodes]]
        share = 1 / np.maximum((reasons > 0).sum(axis=0), 1)
        for node, own in enumerate(reasons):
            self.blame[node] += np.bincount(own, share, STATES)

    def _add_calibration(
        self, confidence: NDArray[np.float32], answered: NDArray[np.bool_], right: NDArray[np.bool_]
    ) -> None:
        units = (confidence * CONFIDENCE_UNIT).astype(np.int64)
        bins = np.minimum(units * CONFIDENCE_BINS // CONFIDENCE_UNIT, CONFIDENCE_BINS - 1)
        self.calibration += [
            np.bincount(bins, each, CONFIDENCE_BINS) for each in (answered, right, units * answered)
        ]

    def add_checks(self, checked: Integers, faulty: Integers, distrusted: NDArray[np.uint32]) -> None:
        """Each is a mask for each window."""
        for row, masks in enumerate((checked, checked & faulty, distrusted, distrusted & faulty)):
            changes = np.flatnonzero(np.r_[True, masks[1:] != masks[:-1]])
            self.checks[row] += np.diff(changes, append=len(masks)) @ unpack(
                masks[changes], self.checks.shape[1]
            )

    def add_traffic(self, link: RadioLink, span: slice, states: Flags, latency: Ticks) -> None:
        self.usage += link.total_usage(span)
        self.sent += np.count_nonzero(states & flags.SILENT == 0, axis=1)
        self.in_time += np.count_nonzero(states & (flags.ALL ^ flags.OFF_BODY) == 0, axis=1)
        self.sensed_steps += link.extra_steps[:, span].sum(axis=1)
        self.latency.add(latency[latency >= 0])


def crosstab(rows: Integers, columns: NDArray[np.integer], shape: tuple[int, ...]) -> Integers:
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)
