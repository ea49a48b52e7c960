"""The gateway's check for nodes that lie: a small network over all nodes' codes, trained on simulated faults.

It sees the nodes together, so it can tell a node that is turned from a wearer who lies down.
"""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from wearsim.data import faults
from wearsim.data.injection import Injector, alike, typical_of
from wearsim.data.rotation import rotation
from wearsim.hardware.work import Work
from wearsim.recognition.classifier import dense_work
from wearsim.recognition.descent import minimise, seed_from
from wearsim.recognition.layers import perceptron
from wearsim.recognition.layout import Layout
from wearsim.recognition.missing import MissingSets

_HIDDEN, _BATCH, _RATE = 96, 256, 0.01
_EXAMPLES, _AT_ONCE = 16_384, 64  # of each node with a fault; that share one fault
_FAULTY = 0.5  # of the training windows have a faulty node
_WARY = 4.0


class FaultCheck(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, nodes: int, features: int, rng: torch.Generator, is_wary: bool = False) -> None:
        """It `is_wary` of false alarms where the classifier has never met an imputed node."""
        super().__init__()
        self.threshold = _WARY if is_wary else 0.0  # the log odds above which a node is distrusted
        self.layers = perceptron(nodes * (features + 1), _HIDDEN, _HIDDEN // 2, nodes, rng=rng)
        self.register_buffer("centre", torch.zeros(nodes, features))
        self.register_buffer("spread", torch.ones(nodes, features))

    def forward(self, features: Tensor, present: Tensor) -> Tensor:
        """The log odds that each node is faulty, from `features` shaped (window, node, feature)."""
        scaled = ((features - self.centre) / self.spread).clamp(-8, 8)
        shown = torch.where(present[:, :, None], scaled, 0)
        odds: Tensor = self.layers(torch.cat([shown.flatten(1), present], dim=1))
        return odds

    def trusted(self, features: Tensor, present: Tensor, required: tuple[int, ...]) -> Tensor:
        """Those that are likely enough to be sound. A required node always is, and so is the least suspect one."""
        odds = self(features, present).masked_fill(~present, torch.inf)
        odds[:, list(required)] = -torch.inf
        return torch.logical_and(
            present, (odds <= self.threshold) | (odds == odds.min(1, keepdim=True).values)
        )

    def work(self) -> Work:
        return dense_work(self.layers)

    def fit(
        self,
        layout: Layout,
        draw: Callable[[int], NDArray[np.float32]],
        describe: Callable[[NDArray[np.float32]], Tensor],
        sets: MissingSets,
        steps: int,
        rng: torch.Generator,
    ) -> None:
        """`draw` gives that many sound training windows, and `describe` their features."""
        sound, faulty = _examples(layout, draw, describe, min(_EXAMPLES, 16 * steps), rng)
        self.spread, self.centre = torch.std_mean(sound, dim=0)
        self.spread += 1e-6

        def loss() -> Tensor:
            rows = torch.randint(len(sound), (_BATCH,), generator=rng)
            # Half of the windows are complete, as most are in use.
            present = sets.draw(_BATCH, rng) | (torch.arange(_BATCH) % 2 == 0)[:, None]
            lying = torch.rand(present.shape, generator=rng) < _FAULTY / sets.nodes
            odds = self(torch.where(lying[:, :, None], faulty[rows], sound[rows]), present)
            return functional.binary_cross_entropy_with_logits(odds, lying.float(), present.float())

        minimise(loss, self.parameters(), steps, _RATE, decay=0.1, description="Training the fault check")


def _examples(
    layout: Layout,
    draw: Callable[[int], NDArray[np.float32]],
    describe: Callable[[NDArray[np.float32]], Tensor],
    count: int,
    rng: torch.Generator,
) -> tuple[Tensor, Tensor]:
    """The features of some windows as they are, and with some fault in every node."""
    chance = np.random.default_rng(seed_from(rng))
    injector = Injector(layout.channels, draw(len(typical_of(count))))
    sound, faulty = [], []
    for _ in range(-(-count // _AT_ONCE)):
        windows, cases = draw(_AT_ONCE), chance.integers(2**30, size=_AT_ONCE)
        chosen = [(node, _any_fault(layout, node, chance), 1.0, cases) for node in layout.nodes]
        sound.append(describe(windows))
        faulty.append(describe(injector.inject(windows, cases, chosen)))
    return torch.cat(sound), torch.cat(faulty)


def _any_fault(layout: Layout, node: str, chance: np.random.Generator) -> faults.Fault:
    """Of any kind, and of any size that would matter."""

    def between(lowest: float, highest: float) -> float:
        return float(np.exp(chance.uniform(np.log(lowest), np.log(highest))))

    width = layout.widths[layout.nodes.index(node)]
    direction = (
        chance.choice([-1, 1]) * np.ones((width, 1))
        if chance.random() < 0.5
        else chance.normal(size=(width, 1))
    )
    kinds = [
        faults.Stuck(),
        faults.OffBody(),
        faults.Noise(between(0.4, 3)),
        faults.Bias((between(0.7, 3) * direction).astype(np.float32)),
        faults.WrongGain(between(1.4, 4) ** chance.choice([-1, 1])),
        faults.Clipping(between(0.3, 1.2)),
    ]
    if width >= 3:
        kinds += [
            faults.Turned(rotation(axis, chance.uniform(60, 300))) for axis in chance.choice(list("xyz"), 2)
        ]
    if others := alike(layout.channels, node):
        kinds += [faults.Swapped(other) for other in chance.choice(others, 2)]
    return kinds[chance.integers(len(kinds))]
