from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import wearsim
from wearsim.learning.experts import Sensor, TrainingCases, on_demand_shares
from wearsim.learning.forest import Trees
from wearsim.papers import reproduction
from wearsim.papers.co_meal import adaptation, costs, reproduce, trials
from wearsim.papers.co_meal.pool import PoolDriver
from wearsim.papers.co_meal.summaries import after, mean_and_sd
from wearsim.papers.co_meal.verdicts import ahead, verdicts


@pytest.fixture(scope="module")
def saved(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("co-meal")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trials, "_BEST_TREES", 10)
        return wearsim.reproduce("co-meal", data=tiny, seeds=1, out=folder), folder


def test_the_folder_has_every_figure_table_and_claim(saved):
    result, folder = saved
    assert {path.name for path in folder.glob("[!.]*")} == {*reproduce.FILES, *reproduction.FILES}
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "Synthetic data" in page
    assert "experts are simulated" in page
    assert all(ours in page for ours in result.claims["ours"] if "<" not in ours and ">" not in ours)
    assert {f"Figure {number}" for number in range(4, 11)} <= set(result.claims["source"])


def test_variants_of_the_papers_learner_start_alike(saved):
    table = saved[0].tables["new_wearer"]
    start = table[(table["labels"] == 0) & ~table["variant"].isin([adaptation.BEST, adaptation.CORRECTIONS])]
    assert start["variant"].nunique() == 4
    assert (start.groupby("wearer")["accuracy"].nunique() == 1).all()


def test_queries_and_costs_add_up(saved):
    tables = saved[0].tables
    alone = tables["collaboration"].query("variant == @costs.ALONE")
    strict = tables["thresholds"].query("variant == 0")
    for table in (alone, strict):
        assert (table["human"] == table["labels"]).all()
        assert (table["cost"] == trials.HUMAN_COST * table["labels"]).all()
        assert not table["wrong_labels"].any()
    counts = tables["on_demand_counts"]
    assert (counts["on_demand"] == counts["variant"] * counts["labels"]).all()
    assert (after(tables["collaboration"])["share"] == costs.SHARE).all()


@pytest.mark.parametrize(
    "experiment",
    [adaptation.new_wearer, adaptation.new_sensor, adaptation.new_activities, costs.collaboration],
)
def test_no_scored_window_is_asked_about_or_learnt_from(tiny, experiment, monkeypatch):
    trial = trials.trials(tiny, seeds=1)[0]
    fitted, asked, fit, choose = set(), set(), Trees.fit, PoolDriver.choose

    def noting_fit(trees, features, *rest):
        fitted.update(features[:, 0].tolist())
        fit(trees, features, *rest)

    def noting_choice(driver, *arguments):
        queries = choose(driver, *arguments)
        asked.update(driver.asked)
        return queries

    monkeypatch.setattr(trials, "_BEST_TREES", 10)
    monkeypatch.setattr(Trees, "fit", noting_fit)
    monkeypatch.setattr(PoolDriver, "choose", noting_choice)
    for view in trial.views:
        view[:, 0] = np.arange(len(view))  # so that a row of features says which window it is
    list(experiment(trial))
    assert asked
    assert asked <= set(trial.pool) & fitted
    assert not fitted & set(trial.scored)


def test_validation_never_touches_the_scored_windows(tiny):
    scored = np.concatenate([trial.scored for trial in trials.trials(tiny, seeds=1)])
    for trial in trials.trials(tiny, seeds=1, validation=True):
        assert not np.isin(np.r_[trial.pool, trial.scored, trial.others], scored).any()


def test_experts_are_checked_on_people_whom_they_have_not_seen(tiny):
    examples, checks, _ = costs.training_cases(trials.trials(tiny, seeds=1)[0])
    assert sorted([*set(tiny.subject[examples]), *set(tiny.subject[checks])]) == [1, 2]


def test_an_on_demand_expert_is_trusted_on_what_it_knows_and_rightly():
    truth = np.arange(1800) % 6
    features = np.eye(6)[truth] + np.random.default_rng(0).normal(0, 0.25, (len(truth), 6))
    training = TrainingCases.halving(np.arange(1200), truth)
    sensor = Sensor("shoe", 0, features, training, on_demand_shares([0], 6), 0, on_demand=True)
    labels, uncertainties = np.array([sensor.answer(case) for case in range(1200, 1800)]).T
    sure = uncertainties <= 0.2
    assert sensor.uncertainty[0] > 0.2
    assert sure[truth[1200:] == 0].mean() > 0.4
    assert (labels == truth[1200:])[sure].mean() >= 0.8


def test_a_share_of_labels_is_never_exceeded_and_an_empty_pool_stays_put():
    table = pd.DataFrame(
        {"variant": "CAL", "wearer": list("aaabb"), "seed": 0, "labels": [0, 10, 20, 0, 10]}
        | {"share": [0, 0.1, 0.2, 0, 1], "accuracy": [0.5, 0.6, 0.9, 0.3, 0.7]}
    )
    assert after(table, 0.15)["accuracy"].tolist() == [0.6, 0.3]
    assert mean_and_sd(table, "accuracy")[0]["CAL"].tolist() == pytest.approx([0.4, 0.65, 0.8])


@pytest.mark.parametrize(
    ("human", "accuracy", "verdict"), [(21, 0.94, "holds"), (23, 0.95, "missed"), (21, 0.92, "missed")]
)
def test_savings_count_only_if_accuracy_is_kept(saved, human, accuracy, verdict):
    table = saved[0].tables["collaboration"]
    alone = table["variant"] == costs.ALONE
    made_up = table.assign(human=np.where(alone, 100, human), accuracy=np.where(alone, 0.95, accuracy))
    claims = verdicts(saved[0].tables | {"collaboration": made_up})
    assert next(claim for claim in claims if "78%" in claim.claim).verdict == verdict


@pytest.mark.parametrize(
    ("lead", "verdict"), [((1, 1, 1), "holds"), ((1, -1, 1), "only from 30 labels on"), ((1, 1, 0), "missed")]
)
def test_a_lead_must_last(lead, verdict):
    assert ahead("", "", pd.Series(lead, [10, 20, 30])).verdict == verdict


def test_too_few_people_are_refused(tiny):
    with pytest.raises(wearsim.InputError, match="at least 3 subjects"):
        wearsim.reproduce("co-meal", data=replace(tiny, subjects=(), subject=0 * tiny.subject))
