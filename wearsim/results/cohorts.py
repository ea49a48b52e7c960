"""From the results of a cohort's members to the cohort's own."""

import re
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from wearsim.results.intervals import over_people
from wearsim.results.metrics import with_derived
from wearsim.results.outcomes import QUERY_OUTCOMES
from wearsim.results.statistics import ratios

Summary = dict[str, Any]

# These match the dotted names of a summary's figures.
_SUMMED = re.compile(
    r"windows|scored|activities\..+(?<!\.answers)\.(scored|episodes|detected)"
    rf"|queries(\.experts\..+)?\.(asked|cost|refits|{'|'.join(QUERY_OUTCOMES)})"
)
_LEAST = re.compile(r"first_node_empty_s|node_life_s|devices\..+\.first_empty_s")
_OF_ALL = re.compile(r"changes\.recovery_\w+")  # a mean of those who recovered would hide the others
_SHARED = re.compile(r"start_s|duration_s|data|model|queries\.experts\..+\.queue")
_COUNTS = ["windows", "scored", "answered", "right"]


def _joined(values: Sequence[Any], name: str = "") -> Any:
    """Counts add up, and most other numbers are means over the wearers who have them."""
    known = [value for value in values if value is not None]
    if _SHARED.fullmatch(name) or not known or isinstance(known[0], str | bool):
        return values[0]
    if isinstance(known[0], dict):
        keys = dict.fromkeys(key for value in known for key in value)
        return {
            key: _joined([value.get(key, 0) for value in known], f"{name}.{key}".lstrip(".")) for key in keys
        }
    if isinstance(known[0], list):
        places = range(len(known[0]))
        return [_joined([each[place] for each in known if place < len(each)], name) for place in places]
    if _OF_ALL.fullmatch(name) and len(known) < len(values):
        return None
    if _SUMMED.fullmatch(name):
        return sum(known)
    return min(known) if _LEAST.fullmatch(name) else fmean(known)


def _pooled(summaries: Sequence[Summary], people: int) -> Summary:
    """What follows from a wearer's other figures is worked out first, as it does not follow from their means."""
    summary: Summary = _joined([with_derived(each) for each in summaries])
    recorded = summaries[:people]
    for name, activity in summary["activities"].items():
        activity["distinct_windows"] = sum(each["activities"][name]["distinct_windows"] for each in recorded)
    summary["distinct_windows"] = sum(each["distinct_windows"] for each in recorded)
    left_out = [each["data"]["left_out"] for each in recorded]
    totals = {key: round(sum(each[key] for each in left_out), 3) for key in left_out[0]}
    return summary | {"data": summary["data"] | {"left_out": totals}}


def cohort_summary(summaries: Sequence[Summary], people: int, target: float) -> Summary:
    """The members replay that many people, in turn. Intervals are over those, or else over one's recordings."""
    people = min(people, len(summaries))
    summary = dict(summaries[0]) if len(summaries) == 1 else _pooled(summaries, people)
    for name in ("qos", "macro_f1") if people > 1 else ():
        means = [_joined([each[name] for each in summaries[person::people]]) for person in range(people)]
        if sum(mean is not None for mean in means) > 1:
            summary[f"{name}_low"], summary[f"{name}_high"] = over_people(summary[name], means)
    wearers = [name for each in summaries[:people] for name in each["data"]["wearers"]]
    qos = [each["qos"] for each in summaries if each["qos"] is not None]
    spread = np.quantile(qos, [0, 0.1, 0.5, 0.9]).tolist() if qos else [None] * 4
    return summary | {
        "data": summary["data"] | {"wearers": wearers},
        "cohort": {
            "size": len(summaries),
            "people": people,
            "target": target,
            "meeting_target": sum(value >= target for value in qos) / len(summaries),
            **dict(zip(("qos_worst", "qos_p10", "qos_median", "qos_p90"), spread, strict=True)),
        },
    }


def wearer_row(summary: Summary) -> dict[str, Any]:
    lost = {cause: share for cause, share in summary["lost"].items() if share}
    accuracy = {
        name: own["accuracy"] for name, own in summary["activities"].items() if own["accuracy"] is not None
    }
    return {
        "person": summary["data"]["wearers"][0],
        **{name: summary[name] for name in ("qos", "accuracy", "availability", "macro_f1", "adherence")},
        "main_cause": max(lost, key=lost.__getitem__, default=""),
        "worst_activity": min(accuracy, key=accuracy.__getitem__, default=""),
        "first_node_empty_s": summary["first_node_empty_s"] or np.nan,
        "queries": summary["queries"]["asked"],
        "labels": summary["queries"]["answered"],
        "cost": summary["queries"]["cost"],
    }


def stacked(tables: Sequence[pd.DataFrame], starts: Sequence[float], times: Sequence[str]) -> pd.DataFrame:
    """With a column `wearer`, and with the `times` on the cohort's clock."""
    table = pd.concat(tables, ignore_index=True)
    wearers = np.arange(len(tables)).repeat([len(each) for each in tables])
    table[list(times)] = table[list(times)].add(np.array(starts)[wearers], axis=0)
    return table.assign(wearer=wearers + 1).sort_values(times[0], kind="stable", ignore_index=True)


def over_time(tables: Sequence[pd.DataFrame], starts: Sequence[float], width: float) -> pd.DataFrame:
    """The mean over the wearers who have enrolled, for rows of at least that width."""
    width = max([width, *(round((each["end_s"] - each["time_s"]).max(), 6) for each in tables if len(each))])

    def rebinned(table: pd.DataFrame, start: float) -> pd.DataFrame:
        """Those who enrolled late have narrower rows, and must count no more for that."""
        rows = table.fillna(0).groupby((table["time_s"] + start + 1e-7) // width)
        readings = rows[[name for name in table if str(name).startswith("charge.")]].last()
        return rows.mean().assign(
            **readings, time_s=rows["time_s"].min() + start, end_s=rows["end_s"].max() + start
        )

    rows = pd.concat(map(rebinned, tables, starts)).fillna(0).groupby(level=0)
    return rows.mean().assign(time_s=rows["time_s"].min(), end_s=rows["end_s"].max()).reset_index(drop=True)


def cohort_series(tables: Sequence[pd.DataFrame], starts: Sequence[float], width: float) -> pd.DataFrame:
    """The figures over all wearers' windows, and the spread of QoS between them."""
    table = stacked(tables, starts, ("time_s", "end_s"))
    rows, series = table.groupby((table["time_s"] + 1e-7) // width), over_time(tables, starts, width)
    series[_COUNTS] = rows[_COUNTS].sum().to_numpy()
    _, scored, answered, right = series[_COUNTS].to_numpy().T
    band = {
        f"qos_{name}": rows["qos"].quantile(share).to_numpy() for name, share in (("p10", 0.1), ("p90", 0.9))
    }
    shares = {
        "qos": ratios(right, scored),
        "accuracy": ratios(right, answered),
        "availability": ratios(answered, scored),
    }
    return series.assign(**shares, **band, wearers=rows.size().to_numpy())


def cohort_activities(summary: Summary, confusion: pd.DataFrame, like: pd.DataFrame) -> pd.DataFrame:
    table = pd.DataFrame([{"activity": name} | own for name, own in summary["activities"].items()])
    mistakes = confusion[(confusion["truth"] != confusion["answer"]) & (confusion["count"] > 0)]
    commonest = mistakes.sort_values("count", kind="stable").groupby("truth")["answer"].last()
    table["mistaken_for"] = table["activity"].map(commonest).fillna("")
    return table[like.columns].astype(dict.fromkeys(like.select_dtypes(float).columns, float))


def cohort_calibration(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    answers = np.sum([each["answers"] for each in tables], axis=0)
    sums = {
        name: np.nansum([each[name] * each["answers"] for each in tables], axis=0)
        for name in ("confidence", "accuracy")
    }
    return tables[0].assign(answers=answers, **{name: ratios(total, answers) for name, total in sums.items()})
