"""The one list of what is measured in a run: the summary's numbers under dotted names, and a few more."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from wearsim import units
from wearsim.errors import fold, unknown
from wearsim.results.outcomes import ENERGY_CAUSES, OUTCOMES, QUERY_OUTCOMES, REASONS

Values = dict[str, float | None]


class Metric(NamedTuple):
    name: str
    title: str
    kind: str  # share, duration, energy, mass or number
    better: str | None  # max, min, or None where that depends on the question
    meaning: str = ""  # of a headline; it reads on from the value

    def read(self, text: str) -> float:
        """A value of this metric as a user types it."""
        if self.kind in ("duration", "energy", "mass"):
            return units.quantity(text, self.kind)
        return units.fraction(text) if self.kind == "share" else units.number(text)


HEADLINES = (
    Metric("qos", "QoS", "share", "max", "of windows got the right answer in time: the quality of service"),
    Metric("accuracy", "Accuracy", "share", "max", "of the answers that came in time were right"),
    Metric("availability", "Availability", "share", "max", "of windows got an answer in time"),
    Metric("macro_f1", "Macro-F1", "share", "max", "like accuracy, but each activity counts equally"),
)
# A study's intervals of these also hold each run's own, which is that of the recordings.
WIDENED = ("qos", "accuracy", "macro_f1")
# A word in angle brackets stands for each name of that sort.
METRICS = (
    *HEADLINES,
    Metric("node_life_s", "Shortest node life on a charge", "duration", "max"),
    Metric("nodes_lasted_s", "Time with no node yet empty", "duration", "max"),
    Metric("first_node_empty_s", "First node empty", "duration", "max"),
    Metric("nodes_used_j", "Energy of all nodes", "energy", "min"),
    Metric("gateway_used_j", "Energy of the gateway", "energy", "min"),
    Metric("battery_mass_g", "Mass of the nodes' batteries", "mass", "min"),
    Metric("duration_s", "Length of the run", "duration", None),
    Metric("windows", "Windows", "number", None),
    Metric("scored", "Scored windows", "number", None),
    Metric("distinct_windows", "Distinct windows scored", "number", None),
    *(
        Metric(f"{name}_{end}", f"{title}, {end} end", "share", "max")
        for name, title in (("qos", "QoS"), ("macro_f1", "Macro-F1"))
        for end in ("low", "high")
    ),
    Metric("adherence", "Adherence", "share", "max"),
    *(
        Metric(f"cohort.{name}", title, "number", None)
        for name, title in (("size", "Wearers"), ("people", "Real people"))
    ),
    Metric("cohort.target", "Target for QoS", "share", None),
    Metric("cohort.meeting_target", "Wearers who meet the target", "share", "max"),
    *(
        Metric(f"cohort.qos_{rank}", f"Wearers' QoS, {rank}", "share", "max")
        for rank in ("worst", "p10", "median", "p90")
    ),
    Metric("queries.experts.<expert>.queue.load", "Load of <expert>", "share", None),
    Metric("queries.experts.<expert>.queue.most_waiting", "Longest backlog of <expert>", "number", "min"),
    Metric("queries.experts.<expert>.queue.waiting", "Final backlog of <expert>", "number", "min"),
    Metric("queries.experts.<expert>.queue.mean_wait_s", "Mean wait for <expert>", "duration", "min"),
    Metric("queries.experts.<expert>.queue.p95_wait_s", "Wait for <expert>, p95", "duration", "min"),
    Metric("calibration_error", "Calibration error", "share", "min"),
    *(
        Metric(f"activities.<activity>.{each.name}", f"{each.title} on <activity>", "share", "max")
        for each in HEADLINES[:3]
    ),
    Metric("activities.<activity>.scored", "Scored windows of <activity>", "number", None),
    Metric("activities.<activity>.distinct_windows", "Distinct windows of <activity>", "number", None),
    Metric("activities.<activity>.episodes", "Episodes of <activity>", "number", None),
    Metric("activities.<activity>.detected", "Episodes of <activity> detected", "number", "max"),
    Metric("activities.<activity>.detected_share", "Share of <activity> detected", "share", "max"),
    Metric("activities.<activity>.delay_s", "Delay to detect <activity>", "duration", "min"),
    Metric("activities.<activity>.false_alarms_per_h", "False alarms of <activity> an hour", "number", "min"),
    Metric("activities.<activity>.answers.<answer>", "Share of <activity> taken for <answer>", "share", None),
    *(
        Metric(f"latency_s.{rank}", f"Latency, {rank}", "duration", "min")
        for rank in ("median", "p95", "p99")
    ),
    Metric("lost.<outcome>", "Lost: <outcome>", "share", "min"),
    Metric("lost_to_nodes.<device>.<reason>", "Lost to <device>: <reason>", "share", "min"),
    Metric("devices.<device>.uptime", "Uptime of <device>", "share", "max"),
    Metric("devices.<device>.first_empty_s", "First empty: <device>", "duration", "max"),
    Metric("devices.<device>.projected_life_s", "Life of <device> on a charge", "duration", "max"),
    *(
        Metric(f"devices.<device>.{what}_j", f"{what.capitalize()} energy of <device>", "energy", None)
        for what in ("capacity", "initial", "charged", "harvested", "final")
    ),
    Metric("devices.<device>.mean_power_w", "Mean power of <device> (W)", "number", "min"),
    Metric("devices.<device>.battery_mass_g", "Mass of the battery of <device>", "mass", "min"),
    Metric("devices.<device>.used_j.<cause>", "Energy of <device>: <cause>", "energy", "min"),
    Metric("devices.<device>.missing.<reason>", "Missing <device>: <reason>", "share", "min"),
    Metric("devices.<device>.delivery_ratio", "Delivery ratio of <device>", "share", "max"),
    Metric("devices.<device>.arrival_ratio", "Data of <device> that arrived at all", "share", "max"),
    Metric("link.airtime", "Air time", "share", "min"),
    Metric("link.interval_s", "Time between a node's events", "duration", None),
    Metric("devices.<device>.mean_retries", "Retries of <device>", "number", "min"),
    Metric("devices.<device>.faults.faulty", "Faulty windows of <device>", "share", "min"),
    Metric("devices.<device>.faults.detected", "Faults of <device> detected", "share", "max"),
    Metric("devices.<device>.faults.false_alarms", "Sound windows of <device> distrusted", "share", "min"),
    Metric("queries.cost", "Cost of experts", "number", "min"),
    *(Metric(f"queries.{what}", f"Queries {what}", "number", None) for what in ("asked", *QUERY_OUTCOMES)),
    Metric("queries.refits", "Refits", "number", None),
    *(
        Metric(f"queries.experts.<expert>.{what}", f"<expert>: {what}", "number", None)
        for what in ("asked", "answered")
    ),
    Metric("queries.experts.<expert>.cost", "Cost of <expert>", "number", "min"),
    Metric("queries.experts.<expert>.mean_response_s", "Response time of <expert>", "duration", "min"),
    Metric("changes.<change>.accuracy_before", "Accuracy before change <change>", "share", "max"),
    Metric("changes.<change>.accuracy_after", "Accuracy just after change <change>", "share", "max"),
    Metric("changes.<change>.accuracy_final", "Final accuracy after change <change>", "share", "max"),
    Metric("changes.<change>.recovered", "Runs recovered from change <change>", "share", "max"),
    Metric("changes.<change>.unrecovered_s", "Time unrecovered after change <change>", "duration", "min"),
    Metric("changes.<change>.recovery_s", "Time to recover from change <change>", "duration", "min"),
    Metric("changes.<change>.recovery_queries", "Queries to recover from change <change>", "number", "min"),
    Metric("changes.<change>.recovery_cost", "Cost to recover from change <change>", "number", "min"),
    Metric("model.clusters", "Clusters", "number", None),
    Metric("model.classifier_bytes", "Bytes of the classifier", "number", "min"),
    Metric("model.check_bytes", "Bytes of the fault check", "number", "min"),
    Metric("model.imputer_bytes", "Bytes of the imputer", "number", "min"),
)
_SORT = re.compile(r"<(\w+)>")
# A summary leaves these out where they are zero.
_SPARSE = re.compile(
    r"lost_to_nodes\.(.+)\.\w+|devices\.(.+)\.(?:missing|used_j)\.\w+|activities\.(.+)\.answers\..+"
)


def find(name: str, names: Mapping[str, Sequence[str]]) -> Metric:
    """`names` lists each `device`, `activity`, `expert` and `change`. An unknown metric is a ValueError."""
    names = {
        "outcome": list(OUTCOMES)[1:],
        "cause": ENERGY_CAUSES,
        "reason": list(REASONS),
        "answer": names.get("activity", ()),
        "activity": (),
        **names,
    }
    metrics = [metric for pattern in METRICS for metric in _spelt_out(pattern, names)]
    for metric in metrics:
        if fold(metric.name) == fold(name):
            return metric
    raise ValueError(unknown("figure", name, [metric.name for metric in metrics]))


def _spelt_out(pattern: Metric, names: Mapping[str, Sequence[str]]) -> list[Metric]:
    metrics = [pattern]
    for sort in _SORT.findall(pattern.name):
        metrics = [
            m._replace(name=m.name.replace(f"<{sort}>", name), title=m.title.replace(f"<{sort}>", name))
            for m in metrics
            for name in names[sort]
        ]
    return metrics


def with_derived(summary: Mapping[str, Any]) -> dict[str, Any]:
    """With the figures that follow from one wearer's others. A cohort's summary has these already.

    A time to something that never happened is null, and a mean of the other runs would mislead. So each such
    metric gets a partner that counts up to the end of the watch, and is always defined.
    """
    if "node_life_s" in summary:
        return dict(summary)
    end, lives = summary["duration_s"], (node["projected_life_s"] for node in _nodes(summary))
    ends = [*(change["at_s"] for change in summary["changes"][1:]), end]
    changes = [
        change
        | {
            "recovered": int(change["recovery_s"] is not None),
            "unrecovered_s": until - change["at_s"] if change["recovery_s"] is None else change["recovery_s"],
        }
        for change, until in zip(summary["changes"], ends, strict=False)
    ]
    devices = {
        name: own | {"mean_power_w": _mean_power_w(own, end)} for name, own in summary["devices"].items()
    }
    life = min((life for life in lives if life is not None), default=None)
    return {**summary, "node_life_s": life, "changes": changes, "devices": devices}


def _nodes(summary: Mapping[str, Any]) -> list[Any]:
    """Those that were ever worn."""
    *nodes, _ = summary["devices"].values()
    return [node for node in nodes if node["missing"].get("removed", 0) < 1]


def of_summary(summary: Mapping[str, Any]) -> Values:
    summary, nodes, gateway = with_derived(summary), _nodes(summary), summary["devices"]["gateway"]
    masses, emptied = [node.get("battery_mass_g") for node in nodes], summary["first_node_empty_s"]
    headlines = {metric.name: summary[metric.name] for metric in HEADLINES} | {
        "node_life_s": summary["node_life_s"],
        "nodes_lasted_s": summary["duration_s"] if emptied is None else emptied,
        "nodes_used_j": round(sum(sum(node["used_j"].values()) for node in nodes), 9),
        "gateway_used_j": round(sum(gateway["used_j"].values()), 9),
        "battery_mass_g": None if None in masses else round(sum(masses, 0.0), 6),
    }
    rest = {key: value for key, value in summary.items() if key not in ("start_s", "stop_reached", "data")}
    return dict(_numbers(headlines | rest | {"changes": dict(enumerate(summary["changes"]))}))


def _mean_power_w(device: Mapping[str, Any], duration_s: float) -> float | None:
    """Over the time that a device of the summary was on. What its cell loses even while it is off is left out."""
    on = 1 - sum(device["missing"].get(reason, 0) for reason in ("removed", "failed", "flat"))
    used = sum(
        joules for cause, joules in device["used_j"].items() if cause not in ("self_discharge", "ageing")
    )
    return used / (on * duration_s) if on > 1e-9 and duration_s else None


def _numbers(tree: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, float | None]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from _numbers(value, f"{prefix}{key}.")
        elif value is None or (isinstance(value, int | float) and not isinstance(value, bool)):
            yield f"{prefix}{key}", value


def zero_if_absent(name: str) -> str | None:
    """For a metric that is left out where it is zero: one that every run with its device or activity has."""
    match = _SPARSE.fullmatch(name)
    if match and match[3]:
        return f"activities.{match[3]}.accuracy"
    return match and f"devices.{match[1] or match[2]}.capacity_j"
