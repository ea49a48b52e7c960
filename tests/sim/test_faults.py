"""Nodes that lie, the gateway's check, and smoothing."""

import numpy as np
import pytest
from support import run, scenario, session_data, small_data

import wearsim
from wearsim import testing
from wearsim.data.injection import Injector, faults_of
from wearsim.sim.stages.smoothing import MarkovFilter

LEGS = ("torso", "right_leg", "left_leg")
WELL_TRAINED = {"gateway.training.epochs": 60}


def sent(fault):
    """What the left leg senses and sends, and what the right one does."""
    dataset = small_data(LEGS)
    settings, cases = (
        scenario({"data.source": dataset, "nodes.left_leg.faults": fault}),
        np.arange(len(dataset)),
    )
    faults = [(each.node, each.fault, 1.0, 0) for each in faults_of(settings, dataset.channels)]
    faulty = Injector(dataset.channels, dataset.windows).inject(dataset.windows, cases, faults)
    assert np.array_equal(faulty[:, :3], dataset.windows[:, :3])
    return dataset.windows[:, 6:], faulty[:, 6:], dataset.windows[:, 3:6], faulty[:, 3:6]


def test_each_kind_does_what_its_name_says():
    sound, stuck, *_ = sent("stuck")
    spread, rms = np.sqrt(sound.var(axis=(0, 2)).mean()), np.sqrt(np.square(sound).mean())
    assert (stuck == stuck[:1, :, :1]).all()
    assert (sent({"kind": "noise", "size": 0.5})[1] - sound).std() == pytest.approx(spread / 2, rel=0.02)
    assert np.allclose(sent("bias")[1] - sound, spread, rtol=1e-3)
    assert np.allclose(sent({"kind": "gain", "factor": 3})[1], 3 * sound)
    assert np.allclose(sent("clipping")[1], sound.clip(-rms, rms), rtol=1e-3)
    assert np.allclose(sent({"kind": "turned", "angle": "180 deg"})[1], sound * [[-1], [-1], [1]], atol=1e-5)
    assert sent("off_body")[1].mean(axis=(0, 2)) == pytest.approx([0, 0, 9.81], abs=0.1)
    left, left_sends, right, right_sends = sent("swapped")
    assert np.array_equal(left_sends, right)
    assert np.array_equal(right_sends, left)


def test_the_gateway_imputes_a_faulty_node_as_if_it_were_missing_and_pays_for_the_check():
    stuck = WELL_TRAINED | {"nodes.torso.faults": "stuck", "link.fading": False}
    checked, believed = run(stuck).summary, run(stuck | {"gateway.fault_detection": False}).summary
    missing = run(WELL_TRAINED | {"nodes.torso.battery.initial": 0}).summary
    assert checked["qos"] == pytest.approx(missing["qos"], abs=0.04)
    assert believed["qos"] < checked["qos"] - 0.05
    assert believed["lost"]["faulty"] > 0.05
    assert checked["devices"]["torso"]["faults"]["detected"] > 0.9
    paid, unpaid = (each["devices"]["gateway"]["used_j"] for each in (checked, believed))
    assert min(paid["check"], paid["impute"]) > 0 == unpaid["check"] == unpaid["impute"]


def test_a_fault_keeps_to_its_schedule():
    fault = {"kind": "gain", "schedule": {"kind": "daily", "hours": "01:00-02:30"}}
    result = run({"nodes.torso.faults": fault, "report.windows": True})
    assert result.windows["faulty.torso"].equals(result.windows["time_s"].between(3600, 9000, "left"))
    assert result.events.query("event == 'fault: gain'")["time_s"].tolist() == [3600, 9000]


class Silent(wearsim.Fault):
    def apply(self, readings):
        return np.zeros_like(readings.values)


def test_evaluate_applies_faults_and_a_plug_in_is_one():
    testing.check_fault(Silent())

    def accuracy(fault):
        overrides = {"nodes.torso.faults": fault, "gateway.fault_detection": False}
        return wearsim.evaluate(scenario(overrides)).summary["accuracy"]

    assert accuracy([Silent()]) == accuracy({"kind": "gain", "factor": 0}) < accuracy([])


def test_a_stored_models_check_can_be_switched_off(tmp_path):
    model = wearsim.train(scenario(), out=tmp_path / "model.safetensors")
    result = run({"gateway": {"model": model, "fault_detection": False}})
    assert result.summary["devices"]["gateway"]["used_j"]["check"] == 0
    assert "fault_detection: false" in result.scenario_yaml


@pytest.mark.parametrize("kind", ["majority", "hmm"])
def test_smoothing_helps_on_long_bouts_and_is_blamed_for_lagging(kind):
    noisy = {"nodes.all.faults": "noise", "gateway.fault_detection": False, "routine.bout": "20 min"}
    assert run(noisy | {"gateway.smoothing": kind}).summary["qos"] > run(noisy).summary["qos"]
    plain, smoothed = (
        run({"data.source": session_data(), "gateway.smoothing": each}) for each in ("none", kind)
    )
    assert smoothed.summary["lost"]["smoothing"] > 0 == plain.summary["lost"]["smoothing"]


@pytest.mark.parametrize("sharpness", [0.02, 5])
def test_the_filter_gives_the_same_however_many_windows_it_takes_at_once(sharpness):
    evidence = np.exp(sharpness * np.random.default_rng(0).normal(size=(3000, 4))).astype(np.float32)
    numbers, one_by_one = np.arange(3000), MarkovFilter(4, 5000)
    expected = [one_by_one(numbers[[n]], None, evidence[[n]])[1][0] for n in numbers]
    assert MarkovFilter(4, 5000)(numbers, None, evidence)[1] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("keys", [{}, {"stop": "first_empty", "nodes.left_leg.battery": "1 J"}])
def test_an_error_in_a_users_code_is_raised_even_at_the_last_instant(keys):
    class Broken(wearsim.Fault):
        def apply(self, readings):
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        run({"nodes.torso.faults": [Broken()], "duration": "1 h"} | keys)
