"""The engine's main test: it agrees with the oracle, window by window and joule by joule."""

import sys
from collections import Counter
from itertools import compress

import numpy as np
import pytest
from generated import scenarios
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle.body import REASONS, Body
from support import overlapping_data, scenario, session_data

import wearsim
from wearsim.recognition.descent import one_thread
from wearsim.results.outcomes import OUTCOMES
from wearsim.seeds import BLOCK
from wearsim.sim.monitor.scoring import Scorer

ANSWERED = ("right", "classifier", "held_answer", "smoothing", "faulty", "imputed")
NANOJOULES = 30  # the two round a charger's curve differently


def run_both(overrides, block=BLOCK):
    """wearsim's result, its outcome and answer for each window, and the oracle's finished body."""
    settings, windows, score = scenario(overrides), [], Scorer.score

    def spy(*arguments):
        scores = score(*arguments)
        windows.extend(zip(np.array(list(OUTCOMES))[scores.outcome], scores.predicted, strict=True))
        return scores

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Scorer, "score", spy)
        for name, module in list(sys.modules.items()):
            if name.startswith("wearsim.") and hasattr(module, "BLOCK"):
                patch.setattr(module, "BLOCK", block)
        with one_thread():
            body = Body(settings).run()
        return wearsim.run(settings, {"report.resolution": f"{body.step} us"}), windows, body


def assert_agreement(overrides, block=BLOCK):
    result, windows, body = run_both(overrides, block)
    summary = result.summary
    assert summary["duration_s"] == body.env.now / 1e6
    events = result.events.assign(time_s=(result.events["time_s"] * 1e6).round().astype(int))
    if body.env.now:  # a run that stops at once ends before some of its first events
        assert lasting(events.itertuples(index=False, name=None)) == lasting(body.events)
    labelled = (body.shared.pool.labels[body.shared.cases] >= 0).tolist()
    assert list(compress(windows, labelled)) == [window[:2] for window in compress(body.windows, labelled)]
    for device in body.devices:
        assert_same_energy(summary["devices"][device.name], result.series[f"charge.{device.name}"], device)
    assert_same_scores(result, body)
    assert_same_queries(result, body.learning)
    return result


def lasting(events):
    """In order, and without a state that ends and starts again at one instant."""
    net = Counter()
    for time, device, event, detail in events:
        net[time, device, event, "start" if detail == "end" else detail] += -1 if detail == "end" else 1
    return sorted(item for item in net.items() if item[1])


def assert_same_energy(figures, charge, device):
    def same(nanojoules):
        return pytest.approx(np.divide(nanojoules, 1e9), rel=0, abs=NANOJOULES / 1e9)

    assert charge.to_numpy() * figures["capacity_j"] == same(device.levels)
    for cause in figures["used_j"].keys() | device.used.keys():
        # Each window's loss under load is rounded down from a product of floats.
        slack = 1e-9 * len(device.levels) if cause == "load_loss" else NANOJOULES / 1e9
        assert figures["used_j"].get(cause, 0) == pytest.approx(device.used[cause] / 1e9, rel=0, abs=slack), (
            cause
        )
    ledger = [figures[key] for key in ("charged_j", "harvested_j", "final_j")]
    assert ledger == same([device.charged, device.harvested, device.level])
    assert figures["first_empty_s"] == (device.first_empty and device.first_empty / 1e6)


def assert_same_scores(result, body):
    summary = result.summary
    scored = [w for w, case in zip(body.windows, body.shared.cases, strict=False) if body.shared.scored[case]]
    outcomes = Counter(window.outcome for window in scored)
    assert (summary["windows"], summary["scored"]) == (len(body.windows), len(scored))
    if scored:
        shares = summary["lost"] | {"right": summary["qos"]}
        assert shares == pytest.approx({name: outcomes[name] / len(scored) for name in OUTCOMES})
        assert summary["availability"] == pytest.approx(
            sum(map(outcomes.__getitem__, ANSWERED)) / len(scored)
        )
    if body.latencies:
        expected = np.percentile(body.latencies, [50, 95, 99], method="inverted_cdf") / 1e6
        assert list(summary["latency_s"].values()) == pytest.approx(expected, rel=0.002)

    for number, node in enumerate(body.shared.nodes):
        blamed = Counter()
        for outcome, _, missing in scored:
            if outcome in ("imputed", "too_few_nodes") and missing[number]:
                blamed[min(missing[number], key=REASONS.index)] += 1 / sum(map(bool, missing)) / len(scored)
        assert summary["lost_to_nodes"][node] == pytest.approx(blamed, abs=1e-8)
        away = Counter(min(each[number], key=REASONS.index) for each in body.missing if each[number])
        figures = summary["devices"][node]
        assert figures["missing"] == pytest.approx({k: n / len(body.windows) for k, n in away.items()})
        checks = np.array([[body.checks[number, faulty, trusted] for trusted in (0, 1)] for faulty in (0, 1)])
        shares = [
            (checks[1].sum(), checks.sum()),
            (checks[1, 0], checks[1].sum()),
            (checks[0, 0], checks[0].sum()),
        ]
        assert list(figures["faults"].values()) == [part / whole if whole else None for part, whole in shares]
        if sent := sum(each[number] <= {"link", "out_of_range", "off_body"} for each in body.missing):
            assert (
                figures["delivery_ratio"] == sum(each[number] <= {"off_body"} for each in body.missing) / sent
            )


def assert_same_queries(result, learning):
    requests = learning.requests if learning else []
    table = result.queries
    times = (table[["asked_s", "started_s", "answered_s"]] * 1e6).round().fillna(-1).astype(int).to_numpy()
    assert sorted(zip(table["query"], table["expert"], table["outcome"], *times.T, strict=True)) == sorted(
        (r.query.number, r.expert.name, r.outcome, r.asked, r.started or -1, r.answered or -1)
        for r in requests
    )
    outcomes = Counter(query.outcome for query in learning.queries) if learning else Counter()
    counts = result.summary["queries"]
    assert {
        key: counts[key] for key in ("answered", "unsure", "expired", "pending") if counts[key]
    } == outcomes
    assert counts["cost"] == pytest.approx(sum(request.expert.cost for request in requests if request.answer))


BLOCKS = st.sampled_from([37, 100, BLOCK])


@settings(max_examples=50)
@given(scenarios(learning=st.just({})), BLOCKS)
def test_generated_scenarios(overrides, block):
    assert_agreement(overrides, block)


@settings(max_examples=35)
@given(scenarios(learning=st.just({}), models=False), BLOCKS, st.sampled_from([0.6, 0.75]))
def test_generated_scenarios_with_overlapping_windows(overrides, block, overlap):
    assert_agreement(overrides | {"data.source": overlapping_data(overlap)}, block)


@settings(max_examples=20)
@given(scenarios(learning=st.just({}), models=False), BLOCKS)
def test_generated_scenarios_in_recorded_order(overrides, block):
    assert_agreement(overrides | {"data.source": session_data(), "routine.bout": None}, block)


@settings(max_examples=40)
@given(scenarios(), BLOCKS)
def test_generated_scenarios_with_learning(overrides, block):
    assert_agreement(overrides, block)


@settings(max_examples=15)
@given(scenarios(models=False).filter(lambda keys: keys["policy"]["kind"] != "wake_when_unsure"), BLOCKS)
def test_generated_scenarios_with_batches(overrides, block):
    suspend = {"power": "5 mW", "wake_energy": "90 mJ", "wake_time": "0.3 s", "batch": 3}
    assert_agreement(
        overrides | {"gateway.suspend": suspend, "gateway.buffer": 3, "gateway.deadline": "9 s"}, block
    )


@pytest.mark.parametrize("classifier", ["branched", "cnn", "forest"])
def test_a_day_with_everything_across_blocks_of_the_real_size(classifier):
    overrides = {
        "duration": "19 h",
        "start": "05:30",
        "gateway.classifier": classifier,
        "nodes.all": {"battery": "2 mAh", "charging": "18:00-19:00", "tx_power": "-20 dBm"},
        "nodes.torso.harvest": {"kind": "activity", "power": {"walking": "2 mW"}},
        "gateway.battery": {"capacity": "100 mAh", "preset": "lipo"},
        "gateway.charging": "15:00-01:00",
        "link.fading": True,
        "policy": {"kind": "wake_when_unsure", "interval": "7 min", "sense_every": 3},
        "learning": {"threshold": 0, "interval": "10801 s", "batch": 4, "experts": {"clinician": {}}},
    }
    summary = assert_agreement(overrides).summary
    assert summary["windows"] > BLOCK
    assert summary["queries"]["refits"] > 1
    assert summary["devices"]["gateway"]["first_empty_s"]
