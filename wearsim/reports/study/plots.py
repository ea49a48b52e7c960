"""Which plots a study has, and its designs' lines."""

from collections.abc import Sequence
from functools import partial

from wearsim.errors import InputError
from wearsim.reports.drawing.chart import Chart, Charts
from wearsim.reports.lines import LEARNING, AllDesigns, Line, learning_chart, qos_chart
from wearsim.reports.study import answers, effects, prose
from wearsim.reports.study.measures import measure, moving
from wearsim.results.findings import Findings

WITH_FIGURES = ("differences", "effects", "heat", "sensitivity")
"""The kinds in which the user may choose the figures."""


def charts(findings: Findings, figures: Sequence[str] = ()) -> Charts:
    """Those that this study has something to show in."""
    metrics = [measure(findings, name) for name in dict.fromkeys(figures)] or moving(findings)
    is_sampled = any(factor["sampled"] for factor in findings.about["factors"])
    listed = len(effects.listed_factors(findings))
    possible = {
        "qos": (True, partial(_qos, findings)),
        "differences": (listed and not is_sampled, partial(effects.differences, findings, metrics)),
        "effects": (listed or is_sampled, partial(effects.by_factor, findings, metrics)),
        "heat": (listed > 1, partial(effects.heat, findings, metrics)),
        "front": (findings.about["pareto"], partial(answers.front, findings)),
        "sensitivity": (findings.sensitivity is not None, partial(answers.sensitivity, findings, metrics)),
        "goal": (findings.goal is not None, partial(answers.goal, findings)),
        **{
            kind: (findings.learning is not None, partial(_learning, findings, against))
            for kind, against in LEARNING.items()
        },
    }
    return {kind: chart for kind, (applies, chart) in possible.items() if applies}


def qos_lines(findings: Findings) -> dict[int, Line]:
    lines = {}
    for design in findings.series["design"].unique().tolist():
        rows = findings.series[findings.series["design"] == design]
        time, end, qos, low, high = rows[["time_s", "end_s", "qos", "qos_low", "qos_high"]].to_numpy(float).T
        clock = findings.about["start_s"], end[-1]
        lines[design] = Line(_name(findings, design), (time + end) / 2, qos, (low, high), clock)
    return lines


def learning_lines(findings: Findings, against: str) -> dict[int, Line]:
    if (table := findings.learning) is None:
        raise InputError(f"{findings.about['name']}: has no learning curves; they need experts")
    lines = {}
    for design in table["design"].unique().tolist():
        rows = table[(table["design"] == design) & (table["against"] == against)]
        spent, mean, low, high = (
            rows[["spent", "accuracy", "accuracy_low", "accuracy_high"]].to_numpy(float).T
        )
        lines[design] = Line(_name(findings, design), spent, mean, (low, high))
    return lines


def _name(findings: Findings, design: int) -> str:
    return prose.design_name(findings, findings.comparison.iloc[design - 1].to_dict())


def _subtitle(findings: Findings) -> str:
    return f"Means with {prose.confidence(findings)} bands; {prose.subject(findings)}"


def _qos(findings: Findings) -> Chart:
    lines = qos_lines(findings)
    return qos_chart(
        list(lines.values()), _subtitle(findings), AllDesigns(lines.get(findings.about["baseline"]))
    )


def _learning(findings: Findings, against: str) -> Chart:
    lines = learning_lines(findings, against)
    return learning_chart(
        list(lines.values()), against, _subtitle(findings), AllDesigns(lines.get(findings.about["baseline"]))
    )
