"""Tables as LaTeX and Markdown, and results in a notebook."""

import shutil
import subprocess
from html import unescape
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

import wearsim
from wearsim.cli.commands import app
from wearsim.progress import track
from wearsim.reports.study.measures import Measure

STORED = Path(__file__).parents[1] / "formats/v1"
AWKWARD = r"[a_b] | *50%* & $x^2$ \input{#} <b>`~--"


def test_a_runs_table_has_its_intervals(eventful):
    summary = eventful.summary
    row = f"QoS & {summary['qos']:.1%} & {summary['qos_low']:.1%} to {summary['qos_high']:.1%} \\\\"
    assert row.replace("%", r"\%") in eventful.table().to_latex().splitlines()


def test_the_command_prints_stored_tables():
    study = wearsim.read_study(STORED / "study")
    printed = CliRunner().invoke(app, ["table", str(STORED / "study"), "--format", "latex"]).output
    assert printed.count(r"\\") == 1 + len(study.comparison)
    assert r"$\pm$" in printed
    assert study.table(figures=["qos"]).to_markdown().splitlines()[0].count("(") == 1
    with pytest.raises(wearsim.InputError, match="choose from means, differences"):
        study.table("ledger")
    for result in (wearsim.read_result(STORED / "run"), wearsim.read_evaluation(STORED / "evaluation")):
        assert not any("nan" in result.table(kind).to_markdown() for kind in result.table_kinds)


def test_an_interval_that_stops_at_the_top_is_not_understated():
    row = {"qos": 0.98, "qos_low": 0.93, "qos_high": 1.0}
    assert Measure("qos", "QoS", "max", "%", 0.01).estimate(row, "qos") == "98.0 ± 5.0"


def test_a_name_stays_text_in_markdown(eventful, renamed):
    text = renamed(eventful, {"torso": AWKWARD + "\nmore"}).table("energy").to_markdown()
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    assert f">{AWKWARD} more</td>" in unescape(html)
    assert html.count("<tr>") == 1 + len(eventful.summary["devices"])
    assert "<b>" not in html


def test_a_name_stays_text_in_latex(eventful, renamed, tmp_path):
    text = renamed(eventful, {"right_arm": AWKWARD}).table("energy").to_latex()
    assert r"{[}a\_b] \textbar{} {*}50\%{*} \& \$x\textasciicircum{}2\$ \textbackslash{}input\{\#\}" in text
    if shutil.which("pdflatex"):
        document = (
            rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{text}\end{{document}}"
        )
        (tmp_path / "a.tex").write_text(document, encoding="utf-8")
        subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True, check=True)


def test_results_show_their_figures_in_a_notebook(eventful, evaluation, renamed):
    html = renamed(eventful, {"walking": "<i>", "right_arm": "<i>"})._repr_html_()
    assert f">{eventful.summary['qos']:.1%}<" in html
    assert "&lt;i&gt;" in html
    assert "<i>" not in html
    assert f">{evaluation.summary['accuracy']:.1%}<" in evaluation._repr_html_()
    assert "±" in wearsim.read_study(STORED / "study")._repr_html_()


def test_progress_in_a_notebook_needs_no_widgets_and_is_no_warning(monkeypatch, capsys):
    monkeypatch.setattr("rich.console._is_jupyter", lambda: True)
    assert list(track(range(3), "Training")) == [0, 1, 2]
    assert tuple(capsys.readouterr()) == ("Training\rTraining: done\n", "")
