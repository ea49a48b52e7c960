"""Users' models: trained by wearsim or fitted elsewhere, with masks, state, one logit and their own order."""

import pickle
import runpy
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from scipy import stats
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from support import NODES, run, scenario, small_data
from torch import nn

import wearsim
from wearsim.sim.prepare.setup import prepare
from wearsim.storage import BUNDLED

DATA = small_data()
QUICK = {"gateway.imputer": "mean", "gateway.fault_detection": False}


def keys(classifier, **others):
    gateway = {f"gateway.{key.replace('__', '.')}": value for key, value in others.items()}
    return QUICK | {"gateway.classifier": classifier} | gateway


def evaluate(classifier, wearers=None, **others):
    return wearsim.evaluate(scenario(keys(classifier, **others)), wearers=wearers)


def moments(windows):
    return np.hstack([windows.mean(axis=2), windows.std(axis=2)])


def forest():
    return make_pipeline(FunctionTransformer(moments), RandomForestClassifier(8, random_state=0))


@cache
def fitted_without(person):
    return forest().fit(DATA.windows[DATA.subject != person], DATA.labels[DATA.subject != person])


@pytest.mark.parametrize("model", [forest(), RandomForestClassifier(3, random_state=1)], ids=["3-d", "flat"])
def test_an_unfitted_estimator_equals_a_plain_loop_over_wearers(model, tmp_path):
    inputs = DATA.windows if hasattr(model, "steps") else DATA.windows.reshape(len(DATA), -1)
    accuracies, f1s = [], []
    for worn in (DATA.subject == person for person in range(3)):
        answers = clone(model).fit(inputs[~worn], DATA.labels[~worn]).predict(inputs[worn])
        accuracies.append(np.mean(answers == DATA.labels[worn]))
        f1s.append(f1_score(DATA.labels[worn], answers, average="macro"))
    evaluation = evaluate(model, "all")
    summary = evaluation.summary
    assert evaluation.by_wearer["accuracy"].tolist() == accuracies
    assert summary["macro_f1"] == pytest.approx(np.mean(f1s))
    interval = np.clip(stats.ttest_1samp(accuracies, 0).confidence_interval(), 0, 1)
    assert [summary["accuracy_low"], summary["accuracy_high"]] == pytest.approx(interval)
    assert summary["data"]["new_wearer"] == "known"
    assert not hasattr(model, "classes_")
    if hasattr(model, "steps"):
        evaluation.save(tmp_path)
        assert wearsim.read_evaluation(tmp_path).by_wearer["wearer"].tolist() == list(DATA.subjects)
        assert "By wearer" in (tmp_path / "report.html").read_text()


class Small(nn.Module):
    def __init__(self, channels, classes):
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(2 * channels, 48), nn.ReLU(), nn.Dropout(0.1), nn.Linear(48, classes)
        )

    def forward(self, windows):
        return self.layers(torch.cat([windows.mean(2), (windows.var(2) + 0.01).log()], dim=1))


@pytest.mark.parametrize(
    ("model", "training"), [(forest(), {}), (Small, {"epochs": 12, "learning_rate": 0.02})]
)
def test_robust_training_helps_with_nodes_missing(model, training):
    plain, robust = (
        wearsim.evaluate(
            scenario(keys(model, robust=each, training=training) | {"data.split": "time"})
        ).summary
        for each in (False, True)
    )
    assert plain["accuracy"] > 0.6
    assert robust["accuracy_with_missing"] > plain["accuracy_with_missing"] + 0.05


def test_a_built_module_depends_on_the_seed_alone_and_leaves_the_global_generator_be():
    def weights(seed):
        torch.rand(1)
        before = torch.get_rng_state()
        model = prepare(
            scenario(keys(lambda c, s, k: Small(c, k), training={"epochs": 1, "seed": seed}))
        ).model
        assert torch.equal(before, torch.get_rng_state())
        return next(model.classifier.adapter.parameters())

    assert torch.equal(weights(0), weights(0))
    assert not torch.equal(weights(0), weights(1))


def test_a_fitted_model_is_refused_across_wearers_unless_it_is_said_whom_it_knows():
    model, (*known, new) = fitted_without(2), DATA.subjects
    with pytest.raises(wearsim.InputError, match="may have been trained on these wearers"):
        evaluate(model, "all")
    with pytest.raises(wearsim.InputError, match="may have been trained on these wearers"):
        wearsim.study({"scenario": scenario(keys(model))._tree, "wearers": "all"})
    with pytest.raises(wearsim.InputError, match=f"only {new} can be the wearer"):
        evaluate(model, "all", trained_on=known)
    with pytest.raises(wearsim.InputError, match=f"was trained on {new}"):
        evaluate(model, trained_on=[new])
    assert evaluate(model).summary["data"]["new_wearer"] == "unknown"
    assert evaluate(model, trained_on=known).summary["data"]["new_wearer"] == "stated"


def test_a_fitted_model_for_each_wearer():
    models = {name: fitted_without(person) for person, name in enumerate(DATA.subjects)}
    expected = [
        model.score(DATA.windows[DATA.subject == person], DATA.labels[DATA.subject == person])
        for person, model in enumerate(models.values())
    ]
    assert evaluate(models, "all").by_wearer["accuracy"].tolist() == expected
    study = wearsim.study(
        {"scenario": scenario(keys(models))._tree, "wearers": "all", "replications": 1}, jobs=1
    )
    assert study.runs["accuracy"].tolist() == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize(
    ("model", "key", "value"),
    [
        (fitted_without(2), "robust", True),
        (fitted_without(2), "training__epochs", 3),
        (forest(), "training__learning_rate", 0.1),
        (forest(), "class_order", list(DATA.activities)),
        ("cnn", "trained_on", []),
        (fitted_without(2), "node_order", ["torso"]),
    ],
)
def test_a_key_that_cannot_act_is_refused(model, key, value):
    with pytest.raises(wearsim.InputError, match=f"gateway.{key.replace('__', '.')}"):
        evaluate(model, **{key: value})


def test_the_order_of_nodes_and_classes_is_the_data_sets_unless_it_is_given():
    nodes, activities = [NODES[index] for index in (2, 0, 1)], list(DATA.activities[::-1])
    windows, labels = DATA.windows[:, np.r_[6:9, 0:6]], len(activities) - 1 - DATA.labels
    model, worn = forest().fit(windows[DATA.subject < 2], labels[DATA.subject < 2]), DATA.subject == 2
    listed = {"data.nodes": nodes, "data.activities": activities}
    advice = rf"node_order: \[{', '.join(nodes)}\] and gateway.class_order: \[{', '.join(activities)}\]"
    with pytest.raises(wearsim.InputError, match=advice):
        wearsim.evaluate(scenario(keys(model) | listed))
    given = evaluate(model, node_order=nodes, class_order=activities)
    assert given.summary["accuracy"] == model.score(windows[worn], labels[worn])
    as_documented = wearsim.evaluate(scenario(keys(fitted_without(2)) | listed))
    assert as_documented.summary["accuracy"] == fitted_without(2).score(DATA.windows[worn], DATA.labels[worn])


def test_the_fault_check_is_off_for_a_model_that_never_met_an_imputed_node_unless_it_is_asked_for():
    def has_check(**gateway):
        return scenario(gateway={"classifier": forest()} | gateway).gateway.fault_detection

    assert [has_check(), has_check(robust=True), has_check(fault_detection=True)] == [False, True, True]


def test_read_data_gives_the_windows_and_their_split():
    data = wearsim.read_data(scenario({"data.wearer": DATA.subjects[1], "data.nodes": NODES[:2]}))
    assert isinstance(data, wearsim.Dataset)
    assert np.array_equal(data.windows[data.test], DATA.windows[DATA.subject == 1, :6])
    assert np.array_equal(data.train, np.flatnonzero(DATA.subject != 1))


SEEN = []


class Spy(nn.Module):
    def forward(self, windows, present):
        SEEN.append((windows.detach().numpy().copy(), present.numpy().copy()))
        return windows.new_zeros(len(windows), 10)


def test_a_model_gets_the_very_samples_exact_zeros_and_the_mask_in_its_own_order():
    model = prepare(scenario(keys(Spy(), imputer="zero", node_order=NODES[::-1]))).model
    model.probabilities(model.encode(DATA.windows[:50]), torch.tensor([False, True, True]))
    windows, present = SEEN[-1]
    assert np.array_equal(windows[:, :6], DATA.windows[:50, np.r_[6:9, 3:6]])
    assert not windows[:, 6:].any()
    assert (present == [True, True, False]).all()


class Counter(nn.Module):
    """Its nth answer is activity n, round and round."""

    def forward(self, windows, state=None):
        count = torch.zeros(len(windows), dtype=torch.int64) if state is None else state + 1
        return nn.functional.one_hot(count % 10, 10) * 5.0, count


class HiddenCounter(Counter):
    state = None

    def forward(self, windows):
        logits, self.state = super().forward(windows, self.state)
        return logits


@pytest.mark.parametrize("model", [Counter(), HiddenCounter()], ids=type)
def test_a_model_with_state_sees_each_served_window_once_and_in_order(model):
    outage = {"outages": [{"dropouts": [{"kind": "random", "mean_up": "3 min", "mean_down": "1 min"}]}]}
    result = run(keys(model) | outage | {"duration": "20 min", "report.windows": True})
    answers = [DATA.activities.index(name) for name in result.windows["answer"] if name in DATA.activities]
    assert 50 < len(answers) < len(result.windows)
    assert answers == [count % 10 for count in range(len(answers))]
    confusion = evaluate(model).confusion.query("missing == 0")
    assert (confusion["count"] == 2).all()


class Remembering(nn.Module):
    def __init__(self, channels, classes):
        super().__init__()
        self.features, self.cell, self.head = Small(channels, 24), nn.GRUCell(24, 24), nn.Linear(24, classes)

    def forward(self, windows, state=None):
        state = self.cell(self.features(windows), state)
        return self.head(state), state


def test_a_model_with_state_is_trained_on_sequences():
    settings = keys(Remembering, training={"epochs": 15, "learning_rate": 0.02}) | {"data.split": "time"}
    assert wearsim.evaluate(scenario(settings)).summary["accuracy"] > 0.6


class AcrossTheBatch(nn.Module):
    def forward(self, windows):
        return windows[:, 0, :10].cumsum(0)


def test_a_model_that_takes_the_batch_for_time_is_refused():
    with pytest.raises(wearsim.InputError, match="depends on the other windows of a batch"):
        evaluate(AcrossTheBatch())


class Threshold(nn.Module):
    def __init__(self, squash):
        super().__init__()
        self.squash = squash

    def forward(self, windows):
        return self.squash(windows[:, 0].mean(1))


@pytest.mark.parametrize(
    "model",
    [
        Threshold(nn.Identity()),
        Threshold(nn.Sigmoid()),
        lambda: nn.Sequential(nn.Flatten(), nn.LazyLinear(1)),
        lambda: nn.Sequential(nn.Flatten(), nn.LazyLinear(1), nn.Sigmoid()),
    ],
)
def test_one_output_stands_for_the_second_of_two_classes(model):
    labels = np.tile([0, 1], 40)
    windows = np.random.default_rng(0).normal(2 * labels[:, None, None] - 1, 0.3, (80, 2, 4))
    data = wearsim.from_arrays(windows, labels, rate=4, activities=["calm", "fall"])
    assert wearsim.evaluate({"duration": "1 h"}, keys(model) | {"data.source": data}).summary["accuracy"] == 1


class Mirror(wearsim.SignalImputer):
    def fit(self, windows):
        assert np.allclose(windows.mean(), DATA.windows[DATA.subject < 2].mean(), atol=0.01)
        self.ballast = np.zeros(750_000)

    def fill(self, windows, present):
        return np.where(present[:, :, None], windows, np.roll(windows, 3, axis=1))


@pytest.mark.parametrize("classifier", ["branched", "forest"])
def test_an_imputer_of_raw_signals_is_as_if_the_node_had_sent_them(classifier):
    settings = keys(classifier, imputer=Mirror(), robust=False, training={"epochs": 5})
    model, windows = prepare(scenario(settings)).model, DATA.windows[::7]
    sent = windows[:, np.r_[0:3, 0:3, 6:9]]
    imputed = model.probabilities(model.encode(windows), torch.tensor([True, False, True]))
    whole = model.probabilities(model.encode(sent), torch.ones(3, dtype=torch.bool))
    assert (imputed.argmax(1) == whole.argmax(1)).float().mean() > 0.97
    assert model.imputer.size == pytest.approx(6e6, rel=0.01)


def test_costs_are_counted_or_else_unknown():
    rows = DATA.windows.reshape(len(DATA), -1)
    flat = RandomForestClassifier(4, random_state=0).fit(rows[:400], DATA.labels[:400])
    classifier = prepare(scenario(keys(flat))).model.classifier
    forks = sum(tree.tree_.compute_node_depths()[tree.apply(rows[:400])].mean() - 1 for tree in flat)
    assert classifier.work().macs == pytest.approx(forks + 4 * 10, rel=0.05)
    assert classifier.size == pytest.approx(len(pickle.dumps(flat)), rel=0.01)

    unknown = evaluate(fitted_without(2), imputer=Mirror())
    assert unknown.summary["unknown_costs"] == ["classify", "impute.custom"]
    assert unknown.by_missing[["classify_j", "impute_j"]][1:].isna().all(axis=None)
    assert run(keys(fitted_without(2))).summary["unknown_costs"] == ["classify"]
    (stated := forest()).macs = 1234
    assert prepare(scenario(keys(stated))).model.classifier.work().macs == 1234
    measured = evaluate(fitted_without(2), operations={"classify": "2 mJ"})
    assert (measured.summary["unknown_costs"], measured.by_missing["classify_j"][0]) == ([], 0.002)


class Attending(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.TransformerEncoderLayer(9, 3, 16, batch_first=True)

    def forward(self, windows):
        return 0 * self.layer(windows.transpose(1, 2))[:, :10, 0]


def test_attention_is_counted():
    few = replace(DATA, windows=DATA.windows[:, :, :32].copy())
    work = prepare(scenario(keys(Attending()) | {"data.source": few})).model.classifier.work()
    assert work.macs == 32 * (4 * 9 * 9 + 2 * 9 * 16) + 2 * 32 * 32 * 9


def test_the_bundled_example_trains_its_networks_and_plots_them():
    example = runpy.run_path(BUNDLED / "scenarios" / "own-models.py")
    names = ["DeepConvLSTM", "transformer"]
    evaluations = {name: evaluate(example["MODELS"][name], training__epochs=4) for name in names}
    assert all(each.summary["accuracy"] > 0.2 for each in evaluations.values())
    assert example["plot"](evaluations).axes[0].get_legend_handles_labels()[1] == names


def test_an_empty_list_of_wearers_is_refused():
    with pytest.raises(wearsim.InputError, match="name at least one"):
        wearsim.evaluate(scenario(), wearers=[])


def test_nan_is_not_taken_for_an_answer():
    class LogSpread(nn.Module):
        def forward(self, windows):
            spread = windows.amax(dim=(1, 2)) - windows.amin(dim=(1, 2))
            flat = windows[:, 0].diff().abs().sum(dim=1) == 0
            return torch.where(flat, torch.nan, spread)[:, None] * torch.arange(len(DATA.activities))

    with pytest.raises(wearsim.InputError, match="gave NaN"):
        run(keys(LogSpread()) | {"nodes.torso.faults": "stuck"})
