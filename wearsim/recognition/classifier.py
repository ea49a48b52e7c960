"""What every classifier is: an encoder that works node by node, and a part that decides from all nodes.

The encoder's output for a node is its *code*. Imputers fill in codes, which is why any imputer works with any
classifier, and why a recording is encoded once however many sets of nodes go missing.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Self, TypeVar

import cloudpickle
import torch
from torch import Tensor, nn
from torch.nn import functional

from wearsim.hardware.work import Work
from wearsim.recognition.descent import in_chunks, minimise
from wearsim.recognition.features import moments
from wearsim.recognition.layout import Layout

FLOAT_BYTES = 4
_SCALING = 6  # multiply-accumulates that a sample's scaling and copying are worth, going by the exported C
_REFIT_STEPS, _REFIT_BATCH, _REFIT_RATE = 70, 128, 0.01

Module = TypeVar("Module", bound=nn.Module)
Stream = Callable[[Tensor, Tensor], Tensor]
"""From one window's codes and mask to its logits. It remembers the windows before."""


def copied(module: Module) -> Module:
    """State or normalised weights may still hang on the graph of a training step, which cannot be copied."""
    held = [value for part in module.modules() for value in vars(part).values()]
    held += [inner for value in held if isinstance(value, tuple | list) for inner in value]
    detached = {
        id(each): each.detach().clone() for each in held if isinstance(each, Tensor) and not each.is_leaf
    }
    return copy.deepcopy(module, detached)


def pickled_size(thing: object) -> int:
    """The bytes of a user's object, whatever it holds."""
    return len(cloudpickle.dumps(thing))


def size_in_bytes(tensors: Iterable[Tensor]) -> int:
    return sum(tensor.numel() * tensor.element_size() for tensor in tensors)


def dense_work(layers: nn.Module) -> Work:
    weights = sum(parameter.numel() for parameter in layers.parameters())
    return Work(weights, weights * FLOAT_BYTES)


def total(works: Iterable[Work], times: int = 1) -> Work:
    macs = size = 0
    for work in works:
        macs, size = macs + work.macs, size + work.bytes
    return Work(macs * times, size * times)


class Classifier(nn.Module, ABC):
    """By default a node's code is its scaled samples."""

    differentiable = True
    keeps_state = False  # from one window to the next
    is_counted = True  # or else its `work` is unknown

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.width, self.samples = layout.widest * layout.samples, layout.samples

    def encode(self, signals: Tensor) -> Tensor:
        """(window, node, channel, sample) to codes shaped (window, node, `width`)."""
        return signals.flatten(2)

    @property
    def codes_are_samples(self) -> bool:
        return type(self).encode is Classifier.encode

    def describe(self, codes: Tensor) -> Tensor:
        """A few values for each node's code, which the fault check goes by."""
        signals = torch.unflatten(codes, 2, (-1, self.samples))
        roughness = (signals.diff(dim=-1).abs().sum(-1) / self.samples + 0.01).log()
        return torch.cat([moments(signals), roughness], dim=-1)

    def encode_work(self, channels: int, samples: int) -> Work:
        """For one node."""
        return Work(_SCALING * channels * samples, 0)

    @abstractmethod
    def forward(self, codes: Tensor) -> Tensor:
        """Logits."""

    def decide(self, codes: Tensor, present: Tensor) -> Tensor:
        """Logits, from a classifier that may ask which codes are imputed."""
        logits: Tensor = self(codes)
        return logits

    def stream(self) -> Stream:
        return self.decide

    @property
    def size(self) -> int:
        return size_in_bytes(self.state_dict().values())

    @abstractmethod
    def work(self) -> Work:
        """For one call of `forward` on one window."""


class Refittable(Classifier):
    @abstractmethod
    def refitted(self, codes: Tensor, labels: Tensor, rng: torch.Generator) -> tuple[Self, Work]:
        """A copy that has learnt these examples, and the work that it took. Codes keep their meaning."""


class Network(Refittable):
    """A classifier whose `head` can be retrained alone."""

    head: nn.Module

    @abstractmethod
    def trunk(self, codes: Tensor) -> Tensor:
        """The head's input."""

    @abstractmethod
    def trunk_work(self) -> Work: ...

    def forward(self, codes: Tensor) -> Tensor:
        logits: Tensor = self.head(self.trunk(codes))
        return logits

    def work(self) -> Work:
        return total([self.trunk_work(), dense_work(self.head)])

    def refitted(self, codes: Tensor, labels: Tensor, rng: torch.Generator) -> tuple[Self, Work]:
        inputs = in_chunks(self.trunk, codes)
        head = copy.deepcopy(self.head).requires_grad_()

        def loss() -> Tensor:
            rows = torch.randint(len(inputs), (_REFIT_BATCH,), generator=rng)
            return functional.cross_entropy(head(inputs[rows]), labels[rows])

        minimise(loss, head.parameters(), _REFIT_STEPS, _REFIT_RATE)
        refitted = copy.copy(self)
        refitted._modules = self._modules | {"head": head}
        # A training pass is a forward one and about two more for the gradients.
        passes = total([dense_work(head)], 3 * _REFIT_STEPS * _REFIT_BATCH)
        return refitted, total([total([self.trunk_work()], len(codes)), passes])
