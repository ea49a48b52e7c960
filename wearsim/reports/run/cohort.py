"""The tables of a run's report on its cohort, and on the experts' queues."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from wearsim.reports.page import PageTable, duration, number, share, share_bar, tabulate
from wearsim.results.outcomes import OUTCOMES


def worst_wearers(wearers: pd.DataFrame | None, most: int | None = 10) -> PageTable:
    rows = [] if wearers is None else wearers.nsmallest(most or len(wearers), "qos").to_dict("records")
    return tabulate(
        rows,
        ("Wearer", "wearer", number),
        ("Replays", "person", str),
        ("QoS", "qos", share_bar),
        ("Adherence", "adherence", share),
        ("Main cause of lost QoS", "main_cause", lambda cause: OUTCOMES[cause].label if cause else ""),
        ("Worst activity", "worst_activity", str),
        ("Labels", "labels", number),
    )


def queues(summary: Mapping[str, Any]) -> PageTable:
    experts = summary["queries"]["experts"].items()
    return tabulate(
        (own["queue"] | {"name": name} for name, own in experts if "queue" in own),
        ("Simulated expert", "name", str),
        ("Busy while on duty", "load", share_bar),
        ("Longest backlog", "most_waiting", number),
        ("Backlog at the end", "waiting", number),
        ("Mean wait", "mean_wait_s", duration),
        ("Wait, 95th percentile", "p95_wait_s", duration),
    )
