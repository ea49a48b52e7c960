"""How much of the recordings is not scored, and why."""

from collections.abc import Collection
from typing import Any

import numpy as np

from wearsim.data.dataset import UNLABELLED, Dataset
from wearsim.data.split import Rows


def omissions(dataset: Dataset, rows: Rows, subjects: Collection[str] | None = None) -> dict[str, Any]:
    """Of these windows, and of the recordings of those subjects or else of all."""
    own = [each for each in dataset.left_out if subjects is None or each.subject in subjects]

    def total(cause: str, field: str) -> float:
        return round(sum(getattr(each, field) for each in own if each.cause == cause), 3)

    return {
        "streamed_s": round(len(rows) * dataset.step, 3),
        "unlabelled_s": round(int(np.sum(dataset.labels[rows] == UNLABELLED)) * dataset.step, 3),
        "cut_s": total("cut", "seconds"),
        **{f"{cause}_s": total(cause, "seconds") for cause in ("short", "gap", "filtered")},
        **{f"{cause}_episodes": total(cause, "episodes") for cause in ("short", "gap", "filtered")},
    }
