"""The headlines and tables of a run's report."""

from collections.abc import Mapping
from itertools import chain, repeat
from typing import Any

import pandas as pd

from wearsim.reports import words
from wearsim.reports.clock import moment
from wearsim.reports.page import (
    NumberCell,
    PageTable,
    Segment,
    Tile,
    amount,
    duration,
    joules,
    number,
    share,
    tabulate,
)
from wearsim.reports.palette import FILLS, REASON_COLOURS, RED
from wearsim.reports.run.findings import interval
from wearsim.results.metrics import HEADLINES, with_derived
from wearsim.results.outcomes import OUTCOMES, REASONS

Summary = Mapping[str, Any]


def headlines(summary: Summary) -> list[Tile]:
    tiles = []
    for each in HEADLINES:
        ends = interval(summary, each.name)
        tiles.append(
            Tile(each.title, words.percent(summary[each.name]), f"({ends}) " * bool(ends) + each.meaning)
        )
    emptied = {n: d["first_empty_s"] for n, d in summary["devices"].items() if d["first_empty_s"] is not None}
    if emptied:
        first = min(emptied, key=emptied.__getitem__)
        name = first + " (some rails only)" * bool(summary["devices"][first].get("caveat"))
        meaning = f"into the run: {name}, {moment(summary['start_s'], emptied[first])}"
        if words.is_cohort(summary):
            meaning = f"after its wearer enrolled, at the soonest: {name}"
        tiles.append(Tile("First flat battery", words.duration(emptied[first]), meaning))
    else:
        tiles.append(Tile("First flat battery", "none", "every battery lasted the run"))
    if (queries := summary["queries"])["experts"]:
        meaning = f"for {queries['answered']:,} labels from simulated experts"
        tiles.append(Tile("Cost of queries", number(queries["cost"]).text, meaning))
    return tiles


def main_figures(summary: Summary) -> PageTable:
    rows: list[list[NumberCell | str]] = [
        [each.title, share(summary[each.name]), NumberCell(interval(summary, each.name) or words.NONE)]
        for each in HEADLINES
    ]
    if cohort := summary.get("cohort"):
        titles = {
            "meeting_target": f"Wearers with QoS ≥ {words.percent(cohort['target'])}",
            "qos_worst": "QoS of the worst wearer",
            "qos_p10": "QoS, 10th percentile",
            "qos_median": "QoS, median",
            "qos_p90": "QoS, 90th percentile",
        }
        rows += [[title, share(cohort[name]), number(None)] for name, title in titles.items()]
    return PageTable(["Figure", "Value", "95% interval"], rows)


def _points(lost: float, most: float, colour: str) -> NumberCell:
    if not lost:
        return NumberCell("0", 0, [])
    return NumberCell(
        "<0.01" if lost < 0.00005 else f"{100 * lost:.2f}", lost, [Segment(lost / most, colour)]
    )


def losses(summary: Summary) -> PageTable:
    """The largest first."""
    lost = sorted(((part, OUTCOMES[name]) for name, part in summary["lost"].items() if part), reverse=True)
    return PageTable(
        ["Cause", "Points of QoS lost", "What happened"],
        [[outcome.label, _points(part, lost[0][0], RED), outcome.meaning] for part, outcome in lost],
    )


def absences(summary: Summary) -> PageTable:
    """A row for each device and reason, with the costliest first."""
    rows = []
    for name, device in summary["devices"].items():
        blamed, away = summary["lost_to_nodes"].get(name, {}), device["missing"]
        for reason in dict.fromkeys([*away, *blamed]):
            lost = blamed.get(reason, 0)
            if name == "gateway":  # while it is off every window is lost, whatever the reason
                lost = (summary["lost"]["gateway_off"] or 0) * away[reason] / sum(away.values())
            rows.append((lost, away.get(reason, 0), name, reason))
    rows.sort(key=lambda row: (-row[0], -row[1]))
    return PageTable(
        ["Device", "Why it was missing", "Share of the time", "Points of QoS lost"],
        [
            [name, REASONS[reason], share(away), _points(lost, rows[0][0], REASON_COLOURS[reason])]
            for lost, away, name, reason in rows
        ],
    )


def _devices(summary: Summary) -> list[Summary]:
    return [device | {"name": name} for name, device in summary["devices"].items()]


def cause_colours(summary: Summary) -> dict[str, str]:
    """The causes that took any energy."""
    largest: dict[str, float] = {}
    for device in summary["devices"].values():
        for cause, used in device["used_j"].items():
            if used:
                largest[cause] = max(largest.get(cause, 0), used / sum(device["used_j"].values()))
    # There are more causes than colours: the smallest, too thin to see, share the last.
    return dict(
        zip(sorted(largest, key=lambda cause: -largest[cause]), chain(FILLS, repeat(FILLS[-1])), strict=False)
    )


def energy(summary: Summary) -> PageTable:
    colours = cause_colours(summary)

    def by_cause(used: dict[str, float]) -> NumberCell:
        total, causes = sum(used.values()), filter(used.get, used)
        bar = [Segment(used[c] / total, colours[c], f"{c}: {words.scaled(used[c], 'J')}") for c in causes]
        return joules(total)._replace(bar=bar)

    return tabulate(
        _devices(with_derived(summary)),
        ("Device", "name", str),
        ("Energy used", "used_j", by_cause),
        ("Mean power", "mean_power_w", lambda watts: amount(watts, "W")),
        ("Battery", "capacity_j", joules),
        ("Projected life", "projected_life_s", duration),
        ("First flat", "first_empty_s", duration),
        ("Uptime", "uptime", share),
    )


def ledger(summary: Summary) -> PageTable:
    causes = cause_colours(summary)
    return tabulate(
        (dict.fromkeys(causes) | device["used_j"] | dict(device) for device in _devices(summary)),
        ("Device", "name", str),
        ("initial", "initial_j", joules),
        ("+ charged", "charged_j", joules),
        *((f"− {cause}", cause, joules) for cause in causes),
        ("= final", "final_j", joules),
        ("harvested (part of charged)", "harvested_j", joules),
    )


def links(summary: Summary) -> PageTable:
    return tabulate(
        (
            {"arrival_ratio": None} | dict(device)
            for device in _devices(summary)
            if device["name"] != "gateway"
        ),
        ("Node", "name", str),
        ("Windows that arrived in time", "delivery_ratio", share),
        ("Data that arrived at all", "arrival_ratio", share),
        ("Mean retries for a window", "mean_retries", lambda mean: number(mean, "{:,.3f}".format)),
    )


def experts(summary: Summary, queries: pd.DataFrame) -> PageTable:
    right = queries.loc[queries["label"] == queries["truth"], "expert"].value_counts()
    return PageTable(
        ["Simulated expert", "Asked", "Answered", "Answers right", "Mean time to answer", "Cost"],
        [
            [
                name,
                number(expert["asked"]),
                number(expert["answered"]),
                share(right.get(name, 0) / expert["answered"] if expert["answered"] else None),
                duration(expert["mean_response_s"]),
                number(expert["cost"]),
            ]
            for name, expert in summary["queries"]["experts"].items()
        ],
    )


def changes(summary: Summary) -> PageTable:
    return PageTable(
        ["Change", "When", "Accuracy before", "Just after", "In the end", "Recovery", "Queries to recover"],
        [
            [
                f"{count}: {change['change']}",
                f"{words.duration(change['at_s'])} after enrolling"
                if words.is_cohort(summary)
                else moment(summary["start_s"], change["at_s"]),
                *(share(change[f"accuracy_{when}"]) for when in ("before", "after", "final")),
                words.recovery(change),
                number(change["recovery_queries"]),
            ]
            for count, change in enumerate(summary["changes"], 1)
        ],
    )


def hardware(summary: Summary, parameters: pd.DataFrame) -> PageTable:
    nodes = ", ".join(name for name in summary["devices"] if name != "gateway")
    briefly = {nodes: "all nodes", f"{nodes}, gateway": "all devices"}
    rows = parameters[["name", "value", "kind", "source", "devices"]].replace({"devices": briefly})
    return PageTable(["Figure", "Value", "Kind", "Source", "Used by"], rows.to_numpy().tolist())
