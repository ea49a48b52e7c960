"""A user's model as a classifier: its order of nodes and classes, its kind of scores, and its state."""

import copy
from typing import Any

import torch
from torch import Tensor

from wearsim.errors import SettingError
from wearsim.hardware.work import Work
from wearsim.recognition.classifier import Classifier, Stream
from wearsim.recognition.layout import Layout
from wearsim.recognition.own.adapters import Adapter
from wearsim.scenario.recognition import CLASSIFIER_KEY


class Own(Classifier):
    """The model gets `raw` windows, or else scaled ones. `adopt` finds out the rest."""

    gives_probabilities = False
    has_one_output = False  # for the second of two classes
    hides_state = False  # inside the model, so that only a fresh copy of it starts afresh

    def __init__(self, layout: Layout, adapter: Adapter, raw: bool) -> None:
        super().__init__(layout)
        self.layout, self.adapter, self.raw = layout, adapter, raw
        self.nodes = list(range(len(layout.nodes)))  # in the order in which it takes them
        self.columns = list(range(len(layout.activities)))  # the activity of each output
        self._work = Work(0, 0)

    def measure(self, codes: Tensor) -> None:
        work = self.adapter.count(*self.inputs(codes, None))
        if self.adapter.stated_macs is not None:
            work = Work(int(self.adapter.stated_macs), work.bytes if work else 0)
        self._work, self.is_counted = work or Work(0, 0), work is not None
        self.differentiable = self.adapter.differentiable and not self.hides_state

    def inputs(self, codes: Tensor, present: Tensor | None) -> tuple[Tensor, Tensor]:
        layout = self.layout
        windows = layout.windows(codes) if self.raw else layout.channels_of(codes)
        if present is None:
            present = torch.ones(codes.shape[:2], dtype=torch.bool)
        if self.nodes != sorted(self.nodes):
            parts = torch.split(windows, list(layout.widths), dim=1)
            windows = torch.cat([parts[node] for node in self.nodes], dim=1)
        return windows, present[:, self.nodes]

    def scores(self, codes: Tensor, present: Tensor | None = None) -> Tensor:
        """The model's own outputs, for each window as if it were the first."""
        windows, present = self.inputs(codes, present)
        if self.hides_state:
            each = zip(windows[:, None], present[:, None], strict=True)
            return torch.cat([copy.deepcopy(self.adapter)(*one)[0] for one in each])
        scores: Tensor = self.adapter(windows, present)[0]
        return scores

    def logits(self, scores: Tensor) -> Tensor:
        if scores.isnan().any():
            raise SettingError(
                CLASSIFIER_KEY, "your model gave NaN for a window, which may be flat or imputed"
            )
        if self.has_one_output:
            other = 1 - scores if self.gives_probabilities else torch.zeros_like(scores)
            scores = torch.cat([other, scores], dim=1)
        shape, columns = (len(scores), len(self.layout.activities)), torch.tensor(self.columns)
        if not self.gives_probabilities:
            return scores.new_full(shape, -1e4).index_copy(1, columns, scores)
        if self.adapter.classes is None:
            return (scores.new_zeros(shape).index_copy(1, columns, scores) + 1e-6).log()
        # The tiny slope settles a tie as an estimator would: in the order of its own classes.
        shares = scores - 1e-6 * torch.arange(len(columns))
        return (scores.new_zeros(shape).index_copy(1, columns, shares) + 1e-3).log()

    def forward(self, codes: Tensor) -> Tensor:
        return self.logits(self.scores(codes))

    def decide(self, codes: Tensor, present: Tensor) -> Tensor:
        return self.logits(self.scores(codes, present))

    def stream(self) -> Stream:
        adapter = copy.deepcopy(self.adapter) if self.hides_state else self.adapter
        state: Any = None

        def step(codes: Tensor, present: Tensor) -> Tensor:
            nonlocal state
            scores, state = adapter(*self.inputs(codes, present), state)
            return self.logits(scores)

        return step

    def work(self) -> Work:
        return self._work

    @property
    def size(self) -> int:
        return self.adapter.size
