"""A long recording in which every window is new, against bare batched torch on the same model and windows.

python benchmarks/new_windows.py [--windows 100000]
"""

import argparse
import timeit
from dataclasses import replace
from functools import partial

import numpy as np
import torch

import wearsim
from wearsim.sim.prepare.setup import prepare

_ROWS = ("windows", "present", "labels", "subject", "recording", "part_labels")


def long_recording(count):
    """The last synthetic person goes on and on, with fresh noise."""
    data = wearsim.read_data({"duration": "1 d"})
    is_wearer = data.subject == data.subject.max()
    rows = np.r_[np.flatnonzero(~is_wearer), np.resize(np.flatnonzero(is_wearer), count)]
    columns = {name: getattr(data, name)[rows] for name in _ROWS}
    columns["recording"][-count:] = data.recording.max()
    columns["windows"][-count:] += 0.01 * np.random.default_rng(0).standard_normal(
        (count, 1, data.samples), np.float32
    )
    return replace(data, **columns)


def classifier_alone(model, windows):
    return model.classifier(model.classifier.encode(model.layout.signals(torch.from_numpy(windows))))


def whole_model(model, windows):
    """With the check for faults, and the imputer for the nodes that it distrusts."""
    encoded = model.encode(windows)
    return model.probabilities(encoded, model.trusted(encoded, torch.ones(encoded.keys.shape, dtype=bool)))


@torch.inference_mode()
def bare(classify, model, windows):
    """Seconds, with the best size of batch."""

    def loop(size):
        return [
            classify(model, windows[start : start + size]).argmax(1) for start in range(0, len(windows), size)
        ]

    return min(timeit.timeit(partial(loop, size), number=1) for size in (64, 128, 256))


def compare(data, count, classifier):
    scenario = wearsim.load(
        {"duration": f"{count * data.step} s", "data": {"source": data}},
        {
            "nodes.all.battery": "1 Ah",
            "gateway": {"battery": "20 Ah", "classifier": classifier, "training": {"epochs": 3}},
        },
    )
    ours = min(wearsim.run(scenario).run["seconds"]["simulate"] for _ in range(2))
    model, windows = prepare(scenario).model, data.windows[-count:]
    whole, alone = (bare(each, model, windows) / ours for each in (whole_model, classifier_alone))
    print(
        f"{classifier}: {ours:.2f} s; {whole:.0%} of the whole model's speed, {alone:.0%} of its classifier's"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--windows", type=int, default=100_000)
    count = parser.parse_args().windows
    torch.set_num_threads(1)
    data = long_recording(count)
    for classifier in ("branched", "cnn"):
        compare(data, count, classifier)
