"""A run's plot, and its report: one offline page that can be read without the manual."""

from pathlib import Path

from wearsim.reports import words
from wearsim.reports.clock import moment
from wearsim.reports.images import published
from wearsim.reports.page import PageTable, write_page
from wearsim.reports.run import cohort, recognition, tables
from wearsim.reports.run.findings import findings, warnings
from wearsim.reports.run.plots import charts
from wearsim.reports.showing import Overview, View
from wearsim.results.record import Record


def main_tables(record: Record) -> dict[str, PageTable]:
    summary = record.summary
    return {
        "summary": tables.main_figures(summary),
        "activities": recognition.activities(record.activities),
        "episodes": recognition.episodes(record.activities),
        "losses": tables.losses(summary),
        "energy": tables.energy(summary),
        "links": tables.links(summary),
        "changes": tables.changes(summary),
        "experts": tables.experts(summary, record.queries),
        "queues": cohort.queues(summary),
        "wearers": cohort.worst_wearers(record.wearers, most=None),
    }


def overview(record: Record) -> Overview:
    return Overview(record.run["name"], _subject(record), warnings(record.summary), findings(record.summary))


def _subject(record: Record) -> str:
    summary = record.summary
    period = f"{words.duration(summary['duration_s'])} from {moment(summary['start_s'], 0)}"
    return f"{period}; {words.subject(summary)}"


def write_report(record: Record, folder: Path) -> None:
    """Writes `qos.png`, a cohort's `wearers.png`, and `report.html`."""
    summary = record.summary
    drawn = {kind: chart for kind, chart in charts(record).items() if kind in ("qos", "wearers")}
    shown = {name: table for name, table in main_tables(record).items() if name not in ("summary", "wearers")}
    write_page(
        "run/report.html",
        folder / "report.html",
        title=record.run["name"],
        subtitle=_subject(record),
        synthetic=summary["data"]["synthetic"],
        record=record,
        summary=summary,
        words=words,
        plots=published(drawn, folder),
        headlines=tables.headlines(summary),
        absences=tables.absences(summary),
        warnings=warnings(summary),
        findings=findings(summary),
        worst=cohort.worst_wearers(record.wearers),
        confusion=recognition.confusion(record.confusion),
        calibration=recognition.calibration(record.calibration),
        faults=recognition.faults(summary, record.events),
        cause_colours=tables.cause_colours(summary),
        ledger=tables.ledger(summary),
        hardware=tables.hardware(summary, record.figures),
        kinds=record.figures["kind"].value_counts().to_dict(),
        on_xu3=record.figures["name"].str.startswith("odroid-xu3").any(),
        **shown,
    )


VIEW = View(charts, main_tables, overview, write_report)
