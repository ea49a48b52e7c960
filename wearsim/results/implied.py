"""Whether each table is as long as the rest of its result implies.

Format 1 need not say how long its tables are, and these checks serve the folders that do not.
"""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

Tables = Mapping[str, pd.DataFrame]

ONLY_IN_PART = ("events", "activities", "checkpoints", "figures")
"""Tables of a run whose last rows may leave no trace elsewhere."""

_LOGGED_REASONS = ("removed", "failed", "charging", "flat", "dropout")
_MOST_CURVES = 48


def of_run(summary: Mapping[str, Any], tables: Tables) -> dict[str, bool]:
    presence, events, checkpoints, figures = (
        tables[n] for n in ("presence", "events", "checkpoints", "figures")
    )
    queries, step = summary["queries"], summary["data"]["step_s"]

    def has_each_change(table: pd.DataFrame) -> bool:
        counts, changes = table["event"].value_counts(), len(summary["changes"])
        return counts.get("refit", 0) >= queries["refits"] and counts.get("change", 0) >= changes

    # A device that came or went left an event, no earlier than the row before the one that shows it.
    away = presence[[column for column in presence if str(column).partition(".")[0] in _LOGGED_REASONS]]
    changed = presence["time_s"].shift()[away.diff().abs().sum(axis=1) > 0]
    of_gateway = figures.loc[figures["devices"].str.endswith("gateway"), "name"]
    return {
        "series": tables["series"]["windows"].sum() >= summary["windows"],
        "presence": not summary["windows"]
        or presence["end_s"].max() > (summary["windows"] - 1) * step + 1e-6,
        "events": has_each_change(events)
        and (changed.empty or events["time_s"].max() >= changed.max() - 1e-6),
        "queries": len(tables["queries"]) >= sum(expert["asked"] for expert in queries["experts"].values()),
        "activities": tables["activities"]["scored"].sum() >= summary["scored"],
        "checkpoints": has_each_change(checkpoints) and not (checkpoints.empty and queries["experts"]),
        "figures": bool(of_gateway.str.endswith(".capacity").any()),  # its battery comes last
    }


def of_study(about: Mapping[str, Any], tables: Tables) -> dict[str, bool]:
    designs, factors, metrics = about["designs"], about["factors"], len(about["figures"])
    rows = {
        "runs": designs * max(len(about["wearers"]), 1) * about["trainings"] * about["replications"],
        "comparison": designs,
        "effects": metrics * sum(factor["levels"] for factor in factors if not factor["sampled"]),
        "sensitivity": metrics * sum(len(factor["keys"]) for factor in factors if factor["sampled"]),
        "goal": designs,
    }
    agreeing = {name: len(table) >= rows.get(name, 0) for name, table in tables.items()}
    if "duration_s" in (runs := tables["runs"]):  # some run finished
        # A design's curve ends with its shortest run.
        drawn = list(dict.fromkeys([about["baseline"], *range(1, designs + 1)]))[:_MOST_CURVES]
        lengths = runs[runs["design"].isin(drawn)].groupby("design")
        wanted = lengths["duration_s"].min()[lengths["windows"].min() > 0]
        ends = tables["series"].groupby("design")["end_s"].max().reindex(wanted.index)
        agreeing["series"] = bool((ends >= wanted - 1e-6).all())
    return agreeing


def of_evaluation(summary: Mapping[str, Any], tables: Tables) -> dict[str, bool]:
    by_missing, by_set, confusion = tables["by_missing"], tables["by_set"], tables["confusion"]
    accuracy = by_set.loc[by_set["missing"] > 0, "accuracy"].mean()
    stated = summary["accuracy_with_missing"]
    return {
        "by_missing": len(by_missing) >= max(by_set["missing"].nunique(), confusion["missing"].nunique(), 1),
        "by_set": len(by_set) >= by_missing["sets"].sum()
        and (stated is None or math.isclose(accuracy, stated, abs_tol=1e-6)),
        "confusion": len(confusion) >= len(by_missing) * max(confusion["answer"].nunique(), 2) ** 2,
    }
