"""The CAM table (Hussein et al. 2024, section 4.1): which pattern stands in for a missing node.

Each node's window falls in one of k clusters. A *cell* is a set of missing nodes together with the clusters of
the others (Algorithm 1). There are (k+1)^M of them, so only well-supported ones are stored. Any other
combination falls back on the *witnesses*: each cluster of each node has a pattern for every other node, and
those of the present nodes are averaged. A cell stores its pattern as an offset from that average.
`cam_search` finds the patterns.
"""

import warnings

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from wearsim.errors import SettingError
from wearsim.hardware.work import Work
from wearsim.recognition.classifier import FLOAT_BYTES
from wearsim.recognition.descent import in_chunks, seed_from
from wearsim.recognition.features import moments
from wearsim.recognition.imputer import Encoded, Filler
from wearsim.recognition.layout import Layout
from wearsim.recognition.missing import MissingSets
from wearsim.scenario.recognition import Cam

_CELL_BYTES = 16  # its name and its first row
_MOST_SETS = 256  # of one size that are searched for cells; every set has the witnesses
_MOST_WINDOWS = 20_000  # that are clustered and counted
# A cell's name is its digits in this base, modulo 2^64: exact for small tables, a good hash for any.
_BASE = 0x9E3779B97F4A7C15


def fixed_size(layout: Layout, width: int, settings: Cam, clusters: int) -> int:
    """Bytes for the centroids and witnesses."""
    key = layout.widest * (2 if settings.key == "moments" else layout.samples)
    return FLOAT_BYTES * len(layout.nodes) * clusters * (key + len(layout.nodes) * width)


class CamTable(Filler):
    name = "cam"

    centroids: Tensor  # (node, cluster, key value)
    cells: Tensor  # sorted names
    first_row: Tensor  # of a cell in `offsets`, which has a row for each of its missing nodes

    def __init__(self, layout: Layout, width: int, settings: Cam, clusters: int, support: int) -> None:
        super().__init__()
        self.settings, self.clusters, self.support = settings, clusters, support
        self.nodes, self.width, self.values = len(layout.nodes), width, layout.widest * layout.samples
        self.room = settings.memory - fixed_size(layout, width, settings, clusters)
        if self.room < 0:
            needed = (settings.memory - self.room) / 1e3
            raise SettingError(
                "gateway.cam.memory", f"{clusters} clusters a node need at least {needed:,.1f} kB"
            )
        self.powers = np.array([pow(_BASE, node + 1, 2**64) for node in range(self.nodes)], np.uint64).view(
            np.int64
        )
        for name in ("centroids", "cells", "first_row"):
            self.register_buffer(name, torch.empty(0))
        self.witnesses = nn.Parameter(torch.zeros(self.nodes * clusters, self.nodes * width))
        self.offsets = nn.Parameter(torch.empty(0))

    def _describe(self, signals: Tensor) -> Tensor:
        return moments(signals) if self.settings.key == "moments" else signals.flatten(2)

    def keys(self, signals: Tensor) -> Tensor:
        return (self._describe(signals)[:, :, None] - self.centroids).square().sum(3).argmin(2)

    def fit_keys(self, signals: Tensor, sets: MissingSets, rng: torch.Generator) -> None:
        from sklearn.cluster import KMeans
        from sklearn.exceptions import ConvergenceWarning
        from threadpoolctl import threadpool_limits

        signals = signals[:: -(-len(signals) // _MOST_WINDOWS)]
        described = in_chunks(self._describe, signals).numpy()
        described = np.resize(described, (max(len(described), self.clusters), *described.shape[1:]))
        kmeans = KMeans(self.clusters, n_init=2, random_state=seed_from(rng))
        with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            centroids = [kmeans.fit(described[:, node]).cluster_centers_ for node in range(self.nodes)]
        self.centroids = torch.from_numpy(np.stack(centroids)).float()
        self._choose_cells(in_chunks(self.keys, signals), sets)

    def _names(self, keys: Tensor, present: Tensor) -> NDArray[np.int64]:
        names: NDArray[np.int64] = (keys.numpy() + 1) * present.numpy() @ self.powers
        return names

    def _choose_cells(self, keys: Tensor, sets: MissingSets) -> None:
        """Keep the cells that would be used most for their size, as far as the memory goes."""
        found = [np.empty((3, 0), np.int64)]
        for missing in range(1, sets.most + 1):
            for present in sets.of_size(missing, _MOST_SETS):
                names, support = np.unique(self._names(keys, present), return_counts=True)
                cells = np.stack([names, support, np.full_like(names, missing)])
                found.append(cells[:, support >= self.support])
        names, support, rows = np.concatenate(found, axis=1)
        rivals = np.array([sets.count(missing) for missing in range(sets.most + 1)])[rows]
        best = np.argsort(-support / rivals / rows, kind="stable")
        kept = best[np.cumsum(rows[best] * self.width * FLOAT_BYTES + _CELL_BYTES) <= self.room]
        kept = kept[np.argsort(names[kept])]
        self.cells, self.first_row = (
            torch.from_numpy(names[kept]),
            torch.from_numpy(rows[kept].cumsum() - rows[kept]),
        )
        self.offsets = nn.Parameter(torch.zeros(int(rows[kept].sum()), self.width))

    def cell_of(self, keys: Tensor, present: Tensor) -> Tensor:
        """Each window's cell, or -1."""
        if not len(self.cells):
            return torch.full((len(keys),), -1)
        cells, names = self.cells.numpy(), self._names(keys, present)
        nearest = cells.searchsorted(names)
        return torch.from_numpy(np.where(cells.take(nearest, mode="clip") == names, nearest, -1))

    def rows_of(self, keys: Tensor, present: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The window, the node and the row of `offsets` for each missing node that a cell covers."""
        cell, missing = self.cell_of(keys, present).numpy(), ~present.numpy()
        window, node = (missing & (cell >= 0)[:, None]).nonzero()
        row = self.first_row.numpy()[cell[window]] + missing.cumsum(1)[window, node] - 1
        return torch.from_numpy(window), torch.from_numpy(node), torch.from_numpy(row.astype(np.int64))

    def membership(self, keys: Tensor) -> Tensor:
        return functional.embedding(keys, torch.eye(self.clusters))

    def fallback(self, keys: Tensor, present: Tensor) -> Tensor:
        weights = self.membership(keys) * (present / present.sum(1, keepdim=True).clamp(min=1))[:, :, None]
        return (weights.flatten(1) @ self.witnesses).view(-1, self.nodes, self.width)

    def guess(self, windows: Encoded, present: Tensor) -> Tensor:
        window, node, row = self.rows_of(windows.keys, present)
        offsets = functional.embedding(row, self.offsets)
        return self.fallback(windows.keys, present).index_put_((window, node), offsets, accumulate=True)

    def work(self, present: int, missing: int) -> Work:
        distances = present * self.centroids[0].numel()
        patterns = (present + 1) * missing * self.width
        return Work(2 * present * self.values + distances + patterns, FLOAT_BYTES * (distances + patterns))
