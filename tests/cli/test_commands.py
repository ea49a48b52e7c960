import json
import subprocess
import sys

import pandas as pd
import pytest
from support import cli, simulation

import wearsim
from wearsim.cli import runs
from wearsim.scenario import document, loader

QUICK = ["--set", "gateway.training.epochs=2"]
SAME_EACH_TIME = ("summary.json", "series.csv", "events.csv", "queries.csv", "scenario.yaml", "qos.png")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    finished = cli("run", "demo", *QUICK, cwd=folder)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout, folder / "out" / "demo"


def test_a_run_writes_the_fixed_files_and_names_its_data_as_synthetic(demo):
    printed, out = demo
    summary, run = (json.loads((out / name).read_text()) for name in ("summary.json", "run.json"))
    assert f"QoS {100 * summary['qos']:.1f}%" in printed
    assert "synthetic" in printed
    assert "Scored on the held-out half only" in printed
    assert summary["qos"] == pytest.approx(summary["accuracy"] * summary["availability"])
    for device in summary["devices"].values():
        balance = device["initial_j"] + device["charged_j"] - sum(device["used_j"].values())
        assert balance == pytest.approx(device["final_j"], abs=1e-8)
    assert {"time_s", "qos", "accuracy", "availability"} <= set(pd.read_csv(out / "series.csv"))
    queries = pd.read_csv(out / "queries.csv")
    assert (len(queries), queries["cost"].sum()) == (summary["queries"]["asked"], summary["queries"]["cost"])
    assert ((queries["answered_s"].dropna() / 3600 + 7) % 24).between(9, 17).all()
    assert (run["format"], set(run["seconds"])) == (2, {"prepare", "simulate"})
    assert (out / "report.html").stat().st_size > (out / "qos.png").stat().st_size > 0


def test_the_resolved_scenario_runs_again_to_the_same_bytes_and_another_seed_does_not(demo, tmp_path):
    _, out = demo
    (copy := tmp_path / "demo.yaml").write_bytes((out / "scenario.yaml").read_bytes())
    assert cli("run", copy, "--out", tmp_path / "again").returncode == 0
    for name in SAME_EACH_TIME:
        assert (tmp_path / "again" / name).read_bytes() == (out / name).read_bytes(), name
    assert wearsim.run(copy, {"seed": 2}).summary["qos"] != wearsim.read_result(out).summary["qos"]


def test_the_api_gives_what_the_command_line_wrote(demo):
    result, stored = (
        wearsim.run(wearsim.load("demo", {"gateway.training.epochs": 2})),
        wearsim.read_result(demo[1]),
    )
    assert result.summary == stored.summary
    pd.testing.assert_frame_equal(result.series, stored.series)
    assert len(result.plot().axes) >= 4


def test_new_copies_an_example_that_checks_and_never_overwrites(tmp_path):
    assert cli("new", "mine", "--from", "turned-node", cwd=tmp_path).returncode == 0
    assert "is valid" in cli("check", "mine.yaml", cwd=tmp_path).stdout
    (tmp_path / "mine.yaml").write_text("edited")
    assert cli("new", "mine.yaml", cwd=tmp_path).returncode == 2
    assert (tmp_path / "mine.yaml").read_text() == "edited"


def test_bad_input_exits_with_2_and_a_message_and_writes_nothing(tmp_path):
    (tmp_path / "bad.yaml").write_text("duration: 1 h\nnodes: {all: {battery: 40}}")
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "summary.json").write_text("mine")
    for arguments, message in [
        (["run", "bad.yaml"], "bad.yaml:2: nodes.all.battery.capacity: '40' has no unit"),
        (["evaluate", "nothing.yaml"], "no such file"),
        (["check", "demo", "--set", "seed"], "expected dotted.key=value"),
        (["run", "demo", "--out", "bad.yaml"], "it is a file"),
        (["run", "demo", "--out", "taken"], "not written by wearsim"),
        (["run", "study-battery"], "use 'wearsim study'"),
    ]:
        finished = cli(*arguments, cwd=tmp_path)
        assert (finished.returncode, finished.stdout) == (2, "")
        assert message in finished.stderr
        assert "Traceback" not in finished.stderr
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["bad.yaml", "summary.json", "taken"]


@pytest.mark.parametrize(
    "arguments", [["--help"], ["list"], ["check", "sizing"], ["check", "study-battery"], ["schema"]]
)
def test_quick_commands_import_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "wearsim", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip().split(".")[0] for line in log.splitlines()}
    assert "wearsim" in imported
    assert not imported & {"torch", "sklearn", "matplotlib", "pandas", "scipy"}


@pytest.mark.parametrize(
    "name", [n for n, path in loader.bundled().items() if not loader.is_study(document.read(path))]
)
def test_every_bundled_scenario_is_listed_and_runs(name):
    assert name in cli("list").stdout
    summary = wearsim.run(name, {"gateway.training.epochs": 2}).summary
    assert 0.5 < summary["qos"] <= 1
    assert len(summary["changes"]) == len(wearsim.load(name).timeline)


def test_the_scenarios_on_real_recordings_run_as_written(outside):
    outside("dsads")
    learning = outside("../scenarios/dsads-learning.yaml")
    day, week = wearsim.run(learning.with_name("dsads-day.yaml")), wearsim.run(learning)
    assert (day.summary["windows"], day.summary["availability"]) == (17_280, pytest.approx(1, abs=1e-3))
    devices = day.summary["devices"]
    assert devices["left_arm"]["uptime"] == pytest.approx(1 - 3.5 / 24)
    assert devices["right_arm"]["first_empty_s"] == pytest.approx(
        0.05 * devices["torso"]["projected_life_s"], rel=0.005
    )
    assert 0 < week.summary["queries"]["asked"] <= 60
    assert week.summary["accuracy"] > wearsim.run(learning, {"learning": None}).summary["accuracy"] > 0.8


def test_cases_with_no_rate_get_a_warning_until_it_is_set(tmp_path):
    cases = "".join(f"{n % 2},{n},1,2:3,1,{n % 2},0:{'ab'[n % 2]}\n" for n in range(40))
    (path := tmp_path / "a.ts").write_text(f"@classLabel true a b\n@data\n{cases}")
    gateway = {"classifier": "forest", "imputer": "mean"}
    scenario = {"duration": "1 min", "data": {"source": "ts", "path": path}, "gateway": gateway}
    warning = "a case was taken to last 1 s"
    assert warning in "\n".join(runs._describe(wearsim.run(scenario, out=tmp_path / "out").summary))
    assert warning in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert warning in wearsim.study({"scenario": scenario, "replications": 1}, jobs=1)._repr_html_()
    assert warning not in wearsim.run(scenario, {"data.rate": "4 Hz"})._repr_html_()


def test_a_run_that_is_meant_to_end_with_a_flat_node_does_not_advise_a_charger():
    for stop, is_warned in (("duration", True), ("first_empty", False)):
        summary = simulation({"nodes.all.battery": "0.1 mAh"}, stop=stop, duration="1 h").summary
        assert ("Nodes that nothing charged" in "\n".join(runs._describe(summary))) == is_warned


def test_a_value_cut_off_from_its_unit_gets_advice_on_quotes(tmp_path):
    finished = cli("check", "demo", "--set", "duration=2", "h", cwd=tmp_path)
    assert (finished.returncode, '--set "duration=2 h"' in finished.stderr) == (2, True)
