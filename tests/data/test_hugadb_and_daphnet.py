"""The two public sets of whole sessions: real files, and made-up ones as an editor or a spreadsheet saves them."""

import io
import zipfile

import numpy as np
import pytest

from wearsim.data.sources import load_dataset
from wearsim.errors import InputError
from wearsim.scenario.data import Data

NODES = ("rf", "rs", "rt", "lf", "ls", "lt")
HEADER = [f"{kind}_{node}_{axis}" for node in NODES for kind in ("acc", "gyro") for axis in "xyz"]
HEADER += ["EMG_r", "EMG_l", "act"]
# Each holds one window of 1 g on every axis, during the second of its activities.
FILES = {
    "hugadb": (
        "HuGaDB_v1_various_01_00.txt",
        "#Activity\trunning\n" + "\t".join(HEADER) + "\n" + ("16384\t" * 38 + "2\n") * 118,
    ),
    "daphnet": ("S01R01.txt", "".join(f"{row * 1000 // 64} {'1000 ' * 9}2\n" for row in range(128))),
}


def load(**data):
    return load_dataset(Data(**data))


def names(dataset):
    return [[*dataset.activities, None][label] for label in dataset.labels]


def edited(folder, source, old, new):
    name, text = FILES[source]
    (folder / name).write_bytes(text.replace(old, new).encode())
    return load(source=source, path=folder)


@pytest.mark.parametrize(("source", "activity"), [("hugadb", "running"), ("daphnet", "freeze")])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \n\n"])
def test_line_ends_and_empty_lines_change_nothing(tmp_path, source, activity, line_end):
    dataset = edited(tmp_path, source, "\n", line_end)
    assert names(dataset) == [activity]
    assert dataset.windows == pytest.approx(9.80665)


@pytest.mark.parametrize(
    ("source", "old", "new", "message"),
    [
        ("hugadb", "16384", "16.384", "row 1 has a fraction, 16.384, .*points between thousands"),
        ("daphnet", "1015 ", "1.015 ", "row 66 has a fraction, 1.015, .*points between thousands"),
        ("hugadb", "\t", ";", ":2: expected acc_rf_x in column 1, not 'acc_rf_x;acc_rf_y.*between tabs"),
        ("hugadb", "acc_rf_y\tacc_rf_z", "acc_rf_z\tacc_rf_y", ":2: expected acc_rf_y in column 2, not 'acc_rf_z'"),
        ("hugadb", "\tact\n", "\n", ":2: expected act in column 39, not ''"),
        ("hugadb", "\tact\n", "\tact\tnote\n", ":2: expected nothing in column 40, not 'note'"),
        ("hugadb", "acc_", "Acc ", "expected the columns acc_rf_x to act"),
    ],
)  # fmt: skip
def test_a_file_that_was_saved_in_another_way_is_refused(tmp_path, source, old, new, message):
    with pytest.raises(InputError, match=message):
        edited(tmp_path, source, old, new)


def plainly(rows, labels, samples):
    count = len(rows) // samples
    windows = rows[: count * samples].reshape(count, samples, -1).swapaxes(1, 2)
    return windows, [np.bincount(each).argmax() for each in labels[: count * samples].reshape(count, -1)]


def test_hugadb_is_read_as_numpy_reads_it(outside, tmp_path):
    with zipfile.ZipFile(outside("hugadb/HuGaDB.zip")) as archive:
        archive.extract(name := "Data/HuGaDB_v1_various_18_00.txt", tmp_path)
    rows = np.loadtxt(tmp_path / name, skiprows=4)
    dataset = load(source="hugadb", path=tmp_path)
    columns = [6 * node + axis for node in range(6) for axis in range(3)]
    windows, labels = plainly(rows[:, columns] * 2 * 9.80665 / 32768, rows[:, -1].astype(int), 118)
    assert dataset.windows == pytest.approx(windows, rel=1e-6)
    assert names(dataset) == [{1: "walking", 3: "going_up", 8: "standing"}[label] for label in labels]
    assert (dataset.subjects, dataset.nodes[2]) == (("18",), "right_thigh")


def test_daphnet_is_read_as_numpy_reads_it(outside):
    with zipfile.ZipFile(outside("daphnet/daphnet.zip")) as archive:
        rows = np.loadtxt(io.BytesIO(archive.read("dataset_fog_release/dataset/S01R02.txt")))
    dataset = load(source="daphnet")
    windows, labels = plainly(rows[:, 1:10] * 9.80665e-3, (rows[:, -1].astype(int) - 1) % 3, 128)
    assert dataset.windows[dataset.subject == 0] == pytest.approx(windows, rel=1e-6)
    assert names(dataset)[: len(labels)] == [["no_freeze", "freeze", None][label] for label in labels]
    assert dataset.subjects[:2] == ("S01", "S02")
