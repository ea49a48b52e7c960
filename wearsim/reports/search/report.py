"""A search's report: one offline page."""

from pathlib import Path

from wearsim.reports.images import published
from wearsim.reports.page import NumberCell, PageTable, number, write_page
from wearsim.reports.search import prose
from wearsim.reports.search.plots import charts
from wearsim.reports.showing import Overview, View
from wearsim.results.optimum import Optimum, scenario_file

_MOST_ROWS = 100
_RUNNERS_UP = 8


def main_tables(optimum: Optimum) -> dict[str, PageTable]:
    headers, *figures = prose.figures(optimum)
    return {
        "figures": PageTable(headers, [[name, *map(NumberCell, values)] for name, *values in figures]),
        "choices": PageTable(["Key", "Value"], prose.choices(optimum)),
        "designs": _designs(optimum),
        "wearers": _wearers(optimum),
    }


def overview(optimum: Optimum) -> Overview:
    keys = "; ".join(f"{key}: {value}" for key, value in prose.choices(optimum))
    findings = [prose.verdict(optimum), *[keys] * bool(keys), *prose.costs(optimum), *prose.failures(optimum)]
    return Overview(optimum.about["name"], prose.subject(optimum), prose.cautions(optimum), findings)


def write_report(optimum: Optimum, folder: Path) -> None:
    """Writes `front.png` and `report.html`."""
    write_page(
        "search/report.html",
        folder / "report.html",
        title=optimum.about["name"],
        subtitle=prose.subject(optimum),
        synthetic=any(data["synthetic"] for data in optimum.about["data"]),
        about=optimum.about,
        verdict=prose.verdict(optimum),
        costs=prose.costs(optimum),
        failures=prose.failures(optimum),
        cautions=prose.cautions(optimum),
        front=published(charts(optimum), folder)["front"],
        file=scenario_file(optimum.about),
        scenario=optimum.scenario_yaml,
        **main_tables(optimum),
    )


def _designs(optimum: Optimum) -> PageTable:
    """The front, and with one objective the runners-up too."""
    about, trials = optimum.about, optimum.trials
    criteria = {prose.column(optimum, each): each for each in (*about["objectives"], *about["requirements"])}
    measures = {column: prose.measure(optimum, each) for column, each in criteria.items()}
    is_single = len(about["objectives"]) == 1
    listed = trials[trials["status"].isin(["feasible", "confirmed"]) if is_single else trials["front"]]
    listed = listed.sort_values(next(iter(criteria)), ascending=about["objectives"][0]["sign"] < 0)
    switches = [key for key in about["keys"] if key.endswith(".worn")]
    keys = [key for key in about["keys"] if key not in switches]
    rows = [
        [
            number(row["trial"]),
            row["status"],
            *(number(row[column], measure.value) for column, measure in measures.items()),
            *([", ".join(key.split(".")[1] for key in switches if row[key] == "true")] if switches else []),
            *(row[key] for key in keys),
        ]
        for row in listed.head(_RUNNERS_UP if is_single else _MOST_ROWS).to_dict("records")
    ]
    titles = [measure.title for measure in measures.values()] + ["Worn"] * bool(switches)
    return PageTable(["Trial", "Status", *titles, *(key.replace(".", ".\u200b") for key in keys)], rows)


def _wearers(optimum: Optimum) -> PageTable:
    requirements = optimum.about["requirements"]
    measures = [prose.measure(optimum, each) for each in requirements]
    rows: list[list[NumberCell | str]] = [
        [
            str(wearer),
            *(
                NumberCell(
                    f"{'' if row['meets'] else '(short) '}{measure.value(row['value'])}",
                    shade=0.1 * (not row["meets"]),
                )
                for measure, row in zip(measures, own.to_dict("records"), strict=True)
            ),
        ]
        for wearer, own in optimum.wearers.groupby("wearer", sort=False)
        if wearer
    ]
    return PageTable(["Wearer", *(each["title"] for each in requirements)], rows)


VIEW = View(charts, main_tables, overview, write_report)
