"""What a run's summary and tables say, in cases that can be worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest
from support import STEP, run, session_data, small_data

from wearsim import InputError

HOUR = 3600
STEADY = {"duration": "1 h", "link.fading": False}
# One round of four queries, which a clinician answers one after another.
ONE_ROUND = STEADY | {
    "duration": "3 h",
    "gateway.fault_detection": False,
    "learning": {
        "threshold": 0,
        "batch": 4,
        "budget": {"queries": 4},
        "experts": {"clinician": {"latency": "10 min", "cost": 7}},
    },
}


def test_projected_life_counts_only_the_charge_above_the_cutoff():
    node = run(STEADY | {"nodes.all.battery": {"capacity": "100 J", "cutoff": "25 %"}}).summary["devices"][
        "torso"
    ]
    assert node["projected_life_s"] == pytest.approx(75 / (sum(node["used_j"].values()) / HOUR), rel=1e-3)


def test_a_trace_of_several_rows_repeats_with_all_its_energy(tmp_path):
    (tmp_path / "sun.csv").write_text("time (min),power (uW)\n0,10\n2,50\n5,20\n10,0\n")
    harvest = {"kind": "trace", "path": tmp_path / "sun.csv", "repeat": True}
    result = run(STEADY | {"nodes.torso": {"harvest": harvest, "battery": {"initial": "50 %"}}})
    assert result.summary["devices"]["torso"]["harvested_j"] == pytest.approx(
        6 * (120 * 10e-6 + 180 * 50e-6 + 300 * 20e-6)
    )


def test_gaps_in_the_recording_count_against_uptime():
    data = session_data()
    present = data.present.copy()
    present[data.subject == 2, 0] = np.arange((data.subject == 2).sum()) % 4 > 0
    devices = run(STEADY | {"data.source": replace(data, present=present), "data.wearer": "s3"}).summary[
        "devices"
    ]
    assert (devices["torso"]["uptime"], devices["left_leg"]["uptime"]) == pytest.approx((0.75, 1), abs=0.002)


def test_the_tables_tell_who_was_missing_or_faulty_and_when():
    result = run(
        STEADY
        | {
            "nodes.torso.dropouts": {"kind": "once", "at": "10 min", "duration": "30 min"},
            "nodes.left_leg.dropouts": {"kind": "once", "at": "20 min", "duration": "10 min"},
            "nodes.right_arm.faults": {"kind": "stuck"},
            "gateway.fault_detection": False,
            "report.windows": True,
        }
    )
    dropouts = result.events[result.events["event"].str.contains("dropout")]
    assert dropouts["time_s"].tolist() == [600, 1200, 1800, 2400]
    assert result.windows.filter(like=".").mean().to_dict() == pytest.approx(
        {"present.torso": 1 / 2, "present.right_arm": 1, "present.left_leg": 5 / 6, "faulty.right_arm": 1}
    )
    assert result.presence.filter(regex="torso.*dropout|dropout.*torso").mean().item() == pytest.approx(1 / 2)


def test_a_wrong_answer_for_want_of_nodes_is_still_an_answer_in_the_series():
    result = run(STEADY | {"policy": {"kind": "subset", "nodes": ["left_leg"]}})
    assert result.summary["lost"]["imputed"] > 0
    assert (result.series["availability"] == 1).all()


def test_only_the_nodes_that_a_habit_names_are_taken_off():
    devices = run(STEADY | {"duration": "1 d", "habits.taking_off": {"nodes": ["torso"]}}).summary["devices"]
    assert devices["torso"]["uptime"] < 0.9
    assert devices["left_leg"]["uptime"] == 1


def test_the_waits_the_backlog_and_the_cost_of_one_round():
    result = run(ONE_ROUND)
    queue = result.summary["queries"]["experts"]["clinician"]["queue"]
    # They wait 0, 10, 20 and 30 min, and the 95th percentile lies 85% of the way between the last two.
    assert queue == pytest.approx(
        {
            "load": 40 / 180,
            "most_waiting": 3,
            "waiting": 0,
            "mean_wait_s": 900,
            "p95_wait_s": 1200 + 0.85 * 600,
        }
    )
    assert result.checkpoints[["labels", "queries", "cost"]].iloc[-1].tolist() == [4, 4, 28]
    assert result.summary["queries"]["refits"] == 1


def test_a_round_of_uploads_pays_for_one_promotion_and_one_tail():
    upload = {"power": "1 W", "bytes_per_second": 1152, "promotion_power": "2 W", "tail_power": "0.5 W"}
    result = run(ONE_ROUND | {"gateway.upload": upload | {"promotion": "3 s", "tail": "10 s"}})
    sending = 4 * (9 * 64 * 2) / 1152
    assert result.summary["devices"]["gateway"]["used_j"]["upload"] == pytest.approx(
        2 * 3 + sending + 0.5 * 10
    )


def test_a_change_that_costs_no_accuracy_is_recovered_from_at_once():
    unturned = {"at": "30 min", "turn": {"node": "torso", "angle": "360 deg"}}
    (change,) = run(STEADY | {"timeline": [unturned]}).summary["changes"]
    assert change["accuracy_after"] == change["accuracy_before"]
    assert (change["recovery_s"], change["recovery_cost"]) == (0, 0)


def test_a_loss_that_nothing_makes_up_for_is_never_recovered_from():
    timeline = [
        {"at": "20 min", "remove": ["torso", "right_arm"]},
        {"at": "40 min", "add": ["torso", "right_arm"]},
    ]
    removed, added = run(STEADY | {"timeline": timeline}).summary["changes"]
    assert removed["accuracy_after"] < removed["accuracy_before"] - 0.02
    assert (removed["recovery_s"], added["recovery_s"]) == (None, 0)


@pytest.mark.parametrize("spread", [0.2, 1])
def test_bouts_have_the_stated_mean_and_spread(spread):
    keys = {"duration": "4 d", "routine": {"bout": "4 min", "spread": spread}, "report.windows": True}
    truth = run(STEADY | keys).windows["truth"]
    seconds = truth.groupby((truth != truth.shift()).cumsum()).size() * STEP
    assert seconds.mean() == pytest.approx(240, rel=0.1)
    assert np.log(seconds).std() == pytest.approx(spread, rel=0.1)


def test_the_markov_filter_between_two_activities():
    """With two, a window's confidence gives both probabilities."""
    pair = list(small_data().activities[1:3])
    keys = STEADY | {"data.activities": pair, "routine.bout": "1 min", "report.windows": True}
    plain, smoothed = (
        run(keys | {"gateway.smoothing": rule}).windows for rule in ("none", {"kind": "hmm", "bout": "20 s"})
    )
    changes = (1 - np.exp(-2 * STEP / 20)) / 2  # the chance of being in the other state a window later
    belief, expected = 0.5, []
    for first in np.where(plain["answer"] == pair[0], plain["confidence"], 1 - plain["confidence"]):
        prior = belief * (1 - changes) + (1 - belief) * changes
        belief = prior * first / (prior * first + (1 - prior) * (1 - first))
        expected.append(max(belief, 1 - belief))
    assert smoothed["confidence"].tolist() == pytest.approx(expected, abs=0.002)


def test_dropouts_are_limited_by_their_whole_cycle():
    def flickering(mean_down):
        return {"nodes.torso.dropouts": {"kind": "random", "mean_up": "0.1 s", "mean_down": mean_down}}

    assert run(STEADY | flickering("1 min")).summary["devices"]["torso"]["uptime"] < 0.01
    with pytest.raises(InputError, match="20,000 events"):  # two in 0.2 s are 36,000 an hour
        run(STEADY | flickering("0.1 s"))
