"""Corners of the hardware's arithmetic, each against a sum that is worked out here."""

import re

import numpy as np
import pytest

from wearsim.cli.profile import app
from wearsim.hardware import ble
from wearsim.hardware.node import Electronics
from wearsim.hardware.processor import Processor
from wearsim.hardware.traces import read_outage_trace, read_power_trace
from wearsim.hardware.work import Work
from wearsim.scenario.gateway_hardware import GatewayElectronics
from wearsim.scenario.hardware import Link, NodeElectronics


def node(signals=("acc",), **settings):
    rates = (10,) * len(signals)
    return Electronics("chest", NodeElectronics(**settings), Link(), signals, rates, 1, Work(0, 0), 1)


@pytest.mark.parametrize("margin", [-3, 2])
def test_bit_errors_follow_the_margin(margin):
    wrong = 0.5 * 500 ** -(10 ** (margin / 10))
    assert ble.survival(20, np.array([margin])) == pytest.approx((1 - wrong) ** (8 * 30))


def test_an_advertisement_is_sent_on_three_channels():
    frame, address, payload, ramp = 10, 6, 20, 40e-6
    assert ble.advertising_s(payload) == pytest.approx(3 * (ramp + 8e-6 * (frame + address + payload)))


def test_the_sending_current_is_linear_in_the_power_sent():
    """0.1 and 1 mW take 1 and 10 mA, and −5 dBm is 0.316 mW."""
    hardware = {"tx": {"-10 dBm": "1 mA", "0 dBm": "10 mA"}}
    low, middle = (
        node(tx_power=level, hardware=hardware).radio.node.data_j for level in ("-10 dBm", "-5 dBm")
    )
    assert middle == pytest.approx(10**0.5 * low)


def test_two_chips_on_a_node_draw_twice_the_current_of_one():
    both = ("acc",) * 3 + ("gyro",) * 3
    one, two = (node(both * count) for count in (1, 2))
    assert two.sensors_w == pytest.approx(2 * one.sensors_w)


def test_the_busy_power_that_a_profile_shows_is_the_one_that_a_run_pays(capsys):
    app(["show", "odroid-xu3"], standalone_mode=False)
    assert re.search(r"a7.busy at 1 GHz +137", capsys.readouterr().out)


def test_only_operations_with_a_given_figure_count_as_measured():
    processor = Processor(GatewayElectronics(operations={"classify": "2 mJ"}))
    assert (processor.is_measured("classify"), processor.is_measured("impute.custom")) == (True, False)


def test_a_hole_in_a_log_of_one_row_a_minute_gives_no_power(tmp_path):
    minutes = [*range(30), *range(90, 120)]
    (tmp_path / "sun.csv").write_text("time (min),power (mW)\n" + "".join(f"{each},2\n" for each in minutes))
    seconds, watts = read_power_trace(tmp_path / "sun.csv")
    assert np.diff(seconds) @ watts[:-1] == pytest.approx((30 + 29) * 60 * 2e-3)


def test_outages_come_in_the_order_of_their_starts(tmp_path):
    (tmp_path / "gaps.csv").write_text("node,start (s),end (s)\narm,20,30\nleg,10,90\n")
    assert read_outage_trace(tmp_path / "gaps.csv") == [("leg", 10, 90), ("arm", 20, 30)]
