from dataclasses import replace

import pandas as pd
import pytest
from support import cli

import wearsim
from wearsim.papers import reproduction
from wearsim.papers.cam import plan, reproduce
from wearsim.papers.cam.measurement import Accuracies
from wearsim.papers.cam.verdicts import verdicts
from wearsim.recognition import cam_search, gain
from wearsim.recognition.recipe import Recipe
from wearsim.scenario.loader import load


@pytest.fixture(scope="module")
def saved(tiny, tmp_path_factory):
    """With a few steps of training, and so with a cache of its own."""
    folder = tmp_path_factory.mktemp("cam")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WEARSIM_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("WEARSIM_DATA", str(tmp_path_factory.mktemp("no-data")))
        patch.setattr(Recipe, "steps", lambda *_: 4)
        patch.setattr(gain, "_STEPS", 2)
        patch.setattr(cam_search, "_MOST_STEPS", 2)
        return wearsim.reproduce("cam", data=tiny, seeds=2, out=folder), folder


def test_the_folder_has_every_figure_and_names_the_data_that_was_not_run(saved):
    result, folder = saved
    assert {path.name for path in folder.glob("[!.]*")} == {*reproduce.FILES, *reproduction.FILES}
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "Synthetic data" in page
    assert 'id="ablation-small"' in page
    last = result.claims.iloc[-1]
    assert last["verdict"] == "not run"
    assert [name for name in plan.DATA_SETS if name not in last["ours"]] == ["dsads"]  # not the paper's


def test_every_model_meets_every_set_with_every_seed(saved):
    by_set = saved[0].tables["by_set"]
    assert set(by_set["model"]) == {*plan.COMPARED, *plan.ABLATED}
    assert (
        by_set.groupby(["model", "seed"])["nodes"].nunique().tolist() == [7] * 2 * by_set["model"].nunique()
    )


def test_frozen_imputers_serve_the_same_classifier(saved):
    complete = saved[0].tables["by_set"].query("missing == 0")
    frozen = complete[complete["model"].str.contains("frozen")]
    assert (frozen.groupby("seed")[["accuracy", "macro_f1"]].nunique() == 1).all(axis=None)


def test_confusion_agrees_with_accuracy(saved):
    counts, by_missing = saved[0].tables["confusion"], saved[0].tables["by_missing"]
    right = counts.query("truth == answer")["count"].sum() / counts["count"].sum()
    assert right == pytest.approx(by_missing.query("model == @plan.CAM and missing == 1")["accuracy"].item())


def test_energy_is_under_both_profiles(saved):
    cam = saved[0].tables["overhead"].query("model == @plan.CAM")
    assert cam["odroid_xu3_paper_j"].tolist() == pytest.approx([0.01, 0.01])
    assert (cam["odroid_xu3_j"] < 0.01).all()


def test_a_verdict_names_the_data_sets_that_miss(saved):
    tables = saved[0].tables

    def twice(table, other):
        return pd.concat([table.assign(data="emg"), other.assign(data="scp1")], ignore_index=True)

    by_set = tables["by_set"]
    gentle, steep = (by_set.assign(accuracy=0.9 - drop * by_set["missing"]) for drop in (0.04, 0.06))
    overhead = twice(tables["overhead"], tables["overhead"])
    measured = Accuracies(twice(gentle, steep), overhead, tables["confusion"], {"emg": {}, "scp1": {}})
    one, two = (claim for claim in verdicts(measured) if "stays within" in claim.claim)
    assert (one.ours, one.verdict) == ("emg −4.0, scp1 −6.0", "missed on scp1")
    assert (two.ours, two.verdict) == ("emg −8.0, scp1 −12.0", "missed on scp1")


def test_each_data_set_has_the_papers_setting(monkeypatch):
    monkeypatch.setattr(plan.download, "find", lambda name: name != "shoaib")
    scenarios = {task.name: load({}, task.keys) for task in plan.tasks([])}
    assert {name for name, scenario in scenarios.items() if scenario.data.split != "random"} == {"dsads"}
    assert scenarios["wesad"].gateway.always_available == ("temp",)
    assert "shoaib" not in scenarios


@pytest.mark.parametrize(
    ("paper", "options", "message"),
    [
        ("comeal", {}, "did you mean 'co-meal'"),
        ("cam", {"seeds": 0}, "at least 1"),
        ("cam", {"data": ["erring"]}, "did you mean 'ering'"),
        ("cam", {"data": ["ering"]}, "ering is not on this machine"),
        ("cam", {}, "none of dsads"),
        ("co-meal", {"data": ["emg"]}, "runs on dsads"),
    ],
)
def test_bad_input_is_refused(paper, options, message, tmp_path, monkeypatch):
    monkeypatch.setenv("WEARSIM_DATA", str(tmp_path))
    with pytest.raises(wearsim.InputError, match=message):
        wearsim.reproduce(paper, **options)


def test_a_users_file_is_kept_and_no_work_is_done(tiny, tmp_path, monkeypatch):
    (tmp_path / "report.html").write_text("mine")
    monkeypatch.setattr(reproduce, "measure", None)
    with pytest.raises(wearsim.InputError, match="not written by wearsim"):
        wearsim.reproduce("cam", data=[tiny, replace(tiny, name="other")], out=tmp_path)


def test_the_command_reports_bad_input(tmp_path):
    done = cli("reproduce", "cam", "--data", "erring", cwd=tmp_path)
    assert (done.returncode, "did you mean 'ering'" in done.stderr) == (2, True)
