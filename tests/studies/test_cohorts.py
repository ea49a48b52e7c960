import pytest

import wearsim
from wearsim.scenario.problem import Prices
from wearsim.studies.search.parts import with_labels

CLINIC = {
    "cohort.size": 6,
    "data.wearer": "s1",
    "duration": "4 h",
    "learning": {"threshold": 0, "batch": 5, "budget": {"queries": 5}},
    "learning.experts.clinician.latency": "2 min",
}


def test_more_clinicians_shorten_a_cohorts_wait(study):
    wait = "queries.experts.clinician.queue.mean_wait_s"
    keys = {"set": CLINIC, "vary": {"learning.experts.clinician.capacity": [1, 3]}, "figures": [wait]}
    waits = study(keys | {"replications": 2}).comparison[wait]
    assert waits.tolist() == pytest.approx([120 * (30 - 1) / 2, 120 * (10 - 1) / 2], abs=5)


def test_a_study_over_wearers_shows_each_and_the_worst(study, tmp_path):
    result = study({"wearers": ["s2", "s1"], "vary": {"policy.sense_every": [1, 8]}}, out=tmp_path / "out")
    table = result.by_wearer("qos")
    assert table.columns.tolist() == ["s2", "s1"]
    assert table.mean(axis=1).tolist() == pytest.approx(result.comparison["qos"].tolist())
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert page.count(f">{table.loc[1].min():.1%}<") == 2


def test_a_key_that_the_cohort_draws_cannot_be_varied(study):
    cohort = {"size": 2, "vary": {"nodes.all.battery.capacity": ["4 mAh", "8 mAh"]}}
    with pytest.raises(wearsim.InputError, match=r"no effect, since cohort\.vary draws"):
        study({"set": {"cohort": cohort}, "vary": {"nodes.all.battery": ["5 mAh", "50 mAh"]}})


def test_a_stored_study_of_cohort_sizes_says_so_and_runs_again(study, tmp_path, capsys):
    keys = {"set": {"data.wearer": "s1", "duration": "1 h"}, "vary": {"cohort.size": [2, 3]}}
    study(keys | {"replications": 1}, out=tmp_path)
    assert wearsim.read_study(tmp_path).rerun(2).summary["cohort"]["size"] == 3
    assert "differs" not in capsys.readouterr().err
    assert "cohorts of 2 to 3" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_cohorts_price_is_for_one_wearer():
    figures = {"queries.cost": 200, "queries.answered": 20, "parts_price": 30, "cohort.size": 4}
    assert with_labels(figures, Prices())["price"] == 30 + 50


def test_an_endless_life_meets_a_goal(study):
    key = "nodes.all.harvest.0.power"
    keys = {"set": {"nodes.all.harvest": {"kind": "constant", "power": "0 W"}}, "vary": {key: ["0 W", "1 W"]}}
    result = study(keys | {"goal": {"smallest": key, "figure": "node_life_s", "at_least": "200 d"}})
    assert result.goal.query("answer")[key].tolist() == ["1 W"]
