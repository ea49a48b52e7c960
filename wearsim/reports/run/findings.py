"""What a reader of a run should know first, in sentences."""

from collections.abc import Mapping
from typing import Any

from wearsim.reports import words
from wearsim.results.outcomes import OUTCOMES, REASONS
from wearsim.wording import left_out_of

Summary = Mapping[str, Any]

_FAILING = 0.5  # accuracy
_FEW_WINDOWS = 10
_MOST_NAMED = 5
_MUCH = 0.01  # of the recordings' time
_SCORING = {
    "only_hours": "Only the prescribed hours were scored.",
    "only_worn": "The time in which no node was worn was not scored, so it costs no QoS.",
}


def interval(summary: Summary, name: str) -> str:
    """Empty for a figure that has none."""
    if summary.get(f"{name}_low") is None:
        return ""
    return words.between(summary[f"{name}_low"], summary[f"{name}_high"])


def warnings(summary: Summary) -> list[str]:
    """What makes the figures mislead. The commonest is a device that nobody charges, and that runs flat for good."""
    flat = {
        name: device["first_empty_s"]
        for name, device in summary["devices"].items()
        if device["first_empty_s"] and device["missing"].get("flat") and not device["charged_j"]
    }
    told = words.data_cautions([summary["data"]])
    if not summary["scored"]:
        told.append("No window was scored, so there is no QoS. Check 'duration' and 'scoring'.")
    if (emptied := flat.pop("gateway", None)) is not None:
        told.append(
            f"The gateway ran flat after {words.duration(emptied)} because nothing charged it, and gave no answer "
            "from then on. To charge it each night, add 'gateway: {charging: 23:00-07:00}' to the scenario."
        )
    if flat and not summary["stop_reached"]:  # such a run is meant to go on until they are empty
        told.append(
            f"Nodes that nothing charged ran flat, the first after {words.duration(min(flat.values()))}: "
            f"{_some(list(flat))}. Give them larger batteries, or add 'nodes: {{all: {{charging: 21:00-22:30}}}}'."
        )
    return told


def findings(summary: Summary) -> list[str]:
    activities = summary.get("activities", {})
    failing = sorted((own["accuracy"], name) for name, own in activities.items() if _fails(own))
    scarce = [(own["distinct_windows"], name) for name, own in activities.items()]
    thin = [f"{name} ({count})" for count, name in sorted(scarce) if 0 < count < _FEW_WINDOWS]
    unscored = [name for count, name in scarce if not count and summary["scored"]]
    lists = {
        "Mostly misjudged": [f"{name} ({words.percent(accuracy)} right)" for accuracy, name in failing],
        "Resting on few distinct windows": thin,
        "Never scored in this run": unscored,
    }
    listed = [f"{title}: {_some(names)}." for title, names in lists.items() if names]
    return [*_main_cause(summary), *_wearing(summary), *_skipped(summary), *listed, *words.cautions(summary)]


def _wearing(summary: Summary) -> list[str]:
    sentences = [text for key, text in _SCORING.items() if summary["data"].get(key)]
    if (adherence := summary.get("adherence")) is not None and adherence < 1:
        sentences.append(
            f"Adherence: some node was worn for {words.percent(adherence)} of the prescribed time."
        )
    if cohort := summary.get("cohort"):
        people = f"{cohort['people']} {'people' if cohort['people'] > 1 else 'person'}"
        sentences.append(
            f"{words.percent(cohort['meeting_target'])} of the {cohort['size']:,} wearers had a QoS of at least "
            f"{words.percent(cohort['target'])}; the worst had {words.percent(cohort['qos_worst'])}. "
            f"They replay the recordings of only {people}."
        )
    return sentences


def _skipped(summary: Summary) -> list[str]:
    """Holes in all nodes' data flatter the availability and the episodes detected."""
    left_out = summary["data"].get("left_out", {})
    if left_out.get("gap_episodes") or left_out.get("gap_s", 0) > _MUCH * left_out.get("streamed_s", 0):
        return left_out_of({key: left_out[key] for key in ("gap_s", "gap_episodes")})
    return []


def _fails(activity: Summary) -> bool:
    return activity["accuracy"] is not None and activity["accuracy"] < _FAILING


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def _main_cause(summary: Summary) -> list[str]:
    lost = {name: share for name, share in summary["lost"].items() if share}
    if not lost:
        return []
    cause = max(lost, key=lost.__getitem__)
    points = f"{100 * lost[cause]:.3g} of the {100 * sum(lost.values()):.3g} points"
    sentence = f"Main cause of lost QoS: {OUTCOMES[cause].label.lower()}, {points}. {OUTCOMES[cause].meaning}"
    if cause in ("imputed", "too_few_nodes"):
        blamed = list(summary["lost_to_nodes"].values())
    else:
        blamed = [summary["devices"]["gateway"]["missing"]] * (cause == "gateway_off")
    reasons = {reason: sum(own.get(reason, 0) for own in blamed) for reason in REASONS}
    if any(reasons.values()):
        sentence += f" Most often: {REASONS[max(reasons, key=reasons.__getitem__)]}."
    return [sentence]
