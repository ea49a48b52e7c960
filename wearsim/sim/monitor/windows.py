"""A row for each window, for those who ask."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wearsim.results.outcomes import OUTCOMES
from wearsim.sim.engine.calendar import SECOND, ticks
from wearsim.sim.monitor.scoring import Scores
from wearsim.sim.processes.gateway import GatewayDevice
from wearsim.sim.stages.masks import pack, unpack


class WindowLog:
    def __init__(self, gateway: GatewayDevice, from_s: float) -> None:
        self._gateway, self._from = gateway, ticks(from_s)
        self._parts: list[Sequence[np.ndarray]] = [[np.empty(0, np.int64)] * 9]

    def add(self, span: slice, scores: Scores, scored: NDArray[np.bool_]) -> None:
        gateway = self._gateway
        block, present = gateway.block, pack(gateway.node_flags[:, span] == 0)
        columns = (
            block.starts[span],
            block.labels[span],
            scores.answers,
            scores.confidence,
            scored,
            scores.outcome,
        )
        masks = present, gateway.faulty(span), gateway.answers.distrusted[span]
        self._parts.append([column[block.starts[span] >= self._from] for column in (*columns, *masks)])

    def table(self) -> pd.DataFrame:
        starts, truth, answers, confidence, scored, outcome, *masks = map(
            np.concatenate, zip(*self._parts, strict=True)
        )
        layout = self._gateway.model.layout
        names = np.array([*layout.activities, ""], dtype=object)
        columns = {
            "time_s": starts / SECOND,
            "truth": names[truth],
            "answer": names[answers],
            "confidence": np.where(answers >= 0, confidence.round(4), np.nan),
            "scored": scored.astype(bool),
            "outcome": np.array([*OUTCOMES, ""], dtype=object)[np.where(scored, outcome, -1)],
        }
        for kind, own in zip(("present", "faulty", "distrusted"), masks, strict=True):
            for node, column in zip(layout.nodes, unpack(own, len(layout.nodes)).T, strict=True):
                if kind == "present" or column.any():
                    columns[f"{kind}.{node}"] = column
        return pd.DataFrame(columns)
