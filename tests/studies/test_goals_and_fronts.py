"""A goal over wearers, and a front with varied keys and requirements, on runs that follow a formula."""

from itertools import combinations

import pytest
from matplotlib.text import Text
from support import NODES

import wearsim
from wearsim.cli.studies import _describe
from wearsim.reports.study import prose

KEY = "link.retries"


@pytest.fixture(autouse=True)
def _by_formula(monkeypatch):
    def simulate(scenario, _):
        qos = min(0.5 + scenario.link.retries / 20, 0.7 if scenario.data.wearer == "s2" else 1)
        figures = {"qos": qos, "lost.classifier": 1 - qos, "duration_s": 1}
        return {"figures": figures, "series": {}, "width_s": 0}

    monkeypatch.setattr("wearsim.studies.worker._simulate", simulate)


def test_a_goal_shows_all_runs_and_names_those_whom_nothing_serves(study):
    goal = {"smallest": KEY, "figure": "qos", "at_least": "90 %", "share": "30 %"}
    keys = {"vary": {KEY: [2, 10]}, "wearers": ["s1", "s2"], "figures": ["qos"]}
    result = study(keys | {"goal": goal})
    assert result.goal[["estimate", "worst", "failing"]].to_numpy().tolist() == [
        [0.5, 0, "s2"],
        [0, 0, "s1, s2"],
    ]
    assert "wearers: s2 (30.0% of windows are lost to 'classifier'" in prose.answers(result)[1]
    assert [50, 0] in [list(line.get_ydata()) for line in result.plot("goal").axes[0].lines]


def test_a_front_takes_a_varied_key_and_requirements(study):
    keys = {
        "vary": {KEY: list(range(14)), "link.loss": ["0 %", "1 %"]},
        "figures": ["qos"],
        "replications": 1,
    }
    require = {"qos": {"at_least": "70 %"}, "link.loss": {"at_most": "0.5 %"}}
    result = study(keys | {"pareto": ["qos", KEY], "require": require})
    assert result.comparison.query("pareto")[f"{KEY}_value"].tolist() == list(range(4, 11))
    (axes,) = result.plot("front").axes
    axes.figure.draw_without_rendering()
    boxes = [Text.get_window_extent(text) for text in axes.texts]
    assert len(boxes) == 7
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    with pytest.raises(wearsim.InputError, match="needs 'pareto'"):
        study(keys | {"require": require})


def test_the_terminal_shows_every_figure_and_says_what_widens_an_interval(study):
    figures = [
        "duration_s",
        "qos",
        "lost.classifier",
        *(f"devices.{node}.projected_life_s" for node in NODES),
    ]
    printed = "\n".join(_describe(study({"vary": {KEY: [2, 10]}, "figures": figures})))
    headings = [line for line in printed.splitlines() if line.startswith("design")]
    assert len(headings) > 1
    assert f"Designs are named by {KEY}" in printed
    assert [" ".join(headings).split().count(figure) for figure in figures] == [1] * len(figures)
    assert "means of qos also hold how far so few recordings may mislead" in printed
    assert "recordings" not in prose.coverage(study({"figures": ["lost.classifier"]}))
