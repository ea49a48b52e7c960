"""The words that results are told in: what became of a window, why a device was missing, where energy went.

Each list is ordered, and the simulation numbers its items by their places.
"""

from typing import NamedTuple


class Outcome(NamedTuple):
    label: str
    meaning: str


OUTCOMES = {
    "right": Outcome("Right", "The answer was right, and came in time."),
    "classifier": Outcome("Classifier", "The answer was wrong, and would have been with every node."),
    "held_answer": Outcome(
        "Held answer", "The nodes slept, and the activity had changed since the last answer."
    ),
    "smoothing": Outcome("Smoothing", "The window's own answer was right, but earlier ones outweighed it."),
    "faulty": Outcome(
        "Faulty nodes", "The answer was wrong, but would have been right with every node sound."
    ),
    "imputed": Outcome("Missing nodes", "The answer was wrong, but would have been right with every node."),
    "too_few_nodes": Outcome("Too few nodes", "Too few nodes reported for any answer."),
    "late": Outcome("Late answer", "The answer came after the deadline."),
    "dropped": Outcome("Gateway busy", "The gateway's buffer was full, so the window was dropped."),
    "gateway_off": Outcome("Gateway off", "The gateway was not running."),
}
"""Of a scored window. Those up to `imputed` were answered in time, and all but the first lose QoS."""

REASONS = {
    "removed": "not worn",
    "failed": "failed",
    "charging": "on the charger",
    "off_body": "taken off",
    "flat": "battery flat",
    "dropout": "dropout",
    "gap": "gap in recording",
    "asleep": "asleep",
    "out_of_range": "out of range",
    "link": "late or lost on the link",
}
"""Why a device is missing, each with its label. Where several hold, the first takes the blame."""

ENERGY_CAUSES = (
    "idle", "wake", "sensing", "compute", "radio", "receive", "check", "impute", "classify", "select", "upload",
    "retrain", "expert", "self_discharge", "load_loss", "ageing",
)  # fmt: skip

QUERY_OUTCOMES = ("answered", "unsure", "expired", "pending")
