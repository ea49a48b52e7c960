"""Recorded order, smoothing, faults and short events, with every person in turn the wearer.

    python benchmarks/real_days.py {hugadb,dsads,daphnet}

Training takes about 25 s for each person, the first time.
"""

import argparse

import numpy as np
from people import each_wearer, show

import wearsim
from scenarios import HUGADB

ALWAYS_ON = {"duration": "1 d", "gateway": {"charging": "00:00-24:00"}}
HUGADB_DAY = ALWAYS_ON | {"data": HUGADB}
DSADS = ALWAYS_ON | {"data": {"source": "dsads", "signals": "acc"}}
DAPHNET = ALWAYS_ON | {"data": {"source": "daphnet"}}
KINDS = ("stuck", "noise", "bias", "drift", "gain", "clipping", "turned", "swapped", "off_body")
UNCHECKED = {"gateway.fault_detection": False}


def qos(scenario, keys=None):
    return 100 * wearsim.run(scenario, keys).summary["qos"]


def in_order(scenario):
    summary = wearsim.run(scenario).summary
    return {key: 100 * summary[key] for key in ("qos", "macro_f1", "qos_low", "qos_high")} | {
        "unchecked": qos(scenario, UNCHECKED),
        "every 4th": qos(scenario, {"policy.sense_every": 4}),
        "majority": qos(scenario, {"gateway.smoothing": "majority"}),
        "hmm": qos(scenario, {"gateway.smoothing": "hmm"}),
    }


def under_faults(scenario):
    """Each figure is a mean over the nodes. A drift has grown to its full size within a minute."""
    nodes, hours = wearsim.read_data(scenario).nodes, {"duration": "12 h", "routine": {"bout": "1 min"}}
    if scenario.data.source != "dsads":
        hours = {"duration": "2 h"}

    def mean(key, value, more=None):
        return np.mean(
            [qos(scenario, hours | {f"nodes.{node}.{key}": value} | (more or {})) for node in nodes]
        )

    faults = [{"kind": kind} | ({"over": "1 min"} if kind == "drift" else {}) for kind in KINDS]
    checked = {fault["kind"]: mean("faults", fault) for fault in faults}
    return {
        "sound": qos(scenario, hours),
        "sound, unchecked": qos(scenario, hours | UNCHECKED),
        "missing": mean("battery.initial", 0),
        "faulty": np.mean(list(checked.values())),
        "faulty, unchecked": np.mean([mean("faults", fault, UNCHECKED) for fault in faults]),
    } | checked


def events(truth, answers, step):
    """Freezes, those detected, their summed delay, false alarms, and hours. `truth` is -1 where it is unknown."""

    def runs(marked):
        return np.flatnonzero(np.diff(np.r_[0, marked, 0])).reshape(-1, 2)

    frozen, alarmed = truth == 1, answers & (truth >= 0)
    delays = [step * (alarmed[a:b].argmax() + 1) for a, b in runs(frozen) if alarmed[a:b].any()]
    false = sum(not frozen[a:b].any() for a, b in runs(alarmed))
    return np.array([len(runs(frozen)), len(delays), sum(delays), false, (truth >= 0).sum() * step / 3600])


def freeze_index(dataset, channel):
    """Bächlin et al. 2010: the power at 3 to 8 Hz over that at 0.5 to 3 Hz, and the two together."""
    signal = dataset.windows[:, channel]
    power = np.abs(np.fft.rfft(signal - signal.mean(axis=1, keepdims=True))) ** 2
    hertz = np.fft.rfftfreq(dataset.samples, 1 / dataset.rate)
    walking, trembling = (
        power[:, (low <= hertz) & (hertz < high)].sum(axis=1) for low, high in ((0.5, 3), (3, 8))
    )
    return trembling / (walking + 1e-9), trembling + walking


def freezes(seed):
    """The index's sensor, axis and thresholds are those with the best F1 on the other patients' windows."""
    dataset, totals = wearsim.read_data(DAPHNET), {"wearsim": 0, "freeze index": 0}
    rules = np.array(
        [
            (index > ratio) & (power > least)
            for index, power in (freeze_index(dataset, channel) for channel in range(9))
            for ratio in (0.5, 1, 1.5, 2, 3, 5)
            for least in np.quantile(power, [0.3, 0.4, 0.5, 0.6, 0.7, 0.8])
        ]
    )
    for wearer in dataset.subjects:
        scenario = wearsim.load(DAPHNET, {"data.wearer": wearer, "gateway.training.seed": seed})
        own = dataset.subject == dataset.subjects.index(wearer)
        others, frozen = ~own & (dataset.labels >= 0), dataset.labels == 1
        f1 = (rules & frozen)[:, others].sum(axis=1) / (rules[:, others].sum(axis=1) + frozen[others].sum())
        listed = wearsim.run(
            scenario, {"duration": f"{own.sum() * dataset.step} s", "report.windows": True}
        ).windows
        answers = {
            "wearsim": (listed["answer"] == "freeze").to_numpy(),
            "freeze index": rules[f1.argmax(), own],
        }
        for name, own_answers in answers.items():
            totals[name] += events(dataset.labels[own], own_answers, dataset.step)
    for name, (count, detected, delay, false, hours) in totals.items():
        print(
            f"{name}: {detected:.0f} of {count:.0f}, after {delay / detected:.1f} s; {false / hours:.0f} false an hour"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", choices=["hugadb", "dsads", "daphnet"])
    arguments = parser.parse_args()
    if arguments.data == "daphnet":
        for seed in range(4):
            freezes(seed)
    else:
        wearers = dict(each_wearer(HUGADB_DAY if arguments.data == "hugadb" else DSADS))
        for measure in (in_order, under_faults):
            show({wearer: measure(scenario) for wearer, scenario in wearers.items()})
