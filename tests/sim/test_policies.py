import pytest
from support import NODES, STEP, run


def asleep(result):
    return [result.summary["devices"][node]["missing"].get("asleep", 0) for node in NODES]


def sensing(result, node="torso"):
    return result.summary["devices"][node]["used_j"]["sensing"]


def test_a_subset_is_the_same_as_the_other_nodes_being_away():
    subset = run(policy={"kind": "subset", "nodes": ["torso", "left_leg"]})
    assert asleep(subset) == [0, 1, 0]
    assert subset.summary["qos"] == run({"nodes.right_arm.battery.initial": 0}).summary["qos"]
    assert sensing(subset, "right_arm") == 0 < subset.summary["devices"]["right_arm"]["used_j"]["radio"]


def test_rotation_shares_the_load():
    result = run(policy={"kind": "rotate", "awake": 1, "turn": "10 min"})
    assert asleep(result) == pytest.approx([2 / 3] * 3)
    assert sensing(result) == pytest.approx(sensing(run()) / 3)


def test_a_held_answer_is_stale_for_half_the_gap_after_each_change_of_activity():
    every, bout = 5, 120
    overrides = {
        "duration": "3 d",
        "routine.bout": f"{bout} s",
        "gateway.battery": "2 Ah",
        "data.split": "random",
    }
    always, held = run(overrides), run(overrides | {"policy.sense_every": every})
    assert sensing(held) == pytest.approx(sensing(always) / every)
    assert held.summary["availability"] == 1
    stale = (every - 1) / 2 * STEP / bout
    assert held.summary["lost"]["held_answer"] == pytest.approx(stale * always.summary["qos"], rel=0.12)


def test_shedding_spares_low_nodes_but_keeps_the_fullest():
    batteries = {"nodes.all.battery": "40 J", "nodes.torso.battery": "10 J"}
    result = run(batteries | {"link.fading": False}, policy={"kind": "shed", "below": "70 %", "keep": 1})
    charge = result.series.set_index("end_s")
    assert charge.loc[7200, "charge.torso"] == pytest.approx(0.66, abs=0.04)
    assert result.summary["first_node_empty_s"] is None
    assert result.summary["availability"] == 1
    half_an_hour = 1 - charge.loc[1800, "charge.left_leg"]  # for which the ranking holds
    assert abs(charge["charge.right_arm"].iloc[-1] - charge["charge.left_leg"].iloc[-1]) <= half_an_hour


def test_more_nodes_wake_as_more_confidence_is_demanded():
    def awake(confidence):
        return 3 - sum(asleep(run(policy={"kind": "wake_when_unsure", "awake": 1, "confidence": confidence})))

    assert awake(0) == pytest.approx(1)
    assert 1.05 < awake(0.6) < awake(0.9) < awake(1)
    assert awake(1) == pytest.approx(3, abs=0.01)


def test_rotation_goes_on_when_sensing_is_rarer_than_turns():
    result = run(policy={"kind": "rotate", "awake": 1, "turn": "1 min", "sense_every": 45})
    assert {sensing(result, node) for node in NODES} == {sensing(result)}
