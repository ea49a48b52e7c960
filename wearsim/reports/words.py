"""Numbers as people read them. An undefined one is a dash."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from wearsim.wording import unknown_cost

NONE = "-"
_RATE_ASSUMED = (
    "Every energy and battery life here is arbitrary: .ts files give no sampling rate, so a case was taken to "
    "last 1 s. Set data.rate or data.window."
)
_PREFIXES = {-3: "n", -2: "µ", -1: "m", 0: "", 1: "k", 2: "M", 3: "G"}


def percent(share: float | None) -> str:
    """A share that is only close to 0 or 1 is not rounded to it."""
    if share is None or math.isnan(share):
        return NONE
    text = f"{100 * share:.1f}%"
    return {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(text, text) if 0 < share < 1 else text


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def with_unit(title: str, unit: str | None) -> str:
    return f"{title} ({unit})" if unit else title


def between(low: float | None, high: float | None) -> str:
    return NONE if percent(low) == NONE else f"{percent(low)} to {percent(high)}"


def scaled(value: float | None, unit: str) -> str:
    """Three significant digits and an SI prefix."""
    if value is None or math.isnan(value):
        return NONE
    value = float(f"{value:.3g}")
    power = min(max(math.floor(math.log10(abs(value)) / 3), -3), 3) if value else 0
    return f"{value / 1000**power:.3g} {_PREFIXES[power]}{unit}"


def duration(seconds: float | None) -> str:
    if seconds is None or math.isnan(seconds):
        return NONE
    for unit, size, from_ in (("d", 86_400, 3), ("h", 3600, 1), ("min", 60, 1)):
        if seconds >= from_ * size:
            return f"{seconds / size:,.1f}".removesuffix(".0") + f" {unit}"
    return scaled(seconds, "s")


def data_name(source: str, synthetic: bool) -> str:
    return "synthetic data" if synthetic else f"{source} recordings"


def data_names(sources: Iterable[Mapping[str, Any]]) -> str:
    return ", ".join(dict.fromkeys(data_name(each["source"], each["synthetic"]) for each in sources))


def data_cautions(sources: Iterable[Mapping[str, Any]]) -> list[str]:
    return [_RATE_ASSUMED] if any(each.get("rate_assumed") for each in sources) else []


def subject(summary: Mapping[str, Any]) -> str:
    """Which data and model a summary is about."""
    data, model = summary["data"], summary["model"]
    source = data_name(data["source"], data["synthetic"])
    wearers = "" if data["wearers"] == ["everyone"] else f", wearer {' then '.join(data['wearers'])}"
    if data.get("in_turn"):
        wearers = f", {len(data['wearers'])} wearers in turn"
    rounded = ", in int8" * (model.get("precision") == "int8")
    if (cohort := summary.get("cohort")) and cohort["size"] > 1:
        wearers = f", {cohort['size']:,} wearers from {cohort['people']} recorded"
    split = data["split"].replace("random", "case")
    return (
        f"{source}{wearers}, split by {split}; {model['classifier']} with imputer {model['imputer']}{rounded}"
    )


def cautions(summary: Mapping[str, Any]) -> list[str]:
    """What is not known of users' own models."""
    notes = [unknown_cost(operation) for operation in summary.get("unknown_costs", ())]
    if summary["data"].get("new_wearer") == "unknown":
        notes.append("Your model may have been trained on this wearer; say on whom in gateway.trained_on.")
    return notes


def evaluation_cautions(summary: Mapping[str, Any]) -> list[str]:
    faults = summary.get("faults", ())
    return [f"Faults in every window: {'; '.join(faults)}."] * bool(faults) + cautions(summary)


def is_cohort(summary: Mapping[str, Any]) -> bool:
    return bool(summary.get("cohort", {}).get("size", 1) > 1)


def recovery(change: Mapping[str, Any]) -> str:
    if 0 < change.get("recovered", 0) < 1:
        return f"{percent(1 - change['recovered'])} of the wearers did not recover"
    if change["recovery_s"] is None:
        return f"not recovered, at {percent(change['accuracy_final'])} in the end"
    if not change["recovery_s"]:
        return "no recovery needed"
    return f"recovered in {duration(change['recovery_s'])} for a cost of {change['recovery_cost']:,.10g}"
