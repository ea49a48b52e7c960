"""Going window by window gives the same result as going span by span."""

import pytest
from generated import learning, scenarios
from hypothesis import given, settings
from hypothesis import strategies as st
from support import run, simulation

TABLES = ("series", "presence", "events", "queries", "activities", "checkpoints")


def observed(finished):
    record = finished.record(0)
    return record.summary, [getattr(record, table).to_csv() for table in TABLES]


@settings(max_examples=30)
@given(scenarios(learning | st.just({})), st.sampled_from([1, 1, 7]))
def test_any_span_gives_the_same_run_and_a_balanced_ledger(overrides, span):
    finished = simulation(overrides)
    summary, tables = observed(finished)
    assert (summary, tables) == observed(simulation(overrides | {"engine.max_span": span}))

    for device in finished.body.monitor.devices:
        battery = device.battery
        assert battery.initial + battery.charged - sum(battery.used.values()) == battery.level
        assert 0 <= battery.level <= battery.nominal
        assert min(battery.used.values()) >= 0
    queries = summary["queries"]
    assert queries["asked"] == queries["answered"] + queries["expired"] + queries["pending"]
    assert queries["cost"] <= overrides["learning"].get("budget", {}).get("cost", 1e9)
    if summary["scored"]:
        assert summary["qos"] + sum(summary["lost"].values()) == pytest.approx(1)
        blamed = sum(share for reasons in summary["lost_to_nodes"].values() for share in reasons.values())
        assert blamed == pytest.approx(
            summary["lost"]["imputed"] + summary["lost"]["too_few_nodes"], abs=1e-6
        )


def test_looking_changes_nothing():
    overrides = {"nodes.all.battery": "1 mAh", "learning.experts.clinician": {}}
    coarse, fine = (run(overrides | {"report.resolution": width}) for width in ("2 h", "13 s"))
    assert coarse.summary == fine.summary
    assert len(coarse.series) == 3
    assert coarse.series["right"].sum() == fine.series["right"].sum()
    assert fine.series["right"].sum() / fine.series["scored"].sum() == fine.summary["qos"]


@pytest.mark.parametrize(
    "policy",
    [{"kind": "wake_when_unsure", "awake": 1, "confidence": 0.5}, {"kind": "shed", "below": 0.8, "keep": 1}],
)
def test_a_policy_that_looks_between_spans_sees_what_it_would_window_by_window(policy):
    """The signal is so weak that queues often decide whether the latest window came in time."""
    overrides = {
        "duration": "2 h",
        "policy": policy | {"interval": "8 s"},
        "link": {"interval": "500 ms", "event_length": "2.5 ms", "packet": "100 B"},
        "nodes.all": {"tx_power": "-20 dBm", "battery": "10 J"},
        "nodes.torso.out_of_range": {"kind": "random", "mean_up": "10 min", "mean_down": "20 s"},
        "nodes.left_leg.charging": "01:00-01:10",
    }
    summary, tables = observed(simulation(overrides))
    assert (summary, tables) == observed(simulation(overrides | {"engine.max_span": 1}))
    assert min(summary["devices"]["torso"]["missing"][reason] for reason in ("asleep", "link")) > 0
