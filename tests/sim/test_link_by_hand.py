"""The link's figures in a run, against sums worked out from BLE's timing and the chip's currents."""

import pytest
from support import STEP, overlapping_data, run

HOUR = 3600
STEADY = {"duration": "1 h", "link.fading": False}
LONG = {"duration": "19 h"}  # more than one block of windows
EVENTS = 20  # a second, at the default interval
EMPTY_EXCHANGE_S = 2 * 80e-6 + 2 * 150e-6  # two empty packets, and the gap after each
WINDOW_BYTES = 3 * 64 * 2  # which take two packets
ENDS = ("torso", "radio"), ("gateway", "receive")
GONE = {"kind": "once", "at": "10 min", "duration": "30 min"}


def torso(keys):
    return run(STEADY | keys).summary["devices"]["torso"]


def used(result, device, cause):
    return result.summary["devices"][device]["used_j"][cause]


def test_air_time_is_the_empty_exchanges_and_the_bytes_of_three_nodes():
    a_node = EVENTS * EMPTY_EXCHANGE_S + (WINDOW_BYTES + 2 * 7) * 8e-6 / STEP
    summary = run(STEADY | LONG).summary
    assert summary["link"]["airtime"] == pytest.approx(3 * a_node, rel=0.002)


@pytest.mark.parametrize("retries", [0, 1, 2])
def test_a_window_arrives_if_each_of_its_packets_does_within_its_retries(retries):
    node = torso({"duration": "6 h", "link.loss": "40 %", "link.retries": retries})
    expected = (1 - 0.4 ** (retries + 1)) ** 2
    assert node["delivery_ratio"] == pytest.approx(expected, abs=0.02)
    assert node["arrival_ratio"] == pytest.approx(expected, abs=0.02)


def test_a_packet_that_is_lost_half_of_the_time_is_sent_twice():
    extra_s = 3 * (WINDOW_BYTES + 2 * 7) * 8e-6 / STEP
    clear, lossy = (run(STEADY | {"link.loss": loss}).summary["link"]["airtime"] for loss in (0, 0.5))
    # A repeat takes its bytes' time, and at most an exchange of its own.
    assert extra_s * 0.99 <= lossy - clear <= (extra_s + 3 * 2 * EMPTY_EXCHANGE_S / STEP) * 1.01


def test_nodes_that_are_off_for_half_of_the_time_halve_the_radio_energy_but_for_one_scan():
    whole, half = run(STEADY), run(STEADY | {"nodes.all.dropouts": GONE})
    for device, cause in ENDS:
        scanning = (device == "gateway") * HOUR / 2 * 0.1 * 6.26e-3 * 3  # seconds × duty × amps × volts
        assert used(half, device, cause) - scanning == pytest.approx(
            used(whole, device, cause) / 2, rel=0.005
        )


def test_a_node_that_senses_every_second_window_sleeps_for_half_of_them():
    assert torso({"policy.sense_every": 2})["missing"] == {"asleep": 0.5}


def test_a_connection_event_costs_each_end_its_charge():
    often, seldom = (run(STEADY | {"link.interval": interval}) for interval in ("50 ms", "100 ms"))
    saved = 10 * HOUR * 3  # events a second × seconds × volts
    assert used(often, "torso", "radio") - used(seldom, "torso", "radio") == pytest.approx(saved * 6e-6)
    at_the_gateway = used(often, "gateway", "receive") - used(seldom, "gateway", "receive")
    assert at_the_gateway == pytest.approx(3 * saved * 3.67e-6)


def test_the_current_between_events_is_paid_beyond_the_sleep_current():
    usual, high = (
        torso({"nodes.torso.hardware": hardware})["used_j"]["radio"]
        for hardware in ({"sleep": "2 uA"}, {"sleep": "2 uA", "connected": "12 uA"})
    )
    assert high - usual == pytest.approx(10e-6 * 3 * HOUR)


@pytest.mark.parametrize("duration", ["12 s", "30 min"])
def test_both_ends_pay_once_for_connecting_again_after_the_timeout(tmp_path, duration):
    (tmp_path / "chip.yaml").write_text(
        "format: 1\npart: radio\nextends: nrf52840\n"
        "figures: [{kind: assumed, source: a test, values: {connect_charge: 10098 uC}}]"
    )
    chip, away = (
        str(tmp_path / "chip.yaml"),
        STEADY | {"nodes.torso.out_of_range": GONE | {"duration": duration}},
    )
    usual, costly = run(away), run(away | {"link.receiver": chip, "nodes.torso.hardware.radio": chip})
    for device, cause in ENDS:
        assert used(costly, device, cause) - used(usual, device, cause) == pytest.approx(0.01 * 3, rel=1e-3)


def test_sensing_every_fourth_of_windows_that_overlap_by_three_quarters_saves_no_radio_energy():
    every, fourth = (
        torso(LONG | {"data.source": overlapping_data(0.75), "policy.sense_every": count}) for count in (1, 4)
    )
    assert fourth["used_j"]["radio"] == pytest.approx(every["used_j"]["radio"], rel=0.01)


def test_the_share_that_arrives_counts_all_the_samples_of_overlapping_windows():
    keys = {
        "data.source": overlapping_data(0.75),
        "policy.sense_every": 4,
        "link.loss": "40 %",
        "link.retries": 0,
    }
    # A step's new samples, a quarter of a window, fit one packet.
    assert torso(LONG | keys)["arrival_ratio"] == pytest.approx(0.6, abs=0.01)
