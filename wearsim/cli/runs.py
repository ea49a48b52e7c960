"""`wearsim run`."""

from typing import Any

import wearsim
from wearsim.cli.options import Assignments, OutFolder, ScenarioName, out_folder, scenario_from
from wearsim.reports import words
from wearsim.reports.run.findings import findings, interval, warnings
from wearsim.terminal import text_table

_HELD_OUT = (
    "Scored on the held-out half only; compare with a run that has experts or 'scoring.windows: held_out'."
)


def run(scenario: ScenarioName, assignments: Assignments = None, out: OutFolder = None) -> None:
    """Simulate a scenario, and write its results, plot and report."""
    settings, out = scenario_from(scenario, assignments), out_folder(out, scenario)
    print("\n".join(_describe(wearsim.run(settings, out=out).summary)))
    print(f"\nPlot: {out / 'qos.png'}\nReport: {out / 'report.html'}")


def _describe(summary: dict[str, Any]) -> list[str]:
    from wearsim.results.metrics import HEADLINES

    evidence = (
        f"On {summary['distinct_windows']:,} distinct windows in {summary['data']['order']} order, "
        f"the 95% interval of QoS is {interval(summary, 'qos')}."
    )
    lines = [
        f"{words.duration(summary['duration_s'])}, {summary['windows']:,} windows; {words.subject(summary)}",
        "   ".join(f"{metric.title} {words.percent(summary[metric.name])}" for metric in HEADLINES),
        *(f"Warning: {warning}" for warning in warnings(summary)),
        *findings(summary),
        *([evidence] if summary["scored"] else []),
        *([_HELD_OUT] if summary["data"]["held_out"] else []),
        "",
    ]
    rows: list[tuple[str, ...]] = [
        ("device", "uptime", "first empty", "used", "life on a charge", "in time", "arrived")
    ]
    rows += [
        (
            name,
            words.percent(device["uptime"]),
            words.duration(device["first_empty_s"]),
            words.scaled(sum(device["used_j"].values()), "J"),
            words.duration(device["projected_life_s"]),
            *(words.percent(device.get(key)) for key in ("delivery_ratio", "arrival_ratio")),
        )
        for name, device in summary["devices"].items()
    ]
    lines += [
        text_table(rows),
        f"The gateway's radio was busy for {words.percent(summary['link']['airtime'])} of the time.",
    ]
    if caveat := summary["devices"]["gateway"]["caveat"]:
        lines.append(caveat)
    for name, device in summary["devices"].items():
        if (own := device.get("faults")) and own["faulty"]:
            faulty, detected = words.percent(own["faulty"]), words.percent(own["detected"])
            lines.append(
                f"{name} was faulty in {faulty} of its windows; the gateway noticed {detected} of those."
            )
    if (queries := summary["queries"])["experts"]:
        counts = ", ".join(f"{queries[key]} {key}" for key in ("asked", "answered", "expired", "pending"))
        lines += ["", f"Queries to simulated experts: {counts}; cost {queries['cost']:,.10g}"]
    if summary["stop_reached"] is False:
        lines.append("The stop condition was not reached; the run went on for its whole duration.")
    for change in summary["changes"]:
        drop = f"accuracy {words.percent(change['accuracy_before'])} to {words.percent(change['accuracy_after'])}"
        lines.append(
            f"At {words.duration(change['at_s'])}, {change['change']}: {drop}; {words.recovery(change)}"
        )
    return lines
