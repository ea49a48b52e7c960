"""One evaluation from those of several wearers. Each counts the same, and intervals are t intervals over them."""

from collections.abc import Sequence

import pandas as pd

from wearsim.results.assessment import Assessment, by_size
from wearsim.results.intervals import Bounds, over_people


def _interval(shares: pd.Series) -> Bounds:
    return over_people(float(shares.mean()), shares)


def pooled(each: Sequence[Assessment], scenario_yaml: str) -> Assessment:
    def stacked(table: str) -> pd.DataFrame:
        tables: list[pd.DataFrame] = [getattr(own, table) for own in each]
        return pd.concat(tables, ignore_index=True)

    by_wearer, first = stacked("by_wearer"), each[0].summary
    by_set = stacked("by_set").groupby(["missing", "nodes"], sort=False, as_index=False).mean()
    confusion = stacked("confusion").groupby(["missing", "truth", "answer"], sort=False, as_index=False).sum()
    intervals = [_interval(shares) for _, shares in stacked("by_missing").groupby("missing")["accuracy"]]

    summary = first | {"windows": int(by_wearer["windows"].sum())}
    for name in ("accuracy", "macro_f1", "accuracy_with_missing"):
        # Over the sets, as for one wearer.
        shares = by_set.loc[by_set["missing"] > 0, "accuracy"] if "missing" in name else by_wearer[name]
        summary[name] = float(shares.mean()) if shares.count() else None
        summary[f"{name}_low"], summary[f"{name}_high"] = _interval(by_wearer[name])
    data = {key: value for key, value in first["data"].items() if key != "left_out"}
    summary["data"] = data | {"wearers": by_wearer["wearer"].tolist(), "in_turn": True}
    summary["model"] = first["model"] | {
        key: max(own.summary["model"][key] for own in each)
        for key in first["model"]
        if key.endswith("_bytes")
    }
    return Assessment(summary, by_size(by_set, intervals), by_set, confusion, scenario_yaml, by_wearer)
