import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wearsim
from wearsim.reports import words
from wearsim.reports.images import data_uri

pytestmark = [pytest.mark.filterwarnings(f"error::{kind}") for kind in ("UserWarning", "RuntimeWarning")]

AWKWARD = {
    "torso": "_hidden $x_$",
    "right_arm": '<script>"手首',
    "clinician": "=1+1 <b>",
    "walking": "</td>$\\frac$" + "long" * 100,
}


def test_the_report_gives_the_runs_figures(eventful, report, tmp_path):
    page, summary = report(eventful), eventful.summary
    ends = f"{summary['qos_low']:.1%} to {summary['qos_high']:.1%}"
    assert f"{100 * summary['qos']:.1f}% ({ends}) of windows got the right answer" in page.text
    assert "Synthetic data" in page.text
    assert "measured power × modelled run time" in page.text
    assert eventful.scenario_yaml in page.text

    def points(table):
        return sum(float(row["Points of QoS lost"].lstrip("<")) for row in page.rows(table))

    lost = summary["lost"]
    assert points("losses") == pytest.approx(100 * (1 - summary["qos"]), abs=0.05)
    assert points("absences") == pytest.approx(100 * (lost["imputed"] + lost["too_few_nodes"]), abs=0.05)
    absences = {(row["Device"], row["Why it was missing"]): row for row in page.rows("absences")}
    assert absences["torso", "dropout"]["Share of the time"] == "8.3%"  # two hours of the day
    assert {row["Device"]: row["Projected life"] for row in page.rows("energy")} == {
        name: words.duration(device["projected_life_s"]) for name, device in summary["devices"].items()
    }
    assert [row["Accuracy"] for row in page.rows("activities")] == [
        words.percent(accuracy) for accuracy in eventful.activities["accuracy"]
    ]
    (expert,), (change,) = page.rows("experts"), page.rows("changes")
    assert (float(expert["Cost"]), expert["Answers right"]) == (7 * int(expert["Answered"]), "100.0%")
    assert change["When"] == "Mon 16:00 (day 1)"
    assert [row["Kind"] for row in page.rows("hardware")] == eventful.figures["kind"].tolist()

    links = [value for _, found in page.elements for name, value in found.items() if name in ("src", "href")]
    assert links == ["data:,", data_uri((tmp_path / "qos.png").read_bytes())]


def test_recordings_are_not_called_synthetic(eventful, report):
    data = eventful.summary["data"] | {"synthetic": False, "source": "dsads", "credit": "Recorded by someone"}
    page = report(replace(eventful, summary=eventful.summary | {"data": data}))
    assert "Recorded by someone" in page.text
    assert "Synthetic data" not in page.text


def test_users_text_stays_text_in_a_run(eventful, renamed, report, legible):
    result = renamed(eventful, AWKWARD)
    page = report(result)
    assert all(name in page.text for name in AWKWARD.values())
    assert [tag for tag, _ in page.elements].count("script") == 1
    assert legible(result.plot()).count(AWKWARD["torso"]) == 2  # its strip and its battery


def test_users_text_stays_text_in_an_evaluation(evaluation, renamed, report, legible):
    result = renamed(evaluation, AWKWARD)
    assert AWKWARD["right_arm"] in [row["Missing nodes"] for row in report(result).rows("by-set")]
    assert any(text.startswith("</td>$\\frac$") for text in legible(result.plot("confusion")))


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"duration": "1 s"}, "No window was scored"),
        ({"stop": "first_empty", "nodes.all.battery.initial": "0 %"}, "No window was scored"),
        ({"duration": "1 h", "nodes.all.battery.initial": "0 %"}, "Too few nodes100.00"),
        ({"duration": "1 h", "gateway.battery.initial": "0 %"}, "Gateway off100.00"),
    ],
)
def test_a_run_with_no_answer_has_a_report(small, report, legible, overrides, expected):
    result = wearsim.run(small(overrides | {"learning.experts.nurse": {"kind": "perfect"}}))
    page = report(result)
    assert expected in page.text
    assert "Accuracy- of the answers" in page.text
    assert not re.search(r"\b(nan|None)\b", page.text.replace(result.scenario_yaml, ""))
    legible(result.plot())


def test_the_evaluation_report_gives_its_figures(evaluation, report, legible, tmp_path):
    page = report(evaluation)
    assert [(row["Mean accuracy"], row["Imputing"]) for row in page.rows("by-missing")] == [
        (words.percent(row.accuracy), words.scaled(row.impute_j, "J"))
        for row in evaluation.by_missing.itertuples()
    ]
    assert {row["Missing nodes"] for row in page.rows("by-set")} == {"none", "torso", "right_arm"}
    assert words.scaled(evaluation.summary["model"]["classifier_bytes"], "B") in page.text
    assert all((tmp_path / name).exists() for name in set(evaluation.FILES) - {"wearers.png"})
    assert any("synthetic" in text for text in legible(evaluation.plot()))


def test_an_evaluation_says_that_a_node_was_faulty(small, report):
    faulty = wearsim.evaluate(small({"nodes.torso.faults": ["stuck"]}))
    assert "Faults in every window: torso: stuck." in report(faulty).text


def test_an_evaluation_with_no_imputer_shows_no_accuracy(small, report, legible):
    evaluation = wearsim.evaluate(small({"gateway.imputer": "none"}))
    assert report(evaluation).rows("by-missing")[1]["Mean accuracy"] == words.NONE
    assert "no answer" in legible(evaluation.plot())


def test_a_studys_plots_are_legible(legible):
    study = wearsim.read_study(Path(__file__).parents[1] / "formats/v1/study")
    for kind in {"qos", "differences", "effects", "heat"} & set(study.plot_kinds):
        assert any("synthetic" in text for text in legible(study.plot(kind)))


def test_thousands_of_sets_make_a_small_page(evaluation, report, tmp_path):
    many = pd.concat([evaluation.by_set] * 1365, ignore_index=True)
    assert len(report(replace(evaluation, by_set=many)).rows("by-set")) == 4095
    assert (tmp_path / "report.html").stat().st_size < 5e6


# Stands in for a reader, and leaves what it saw in the page.
_READER = """<script>
addEventListener("load", () => {
  const table = document.getElementById("activities");
  const sorted = () => {
    table.querySelectorAll("th button")[3].click();
    return [...table.tBodies[0].rows].map((row) => row.cells[3].textContent);
  };
  document.body.textContent = JSON.stringify({
    up: sorted(),
    down: sorted(),
    drawn: document.images[0].naturalWidth > 0,
    fetched: performance.getEntriesByType("resource").length,
    too_wide: document.documentElement.scrollWidth > innerWidth,
  });
});
</script></body>"""


def test_the_report_works_in_a_browser(eventful, renamed, report, tmp_path):
    if not (browser := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on PATH")
    result = renamed(eventful, AWKWARD)
    report(replace(result, activities=result.activities.head(4).assign(accuracy=[0.5, np.nan, 1, 0.09])))
    path = tmp_path / "report.html"
    path.write_text(path.read_text(encoding="utf-8").replace("</body>", _READER), encoding="utf-8")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [browser, *flags, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", path.as_uri()]
    shown = subprocess.run(command, capture_output=True, check=True, encoding="utf-8", timeout=120).stdout
    assert json.loads(re.search(r"<body>(.*?)</body>", shown, re.DOTALL)[1]) == {
        "up": ["9.0%", "50.0%", "100.0%", "-"],
        "down": ["100.0%", "50.0%", "9.0%", "-"],
        "drawn": True,
        "fetched": 0,
        "too_wide": False,
    }
