"""Filling in the codes of missing nodes: the interface, the plain baselines, and users' own imputers."""

import copy
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from wearsim.errors import SettingError
from wearsim.hardware.work import Work
from wearsim.recognition.classifier import FLOAT_BYTES, Classifier, pickled_size, size_in_bytes
from wearsim.recognition.layout import Layout
from wearsim.recognition.missing import MissingSets


@dataclass(frozen=True)
class Encoded:
    """What the nodes' windows come to. Each node's part depends on that node's samples alone."""

    codes: Tensor  # (window, node, width)
    keys: Tensor  # (window, node): the CAM cluster

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Tensor | slice | NDArray[np.int64]) -> "Encoded":
        if isinstance(rows, np.ndarray):  # several times as fast as indexing
            places = torch.from_numpy(rows)
            return Encoded(self.codes.index_select(0, places), self.keys.index_select(0, places))
        return Encoded(self.codes[rows], self.keys[rows])


class Lesson(NamedTuple):
    """What an imputer learns from."""

    windows: Encoded
    classifier: Classifier
    sets: MissingSets
    silence: Tensor  # (node, width): the codes of a window of zeros
    rng: torch.Generator


class Filler(nn.Module, ABC):
    """An imputer as the gateway runs it."""

    name: str
    is_counted = True  # or else its `work` is unknown

    def fit_keys(self, signals: Tensor, sets: MissingSets, rng: torch.Generator) -> None:
        """Learn what `keys` needs, before any classifier is trained."""

    def keys(self, signals: Tensor) -> Tensor:
        return torch.zeros(signals.shape[:2], dtype=torch.int64)

    def fit(self, lesson: Lesson) -> None:
        """Learn to fill, for a classifier that is trained already."""

    @abstractmethod
    def guess(self, windows: Encoded, present: Tensor) -> Tensor:
        """Codes for the missing nodes, in a shape that broadcasts. It must not look at those nodes."""

    def forward(self, windows: Encoded, present: Tensor) -> Tensor:
        return torch.where(present[:, :, None], windows.codes, self.guess(windows, present))

    @abstractmethod
    def work(self, present: int, missing: int) -> Work:
        """For one window with that many nodes present and missing."""

    @property
    def size(self) -> int:
        """Bytes that the gateway stores."""
        return size_in_bytes(self.state_dict().values())


class ConstantFill(Filler):
    """The baselines `zero` and `mean`. Under `none` the gateway gives no answer, so nothing is filled."""

    pattern: Tensor

    def __init__(self, name: str, nodes: int, width: int) -> None:
        super().__init__()
        self.name = name
        self.register_buffer("pattern", torch.zeros(nodes, width))

    def fit(self, lesson: Lesson) -> None:
        self.pattern = lesson.silence if self.name == "zero" else lesson.windows.codes.mean(0)

    def guess(self, windows: Encoded, present: Tensor) -> Tensor:
        return self.pattern

    def work(self, present: int, missing: int) -> Work:
        return Work(0, missing * self.pattern.shape[1] * FLOAT_BYTES)

    @property
    def size(self) -> int:
        return 0 if self.name == "none" else super().size


class Imputer(ABC):
    """Your own imputer. Give an instance as `gateway.imputer`, or install it under `wearsim.imputers`.

    It works on *codes*, shaped (window, node, value): scaled samples for `cnn` and your own model, features
    for `forest`, and encoder outputs for `branched`.
    """

    macs: int | None = None
    """Multiply-accumulates for one window, which the gateway's battery pays for. Without it, or a measured
    `gateway.operations.impute.custom`, results say that its cost is unknown."""

    @abstractmethod
    def fit(self, codes: NDArray[np.float32]) -> None:
        """Learn from complete training windows."""

    @abstractmethod
    def fill(self, codes: NDArray[np.float32], present: NDArray[np.bool_]) -> NDArray[np.float32]:
        """Return `codes` with the nodes filled in where `present` (window, node) is false.

        Those nodes hold zeros. Each window's result must depend on that window alone.
        """


class SignalImputer(Imputer):
    """An `Imputer` that works on raw windows, shaped (window, channel, sample), with any classifier.

    `fit` gets complete windows. In `fill`, `present` is shaped (window, channel).
    """


class CustomFill(Filler):
    name = "custom"

    def __init__(self, imputer: Imputer, width: int) -> None:
        super().__init__()
        self.imputer, self.width, self._size = copy.deepcopy(imputer), width, 0

    def fit(self, lesson: Lesson) -> None:
        self._fit(lesson.windows.codes)

    def _fit(self, values: Tensor) -> None:
        with torch.enable_grad():
            self.imputer.fit(values.numpy().copy())
        self._size, self.is_counted = pickled_size(self.imputer), self.imputer.macs is not None

    def guess(self, windows: Encoded, present: Tensor) -> Tensor:
        return self._filled(windows.codes, present)

    def _filled(self, values: Tensor, present: Tensor) -> Tensor:
        shown = torch.where(present[:, :, None], values.detach(), 0)
        filled = torch.tensor(self.imputer.fill(shown.numpy(), present.numpy().copy()), dtype=torch.float32)
        if filled.shape != shown.shape or not filled.isfinite().all():
            raise SettingError(
                "gateway.imputer", f"fill must return finite values shaped {tuple(shown.shape)}"
            )
        return filled

    def work(self, present: int, missing: int) -> Work:
        return Work(self.imputer.macs or 0, missing * self.width * FLOAT_BYTES)

    @property
    def size(self) -> int:
        return self._size


class SignalFill(CustomFill):
    """For a classifier whose codes are its samples."""

    def __init__(self, imputer: SignalImputer, layout: Layout) -> None:
        super().__init__(imputer, layout.widest * layout.samples)
        self.layout = layout

    def fit(self, lesson: Lesson) -> None:
        self._fit(self.layout.windows(lesson.windows.codes))

    def guess(self, windows: Encoded, present: Tensor) -> Tensor:
        by_channel = present.repeat_interleave(torch.tensor(self.layout.widths), dim=1)
        return self.layout.signals(self._filled(self.layout.windows(windows.codes), by_channel)).flatten(2)
