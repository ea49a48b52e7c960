import os
import subprocess
import sys

import numpy as np
import pytest
import support
import torch

import wearsim
from wearsim.studies.fingerprints import fingerprint


class DownAtFirst(wearsim.DropoutModel):
    def __init__(self, hours="1"):
        self.hours = float(hours)

    def spells(self, rng):
        yield 0, self.hours * 3600


class Deadly(wearsim.DropoutModel):
    """Kills any process but the one that made it."""

    def __init__(self):
        self.home = os.getpid()

    def spells(self, rng):
        if os.getpid() != self.home:
            os._exit(1)
        yield 0, 1


class Halves(wearsim.Imputer):
    def fit(self, codes):
        self.mean = codes.mean(axis=0)

    def fill(self, codes, present):
        return np.where(present[:, :, None], codes, self.mean / 2)


def own_parts():
    data = support.small_data()
    torch.manual_seed(0)
    module = torch.nn.Sequential(
        torch.nn.Flatten(), torch.nn.Linear(data.windows[0].size, len(data.activities))
    )
    return {
        "duration": "4 h",
        "data": {"source": data},
        "gateway": {"classifier": module, "imputer": Halves()},
    }


def test_objects_reach_workers_and_one_that_kills_its_worker_fails_alone(study):
    dropouts = [[DownAtFirst(1)], [DownAtFirst(2)]]
    keys = {"scenario": own_parts(), "replications": 1}
    here = study(keys | {"vary": {"nodes.torso.dropouts": dropouts}})
    there = study(keys | {"vary": {"nodes.torso.dropouts": [*dropouts, [Deadly()]]}}, jobs=2)
    assert there.runs["devices.torso.uptime"][:2].tolist() == [0.75, 0.5]
    assert there.runs["qos"][:2].tolist() == here.runs["qos"].tolist()
    assert there.failed["run"].tolist() == [3]
    assert here.rerun(2).summary["qos"] == here.runs["qos"][1]


@pytest.mark.usefixtures("without_report")
def test_an_object_is_known_by_its_state(study, simulated, tmp_path):
    for hours, total in ((1, 3), (1, 3), (3, 6)):
        result = study({"set": {"nodes.torso.dropouts": [DownAtFirst(hours)]}}, out=tmp_path)
        assert len(simulated) == total
        assert result.runs["devices.torso.uptime"].tolist() == pytest.approx([1 - hours / 6] * 3)
    with pytest.raises(wearsim.InputError, match="pass it again"):
        wearsim.read_study(tmp_path).rerun(1)


def test_a_fingerprint_is_the_same_in_each_process_and_follows_the_code(tmp_path):
    script = """
import wearsim
from wearsim.studies.fingerprints import fingerprint
LIMIT = {}
class Mine(wearsim.DropoutModel):
    def __init__(self):
        super().__init__()
        self.names = set("abcdefg")
    def spells(self, rng):
        yield 0, LIMIT
print(fingerprint(Mine()))
"""
    prints = [
        subprocess.check_output([sys.executable, "-c", script.format(n)], timeout=60) for n in (1, 1, 2)
    ]
    assert prints[0] == prints[1] != prints[2]
    one, other = (own_parts()["gateway"]["classifier"] for _ in range(2))
    assert fingerprint(one) == fingerprint(other)
    other[1].bias.data += 1
    assert fingerprint(one) != fingerprint(other)


def test_entry_points_reach_workers(study, tmp_path, monkeypatch):
    (tmp_path / "straps.py").write_text(
        "import wearsim\n"
        "class Loose(wearsim.DropoutModel):\n"
        "    def __init__(self, hours): self.hours = float(hours)\n"
        "    def spells(self, rng): yield 0, self.hours * 3600\n"
    )
    (info := tmp_path / "straps-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: straps\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[wearsim.dropouts]\nloose = straps:Loose\n")
    monkeypatch.syspath_prepend(tmp_path)
    keys = {
        "set": {"nodes.torso.dropouts": [{"kind": "custom", "use": "loose"}]},
        "vary": {"nodes.torso.dropouts.0.options.hours": [1.5, 3]},
    }
    assert study(keys, jobs=2).runs["devices.torso.uptime"].tolist() == [0.75] * 3 + [0.5] * 3


def test_no_choice_rests_on_the_gateways_battery_while_a_cost_is_unknown(study):
    scenario, life = own_parts(), "devices.gateway.projected_life_s"
    keys = {"scenario": scenario, "vary": {"link.retries": [1, 2]}, "replications": 2}
    goal = {"smallest": "link.retries", "figure": life, "at_least": "1 h"}
    search = {"scenario": scenario, "choose": keys["vary"], "runs": 6}
    for key, asked in {"goal": goal, "pareto": ["qos", life]}.items():
        with pytest.raises(
            wearsim.InputError, match=rf"{key}: {life} .* gateway\.operations\.impute\.custom"
        ):
            study(keys | {key: asked})
    for key, asked in {
        "minimise": {"minimise": "gateway_used_j / qos"},
        "require": {"maximise": "qos", "require": {life: {"at_least": "1 h"}}},
    }.items():
        with pytest.raises(wearsim.InputError, match=f"{key}: .* seems free"):
            wearsim.optimise(search | asked, jobs=1)
    scenario["gateway"]["imputer"].macs = 100
    assert study(keys | {"goal": goal}).goal["answer"].any()
