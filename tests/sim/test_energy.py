import numpy as np
import pytest
from support import STEP, run, simulation

from wearsim.results import metrics

STEADY = {"link.fading": False}  # so that every window costs the same


def device(result, name="torso"):
    return result.summary["devices"][name]


def power(result, name="torso"):
    return sum(device(result, name)["used_j"].values()) / result.summary["duration_s"]


@pytest.mark.parametrize(("name", "key", "joules"), [("torso", "nodes.all", 10), ("gateway", "gateway", 500)])
def test_lifetime_is_capacity_over_power(name, key, joules):
    life = joules / power(run(STEADY, duration="1 h"), name)
    flat = device(run(STEADY | {f"{key}.battery.capacity": f"{joules} J"}), name)
    assert flat["first_empty_s"] == pytest.approx(life, abs=STEP)
    assert flat["projected_life_s"] == pytest.approx(life, abs=STEP)
    assert flat["uptime"] == pytest.approx(life / (6 * 3600), abs=1e-3)
    assert (flat["final_j"], sum(flat["used_j"].values())) == (0, pytest.approx(joules))


def test_the_gateway_idles_at_the_measured_power_through_a_last_part_of_a_window():
    used = device(run(STEADY, duration="1001.5 s"), "gateway")["used_j"]
    assert used["idle"] == pytest.approx((0.0193835 + 0.0275) * 1001.5)
    assert used["impute"] == 0 < used["classify"]


def test_milliamp_hours_are_taken_at_the_cells_voltage():
    assert device(run({"nodes.all.battery": "40 mAh"}))["initial_j"] == pytest.approx(0.040 * 3600 * 3.7)


def test_cutoff_self_discharge_and_load_shorten_life_by_their_formulas():
    watts = power(run(duration="1 h"))

    def life(**battery):
        return device(run({"nodes.all.battery": {"capacity": "10 J", **battery}}))["first_empty_s"]

    assert life(cutoff="25 %") == pytest.approx(7.5 / watts, abs=STEP)
    assert life(under_load={"current": f"{watts / 3.7} A", "capacity": "60 %"}) == pytest.approx(
        6 / watts, abs=STEP
    )
    leaking = device(run({"nodes.all.battery": {"capacity": "100 J", "self_discharge": "30 %"}}))
    assert leaking["used_j"]["self_discharge"] == pytest.approx(30 * 6 / (30 * 24), rel=1e-4)


def test_a_charger_gives_constant_power_and_then_tapers_to_full():
    battery = {"capacity": "36 J", "initial": 0, "restart": "50 %"}
    result = run(
        {"nodes.torso": {"battery": battery, "charging": "00:00-03:00"}, "report.resolution": "6 min"}
    )
    charge = result.series.set_index("end_s")["charge.torso"]
    assert [charge[hours * 3600] for hours in (0.5, 0.8, 1, 1.2, 3)] == pytest.approx([0.5, 0.8, 0.95, 1, 1])
    events = result.events.query("device == 'torso' and detail == 'end'").set_index("event")["time_s"]
    assert events.to_dict() == {"flat": pytest.approx(1800, abs=STEP), "charging": 3 * 3600}
    assert device(result)["uptime"] == 0.5


def test_a_node_that_leaves_the_charger_below_its_restart_threshold_stays_off():
    battery = {"capacity": "36 J", "initial": 0, "restart": "50 %"}
    assert device(run({"nodes.torso": {"battery": battery, "charging": "00:00-00:20"}}))["uptime"] == 0


def test_the_gateway_works_on_its_charger_however_small_its_battery():
    result = run({"gateway.battery": "0.01 mAh", "gateway.charging": "00:00-24:00"}, duration="2 d")
    assert result.summary["availability"] == device(result, "gateway")["uptime"] == 1


def test_capacity_fades_with_cycles():
    battery = {"capacity": "100 J", "ageing": {"cycles": 10, "capacity": "80 %"}}
    aged = device(run({"nodes.torso": {"battery": battery, "charging": "20:00-24:00"}}, duration="5 d"))
    cycles = power(run(duration="1 h")) * 5 * 20 * 3600 / 100
    assert aged["final_j"] == pytest.approx(100 * (1 - 0.02 * cycles), rel=1e-4)
    assert aged["projected_life_s"] == pytest.approx(aged["final_j"] / power(run(duration="1 h")), rel=0.01)


@pytest.mark.parametrize(("share", "survives"), [(1.001, True), (0.9, False)])
def test_harvest_sustains_a_node_exactly_when_it_covers_the_load(share, survives):
    watts = power(run(duration="1 h"))
    harvest = {"kind": "daily", "hours": "06:00-18:00", "power": f"{2 * share * watts} W"}
    node = {"battery": f"{watts * 13 * 3600} J", "harvest": harvest}
    sunlit = device(run({"nodes.torso": node}, duration="5 d", start="18:00"))
    assert (sunlit["first_empty_s"] is None) == survives


def test_a_harvesting_node_is_up_for_harvest_over_load_of_the_time():
    watts = power(run(duration="1 h"))
    node = {
        "battery": {"capacity": "5 J", "initial": 0, "restart": "10 %"},
        "harvest": {"power": f"{watts / 4} W"},
    }
    assert device(run({"nodes.torso": node}, duration="3 d"))["uptime"] == pytest.approx(0.25, abs=0.005)


def test_harvest_follows_a_trace_and_the_activity(tmp_path):
    (trace := tmp_path / "sun.csv").write_text("time (s),power (mW)\n0,0\n100,50\n101,0\n600,0\n")
    low = {"battery": {"capacity": "100 J", "initial": 0.5}}
    traced = run({"nodes.torso": low | {"harvest": {"kind": "trace", "path": trace, "repeat": True}}})
    assert device(traced)["harvested_j"] == pytest.approx(36 * 0.05)
    kinetic = {"kind": "activity", "power": {"walking": "1 mW"}}
    walked = run(
        {
            "nodes.torso": low | {"harvest": kinetic},
            "routine": {"weights": {"walking": 1, "lying": 1}, "bout": "1 min"},
        }
    )
    assert device(walked)["harvested_j"] == pytest.approx(0.001 * 3 * 3600, rel=0.03)


@pytest.mark.parametrize(("stop", "pick"), [("first_empty", min), ("all_empty", max)])
def test_a_run_can_end_when_batteries_do(stop, pick):
    batteries = {"nodes.all.battery": "10 J", "nodes.torso.battery": "5 J", "gateway.battery": "400 J"}
    result = run(batteries, duration="1 yr", stop=stop)
    emptied = [d["first_empty_s"] for d in result.summary["devices"].values() if d["first_empty_s"]]
    assert len(emptied) == (1 if stop == "first_empty" else 4)
    assert result.summary["duration_s"] == pick(emptied) == result.series["end_s"].iloc[-1]
    assert len(result.series) > 50


def test_encoding_on_the_node_moves_energy_from_radio_and_gateway_to_its_processor():
    raw, encoded = run(), run({"nodes.all.placement": "node"})
    assert device(raw)["used_j"]["compute"] == 0 < device(encoded)["used_j"]["compute"]
    assert device(encoded)["used_j"]["radio"] < device(raw)["used_j"]["radio"]
    assert device(encoded, "gateway")["used_j"]["classify"] < device(raw, "gateway")["used_j"]["classify"] / 2
    assert encoded.summary["qos"] == raw.summary["qos"]


def test_imputing_costs_what_the_imputer_does():
    def imputing(imputer, hardware="odroid-xu3"):
        overrides = {"gateway.imputer": imputer, "gateway.hardware": hardware, "policy": "rotate"}
        return device(run(overrides, duration="1 h"), "gateway")["used_j"]["impute"]

    assert imputing("none") == 0 < imputing("mean") < imputing("cam") < imputing("gain") / 5
    assert imputing("cam", "odroid-xu3-paper") > 100 * imputing("cam")


def test_a_gateway_that_is_too_slow_drops_what_it_cannot_serve_and_is_late_with_the_rest():
    slow = {"gateway.operations.classify.time": "10 s", "gateway.buffer": 3}
    patient = run(slow | {"gateway.deadline": "1 min"}).summary
    assert patient["availability"] == pytest.approx(STEP / 10, abs=0.01)
    assert 30 < patient["latency_s"]["median"] <= patient["latency_s"]["p99"] < 40.2
    strict = run(slow).summary
    assert (strict["availability"], strict["accuracy"]) == (0, None)
    assert strict["lost"]["late"] == patient["availability"]


def test_latency_is_the_last_arrival_plus_the_work():
    arrivals = simulation(STEADY, duration="1 h").body.gateway.radio.link.latency.max(axis=0) / 1e6
    figures = run(STEADY | {"gateway.operations.classify.time": "1 s"}, duration="1 h").summary["latency_s"]
    assert list(figures.values()) == pytest.approx(1 + np.percentile(arrivals, [50, 95, 99]), rel=0.003)


def test_a_lossy_link_loses_windows_and_costs_retries():
    lossy = STEADY | {"link.loss": "20 %", "nodes.all.placement": "node"}  # one packet a window
    once, persistent = device(run(lossy | {"link.retries": 0})), device(run(lossy))
    assert once["delivery_ratio"] == pytest.approx(0.8, abs=0.02)
    assert (persistent["delivery_ratio"], persistent["mean_retries"]) == pytest.approx((1, 0.25), abs=0.025)
    assert persistent["used_j"]["radio"] > once["used_j"]["radio"]


def test_dear_imputation_empties_the_gateway_on_time_whichever_nodes_are_required():
    overrides = {"gateway.always_available": "left_leg", "nodes.torso.battery.initial": 0}
    result = run(overrides | {"gateway.operations": {"impute.cam": "10 J"}, "gateway.battery": "1000 J"})
    assert device(result, "gateway")["first_empty_s"] == pytest.approx(STEP * 1000 / 10.19, abs=STEP)


def test_a_stop_does_not_wait_for_a_failed_node_and_says_if_it_never_came():
    nodes = {"nodes.all.battery": "5 J", "nodes.torso.dropouts": {"kind": "failure", "at": "1 min"}}
    stopped = run(nodes, stop="nodes_empty")
    assert stopped.summary["duration_s"] == device(stopped, "left_leg")["first_empty_s"]
    assert (stopped.summary["stop_reached"], run(nodes, stop="all_empty").summary["stop_reached"]) == (
        True,
        False,
    )


def test_a_node_that_runs_flat_every_night_has_the_life_of_its_battery_alone():
    harvest = {"kind": "daily", "hours": "06:00-18:00", "power": "5 mW"}
    sunlit = device(run(STEADY | {"nodes.torso": {"battery": "10 J", "harvest": harvest}}, duration="2 d"))
    assert sunlit["projected_life_s"] == pytest.approx(sunlit["first_empty_s"], abs=2 * STEP)


def test_battery_mass_counts_the_nodes_that_are_worn():
    masses = {"nodes.all.battery.mass": "2 g", "nodes.torso.battery.mass": "5 g"}
    summary = run(masses, duration="10 min", timeline={"at": "0 s", "remove": "left_leg"}).summary
    assert metrics.of_summary(summary)["battery_mass_g"] == 5 + 2
    del summary["devices"]["torso"]["battery_mass_g"]
    assert metrics.of_summary(summary)["battery_mass_g"] is None


@pytest.mark.parametrize(
    ("hardware", "mah", "idle_ma"),
    [("pixel-4a", 3080, 11), ("pixel-8", 4575, 38.6), ("ticwatch-pro", 415, 9.7)],
)
def test_a_device_brings_its_own_battery(hardware, mah, idle_ma):
    gateway = device(
        run({"gateway.hardware": hardware, "gateway.suspend": False}, duration="10 min"), "gateway"
    )
    assert gateway["capacity_j"] == pytest.approx(mah * 3.6 * 3.7)
    assert gateway["projected_life_s"] < mah / idle_ma * 3600
    assert not gateway["caveat"]


def test_mean_power_is_over_the_time_that_a_device_ran():
    lasting, flat = (
        metrics.with_derived(run({"gateway.battery": size}, duration="2 h").summary)["devices"]["gateway"]
        for size in ("1 Wh", "90 J")
    )
    assert flat["uptime"] < 0.3
    assert flat["mean_power_w"] == pytest.approx(lasting["mean_power_w"], rel=0.01)
    assert "2 rails" in flat["caveat"]


def test_a_node_harvests_only_while_it_is_worn():
    node = {
        "battery": {"capacity": "1 Wh", "initial": "10 %"},
        "harvest": {"kind": "constant", "power": "1 mW"},
    }
    torso = device(run({"nodes.torso": node, "habits.taking_off": True}, duration="2 d"))
    assert torso["harvested_j"] == pytest.approx(1e-3 * 2 * 86_400 * torso["uptime"], rel=1e-3)
    assert torso["uptime"] < 0.8


def test_a_phone_suspends_by_default_once_the_windows_are_far_enough_apart():
    def wakes(every):
        keys = {"gateway.hardware": "pixel-4a", "policy.sense_every": every}
        return run(keys, duration="1 h").summary["devices"]["gateway"]["used_j"]["wake"]

    assert wakes(1) == 0 < wakes(16)
