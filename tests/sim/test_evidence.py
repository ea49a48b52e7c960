"""Recorded order, and figures that say what they rest on."""

import numpy as np
import pytest
import torch
from sklearn.metrics import confusion_matrix, f1_score
from support import STEP, run, scenario, session_data
from timescoring.annotations import Annotation
from timescoring.scoring import EventScoring

import wearsim
from wearsim.reports.run.findings import findings
from wearsim.results.intervals import intervals
from wearsim.sim.prepare.setup import prepare

RECORDED = {"data.source": session_data(), "link.fading": False, "report.windows": True}
EAGER = {"learning.threshold": 0, "learning.experts": {"clinician": {}}}


def test_a_run_in_recorded_order_is_a_plain_loop_over_the_wearers_windows():
    dataset, settings = session_data(), scenario(RECORDED | {"gateway.fault_detection": False})
    rows, model = np.flatnonzero(dataset.subject == 2), prepare(settings).model
    predicted = model.probabilities(model.encode(dataset.windows[rows]), torch.ones(3, dtype=bool)).argmax(1)
    result = wearsim.run(settings, {"duration": f"{2 * len(rows) * STEP} s"})
    names, known = np.array([*dataset.activities, ""]), dataset.labels[rows] >= 0
    assert result.windows["truth"].tolist() == 2 * names[dataset.labels[rows]].tolist()
    assert result.windows["answer"].tolist() == 2 * names[predicted].tolist()
    assert result.windows["scored"].tolist() == 2 * known.tolist()

    truth, answers = dataset.labels[rows][known], predicted.numpy()[known]
    assert result.summary["qos"] == np.mean(truth == answers)
    assert result.summary["macro_f1"] == pytest.approx(f1_score(truth, answers, average="macro"))
    assert result.confusion["count"].tolist() == (2 * confusion_matrix(truth, answers)).ravel().tolist()
    assert result.activities["distinct_windows"].tolist() == np.bincount(truth).tolist()


def test_episodes_and_false_alarms_agree_with_timescoring():
    result = run(RECORDED | {"policy": {"kind": "rotate", "awake": 1, "sense_every": 3}}, duration="19 h")
    windows, exact = result.windows, EventScoring.Parameters(0, 0, 0, 1e9, 0)
    for row in result.activities.itertuples():
        truth, answer = (
            (windows[column] == row.activity) & windows["scored"] for column in ("truth", "answer")
        )
        scored = EventScoring(Annotation(truth.to_numpy(), 1), Annotation(answer.to_numpy(), 1), exact)
        assert (row.episodes, row.detected) == (scored.refTrue, scored.tp)
        assert row.false_alarms_per_h == pytest.approx(scored.fp / (windows["scored"].sum() * STEP / 3600))
        episodes = answer[truth].groupby((truth != truth.shift()).cumsum()[truth])
        waits = [np.argmax(own) + 1 for _, own in episodes if own.any()]
        assert row.delay_s == pytest.approx(STEP * np.mean(waits or np.nan), abs=0.2, nan_ok=True)
    assert result.activities["false_alarms_per_h"].sum() > 1


def test_calibration_is_that_of_the_listed_windows():
    result = run(RECORDED)
    windows = result.windows[result.windows["scored"]]
    gaps = windows["confidence"] - (windows["truth"] == windows["answer"])
    expected = gaps.groupby((windows["confidence"] * 10).clip(0, 9).astype(int)).sum().abs().sum() / len(
        windows
    )
    assert result.summary["calibration_error"] == pytest.approx(expected, abs=1e-3)


def test_intervals_cover_the_truth_when_episodes_stand_or_fall_together():
    rng, covered = np.random.default_rng(0), []
    for _ in range(200):
        labels, right = np.arange(40) % 2, rng.binomial(20, rng.beta(1.7, 0.3, 40))
        counts = np.zeros((40, 3), int)
        counts[range(40), labels], counts[range(40), 1 - labels] = right, 20 - right
        covered.append([low <= 0.85 <= high for low, high in intervals(counts, np.arange(40), labels)])
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.95], abs=0.04)


def test_more_recordings_could_not_raise_qos_above_availability():
    right_or_unanswered = np.tile([10, 0, 90], (12, 1))
    (low, high), _ = intervals(right_or_unanswered, np.arange(12), np.zeros(12, np.int64))
    assert 0.07 < low < high == pytest.approx(0.1)


def test_replaying_the_recordings_for_longer_does_not_narrow_the_interval():
    short, long = (
        run(RECORDED | {"gateway.battery": "9 Ah"}, duration=f"{n * 608 * STEP} s") for n in (1, 50)
    )
    for key in ("qos_low", "qos_high", "macro_f1_low", "distinct_windows"):
        assert long.summary[key] == pytest.approx(short.summary[key], abs=1e-5)
    assert short.summary["qos_low"] < short.summary["qos"] - 0.03


def test_a_studys_designs_are_scored_on_the_same_windows_and_its_intervals_know_the_recordings():
    variants = {"fixed": {}, "taught": EAGER}
    study = wearsim.study(
        {"scenario": scenario({"data.source": session_data()}), "variants": variants, "replications": 2,
         "figures": ["qos", "activities.walking.delay_s"]}, jobs=1,
    )  # fmt: skip
    assert study.runs["distinct_windows"].tolist() == [300] * 4
    fixed, first = study.comparison.iloc[0], study.runs.iloc[0]
    assert fixed["qos_high"] - fixed["qos_low"] == pytest.approx(
        first["qos_high"] - first["qos_low"], rel=0.01
    )
    assert fixed["activities.walking.delay_s"] >= STEP


def bout_lengths(windows):
    truth = windows["truth"]
    bouts = truth.groupby((truth != truth.shift()).cumsum()).agg(["first", "size"])
    return (STEP * bouts["size"]).groupby(bouts["first"])


def test_shuffled_bouts_have_the_shares_and_lengths_of_the_recordings():
    recorded = run(RECORDED, duration=f"{608 * STEP} s").windows.query("truth != ''")
    shuffled = run(
        RECORDED | {"routine.order": "shuffled", "gateway.battery": "9 Ah"}, duration="6 d"
    ).windows
    assert bout_lengths(shuffled).mean().to_dict() == pytest.approx(
        bout_lengths(recorded).mean().to_dict(), rel=0.2
    )
    shares = [windows["truth"].value_counts(normalize=True).to_dict() for windows in (shuffled, recorded)]
    assert shares[0] == pytest.approx(shares[1], rel=0.07)


def test_bouts_can_have_their_own_lengths_and_have_a_long_tail():
    routine = {
        "bout": "2 min",
        "bouts": {"stairs": "30 s"},
        "weights": {"stairs": 1, "lying": 4, "sitting": 4},
    }
    lengths = bout_lengths(run({"routine": routine, "report.windows": True}, duration="4 d").windows)
    assert lengths.mean().to_dict() == pytest.approx({"stairs": 30, "lying": 120, "sitting": 120}, rel=0.1)
    assert (lengths.max() > 5 * lengths.median()).all()


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"routine": {"order": "recorded", "bout": "1 min"}}, "no effect"),
        (EAGER | {"scoring.windows": "all"}, "with experts"),
        ({"report.windows": True, "duration": "9 yr"}, "the limit"),
    ],
)
def test_settings_that_cannot_act_are_refused(keys, cause):
    with pytest.raises(wearsim.InputError, match=cause):
        scenario(keys)


def test_the_findings_lead_with_the_main_cause_and_name_an_activity_that_fails():
    summary = run({"gateway.battery": "300 J"}, timeline={"at": "1 s", "activities": "running"}).summary
    cause, failing, *_ = findings(summary)
    assert "gateway off" in cause
    assert "battery flat" in cause
    assert "running (0.0% right)" in failing


def test_the_windows_survive_saving(tmp_path):
    result = run(RECORDED, duration="10 min")
    result.save(tmp_path)
    stored = wearsim.read_result(tmp_path)
    assert stored.windows["answer"].tolist() == result.windows["answer"].tolist()
    assert stored.confusion["count"].tolist() == result.confusion["count"].tolist()


def test_a_few_dozen_freezes_are_not_learnt_by_heart(outside):
    """This patient has most of the freezes, so the model is trained on 39 windows of them."""
    data = {"source": "daphnet", "path": outside("daphnet"), "wearer": "S02"}
    freeze = wearsim.run({"duration": "3 h", "data": data}).summary["activities"]["freeze"]
    assert freeze["detected_share"] > 1 / 3
    assert freeze["false_alarms_per_h"] < 60
