import dataclasses

import numpy as np
import pytest
import torch
from sklearn.ensemble import RandomForestClassifier
from support import run, scenario, small_data
from torch.utils.flop_counter import FlopCounterMode

import wearsim
from wearsim.data.dataset import Channel
from wearsim.data.split import by_time, split
from wearsim.recognition import bundle, training
from wearsim.recognition.descent import one_thread, seed_from, seeded
from wearsim.recognition.imputer import Encoded
from wearsim.scenario.data import Data
from wearsim.scenario.recognition import CLASSIFIERS, IMPUTERS
from wearsim.sim.prepare.setup import checked_data, prepare


@pytest.mark.parametrize("imputer", IMPUTERS[:-1])
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_every_imputer_works_with_every_classifier_and_never_peeks(classifier, imputer):
    settings = scenario(
        {"gateway.classifier": classifier, "gateway.imputer": imputer, "data.split": "random"}
    )
    setup = prepare(settings)
    model, windows = setup.model, setup.encodings[np.arange(128)]
    present = model.sets.draw(len(windows), rng := seeded(0), fewest=1)
    with one_thread():
        scrambled = Encoded(
            torch.where(present[:, :, None], windows.codes, torch.nan), windows.keys * present
        )
        probabilities = model.probabilities(windows, present)
        assert torch.equal(probabilities, model.probabilities(scrambled, present))
        order = torch.randperm(len(windows), generator=rng)
        assert torch.equal(probabilities[order], model.probabilities(windows[order], present[order]))
    accuracy = wearsim.evaluate(settings).by_missing["accuracy"]
    assert accuracy[0] > 0.85
    assert accuracy[1] > 0.7


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_nodes_code_depends_on_that_node_alone(classifier):
    model, windows = prepare(scenario({"gateway.classifier": classifier})).model, small_data().windows[:64]
    changed = windows.copy()
    changed[:, 3:6] = 0
    with one_thread():
        before, after = model.encode(windows), model.encode(changed)
    assert torch.equal(before.codes[:, [0, 2]], after.codes[:, [0, 2]])
    assert torch.equal(before.keys[:, [0, 2]], after.keys[:, [0, 2]])


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_nodes_may_differ_in_width_and_windows_may_be_tiny(classifier):
    data = small_data()
    channels = (*data.channels[:3], Channel("right_arm", "emg"), *data.channels[6:8])
    odd = dataclasses.replace(data, windows=data.windows[:, [0, 1, 2, 3, 6, 7], :1].copy(), channels=channels)
    result = run(
        {"data.source": odd, "data.split": "random", "gateway.classifier": classifier, "policy": "rotate"}
    )
    assert result.summary["qos"] > 0.25


@pytest.mark.parametrize("classifier", ["branched", "cnn"])
def test_operation_counts_agree_with_torchs_own(classifier):
    model = prepare(scenario({"gateway.classifier": classifier})).model
    with FlopCounterMode(display=False) as counter:
        model.classifier(
            model.classifier.encode(model.layout.signals(torch.tensor(small_data().windows[:1])))
        )
    counted = model.classifier.work().macs + sum(model.encode_work(node).macs for node in range(3))
    assert counted == pytest.approx(counter.get_total_flops() / 2, rel=0.02)


def test_the_forests_arrays_vote_as_scikit_learn_does():
    setup = prepare(scenario({"gateway.classifier": "forest", "gateway.imputer": "mean"}))
    forest, labels = setup.model.classifier, torch.from_numpy(setup.pool.labels)
    codes = setup.encodings[np.arange(len(labels))].codes
    forest.grow(codes[::2], labels[::2], seeded(0))
    reference = RandomForestClassifier(10, random_state=seed_from(seeded(0)))
    reference.fit(codes[::2].flatten(1).numpy(), labels[::2].numpy())
    assert forest.votes(codes).mean(1).numpy() == pytest.approx(
        reference.predict_proba(codes.flatten(1).numpy())
    )


def test_training_sees_nothing_of_the_wearer_and_does_not_depend_on_threads():
    settings = scenario()
    dataset, parts = checked_data(settings)
    windows = dataset.windows.copy()
    windows[parts.streams[0]] = 1e6
    first = training.train(dataset, parts.train, settings.gateway).state_dict()
    with one_thread():
        second = training.train(dataclasses.replace(dataset, windows=windows), parts.train, settings.gateway)
    assert all(torch.equal(tensor, first[name]) for name, tensor in second.state_dict().items())


@pytest.mark.parametrize("method", ["time", "random"])
def test_overlapping_windows_never_straddle_a_split(method):
    overlapping = dataclasses.replace(small_data(), step=small_data().step / 2)
    parts = split(overlapping, Data(split=method))
    for first, second in [(parts.train, parts.streams[0]), by_time(overlapping, parts.streams[0], 0.5)]:
        same = overlapping.recording[first][:, None] == overlapping.recording[second]
        assert np.abs(first[:, None] - second)[same].min(initial=9) > overlapping.overlap == 1
    assert len(parts.train) / (len(parts.train) + len(parts.streams[0])) == pytest.approx(0.6, abs=0.07)


def test_the_cache_follows_what_the_model_depends_on():
    def name(overrides):
        return prepare(scenario(overrides)).digests["model"]

    assert name({}) == name({"seed": 5, "gateway.frequency": "1 GHz", "nodes.all.battery": "1 J"})
    others = [{"gateway.training.seed": 1}, {"data.wearer": "s1"}, {"gateway.imputer": "mean"}]
    assert len({name({}), *map(name, others)}) == 4


def test_a_bundle_gives_the_same_run_and_refuses_to_score_what_it_was_trained_on(tmp_path):
    path = wearsim.train(scenario(), out=tmp_path / "model.safetensors")
    lossy = {"policy": "rotate", "learning.experts.clinician": {}}
    assert run(lossy | {"gateway.model": path}).summary == run(lossy).summary
    with pytest.raises(wearsim.InputError, match="trained on 200 of the windows"):
        run({"gateway.model": path, "data.wearer": "s1"})
    with pytest.raises(wearsim.InputError, match="other channels"):
        run({"gateway.model": path, "data.nodes": "torso"})
    with pytest.raises(
        wearsim.InputError, match=r"gateway\.imputer: model.safetensors was trained with 'cam'"
    ):
        scenario({"gateway.model": path, "gateway.imputer": "zero"})
    with pytest.raises(wearsim.InputError, match="'running', which is meant to be new"):
        run({"gateway.model": path, "timeline": {"at": "1 h", "activities": "running"}})
    assert "classifier" not in scenario({"gateway.model": path}).to_yaml()
    with pytest.raises(wearsim.InputError, match="exists already"):
        wearsim.train(scenario(), out=path)


def test_a_bundle_knows_the_people_rate_and_units_that_it_was_trained_on(tmp_path):
    data = dataclasses.replace(small_data(), units=("g",) * len(small_data().channels))
    path = wearsim.train(scenario({"data.source": data}), out=tmp_path / "model.safetensors")
    for changes, wearer, cause in [
        ({"windows": data.windows.round(3)}, "s1", "trained on s1, who is meant to be new"),
        ({"rate": data.rate / 2, "step": 2 * data.step}, "s3", "trained at .* Hz"),
        ({"units": ("m/s²",) * len(data.channels)}, "s3", "in g, not in m/s²"),
    ]:
        with pytest.raises(wearsim.InputError, match=cause):
            run(
                {
                    "gateway.model": path,
                    "data.source": dataclasses.replace(data, **changes),
                    "data.wearer": wearer,
                }
            )


def test_a_damaged_later_or_foreign_bundle_is_refused(tmp_path):
    content = (path := wearsim.train(scenario(), out=tmp_path / "model")).read_bytes()
    for spoilt, cause in [
        (content[:-1] + bytes([content[-1] ^ 1]), "damaged"),
        (content[:1000], "not a model"),
        (content.replace(b'format\\": 2', b'format\\": 9'), "later wearsim"),
    ]:
        path.write_bytes(spoilt)
        with pytest.raises(wearsim.InputError, match=cause):
            bundle.load(path)


def test_evaluation_covers_every_set_but_those_without_a_required_node():
    evaluation = wearsim.evaluate(scenario({"gateway.always_available": "torso"}))
    assert evaluation.by_set["nodes"].tolist() == ["", "right_arm", "left_leg", "right_arm + left_leg"]
    counts = evaluation.confusion.query("missing == 1")
    right = counts.query("truth == answer")["count"].sum() / counts["count"].sum()
    assert evaluation.by_missing["accuracy"][1] == pytest.approx(right)
    assert wearsim.evaluate(scenario({"gateway.imputer": "none"})).by_missing["accuracy"][1:].isna().all()
