"""What `speed.py` simulates: by name, a scenario and its overrides."""

from itertools import product

from scenarios import CLINIC, DSADS_DAY, HUGADB_WEEK, LEARNING
from wearsim.data.synthetic import ALL_NODES
from wearsim.scenario.recognition import CLASSIFIERS, IMPUTERS

MONTH = {"duration": "30 d"}
FADING = MONTH | {"nodes.all.tx_power": "-12 dBm"}
OVERLOADED = {"link.interval": "500 ms", "link.event_length": "2.5 ms", "link.packet": "27 B"}
EVERY_MINUTE = {"kind": "random", "mean_up": "50 s", "mean_down": "10 s"}
HOURLY = {"kind": "random", "mean_up": "3 h", "mean_down": "20 min"}

# Nothing was tuned on these. Their models train briefly, which changes their accuracy but not their speed.
SYNTHETIC = {
    "duration": "7 d",
    "nodes": {"all": {"charging": "22:00-23:30", "dropouts": HOURLY}},
    "gateway": {"charging": "23:00-07:00", "training": {"epochs": 3}},
}
TWELVE = {"data.nodes": ALL_NODES}
THOUSAND_QUERIES = MONTH | {
    "data": {"source": "dsads", "signals": "acc", "split": "time"},
    "learning": {"budget": {"queries": 1000}, "threshold": 0, "experts": {"clinician": {"error": "1 %"}}},
}


FAULTY = {
    "nodes.torso.faults": {
        "kind": "noise",
        "schedule": {"kind": "random", "mean_up": "2 h", "mean_down": "30 min"},
    },
    "nodes.right_leg.faults": {"kind": "drift"},
    "gateway.smoothing": "hmm",
}
HABITS = {"habits.taking_off": {}, "habits.leaving_gateway": {}}


def cases():
    day = DSADS_DAY
    return {
        "DSADS, a day": (day, {}),
        "DSADS, 30 days": (day, MONTH),
        "DSADS, 300 days": (day, {"duration": "300 d"}),
        "DSADS, a week of learning": (day, LEARNING),
        "a weak signal, rotating nodes": (day, FADING | {"policy": "rotate"}),
        "a weak signal, shedding each minute": (day, FADING | {"policy": "shed"}),
        "a weak signal, waking each minute": (day, FADING | {"policy": "wake_when_unsure"}),
        "shedding each minute": (day, MONTH | {"policy": "shed"}),
        "waking each minute": (day, MONTH | {"policy": "wake_when_unsure"}),
        "HuGaDB in recorded order, 30 days": (HUGADB_WEEK, MONTH | {"nodes.all.charging": "22:00-23:30"}),
        "faults and smoothing": (day, MONTH | FAULTY),
        "faults, smoothing and waking each minute": (day, MONTH | FAULTY | {"policy": "wake_when_unsure"}),
        "habits": (day, MONTH | HABITS),
        "a clinic of 20": (day, CLINIC | {"cohort.size": 20}),
        "an overloaded link": (day, MONTH | OVERLOADED),
        "cells, harvest and outages": ("sizing", {}),
        "four kinds of expert": ("expert-panel", {}),
        "2 nodes": (SYNTHETIC, {"data.nodes": ALL_NODES[:2]}),
        "12 nodes": (SYNTHETIC, TWELVE),
        "12 nodes, fading, cnn": (SYNTHETIC, TWELVE | FADING | {"gateway.classifier": "cnn"}),
        "1 s windows": (SYNTHETIC, {"data.source": "ering"}),
        "a dropout a minute": (SYNTHETIC, {"nodes.torso.dropouts": EVERY_MINUTE}),
        "a dropout a minute on every node": (SYNTHETIC, {"nodes.all.dropouts": EVERY_MINUTE}),
        "a gateway that cannot keep up": (SYNTHETIC, {"gateway.operations.classify.time": "6 s"}),
        "1,000 queries in 30 days": (SYNTHETIC, THOUSAND_QUERIES),
    } | {
        f"{classifier} with {imputer}": (
            SYNTHETIC,
            {"gateway.classifier": classifier, "gateway.imputer": imputer},
        )
        for classifier, imputer in product(CLASSIFIERS, IMPUTERS)
    }
