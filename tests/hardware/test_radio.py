import math

import numpy as np
import pytest

from wearsim.errors import SettingError
from wearsim.hardware import ble
from wearsim.hardware.channel import Fades, GaussMarkov
from wearsim.hardware.node import Electronics
from wearsim.hardware.work import Work
from wearsim.scenario.hardware import Link, NodeElectronics
from wearsim.seeds import BLOCK


def node(name="chest", rate=122, settings=None, **link):
    """By default a window is one full packet."""
    return Electronics(
        name, NodeElectronics(**settings or {}), Link(**link), ("acc",), (rate,), 1, Work(0, 0), 1
    )


@pytest.mark.parametrize(("phy", "longest"), [("1M", 2088), ("2M", 1048), ("S2", 4478), ("S8", 16784)])
def test_the_longest_packet_takes_what_the_specification_says_less_its_four_bytes_of_encryption(phy, longest):
    specified = {"1M": 2120, "2M": 1064, "S2": 4542, "S8": 17040}[phy]
    assert 1e6 * ble.PHYS[phy].packet_s(255) == pytest.approx(specified)
    assert 1e6 * ble.PHYS[phy].packet_s(251) == pytest.approx(longest)


def test_one_bit_in_a_thousand_fails_at_the_sensitivity():
    settings = {"path_loss": "95 dB", "hardware": {"sensitivity": "-120 dBm"}}
    assert node(rate=10, settings=settings).radio.success(np.zeros(1)) == pytest.approx(0.999 ** (8 * 37))


@pytest.mark.parametrize("success", [0.2, 0.7, 1])
def test_an_event_closes_after_two_failures_in_a_row(success):
    failed = np.random.default_rng(0).random((20_000, 12)) >= success
    closed = np.c_[np.zeros(len(failed), bool), failed[:, 1:] & failed[:, :-1]]
    closed[:, -1] = True
    assert ble.attempts_in_event(np.array([success]), 12) == pytest.approx(
        closed.argmax(axis=1).mean() + 1, rel=0.02
    )


@pytest.mark.parametrize(
    ("name", "loss", "kind"),
    [
        ("Right Wrist", "40 dB", "derived"),
        ("ankle_left", "59 dB", "derived"),
        ("right_upper_arm", "40 dB", "assumed"),
        ("left_arm", "56 dB", "assumed"),
        ("dim_0", "59 dB", "assumed"),
    ],
)
def test_path_loss_follows_the_name(name, loss, kind):
    assert [figure[1:3] for figure in node(name).parameters if "path_loss" in figure.name] == [(loss, kind)]


def fades(blocks, step):
    process = Fades("chest", step, coherence=5)
    return np.concatenate([process.below(math.inf, 1, block, BLOCK)[1] for block in range(blocks)])


def test_fades_have_unit_depth_and_the_stated_correlation():
    power = np.exp((drawn := fades(8, step=1)) * math.pi / math.sqrt(6))
    assert drawn.std() == pytest.approx(1, abs=0.02)
    for lag in (1, 2, 5):
        assert np.corrcoef(power[lag:], power[:-lag])[0, 1] == pytest.approx(0.05 ** (lag / 5), abs=0.015)


def test_deep_fades_are_as_frequent_as_in_the_body_model():
    decibels = 7.4 * fades(16, step=10)
    assert np.mean(10 ** (decibels / 10)) == pytest.approx(1, abs=0.02)
    assert [np.mean(decibels < -depth) for depth in (10, 20, 30)] == pytest.approx(
        [0.18, 0.035, 0.007], rel=0.15
    )


def test_the_fades_below_a_limit_are_those_of_the_whole_process():
    windows, deep = Fades("chest", 1, 5).below(-2, 1, 0, 5000)
    whole = fades(1, step=1)[:5000]
    assert np.array_equal(windows, np.flatnonzero(whole < -2))
    assert np.array_equal(deep, whole[windows])


def test_slow_fades_start_stationary_and_run_on_across_blocks():
    process = GaussMarkov("chest", step=1, coherence=3000)
    assert np.std([process.draw(seed, 0, 1) for seed in range(400)]) == pytest.approx(1, abs=0.15)
    drawn = np.concatenate([process.draw(1, block, BLOCK) for block in range(12)], axis=1)
    assert np.abs(np.diff(drawn)).max() < 6 * math.sqrt(2 * (1 - 0.05 ** (1 / 3000)))


def test_the_fading_switch():
    assert all(Link(fading=on).fading for on in (True, "true", "On", {}, None))
    assert not any(Link(fading=off).fading for off in (False, "false", "off", "None"))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"interval": "51 ms"}, "50 ms or 51.25 ms"),
        ({"interval": "2 s"}, "above link.deadline"),
        ({"event_length": "60 ms"}, "above link.interval"),
        ({"event_length": "2 ms"}, "needs 3.47 ms"),
        ({"interval": "7.5 ms", "phy": "S8"}, "needs 18.8 ms"),
        ({"peripheral_latency": 40, "timeout": "4 s"}, "above 2 ×"),
        ({"peripheral_latency": 400}, "at most 32 s"),
        ({"phy": "2M", "receiver": "cc2650"}, "has no 2M PHY"),
        ({"settings": {"hardware": {"memory": "100 B"}}}, "cannot hold"),
    ],
)
def test_settings_that_defeat_each_other_are_refused(keys, cause):
    with pytest.raises((SettingError, ValueError), match=cause):
        node(**keys)
