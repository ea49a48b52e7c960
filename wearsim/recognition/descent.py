"""Gradient descent that gives the same weights wherever the same torch build runs."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor
from torch.optim.adamw import adamw

from wearsim.progress import track


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums that are split over threads round differently, so results would depend on the core count."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def seeded(seed: int) -> torch.Generator:
    """Every draw names its generator. torch's global one is shared by all threads, and is the user's."""
    return torch.Generator().manual_seed(seed)


@contextmanager
def seeding_globally(seed: int) -> Iterator[None]:
    """For users' modules, whose starting weights and dropout come from the global generator. It is put back."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def seed_from(rng: torch.Generator) -> int:
    """For scikit-learn."""
    return int(torch.randint(2**31, (), generator=rng))


class Adam:
    """The state for torch's AdamW function. Its class would add a second of imports to every run that learns."""

    def __init__(self, parameters: Iterable[Tensor], decay: float = 0) -> None:
        self._weights, self._decay = (
            [weight for weight in parameters if weight.numel() and weight.requires_grad],
            decay,
        )
        self._moments = [[torch.zeros_like(weight) for weight in self._weights] for _ in range(2)]
        self._steps = [torch.zeros(()) for _ in self._weights]

    def step(self, loss: Tensor, rate: float) -> None:
        gradients = torch.autograd.grad(loss, self._weights, materialize_grads=True)
        # The fused kernel takes each tensor as flat memory, so a gradient must be laid out like its weight.
        alike = [
            torch.empty_like(weight).copy_(own) for weight, own in zip(self._weights, gradients, strict=True)
        ]
        means, squares = self._moments
        with torch.no_grad():
            adamw(
                self._weights, alike, means, squares, [], self._steps, fused=True, amsgrad=False, maximize=False,
                lr=rate, beta1=0.9, beta2=0.99, eps=1e-8, weight_decay=self._decay,
            )  # fmt: skip


def minimise(
    loss: Callable[[], Tensor],
    parameters: Iterable[Tensor],
    steps: int,
    rate: float,
    decay: float = 0,
    description: str | None = None,
) -> None:
    """Take `steps` steps on fresh draws of `loss`. The rate warms up briefly, then falls to zero."""
    adam = Adam(parameters, decay)
    with torch.enable_grad():
        for step in track(range(steps), description) if description else range(steps):
            warmth = min(1, (step + 1) / (0.05 * steps))
            adam.step(loss(), rate * warmth * (1 + math.cos(math.pi * step / steps)) / 2)


def in_chunks(function: Callable[..., Tensor], *inputs: Tensor, size: int = 256) -> Tensor:
    """Apply `function` to rows a few at a time, which keeps memory flat and the work in cache."""
    with torch.no_grad():
        if len(inputs[0]) <= size:
            return function(*inputs)
        return torch.cat(
            [function(*chunk) for chunk in zip(*(torch.split(rows, size) for rows in inputs), strict=True)]
        )
