"""A study's plots, and its report: one offline page."""

from pathlib import Path

from wearsim.reports.images import published
from wearsim.reports.page import NumberCell, PageTable, number, write_page
from wearsim.reports.showing import Overview, View
from wearsim.reports.study import prose
from wearsim.reports.study.measures import Row, measures
from wearsim.reports.study.plots import charts
from wearsim.reports.words import percent, with_unit
from wearsim.results.findings import Findings

_MOST_ROWS = 1000


def main_tables(findings: Findings) -> dict[str, PageTable]:
    return {
        "means": _designs(findings, ""),
        "differences": _designs(findings, "_diff"),
        "wearers": _wearers(findings),
    }


def overview(findings: Findings) -> Overview:
    told = [*prose.answers(findings), f"After ± is half the interval. {prose.coverage(findings)}"]
    return Overview(findings.about["name"], prose.subject(findings), prose.cautions(findings), told)


def write_report(findings: Findings, folder: Path) -> None:
    """Writes a PNG file for each plot, and `report.html`."""
    failed = findings.failed.head(20)
    write_page(
        "study/report.html",
        folder / "report.html",
        title=findings.about["name"],
        subtitle=prose.subject(findings),
        synthetic=any(data["synthetic"] for data in findings.about["data"]),
        about=findings.about,
        plots=published(charts(findings), folder),
        answers=prose.answers(findings),
        cautions=prose.cautions(findings),
        coverage=prose.coverage(findings),
        curves=findings.series["design"].nunique(),
        failures=PageTable(
            ["Run", "Design", "Cause"], failed[["run", "design", "error"]].astype(str).to_numpy().tolist()
        ),
        **main_tables(findings),
    )


def _wearers(findings: Findings) -> PageTable:
    """Of the study's first figure that has a worst value."""
    metric = next((each for each in measures(findings) if each.better), None)
    if not (findings.about["wearers"] and metric and metric.name in findings.runs):
        return PageTable([], [])
    means = findings.by_wearer(metric.name).head(_MOST_ROWS)
    worst = means.min(axis=1) if metric.better == "max" else means.max(axis=1)
    show = percent if metric.unit == "%" else metric.value
    rows: list[list[NumberCell | str]] = [
        [prose.design_name(findings, design), *(number(value, show) for value in (lowest, *own))]
        for design, lowest, own in zip(
            findings.comparison.to_dict("records"), worst, means.to_numpy().tolist(), strict=False
        )
    ]
    return PageTable(["Design", f"{metric.title}, worst", *means.columns], rows)


def _designs(findings: Findings, suffix: str) -> PageTable:
    metrics, has_front = measures(findings), bool(findings.about["pareto"])

    def cells(row: Row) -> list[NumberCell | str]:
        notes = [
            word
            for word, applies in (("baseline", row["baseline"]), ("front", has_front and row["pareto"]))
            if applies
        ]
        design = NumberCell(f"({', '.join(notes)}) {row['design']}".removeprefix("() "), row["design"])
        estimates = [
            number(row[f.name + suffix])._replace(
                text=f.estimate(row, f.name + suffix, "+" if suffix else "")
            )
            for f in metrics
        ]
        return [design, *(row[key] for key in findings.keys), *estimates]

    # A zero-width space lets a long key break at its dots.
    keys = [key.replace(".", ".\u200b") for key in findings.keys]
    headings = [with_unit(each.title, each.difference_unit if suffix else each.unit) for each in metrics]
    rows = findings.comparison.head(_MOST_ROWS).to_dict("records")
    return PageTable(["Design", *keys, *headings], list(map(cells, rows)))


VIEW = View(charts, main_tables, overview, write_report)
