import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from support import run, simulation, small_data

from wearsim.errors import InputError
from wearsim.learning import wearer
from wearsim.learning.experts import Person, Sensor
from wearsim.recognition.training import fingerprints

EAGER = {"learning.threshold": 0, "learning.batch": 5, "learning.experts": {"clinician": {"cost": 10}}}
SHOE = {"kind": "on_demand", "node": "left_leg", "knows": ["walking", "running", "cycling"]}


def queries(result):
    return result.summary["queries"]


def spying(original, note):
    def spy(*arguments):
        note(*arguments)
        return original(*arguments)

    return spy


def test_no_scored_window_is_shown_to_an_expert_or_a_fit(monkeypatch):
    shown, fitted = [], []
    for owner, method, note in [
        (Person, "answer", lambda self, case: shown.append(case)),
        (Sensor, "answer", lambda self, case: shown.append(case)),
        (
            Sensor,
            "learn",
            lambda self, cases, _: shown.extend([*cases, *self.examples, *self.training.checks]),
        ),
        (wearer.GatewayLearner, "_codes", lambda self, cases: fitted.extend(self.encoded(cases).codes)),
    ]:
        monkeypatch.setattr(owner, method, spying(getattr(owner, method), note))
    timeline = [{"at": "2 h", "turn": {"node": "torso"}}, {"at": "4 h", "wearer": "s1"}]
    finished = simulation(
        EAGER | {"learning.experts.shoe": SHOE, "learning.interval": "20 min"}, timeline=timeline
    )

    setup = finished.setup
    scored_rows = setup.pool.rows[setup.pool.held_out]
    assert len(shown) > 50
    assert not np.isin(setup.pool.rows[shown], scored_rows).any()
    scored_codes = {
        codes.numpy().tobytes() for codes in setup.encodings[np.flatnonzero(setup.pool.held_out)].codes
    }
    assert len(fitted) > 20
    assert not scored_codes & {codes.numpy().tobytes() for codes in fitted}
    assert not np.isin(fingerprints(small_data().windows[setup.pool.rows]), setup.model.fingerprints).any()


def test_no_label_is_used_before_it_arrives():
    slow = EAGER | {"learning.experts.clinician.latency": "30 min", "report.resolution": "1 min"}
    learning, fixed = (
        run(slow, duration="12 h"),
        run({"report.resolution": "1 min", "scoring.windows": "held_out"}, duration="12 h"),
    )
    refits = learning.checkpoints.query("event == 'refit'")
    for time, labels in zip(refits["time_s"], refits["labels"], strict=True):
        assert (learning.queries["answered_s"] < time).sum() == labels
    before = learning.series["end_s"] <= refits["time_s"].iloc[0]
    assert learning.series["right"][before].equals(fixed.series["right"][before])
    assert learning.series["right"][~before].sum() > fixed.series["right"][~before].sum()


@pytest.mark.parametrize("classifier", ["branched", "cnn", "forest"])
def test_every_classifier_adapts_with_and_without_missing_nodes(classifier):
    overrides = {"gateway.classifier": classifier, "nodes.torso.dropouts": {"kind": "failure", "at": "4 h"}}
    turned = {"timeline": {"at": "0 s", "turn": {"node": "left_leg"}}, "report.resolution": "2 h"}
    taught = {"learning.batch": 15, "learning.interval": "30 min", "learning.budget.queries": 30}
    fixed, learning = run(overrides | turned), run(overrides | turned | EAGER | taught)
    assert learning.checkpoints["accuracy"].iloc[-1] > fixed.checkpoints["accuracy"].iloc[-1] + 0.05
    assert learning.series["accuracy"].iloc[-1] > fixed.series["accuracy"].iloc[-1]
    used = learning.summary["devices"]["gateway"]["used_j"]
    assert min(used["retrain"], used["upload"], used["select"]) > 0


def test_a_window_is_bought_once_and_the_pool_can_run_out():
    result = run(EAGER | {"learning.batch": 40, "learning.experts.clinician.latency": "1 s"})
    assert result.queries["case"].is_unique
    assert queries(result)["asked"] == 10 * 10


@pytest.mark.parametrize(
    ("budget", "by_day"),
    [
        ({"queries": 7}, [7]),
        ({"cost": 125}, [12]),
        ({"queries_per_day": 6}, [6, 6]),
        ({"cost_per_day": 35, "queries": 5}, [3, 2]),
        ({"queries": 0}, []),
        ({"cost": 9.99}, []),
    ],
)
def test_budgets_hold(budget, by_day):
    result = run(EAGER | {"learning.budget": budget}, start="18:00", duration="12 h")
    assert result.queries.groupby(result.queries["asked_s"] >= 6 * 3600).size().tolist() == by_day
    assert queries(result)["cost"] == 10 * sum(by_day) == result.queries["cost"].sum()


def test_with_nobody_on_duty_queries_expire_or_stay_pending_and_cost_nothing():
    result = run(EAGER | {"learning.experts.clinician.days": "sun", "learning.expiry": "150 min"})
    counts = [queries(result)[key] for key in ("asked", "answered", "expired", "pending", "cost", "refits")]
    assert counts == [10, 0, 5, 5, 0, 0]


def test_queries_escalate_past_an_expert_who_does_not_answer():
    rated = {"kind": "rated", "accuracy": "90 %", "no_answer": "50 %", "latency": "1 min"}
    result = run(EAGER | {"learning.experts.wearer": rated, "learning.experts.clinician.latency": "1 s"})
    paths = result.queries.groupby("query")[["expert", "outcome"]].agg(" ".join).drop_duplicates()
    assert set(map(tuple, paths.to_numpy())) == {
        ("wearer", "answered"),
        ("wearer clinician", "declined answered"),
    }
    assert queries(result)["answered"] == queries(result)["asked"] < len(result.queries)


def test_routing_by_deadline_pays_more_only_for_what_would_be_late():
    experts = {"slow": {"cost": 1, "latency": "25 min"}, "quick": {"cost": 10, "latency": "1 min"}}
    overrides = EAGER | {"learning.experts": experts, "learning.budget.queries": 5}
    assert queries(run(overrides))["cost"] == 5
    in_time = run(overrides | {"learning.routing": "deadline", "learning.deadline": "1 h"})
    assert queries(in_time)["cost"] == 2 + 30
    assert (in_time.queries["answered_s"] - in_time.queries["asked_s"]).max() <= 3600


def test_an_expert_on_a_node_is_away_with_it_and_pays_from_its_battery():
    away = {"kind": "once", "at": "90 min", "duration": "2 h"}
    result = run(EAGER | {"learning.experts": {"shoe": SHOE}, "nodes.left_leg.dropouts": away})
    asked = result.queries["asked_s"] / 3600
    assert asked.min() < 1.5 < 3.5 <= asked.max()
    assert not asked.between(1.5, 3.5, inclusive="left").any()
    assert result.summary["devices"]["left_leg"]["used_j"]["expert"] > 0


def test_an_expert_errs_as_its_confusion_says():
    rated = {"kind": "rated", "accuracy": 1, "confusion": {"walking": {"stairs": 1}}, "latency": "1 s"}
    table = run(EAGER | {"learning.experts": {"wearer": rated}, "learning.batch": 20}).queries
    assert (table["label"] == table["truth"].replace("walking", "stairs")).all()
    assert (table["truth"] == "walking").any()


def test_the_learner_sees_a_window_only_as_it_arrived():
    finished = simulation(EAGER | {"nodes.torso.battery.initial": 0, "gateway.fault_detection": False})
    present = finished.body.learning.learner.present[finished.body.learning.driver.asked]
    assert len(present)
    assert present.tolist() == [[False, True, True]] * len(present)


def test_a_class_that_was_never_seen_is_learnt():
    timeline = {"at": "1 h", "activities": "running"}
    result = run(EAGER | {"learning.batch": 10}, timeline=timeline, duration="24 h")
    (change,) = result.summary["changes"]
    assert change["accuracy_after"] < change["accuracy_before"]
    assert result.activities.set_index("activity").loc["running", "accuracy"] > 0.5
    assert 0 < change["recovery_cost"] <= queries(result)["cost"]


def test_a_slow_round_is_learnt_in_parts_and_the_next_one_follows():
    slow = {"learning.experts.clinician.latency": "25 min", "learning.refit_after": "1 h"}
    refits = run(EAGER | slow).checkpoints.query("event == 'refit'")
    assert refits["labels"].tolist() == [2, 4, 5, 7]


def test_asking_stops_when_the_learner_is_sure_and_resumes_after_a_change():
    timeline = {"at": "1 d", "turn": [{"node": "torso"}, {"node": "left_leg"}]}
    overrides = {"learning.threshold": "15 %", "learning.batch": 10, "gateway.charging": "00:00-24:00"}
    asked = run(EAGER | overrides, timeline=timeline, duration="36 h").queries["asked_s"] / 3600
    assert asked.min() < 12 < 24 < asked.max()
    assert not asked.between(12, 24).any()


def test_the_papers_learner_transfers_and_learns():
    turned = {"timeline": {"at": "0 s", "turn": {"node": "left_leg"}}, "gateway.classifier": "forest"}
    taught = {"learning.learner": "paper", "learning.batch": 15, "learning.budget.queries": 45}
    accuracy = run(EAGER | turned | taught).checkpoints["accuracy"]
    assert accuracy.iloc[-1] > accuracy.iloc[0] + 0.05


def test_a_small_budget_is_spent_in_five_rounds_unless_a_batch_is_given():
    keys = EAGER | {
        "learning.budget.queries": 10,
        "learning.interval": "30 min",
        "learning.experts.clinician.latency": "1 s",
    }
    assert [
        run(keys | {"learning.batch": batch}).queries["asked_s"].round(-2).nunique() for batch in (None, 10)
    ] == [5, 1]


@pytest.mark.parametrize(("threshold", "outcome"), [("20 %", "unsure"), ("60 %", "answered")])
def test_an_answer_that_is_likely_wrong_is_no_label_unless_the_threshold_accepts_it(threshold, outcome):
    experts = {"guesser": {"kind": "rated", "accuracy": "40 %", "latency": "1 s"}}
    result = run(EAGER | {"learning.experts": experts, "learning.expert_threshold": threshold})
    assert queries(result)[outcome] == queries(result)["asked"] == result.queries["case"].nunique() > 0
    assert bool(queries(result)["refits"]) == (outcome == "answered")


def test_the_papers_learner_refuses_a_network():
    with pytest.raises(InputError, match="the paper's learner is a forest"):
        run(EAGER | {"learning.learner": "paper"})


def test_a_round_of_queries_shares_one_tail_and_holds_up_no_window():
    slow = {"learning.budget.queries": 5, "duration": "2 h", "gateway.upload.bytes_per_second": 100}
    summary = run(EAGER | slow | {"gateway.fault_detection": False}).summary
    seconds = 5 * small_data().windows[0].size * 2 / 100
    assert summary["devices"]["gateway"]["used_j"]["upload"] == pytest.approx(
        0.26 * 1.21 + seconds * 3.83 + 10.12 * 1.091
    )
    assert summary["availability"] == 1


def test_one_label_corrects_a_users_model_and_does_not_replace_it():
    """A model that always gives one answer is right on a tenth; one label can add at most another activity."""
    data = small_data()
    blind = DummyClassifier().fit(data.windows[:200].reshape(200, -1), data.labels[:200])
    own = {"gateway.classifier": blind, "gateway.imputer": "mean", "learning.budget.queries": 1}
    accuracy = run(EAGER | own).checkpoints["accuracy"]
    assert accuracy.iloc[0] == pytest.approx(0.1)
    assert len(accuracy) == 2
    assert accuracy.iloc[-1] <= 0.2 + 1e-9
