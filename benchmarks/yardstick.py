"""What wearsim's speed is measured against: SimPy with an event for each message, and torch called on each window.

    python benchmarks/yardstick.py

It models no charging, retries, imputation or metrics. It prints the seconds for a day, the least of three.
"""

import random
import timeit

import simpy
import torch
from torch import nn

NODES, AXES, SAMPLES, ACTIVITIES = 5, 3, 125, 19
STEP_S, WINDOWS = 5, 17_280


class Network:
    def __init__(self):
        self.env = simpy.Environment()
        self.messages = simpy.Store(self.env)
        self.recordings = torch.randn(1140, NODES * AXES, SAMPLES)
        self.used_j, self.answers = [0.0] * (NODES + 1), []
        layers = []
        for inputs in (NODES * AXES, 32):
            layers += [nn.Conv1d(inputs, 32, 5, padding=2), nn.ReLU(), nn.MaxPool1d(4)]
        self.cnn = nn.Sequential(
            *layers, nn.Flatten(), nn.Linear(224, 64), nn.ReLU(), nn.Linear(64, ACTIVITIES)
        )

    def sense(self, node):
        while True:
            yield self.env.timeout(STEP_S)
            self.used_j[node] += 0.01
            self.messages.put((node, random.random() < 0.01))

    def classify(self):
        for number in range(WINDOWS):
            window = self.recordings[number % len(self.recordings)].clone()
            for _ in range(NODES):
                node, is_lost = yield self.messages.get()
                if is_lost:
                    window[node * AXES : (node + 1) * AXES] = 0
            self.used_j[-1] += 0.01
            self.answers.append(self.cnn(window[None]).argmax().item())

    @torch.inference_mode()
    def run(self):
        for node in range(NODES):
            self.env.process(self.sense(node))
        self.env.run(self.env.process(self.classify()))


def seconds_a_day(repeats=3):
    torch.set_num_threads(1)
    return min(timeit.timeit(Network().run, number=1) for _ in range(repeats))


if __name__ == "__main__":
    print(f"{seconds_a_day():.3f}")
