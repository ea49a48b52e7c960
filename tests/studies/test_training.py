import multiprocessing
import subprocess
import sys

import joblib
import pytest
from support import scenario, small_data

import wearsim
from wearsim.data import disk
from wearsim.recognition import store
from wearsim.sim.prepare.setup import prepare
from wearsim.studies.backends import ProcessBackend


@pytest.mark.parametrize(
    "keys", [{"wearers": ["s1", "s2", "s3"]}, {"set": {"cohort.size": 3}}], ids=["wearers", "cohort"]
)
def test_each_persons_model_is_trained_by_a_worker_and_all_at_once(study, keys, monkeypatch, tmp_path):
    monkeypatch.setenv("WEARSIM_CACHE", str(tmp_path))
    monkeypatch.setattr(store, "train", lambda *_: pytest.fail("trained in the calling process"))
    submit, trainings, under_way = ProcessBackend.submit, [], []

    def noting(backend, task, *arguments):
        future = submit(backend, task, *arguments)
        if task.__name__ == "train":
            trainings.append(future)
            under_way.append(sum(not each.done() for each in trainings))
        return future

    monkeypatch.setattr(ProcessBackend, "submit", noting)
    assert study(keys | {"replications": 2}, jobs=2).failed.empty
    assert len(trainings) == 3
    assert max(under_way) > 1


@pytest.fixture
def workers(monkeypatch):
    """The number of processes of each backend that is started, on a machine with two cores."""
    started, start = [], ProcessBackend._start
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    monkeypatch.setattr(ProcessBackend, "_start", lambda self: (started.append(self._jobs), start(self)))
    return started


def models(cache):
    return {path.name: path.read_bytes() for path in cache.glob("models/*.safetensors")}


def test_a_script_with_no_guard_trains_a_cohorts_models_on_workers(quick, workers, monkeypatch, tmp_path):
    (script := tmp_path / "mine.py").write_text(f"""
import joblib, wearsim
from wearsim.recognition import training

joblib.cpu_count = lambda: 2
training.Sampler = None  # so that only another process can train
print(wearsim.run({quick!r}, {{"cohort": 2}}).wearers["qos"].tolist())
""")
    monkeypatch.setenv("WEARSIM_CACHE", str(tmp_path / "workers"))
    ended = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=300, check=True)
    assert "Training 2 models" in ended.stderr

    monkeypatch.setenv("WEARSIM_CACHE", str(tmp_path / "in turn"))
    prepare(wearsim.load(quick, {"cohort": 2}))
    assert models(tmp_path / "in turn") == models(tmp_path / "workers") != {}
    assert ended.stdout == f"{wearsim.run(quick, {'cohort': 2}).wearers['qos'].tolist()}\n"
    assert not workers


@pytest.mark.parametrize("obstacle", ["a daemon", "windows on disk"])
def test_an_evaluation_counts_the_missing_models_even_where_it_can_start_no_workers(
    obstacle, workers, monkeypatch, tmp_path, capsys
):
    monkeypatch.setenv("WEARSIM_CACHE", str(tmp_path))
    if obstacle == "a daemon":
        monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    else:
        monkeypatch.setattr(disk, "IN_MEMORY", small_data().windows.nbytes - 1)
    settings = scenario({"gateway": {"training": {"epochs": 1}, "imputer": "none"}})
    wearsim.evaluate(settings, wearers="s2")
    assert len(wearsim.evaluate(settings, wearers="all").by_wearer) == len(models(tmp_path)) == 3
    assert "Training 2 models" in capsys.readouterr().err
    assert not workers


def test_a_training_that_fails_is_reported_with_its_place(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 1)
    with pytest.raises(wearsim.InputError, match=r"^Python: gateway\.cam\.memory"):
        wearsim.evaluate(scenario({"gateway.cam": {"clusters": 8, "memory": "1 kB"}}), wearers="all")
