"""A data set as one safetensors file, for the cache. It is written in pieces, and large windows are mapped."""

import json
from pathlib import Path

import numpy as np

from wearsim.data import disk
from wearsim.data.dataset import Channel, Dataset, LeftOut

_ARRAYS = (
    "labels",
    "subject",
    "recording",
    "session",
    "windows",
    "part_labels",
    "present",
)  # the widest first
_TUPLES = ("activities", "subjects", "recorded_rates", "slowest_rates", "units")
_FACTS = ("name", "channels", "rate", "step", "credit", "synthetic", "left_out", *_TUPLES)
_TYPES = {"I64": "<i8", "F32": "<f4", "I16": "<i2", "BOOL": "|b1"}


def save(dataset: Dataset, path: Path) -> None:
    arrays = {name: array for name in _ARRAYS if (array := getattr(dataset, name)) is not None}
    header: dict[str, object] = {
        "__metadata__": {
            "facts": json.dumps({name: getattr(dataset, name) for name in _FACTS}),
            "digest": dataset.digest,
        }
    }
    kinds, end = {code: kind for kind, code in _TYPES.items()}, 0
    for name, array in arrays.items():
        offsets = end, (end := end + array.nbytes)
        header[name] = {"dtype": kinds[array.dtype.str], "shape": array.shape, "data_offsets": offsets}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    with path.open("wb") as file:
        file.write(len(text).to_bytes(8, "little") + text)
        for array in arrays.values():
            for rows in disk.batches(array):
                file.write(np.ascontiguousarray(array[rows]).reshape(-1).data)


def load(path: Path) -> Dataset:
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        metadata, start = header.pop("__metadata__"), file.tell()
        fields = json.loads(metadata["facts"])
        for name, entry in header.items():
            first, end = entry["data_offsets"]
            kind, count = _TYPES[entry["dtype"]], int(np.prod(entry["shape"]))
            if end - first > disk.IN_MEMORY and name == "windows":
                array = np.frombuffer(disk.mapped(file), kind, count, start + first)
            else:
                file.seek(start + first)
                array = np.fromfile(file, kind, count)
            fields[name] = array.reshape(entry["shape"])
    fields["channels"] = tuple(Channel(*channel) for channel in fields["channels"])
    fields["left_out"] = tuple(LeftOut(*each) for each in fields["left_out"])
    dataset = Dataset(**fields | {name: tuple(fields[name]) for name in _TUPLES})
    vars(dataset)["digest"] = metadata["digest"]  # or every run would read all the windows for it
    return dataset
