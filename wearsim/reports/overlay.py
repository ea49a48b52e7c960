"""Several results, or some designs of a study, on one axis."""

from collections.abc import Mapping, Sequence
from functools import partial

from wearsim.errors import InputError
from wearsim.reports import words
from wearsim.reports.drawing.chart import Chart, Charts
from wearsim.reports.evaluation import plots as evaluation
from wearsim.reports.lines import LEARNING, Line, learning_chart, qos_chart
from wearsim.reports.run import plots as run
from wearsim.reports.study import plots as study
from wearsim.results.assessment import Assessment
from wearsim.results.findings import Findings
from wearsim.results.record import Record

_MOST_LINES = 24


def charts(named: Mapping[str, object], designs: Sequence[int]) -> Charts:
    if designs and not any(isinstance(each, Findings) for each in named.values()):
        raise InputError("designs can be chosen only of a study")
    evaluations = {name: each for name, each in named.items() if isinstance(each, Assessment)}
    simulated = {name: each for name, each in named.items() if isinstance(each, Record | Findings)}
    if len(evaluations) == len(named):
        return {"accuracy": partial(evaluation.overlay, evaluations, _subject(evaluations))}
    if len(simulated) < len(named):
        raise InputError(
            "runs and studies can share a plot, and so can evaluations; plot the others one by one"
        )
    kinds = ("qos", *LEARNING) if all(map(_has_experts, simulated.values())) else ("qos",)
    return {kind: partial(_chart, simulated, designs, LEARNING.get(kind)) for kind in kinds}


def _has_experts(result: Record | Findings) -> bool:
    if isinstance(result, Findings):
        return result.learning is not None
    return bool(result.summary["queries"]["experts"])


def _subject(named: Mapping[str, Record | Findings | Assessment]) -> str:
    data = [
        source
        for each in named.values()
        for source in (each.about["data"] if isinstance(each, Findings) else [each.summary["data"]])
    ]
    return f"On {words.data_names(data)}"


def _chart(named: Mapping[str, Record | Findings], designs: Sequence[int], against: str | None) -> Chart:
    """Of learning if there is something to draw it against, and else of QoS."""
    lines = list[Line]()
    for name, result in named.items():
        if isinstance(result, Record):
            lines.append(run.learning_line(result, against, name) if against else run.qos_line(result, name))
            continue
        stored = study.learning_lines(result, against) if against else study.qos_lines(result)
        for design in designs or stored:
            if design not in stored:
                raise InputError(
                    f"{name}: has no design {design} with this curve; choose from 1 to {max(stored)}"
                )
            line = stored[design]
            lines.append(line._replace(name=f"{name} {line.name}") if len(named) > 1 else line)
    if len(lines) > _MOST_LINES:
        raise InputError(f"{len(lines)} curves are too many to tell apart; choose some with --design")
    subtitle = _subject(named) + "; a band is the interval of a mean" * any(line.band for line in lines)
    return learning_chart(lines, against, subtitle) if against else qos_chart(lines, subtitle)
