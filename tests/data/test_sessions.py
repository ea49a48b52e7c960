"""Sessions that change activity: mixed and unlabelled windows, renaming, and what is left out."""

import numpy as np
import pandas as pd
import pytest
from support import session_data

import wearsim
from wearsim.data.description import describe
from wearsim.data.omissions import omissions
from wearsim.data.sources import load_dataset
from wearsim.data.split import by_time, for_experts, split


def load(**data):
    return load_dataset(wearsim.load({"duration": "1 h", "data": data}).data)


@pytest.fixture
def session(tmp_path):
    """At 10 Hz: windows of 2 s are sit, sit (0.6 s of it walk), walk, walk (0.4 s of it hop), and none."""
    labels = ["sit"] * 34 + ["walk"] * 30 + ["hop"] * 4 + ["walk"] * 12 + [""] * 25
    table = pd.DataFrame({"time (s)": np.arange(105) / 10, "x": np.arange(105), "label": labels})
    table.to_csv(tmp_path / "day.csv", index=False)
    return {"source": "csv", "path": tmp_path / "day.csv", "columns": {"wrist": ["x"]}}


def names(dataset):
    return [[*dataset.activities, None][label] for label in dataset.labels]


def test_a_mixed_window_has_its_majoritys_label_and_the_rest_is_counted(session):
    dataset = load(**session)
    assert names(dataset) == ["sit", "sit", "walk", "walk", None]
    assert dataset.windows.ravel().tolist() == list(range(100))
    left_out = omissions(dataset, np.arange(5))
    assert [left_out[key] for key in ("unlabelled_s", "cut_s", "short_episodes")] == [2, 0.5, 1]
    assert "1 episode" in describe(dataset)


def test_a_hole_in_all_nodes_is_counted_with_the_episodes_in_it(session):
    labels = ["sit"] * 100 + ["hop"] * 60 + ["sit"] * 100
    table = pd.DataFrame({"time (s)": np.arange(260) / 10, "x": np.arange(260.0), "label": labels})
    table.loc[80:179, "x"] = np.nan
    table.loc[:19, "label"] = "hop"
    table.to_csv(session["path"], index=False)
    left_out = omissions(dataset := load(**session), np.arange(len(dataset)))
    assert [left_out[key] for key in ("gap_s", "gap_episodes", "short_episodes")] == pytest.approx(
        [10, 1, 0], abs=0.15
    )


def test_renaming_merges_and_unlabelled_time_can_be_an_activity(session):
    dataset = load(**session, rename={"Sit": "rest"}, unlabelled="rest")
    assert names(dataset) == ["rest", "rest", "walk", "walk", "rest"]
    with pytest.raises(wearsim.InputError, match="unknown activity 'sot'"):
        load(**session, rename={"sot": "rest"})


def test_activities_that_are_filtered_out_are_counted(session):
    left_out = omissions(dataset := load(**session, activities=["walk"]), np.arange(len(dataset)))
    assert (names(dataset), left_out["filtered_s"], left_out["filtered_episodes"]) == (
        ["walk", "walk", None],
        4,
        1,
    )


def test_experts_are_asked_about_other_sessions_than_those_that_are_scored():
    dataset = session_data()
    asked, scored = for_experts(dataset, np.flatnonzero(dataset.subject == 0))
    assert not set(dataset.sessions[asked]) & set(dataset.sessions[scored])
    assert set(dataset.labels[asked]) == set(dataset.labels[scored]) == set(range(10))


def test_a_split_by_time_leaves_every_activity_on_both_sides():
    labels = np.arange(3).repeat(20)
    one_after_another = wearsim.from_arrays(
        np.zeros((60, 1, 4)), labels, rate=4, step=0.5, recordings=[0] * 60
    )
    earlier, later = by_time(one_after_another, np.arange(60), 0.6)
    assert set(labels[earlier]) == set(labels[later]) == {0, 1, 2}
    assert np.abs(earlier[:, None] - later).min() > 1


def test_the_default_wearer_has_the_most_activities():
    subjects, labels = ["a"] * 3 + ["b"] * 3 + ["c"] * 3, [0, 1, 2] * 2 + [0] * 3
    dataset = wearsim.from_arrays(np.zeros((9, 1, 4)), labels, rate=4, subjects=subjects)
    assert split(dataset, wearsim.load({"duration": "1 h"}).data).wearers == ["b"]


def test_channels_can_form_one_node_and_a_node_can_sample_more_slowly():
    windows = np.random.default_rng(0).normal(size=(6, 4, 20))
    given = wearsim.from_arrays(windows, [0, 1] * 3, rate=20, nodes=["x", "ecg", "y", "z"], signals=["acc"])
    sensors = {"watch": {"combines": ["x", "y", "z"]}, "ecg": {"rate": "5 Hz"}}
    dataset = load(source=given, sensors=sensors)
    assert (dataset.nodes, dataset.rates) == (("watch", "ecg"), (20, 20, 20, 5))
    assert np.array_equal(dataset.windows[:, :3], given.windows[:, [0, 2, 3]])
    expected = [np.interp(range(20), range(0, 20, 4), each[::4]) for each in windows[:, 1]]
    assert dataset.windows[:, 3] == pytest.approx(np.array(expected), abs=1e-5)
    with pytest.raises(wearsim.InputError, match="only 20 samples a second"):
        load(source=given, sensors={"ecg": {"rate": "50 Hz"}})
