"""An evaluation's report: one offline page on how a model copes with missing nodes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from wearsim.reports import words
from wearsim.reports.evaluation.plots import charts
from wearsim.reports.images import published
from wearsim.reports.page import PageTable, Tile, joules, number, share, share_bar, tabulate, write_page
from wearsim.reports.showing import Overview, View
from wearsim.results.assessment import Assessment

_MOST_SETS = 4096  # all those of 12 nodes


def main_tables(assessment: Assessment) -> dict[str, PageTable]:
    return {
        "by_missing": _by_missing(assessment.by_missing),
        "by_wearer": _by_wearer(assessment.by_wearer),
        "by_set": _by_set(assessment.by_set),
    }


def overview(assessment: Assessment) -> Overview:
    summary = assessment.summary
    tiles = _headlines(summary, assessment.by_set)
    findings = [f"{tile.name}: {tile.value}, {tile.meaning}." for tile in tiles[1:]]
    name = f"{summary['model']['classifier']} with {summary['model']['imputer']}"
    return Overview(
        name,
        f"{summary['windows']:,} windows; {words.subject(summary)}",
        words.evaluation_cautions(summary),
        findings,
    )


def write_report(assessment: Assessment, folder: Path) -> None:
    """Writes a PNG file for each plot, and `report.html`."""
    summary = assessment.summary
    write_page(
        "evaluation/report.html",
        folder / "report.html",
        title="Accuracy with nodes missing",
        subtitle=words.subject(summary),
        synthetic=summary["data"]["synthetic"],
        assessment=assessment,
        summary=summary,
        plots=published(charts(assessment), folder),
        headlines=_headlines(summary, assessment.by_set),
        cautions=words.evaluation_cautions(summary),
        **main_tables(assessment),
    )


def _headlines(summary: Mapping[str, Any], by_set: pd.DataFrame) -> list[Tile]:
    model, imputed = summary["model"], by_set[(by_set["missing"] > 0) & by_set["accuracy"].notna()]

    def within(name: str) -> str:
        low, high = summary.get(f"{name}_low"), summary.get(f"{name}_high")
        return "" if low is None else f" ({words.between(low, high)})"

    f1 = words.percent(by_set["macro_f1"].iloc[0])
    table = f"the CAM table, with {model['clusters']} clusters a node"
    return [
        Tile(
            "With every node",
            words.percent(summary["accuracy"]),
            f"of windows got the right answer{within('accuracy')}; macro-F1 {f1}{within('macro_f1')}",
        ),
        Tile(
            "With nodes missing",
            words.percent(summary["accuracy_with_missing"]),
            f"the mean over {len(imputed):,} sets" if len(imputed) else "no answer unless every node reports",
        ),
        Tile(
            "Classifier", words.scaled(model["classifier_bytes"], "B"), f"the size of {model['classifier']}"
        ),
        Tile(
            "Imputer",
            words.scaled(model["imputer_bytes"], "B"),
            f"the size of {table if model['clusters'] else model['imputer']}",
        ),
        Tile(
            "An imputation",
            words.scaled(imputed["impute_j"].mean(), "J"),
            f"on {summary['hardware']['hardware']}, the mean over the sets",
        ),
    ]


def _with_interval(table: pd.DataFrame) -> list[dict[Any, Any]]:
    rows = table.to_dict("records")
    return [
        row | {"interval": words.between(row.get("accuracy_low"), row.get("accuracy_high"))} for row in rows
    ]


def _unbroken(text: str) -> str:
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def _by_wearer(table: pd.DataFrame) -> PageTable:
    return tabulate(
        _with_interval(table),
        ("Wearer", "wearer", str),
        ("Windows", "windows", number),
        ("With every node", "accuracy", share_bar),
        ("95% interval", "interval", _unbroken),
        ("Macro-F1", "macro_f1", share),
        ("With nodes missing", "accuracy_with_missing", share),
    )


def _by_missing(table: pd.DataFrame) -> PageTable:
    return tabulate(
        _with_interval(table),
        ("Missing", "missing", number),
        ("Sets", "sets", number),
        ("Mean accuracy", "accuracy", share_bar),
        ("95% interval", "interval", _unbroken),
        ("SD (points)", "sd", lambda sd: number(100 * sd, "{:.1f}".format)),
        ("Worst set", "worst", share),
        ("Macro-F1", "macro_f1", share),
        ("Imputing", "impute_j", joules),
        ("Classifying", "classify_j", joules),
    )


def _by_set(table: pd.DataFrame) -> PageTable:
    """The smallest sets first, and of one size the worst."""
    return tabulate(
        table.sort_values(["missing", "accuracy"]).head(_MOST_SETS).to_dict("records"),
        ("Missing nodes", "nodes", lambda nodes: nodes or "none"),
        ("How many", "missing", number),
        ("Accuracy", "accuracy", share_bar),
        ("Macro-F1", "macro_f1", share),
        ("Imputing", "impute_j", joules),
    )


VIEW = View(charts, main_tables, overview, write_report)
