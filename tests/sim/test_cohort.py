import math

import numpy as np
import pandas as pd
import pytest
from support import run, scenario

import wearsim
from wearsim.errors import InputError
from wearsim.reports import words
from wearsim.reports.run.findings import findings
from wearsim.results.cohorts import cohort_summary
from wearsim.results.metrics import of_summary
from wearsim.scenario.members import member
from wearsim.units import quantity

LEARNING = {
    "learning": {"threshold": 0, "batch": 5, "budget": {"queries": 10}},
    "learning.experts.clinician": {"cost": 10, "latency": {"mean": "10 min"}},
    "nodes.all.dropouts": {"kind": "random", "mean_up": "2 h", "mean_down": "10 min"},
}
ONE_PERSON = {"data.wearer": "s3"}


def test_a_cohort_of_one_is_a_single_run():
    single, cohort = run(LEARNING | ONE_PERSON), run(LEARNING | ONE_PERSON, cohort=1)
    assert {key: cohort.summary[key] for key in single.summary} == single.summary
    pd.testing.assert_frame_equal(cohort.queries, single.queries)


def test_with_experts_to_spare_each_member_is_their_own_single_run():
    spare = LEARNING | {"learning.experts.clinician.capacity": 50}
    wearers = run(spare, cohort=4).wearers
    assert wearers["person"].tolist() == ["s3", "s1", "s2", "s3"]
    assert wearers["qos"].nunique() == 4
    for own in wearers.itertuples():
        single = run(spare | {"data.wearer": own.person}, seed=own.seed).summary
        assert (single["qos"], single["queries"]["cost"]) == (own.qos, own.cost)


def test_a_shared_expert_works_through_everyones_queries_in_turn():
    fixed = (
        LEARNING | ONE_PERSON | {"learning.experts.clinician.latency": "5 min", "learning.budget.queries": 5}
    )
    result = run(fixed, cohort=6)
    queue = result.summary["queries"]["experts"]["clinician"]["queue"]
    assert queue["mean_wait_s"] == pytest.approx(300 * (30 - 1) / 2, abs=5)
    assert queue["load"] == pytest.approx(30 * 300 / (6 * 3600))
    assert result.summary["queries"]["cost"] == 300


def test_serving_by_gain_changes_who_waits_and_not_the_work():
    fixed = (
        LEARNING | ONE_PERSON | {"learning.experts.clinician.latency": "5 min", "learning.budget.queries": 5}
    )
    first, gain = (run(fixed, cohort={"size": 4, "queue": queue}).queries for queue in ("first_come", "gain"))
    assert sorted(first["answered_s"]) == pytest.approx(sorted(gain["answered_s"]))
    assert first["answered_s"].tolist() != gain["answered_s"].tolist()


def test_wearers_enrol_over_time_and_any_one_can_be_had_in_full():
    cohort = {"size": 3, "enrol_over": "3 h"}
    result = run(ONE_PERSON, cohort=cohort)
    assert result.wearers["enrolled_s"].tolist() == pytest.approx([0, 3600, 7200], abs=600)
    assert result.series["wearers"].unique().tolist() == [1, 2, 3]
    assert run(ONE_PERSON, cohort=cohort | {"focus": 3}).summary["qos"] == result.wearers["qos"][2]


def test_a_setting_varies_between_wearers_and_acts():
    vary = {"nodes.all.battery.capacity": {"between": ["2 J", "8 J"]}}
    wearers = run(ONE_PERSON, cohort={"size": 5, "vary": vary}).wearers
    joules = wearers["nodes.all.battery.capacity"].str.removesuffix(" J").astype(float)
    assert joules.between(2, 8).all()
    assert np.ptp(joules) > 1
    assert np.std(np.log(wearers["first_node_empty_s"] / joules)) < 0.01


def test_more_copies_of_the_same_people_do_not_narrow_the_interval():
    few, many = (run(cohort=size, duration="2 h").summary for size in (3, 12))
    assert (few["cohort"]["people"], many["cohort"]["people"]) == (3, 3)
    assert many["qos_high"] - many["qos_low"] > 0.7 * (few["qos_high"] - few["qos_low"]) > 0


def test_a_cohort_is_stored_and_reported(tmp_path):
    result = run(LEARNING, cohort=4)
    result.save(tmp_path / "out")
    pd.testing.assert_frame_equal(
        wearsim.read_result(tmp_path / "out").wearers, result.wearers, check_dtype=False
    )
    assert "4 wearers from 3 recorded" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_a_cohorts_figures_follow_from_its_members():
    """They enrol late and differ in their batteries, so means of their parts would mislead."""
    keys = {"nodes.torso.faults": "stuck", "timeline": {"at": "1 h", "remove": "left_leg"}}
    cohort = {"size": 3, "enrol_over": "3 h", "vary": {"nodes.all.battery": {"between": ["4 J", "40 J"]}}}
    whole = run(keys, cohort=cohort).summary
    members = [of_summary(run(keys, cohort=cohort | {"focus": number}).summary) for number in (1, 2, 3)]
    figures, each = of_summary(whole), pd.DataFrame(members)
    for name in ("devices.torso.faults.detected", "devices.torso.mean_power_w", "changes.0.recovered"):
        assert figures[name] == pytest.approx(each[name].mean())
    for name in ("node_life_s", "first_node_empty_s"):
        assert figures[name] == each[name].min()
    for name in ("activities.walking.distinct_windows", "activities.walking.detected", "scored"):
        assert figures[name] == each[name].sum()


def test_a_cohort_has_not_recovered_while_any_wearer_has_not():
    recovered = run(timeline={"at": "1 h", "remove": "left_leg"}).summary
    recovered["changes"][0] |= {"recovery_s": 0, "recovery_queries": 0, "recovery_cost": 0}
    failed = recovered | {"changes": [recovered["changes"][0] | {"recovery_s": None}]}
    (change,) = cohort_summary([recovered] * 3 + [failed], 1, 0.9)["changes"]
    assert (change["recovery_s"], change["unrecovered_s"]) == (None, 5 * 3600 / 4)
    assert words.recovery(change) == "25.0% of the wearers did not recover"


def test_wearers_who_enrol_late_count_the_same_over_time():
    keys = ONE_PERSON | {"duration": "30 h", "timeline": {"at": "20 h", "remove": "torso"}}
    assert run(keys, cohort={"size": 2, "enrol_over": "30 h"}).presence["removed.torso"].iloc[-1] == 0.5


def test_a_node_keeps_its_own_value_of_a_key_that_is_drawn_for_all():
    keys = {"nodes.all.battery": "40 mAh", "nodes.torso.battery": "40 mAh"}
    settings = scenario(keys, cohort={"size": 2, "vary": {"nodes.all.battery.capacity": ["4 mAh"]}})
    for each in (settings, wearsim.load(settings.as_tree(), {"data.source": settings.data.source})):
        own = member(each, 1).scenario
        assert [str(own.node(name).battery.capacity) for name in ("torso", "left_leg")] == ["40 mAh", "4 mAh"]


def drawn(key, distribution):
    settings = scenario(cohort={"size": 60, "vary": {key: distribution}})
    return [member(settings, index).drawn[key] for index in range(60)]


def test_a_range_may_mix_units_or_cross_midnight():
    lengths = drawn("habits.taking_off.night", {"between": ["30 min", "2 h"]})
    assert np.percentile([quantity(each, "duration") / 60 for each in lengths], [0, 100]) == pytest.approx(
        [35, 115], abs=5
    )
    times = drawn("habits.taking_off.bedtime", {"between": ["23:00", "01:00"]})
    assert {time[:2] for time in times} - {"01"} == {"23", "00"}


def test_a_draw_that_the_setting_cannot_take_is_made_again():
    losses = drawn("link.loss", {"mean": "1 %", "sd": "5 %"})
    assert min(float(each.removesuffix(" %")) for each in losses) >= 0


@pytest.mark.parametrize(
    ("vary", "cause"),
    [
        ({"link.loss": {"between": ["-1 %", "50 %"]}}, "not between 0 and 100"),
        ({"gateway.buffer": {"between": [1, 9]}}, "add 'whole: true'"),
    ],
)
def test_a_range_that_the_setting_cannot_take_is_refused(vary, cause):
    with pytest.raises(InputError, match=cause):
        run(cohort={"size": 1, "vary": vary})


def test_what_the_cohort_shares_cannot_vary():
    with pytest.raises(InputError, match="shared by the whole cohort"):
        scenario(cohort={"size": 2, "vary": {"gateway.imputer": ["cam", "mean"]}})


LONG = {"duration": "200 d", "nodes.all.battery": "10 Wh", "gateway.charging": "00:00-24:00"}


def test_time_off_the_body_follows_the_habit():
    habit = {"nights": 0, "per_day": 2, "median": "10 min", "p90": "20 min"}
    summary = run(LONG | {"habits.taking_off": habit}).summary
    mean = 600 * math.exp((math.log(2) / 1.2816) ** 2 / 2)
    assert 1 - summary["adherence"] == pytest.approx(2 * mean / 86_400, rel=0.2)
    assert summary["availability"] == pytest.approx(summary["adherence"], abs=1e-3)


def test_only_worn_or_prescribed_hours_can_be_scored():
    habit = LONG | {"duration": "20 d", "habits.taking_off": True}
    every, worn, by_day = (
        run(habit | keys).summary
        for keys in ({}, {"scoring.only_worn": True}, {"scoring.hours": "11:00-21:00"})
    )
    assert every["availability"] < 0.7 < 0.85 < by_day["availability"] < 0.999 < worn["availability"]
    assert worn["adherence"] == every["adherence"] < by_day["adherence"]
    assert ["was not scored" in " ".join(findings(each)) for each in (every, worn)] == [False, True]


def test_a_gateway_that_is_left_behind_hears_no_node():
    summary = run(LONG | {"duration": "20 d", "habits.leaving_gateway": True}).summary
    torso = summary["devices"]["torso"]
    assert summary["availability"] == pytest.approx(torso["delivery_ratio"], abs=0.002)
    assert summary["availability"] < 0.99
    assert summary["adherence"] == 1


def test_the_wearer_forgets_to_charge_as_often_as_the_habit_says():
    events = run(LONG | {"nodes.torso.charging_habit": {"at": "12:00", "forgets": "30 %"}}).events
    starts = events.query("device == 'torso' and event == 'charging' and detail == 'start'")["time_s"]
    assert len(starts) == pytest.approx(140, abs=20)
    assert (np.mean(starts % 86_400), np.std(starts % 86_400)) == pytest.approx((12 * 3600, 2700), abs=600)


def test_charging_when_low_keeps_a_node_alive():
    habit = {"below": "50 %", "notices_every": "20 min", "forgets": 0}
    result = run({"nodes.torso": {"battery": "80 J", "charging_habit": habit}}, duration="5 d")
    assert result.summary["devices"]["torso"]["first_empty_s"] is None
    assert 0.3 < result.series["charge.torso"].min() < 0.55
