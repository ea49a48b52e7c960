"""Drawing training windows: rare activities more often, and cut anywhere in a session that changes activity."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from wearsim.data.dataset import PARTS, Dataset
from wearsim.data.split import Rows


class Sampler:
    """`windows` are those of `rows`. An activity is drawn in proportion to its share to the power 1 − `balance`."""

    def __init__(self, dataset: Dataset, rows: Rows, windows: Tensor, balance: float) -> None:
        labels = dataset.labels[rows]
        self.windows, self.labels, self._classes = windows, torch.from_numpy(labels), len(dataset.activities)
        self._odds = torch.from_numpy((np.bincount(labels)[labels] ** -float(balance)).cumsum())
        self._parts = None
        self._follows = torch.from_numpy(
            np.r_[(np.diff(rows) == 1) & (np.diff(dataset.recording[rows]) == 0), False]
        )
        adjoin = abs(dataset.step * dataset.rate - dataset.samples) < 0.5
        if dataset.part_labels is not None and adjoin:
            self._parts = torch.from_numpy(dataset.part_labels[rows]).long()
            self._joined = functional.pad(self._follows, (1, 0))  # to the window before

    def rows(self, count: int, rng: torch.Generator) -> Tensor:
        return torch.searchsorted(
            self._odds, self._odds[-1] * torch.rand(count, generator=rng, dtype=torch.float64)
        )

    def sequences(self, count: int, length: int, rng: torch.Generator) -> tuple[Tensor, Tensor]:
        """Runs of windows, one after the other. Some jump elsewhere, or clips would teach that nothing changes."""
        rows = [self.rows(count, rng)]
        for _ in range(length - 1):
            goes_on = self._follows[rows[-1]] & (torch.rand(count, generator=rng) > 1 / length)
            rows.append(torch.where(goes_on, rows[-1] + 1, self.rows(count, rng)))
        drawn = torch.stack(rows, dim=1).flatten()
        return self.windows[drawn], self.labels[drawn]

    def draw(self, count: int, rng: torch.Generator) -> tuple[Tensor, Tensor]:
        """Windows, and their labels."""
        rows = self.rows(count, rng)
        if self._parts is None:
            return self.windows[rows], self.labels[rows]
        shifts = torch.randint(-PARTS // 2, PARTS // 2 + 1, (count,), generator=rng)
        shifts *= self._joined[rows + (shifts > 0)]
        around = (rows[:, None] + torch.arange(-1, 2)).clamp(0, len(self.labels) - 1)
        parts = self._parts[around].flatten(1).gather(1, (PARTS + shifts)[:, None] + torch.arange(PARTS))
        votes = functional.one_hot(parts % (self._classes + 1), self._classes + 1).sum(1)
        most, labels = votes.max(1)
        # With no clear majority the label is unknown, and the window is taken as it was cut.
        is_shifted = (shifts != 0) & (labels < self._classes) & ((votes == most[:, None]).sum(1) == 1)
        samples = self.windows.shape[2]
        places = (samples + (shifts * is_shifted * samples / PARTS).round().long())[:, None] + torch.arange(
            samples
        )
        joined = self.windows[around].transpose(1, 2).flatten(2)
        windows = joined.gather(2, places[:, None].expand(-1, joined.shape[1], -1))
        return windows, torch.where(is_shifted, labels, self.labels[rows])
