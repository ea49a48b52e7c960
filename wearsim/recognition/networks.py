"""The two neural classifiers."""

import math

import torch
from torch import Tensor, nn

from wearsim.hardware.work import Work
from wearsim.recognition.classifier import FLOAT_BYTES, Network, total
from wearsim.recognition.features import moments
from wearsim.recognition.layers import Convolution, perceptron
from wearsim.recognition.layout import Layout
from wearsim.recognition.recipe import Recipe


def _convolution_work(inputs: int, outputs: int, kernel: int, positions: int) -> Work:
    return Work(inputs * outputs * kernel * positions, (inputs * kernel + 1) * outputs * FLOAT_BYTES)


def _as_image(channels: Tensor) -> Tensor:
    return channels[:, :, None].contiguous(memory_format=torch.channels_last)


class Cnn(Network):
    """The CAM paper's classifier: it mixes all nodes' samples from its first layer."""

    def __init__(self, layout: Layout, recipe: Recipe, rng: torch.Generator) -> None:
        super().__init__(layout)
        self._work = Work(0, 0)
        pool = max(2, round(math.sqrt(layout.samples / 8)))  # leaves about eight positions
        self.layers = nn.Sequential()
        inputs, length = len(layout.nodes) * layout.widest, layout.samples
        for filters in recipe.filters:
            pooling = nn.MaxPool2d((1, pool), ceil_mode=True)
            self.layers.extend([Convolution(inputs, filters, 5, rng), pooling, nn.ReLU()])
            self._work = total([self._work, _convolution_work(inputs, filters, 5, length)])
            inputs, length = filters, math.ceil(length / pool)
        self.head = perceptron(inputs * length, recipe.hidden, len(layout.activities), rng=rng)

    def trunk(self, codes: Tensor) -> Tensor:
        maps: Tensor = self.layers(_as_image(codes.reshape(len(codes), -1, self.samples)))
        return maps.flatten(1)

    def trunk_work(self) -> Work:
        return self._work


class Branched(Network):
    """An encoder for each node, and one head over their codes. A missing node costs no encoding."""

    def __init__(self, layout: Layout, recipe: Recipe, rng: torch.Generator) -> None:
        super().__init__(layout)
        self.width, self.nodes = recipe.code, len(layout.nodes)
        self.layers = nn.Sequential()
        self.shapes: list[tuple[int, int, int]] = []  # filters, kernel and positions
        inputs, length = layout.widest, layout.samples
        for index, filters in enumerate(recipe.filters):
            stride = math.ceil(length / 64) if index == 0 else 2
            kernel = max(5, 2 * stride + 1)
            self.layers.extend(
                [Convolution(inputs, filters, kernel, rng, stride, self.nodes), nn.ReLU(inplace=True)]
            )
            inputs, length = filters, math.ceil(length / stride)
            self.shapes.append((filters, kernel, length))
        # Sums over time, flat and sloped: the slopes keep the order of events, which tells gestures apart.
        time = (torch.arange(length) + 0.5) / length
        self.register_buffer(
            "pooling", torch.cos(math.pi * torch.arange(recipe.sums) * time[:, None]) / length, False
        )
        self.pooled = recipe.sums * inputs + 2 * layout.widest
        self.projection = nn.Parameter(
            torch.randn(self.nodes, self.pooled, self.width, generator=rng) / self.pooled**0.5
        )
        self.norm = nn.BatchNorm1d(self.nodes * self.width, affine=False)
        self.head = perceptron(self.nodes * self.width, recipe.hidden, len(layout.activities), rng=rng)

    pooling: Tensor

    def encode(self, signals: Tensor) -> Tensor:
        maps = self.layers(_as_image(signals.flatten(1, 2)))[:, :, 0]
        sums = (self.pooling.T @ maps.transpose(1, 2)).unflatten(2, (self.nodes, -1)).transpose(1, 2)
        pooled = torch.cat([3 * sums.flatten(2), moments(signals)], dim=2)
        codes = (pooled.transpose(0, 1) @ self.projection).transpose(0, 1)
        normal: Tensor = self.norm(codes.flatten(1))
        return normal.view(-1, self.nodes, self.width)

    def describe(self, codes: Tensor) -> Tensor:
        return codes

    def encode_work(self, channels: int, samples: int) -> Work:
        works, inputs = [Work(3 * channels * samples, 0)], channels
        for filters, kernel, positions in self.shapes:
            works.append(_convolution_work(inputs, filters, kernel, positions))
            inputs = filters
        pooling = Work(self.pooling.numel() * inputs, 0)
        return total([*works, pooling, _convolution_work(self.pooled, self.width, 1, 1)])

    def trunk(self, codes: Tensor) -> Tensor:
        return codes.flatten(1)

    def trunk_work(self) -> Work:
        return Work(0, 0)
