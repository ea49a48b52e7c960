import pytest

from wearsim.recognition import store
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
