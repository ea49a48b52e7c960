"""Figures for a paper: their size, the user's style, and the user's axes."""

import re
from dataclasses import replace
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text
from typer.testing import CliRunner

import wearsim
from wearsim.api.plots import read
from wearsim.cli.commands import app
from wearsim.reports import images
from wearsim.reports.drawing.labels import name_points
from wearsim.reports.palette import BLUE
from wearsim.reports.paper import plots as paper

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

STORED = Path(__file__).parents[1] / "formats/v1"


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


@pytest.mark.parametrize("folder", ["run", "study", "evaluation"])
def test_every_stored_plot_is_legible_in_one_column(folder, legible):
    result = read(STORED / folder)
    for kind in result.plot_kinds:
        figure = result.plot(kind, columns=1, title=False)
        assert figure.get_figwidth() == 3.5
        assert not any("synthetic" in text or "recordings" in text for text in legible(figure))


def test_a_pdf_has_the_width_asked_for_and_no_type_3_font(eventful):
    pdf = images.image(eventful.plot(panel="cost", width="84 mm"), "pdf")
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) == pytest.approx(84 / 25.4 * 72)
    assert b"/Type3" not in pdf


def test_many_long_activities_are_all_named_in_one_column(evaluation, legible):
    names = [f"exercising on a cross trainer, variant {number}" for number in range(19)]
    pairs = pd.MultiIndex.from_product([[0], names, names], names=["missing", "truth", "answer"])
    crowded = replace(evaluation, confusion=pairs.to_frame(index=False).assign(count=np.eye(19).ravel()))
    texts = legible(crowded.plot("confusion", columns=1))
    assert [text.split(".")[0] for text in texts if "exercis" in text] == [str(n) for n in range(1, 20)]


def test_a_plot_follows_the_users_style_and_leaves_it_alone(eventful, legible):
    style = {
        "font.size": 10,  # matplotlib's default, and not wearsim's
        "font.family": "serif",
        "axes.prop_cycle": mpl.cycler(color=["#112233", "#445566"]),
        "axes.formatter.use_mathtext": True,
    }
    before = mpl.rcParams.copy()
    with mpl.rc_context(style):
        figure = eventful.plot("learning", columns=1)
    assert mpl.rcParams.copy() == before
    legible(figure)  # outside the context
    for drawn, expected in (
        (figure, (10, "serif", "#112233")),
        (eventful.plot("learning"), (8, "sans-serif", BLUE)),
    ):
        (axes,) = drawn.axes
        label = axes.get_yticklabels()[-1]
        assert (label.get_size(), label.get_family()[0], to_hex(axes.lines[0].get_color())) == (
            *expected[:2],
            expected[2].lower(),
        )
    assert figure.axes[0].get_yticklabels()[0].get_parse_math()


def test_under_usetex_names_are_escaped_and_the_users_own_tex_is_not(eventful, renamed):
    result, escaped = renamed(eventful, {"torso": r"\bye_5%"}), r"\textbackslash{}bye\_5\%"
    with mpl.rc_context({"text.usetex": True}):
        figure = result.plot(panel="missing")
        (axes,) = figure.axes
        assert escaped in [label.get_text() for label in axes.get_yticklabels()]
        assert all(text.get_usetex() for text in figure.findobj(Text))
        assert axes.get_title("left") == r"\textbf{Missing, and why}"

        own = (axes := Figure().subplots()).text(0, 0, r"$\alpha$")
        result.plot(panel="batteries", ax=axes)
        assert escaped in axes.get_legend_handles_labels()[1]
        assert (own.get_text(), axes.get_ylabel()) == (r"$\alpha$", r"Charge (\%)")


def test_the_command_says_when_tex_fails(tmp_path):
    (style := tmp_path / "mine.mplstyle").write_text("text.usetex: True\ntext.latex.preamble: \\nonsense")
    with pytest.raises(wearsim.InputError, match=r"TeX failed: (Undefined control|.*could not be found)"):
        command("plot", STORED / "evaluation", "--style", style, "--out", tmp_path / "a.pdf")
    assert not (tmp_path / "a.pdf").exists()


def test_a_saved_report_ignores_the_users_style(evaluation, tmp_path):
    evaluation.save(tmp_path / "plain")
    with mpl.rc_context({"font.size": 30, "axes.grid": True, "savefig.dpi": 20}):
        evaluation.save(tmp_path / "styled")
    assert (tmp_path / "plain/accuracy.png").read_bytes() == (tmp_path / "styled/accuracy.png").read_bytes()


def test_panels_go_on_the_users_axes_and_names_stay_text(eventful, evaluation, renamed, legible):
    name, figure = "_$x^$", Figure(figsize=(9, 6), layout="constrained")
    FigureCanvasAgg(figure)
    strips, batteries, matrix, spare = figure.subplots(2, 2).flat
    result = renamed(eventful, {"torso": name})
    assert result.plot(panel="missing", ax=strips) is strips
    result.plot(panel=3, ax=batteries, title=False)
    renamed(evaluation, {"walking": name}).plot("confusion", ax=matrix)
    texts = legible(figure)
    assert texts.count(name) == 4
    assert "Missing, and why" in texts
    assert "Batteries" not in texts
    assert (len(figure.axes), tuple(figure.get_size_inches()), spare.has_data()) == (4, (9, 6), False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "qso"}, "did you mean 'qos'"),
        ({"panel": "battery"}, "did you mean 'batteries'"),
        ({"columns": 3}, "must be 1 or 2"),
        ({"width": "84"}, "such as '84 mm'"),
        ({"width": 84}, "to 40 in, not 84 in"),
        ({"columns": 1, "width": 3}, "not both"),
        ({"ax": [1, 2]}, "one matplotlib Axes"),
    ],
)
def test_bad_options_are_refused(eventful, options, message):
    with pytest.raises(wearsim.InputError, match=message):
        eventful.plot(**options)


def test_the_command_draws_all_of_an_evaluation_in_a_style(tmp_path):
    (style := tmp_path / "mine.mplstyle").write_text("svg.fonttype: none\nfont.size: 7")
    assert command("plot", STORED / "evaluation", "--list").startswith(
        "accuracy: accuracy, energy\nconfusion: 0_"
    )
    options = "--kind", "all", "--columns", 2, "--no-title", "--style", style, "--out", tmp_path / "a.svg"
    command("plot", STORED / "evaluation", *options)
    assert sorted(path.name for path in tmp_path.glob("*.svg")) == ["a-accuracy.svg", "a-confusion.svg"]
    svg = (tmp_path / "a-accuracy.svg").read_text(encoding="utf-8")
    assert 'width="515.52pt"' in svg
    assert re.search(r"7px[^>]*>Missing nodes<", svg)
    assert "Accuracy with nodes missing" not in svg
    with pytest.raises(wearsim.InputError, match="did you mean 'ggplot'"):
        command("plot", STORED / "run", "--style", "gplot")
    with pytest.raises(wearsim.InputError, match="one by one"):
        command("plot", STORED / "run", STORED / "evaluation")


def test_results_together_offer_only_the_plots_that_each_has():
    assert command("plot", STORED / "run", STORED / "study", "--list") == "qos: all\n"
    with pytest.raises(wearsim.InputError, match="needs experts in every result"):
        wearsim.plot([STORED / "run", STORED / "study"], "learning")


def test_evaluations_share_a_plot_under_the_names_given(evaluation):
    (axes,) = wearsim.plot({"mine": evaluation, "stored": STORED / "evaluation"}).axes
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["mine", "stored"]
    assert axes.lines[0].get_ydata() == pytest.approx(100 * evaluation.by_missing["accuracy"])


def test_a_reproductions_plot_is_drawn_again_from_its_folder(tmp_path, legible):
    lines = pd.DataFrame({"CAL": [50.0, 80], "RAL": [50, np.nan]}, index=[0, 10])
    bars = pd.DataFrame({"CAL": [1e-6, 1e-3]}, index=["first", "second"])
    panels = [
        paper.PaperPanel("", "x", "y", lines, lines / 10, ("top", 90)),
        paper.PaperPanel("", "", "y", bars, log_unit="J"),
    ]
    paper.write_plots({"figure-4": paper.Plot("Title", "subtitle", panels)}, tmp_path)
    figure = wearsim.plot(tmp_path, "figure-4", columns=1)
    assert {"CAL", "RAL", "top", "second", "1 mJ"} <= set(legible(figure))
    assert figure.axes[0].lines[0].get_xydata().tolist() == [[0, 50], [10, 80]]


def test_the_names_of_close_points_lie_nearest_their_own():
    axes = Figure(figsize=(4, 3)).subplots()
    axes.set(xlim=(0, 1), ylim=(0, 1))
    name_points(axes, [(0.98, 0.5), (0.98, 0.53)], ["lower", "upper"])
    lower, upper = (text.get_window_extent().intervaly.mean() for text in axes.texts)
    assert lower < upper
