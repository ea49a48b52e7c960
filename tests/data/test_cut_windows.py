import numpy as np
import pytest

from wearsim.data.arrays import from_arrays
from wearsim.data.sources import load_dataset
from wearsim.errors import InputError
from wearsim.scenario.data import Data

WINDOWS = np.arange(4 * 6 * 5.0).reshape(4, 6, 5) + 1
ARRAYS = {"windows": WINDOWS, "labels": [10, 2, 2, 2], "rate": 10, "nodes": ["Wrist", "hip"]}
TS = "# µV\n@problemName t\n@classLabel true 1 -1\n@data\n1,2,3:4,5,6:-1\n\n7,8,9:1,?,3:1\n"


def test_arrays_are_copied_and_a_nan_makes_its_node_absent():
    windows = WINDOWS.copy()
    windows[1, 4, 2] = np.nan
    dataset = from_arrays(**ARRAYS | {"windows": windows})
    assert (dataset.nodes, dataset.activities, dataset.step) == (("wrist", "hip"), ("2", "10"), 0.5)
    assert np.argwhere(~dataset.present).tolist() == [[1, 1]]
    assert np.count_nonzero(dataset.windows) == WINDOWS.size - 3 * 5
    assert np.count_nonzero(windows) == WINDOWS.size
    assert dataset.recording.tolist() == [0, 1, 2, 3]


def test_a_recording_ends_with_its_subject_and_an_episode_with_its_label():
    dataset = from_arrays(**ARRAYS, recordings=[7] * 4, subjects=list("aaab"), step=0.25)
    assert (dataset.recording.tolist(), dataset.episode.tolist(), dataset.overlap) == (
        [0, 0, 0, 1],
        [0, 1, 1, 2],
        1,
    )


def test_filters_apply_to_a_dataset_object_and_keep_its_order():
    whole = from_arrays(
        WINDOWS, [0, 1, 2, 1], rate=10, nodes=["wrist", "hip"], signals=["acc", "acc", "emg"],
        activities=["sit", "run", "lie"], subjects=list("abbb"),
    )  # fmt: skip
    dataset = load_dataset(Data(source=whole, signals="EMG", nodes="hip, wrist", activities="lie, run"))
    assert (dataset.nodes, dataset.activities, dataset.subjects) == (("wrist", "hip"), ("run", "lie"), ("b",))
    assert (dataset.labels.tolist(), dataset.subject.tolist()) == ([0, 1, 0], [0, 0, 0])
    np.testing.assert_array_equal(dataset.windows, WINDOWS[1:, [2, 5]])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"windows": WINDOWS[0]}, "shaped"),
        ({"windows": [[[1, 2]], [[1]]]}, "arrays: the entries of `windows` differ in length"),
        ({"labels": [0, [1, 2], 0, 0]}, "the entries of `labels` differ in length"),
        ({"windows": WINDOWS * np.inf}, "window 0 holds a value that is infinite"),
        ({"windows": WINDOWS.transpose(0, 2, 1)}, "2 `nodes` cannot share 5 channels"),
        ({"labels": [1, 2]}, "one entry for each of the 4 windows"),
        ({"labels": [1, 2, np.nan, 2]}, "none missing"),
        ({"activities": ["sit", "run"]}, "the label '2' is not one of the 2 activities"),
        ({"nodes": list("ababab")}, "next to each other"),
        ({"rate": 0}, "`rate` must be one number above zero"),
        ({"present": np.ones((4, 6))}, "`present` must be"),
        ({"step": 0.1}, "overlap need `recordings`"),
        ({"step": 0.1, "recordings": [0, 1, 0, 1]}, "in a row"),
    ],
)
def test_unsound_arrays_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        from_arrays(**ARRAYS | change)


def test_npz_holds_the_arguments_of_from_arrays(tmp_path):
    arrays = ARRAYS | {"subjects": list("aabb"), "signals": "acc"}
    np.savez_compressed(tmp_path / "a.npz", **arrays)
    assert load_dataset(Data(source="npz", path=tmp_path / "a.npz")).digest == from_arrays(**arrays).digest


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        (ARRAYS | {"labels": np.array([{}] * 4)}, "Python objects"),
        (ARRAYS | {"subject": list("aabb")}, "did you mean 'subjects'"),
        ({"windows": WINDOWS}, "no array named 'labels'"),
        ({"windows": WINDOWS, "labels": [0] * 4}, "sampling rate"),
    ],
)
def test_an_unsound_npz_is_refused(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(InputError, match=message):
        load_dataset(Data(source="npz", path=tmp_path / "a.npz"))


def test_ts_files_are_pooled_with_each_channel_a_node(tmp_path):
    (tmp_path / "T_TEST.ts").write_text(TS.replace("1,2,3", "0,0,0"), encoding="latin1")
    (tmp_path / "T_TRAIN.ts").write_text(TS, encoding="utf-8-sig", newline="\r\n")
    dataset = load_dataset(Data(source="ts", path=tmp_path, rate="6 Hz"))
    assert (dataset.nodes, dataset.activities, dataset.step) == (
        ("channel_1", "channel_2"),
        ("1", "minus_1"),
        0.5,
    )
    assert dataset.windows[:, :, 0].tolist() == [[1, 4], [7, 0], [0, 4], [7, 0]]
    assert (dataset.labels.tolist(), dataset.present[:, 1].tolist()) == ([1, 0, 1, 0], [True, False] * 2)
    assert load_dataset(Data(source="ts", path=tmp_path, activities="-1")).windows[0, 0, 0] == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("7,8,9:", "", "a.ts:7: has 1 channels of 3 samples"),
        ("4,5,6", "4,5", "a.ts:5: the channels differ"),
        ("5,6", "5,x", "a.ts:5: expected a number, not 'x'"),
        (":-1", ":2", "a.ts:5: .*unknown class '2'"),
        ("@problemName t", "@timeStamps true", "a.ts:2: .*time stamps"),
        ("@data", "", "a.ts:5: expected a line of the header"),
    ],
)
def test_an_unsound_ts_file_is_refused(tmp_path, old, new, message):
    (tmp_path / "a.ts").write_text(TS.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        load_dataset(Data(source="ts", path=tmp_path / "a.ts"))


def test_ts_cases_of_unequal_length_are_cut_if_their_rate_is_known_and_else_stretched(tmp_path):
    (path := tmp_path / "a.ts").write_text("@classLabel true a b\n@data\n1,2,3:a\n0,1,2,3,4,5,6,7,8:b\n")
    assert load_dataset(Data(source="ts", path=path)).windows[0, 0].tolist() == np.linspace(1, 3, 9).tolist()
    cut = load_dataset(Data(source="ts", path=path, rate="3 Hz"))
    assert (cut.windows[:, 0, 0].tolist(), cut.recording.tolist(), cut.step) == (
        [1, 0, 3, 6],
        [0, 1, 1, 1],
        1,
    )
    path.write_text("@equalLength true\n" + path.read_text())
    with pytest.raises(InputError, match=r"a\.ts:5: has 1 channels of 9 samples"):
        load_dataset(Data(source="ts", path=path))
