"""A data set from windows that are already cut."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wearsim.data.dataset import Channel, Dataset
from wearsim.data.limits import MAX_MAGNITUDE, check_values
from wearsim.data.names import in_order, tidy
from wearsim.data.selection import nodes_of
from wearsim.errors import InputError
from wearsim.scenario.exports import UNNAMED_SIGNAL

Indices = NDArray[np.int64]


def from_arrays(
    windows: ArrayLike,
    labels: ArrayLike,
    *,
    rate: float,
    nodes: Sequence[str] | None = None,
    signals: Sequence[str] | None = None,
    activities: Sequence[str] | None = None,
    subjects: ArrayLike | None = None,
    recordings: ArrayLike | None = None,
    present: ArrayLike | None = None,
    step: float | None = None,
    name: str = "arrays",
    credit: str = "",
) -> Dataset:
    """Check and wrap `windows`, shaped (window, channel, sample) and sampled at `rate` Hz.

    Args:
        labels: Each window's activity: a name, a number, or an index into `activities`.
        nodes: Each channel's node, or each node once if all have as many channels. By default every
            channel is a node.
        signals: Each channel's signal, such as "acc", or those of one node if all nodes are alike.
        subjects: Who each window is of.
        recordings: Shared by windows that follow each other in time, whatever their labels.
            By default all are separate cases.
        present: (window, node), False where a node has no data. So is any node with a NaN in a window.
        step: Seconds from one window to the next. By default a window's length.
    """
    try:
        values = _windows(windows, name)
        count, width, samples = values.shape
        channels = _channels(nodes, signals, width)
        classes, label = _labels(labels, activities, count)
        people, subject = (
            ((), np.zeros(count, np.int64)) if subjects is None else _coded(subjects, "subjects", count)
        )
        take = np.arange(count) if recordings is None else _coded(recordings, "recordings", count)[1]
        rate = _positive(rate, "rate")
        step = samples / rate if step is None else _positive(step, "step")
        breaks = (np.diff(take) != 0) | (np.diff(subject) != 0)
        scattered = breaks.sum() + 1 > len(np.unique(take * count + subject))
        if step < samples / rate * (1 - 1e-9) and (recordings is None or scattered):
            raise ValueError("windows that overlap need `recordings`, and each recording's windows in a row")
        heard = _mask(values, present, channels)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: {error}") from None
    recording = np.concatenate([[0], np.cumsum(breaks, dtype=np.int64)])
    return Dataset(
        name, values, heard, label, subject, recording, channels, classes, people, rate, step, credit
    )


def _array(given: Any, what: str) -> NDArray[Any]:
    try:
        return np.asarray(given)
    except ValueError:
        raise ValueError(f"the entries of `{what}` differ in length") from None
    except (TypeError, RuntimeError):
        raise ValueError(f"`{what}` must be a list or a NumPy array, not a {type(given).__name__}") from None


def _positive(given: Any, what: str) -> float:
    value = _array(given, what)
    if value.size != 1 or value.dtype.kind not in "iuf" or not 1e-6 <= value.item() < math.inf:
        raise ValueError(f"`{what}` must be one number above zero")
    return float(value.item())


def _windows(given: ArrayLike, name: str) -> NDArray[np.float32]:
    values = _array(given, "windows")
    if values.ndim != 3 or values.dtype.kind not in "iuf" or not values.size or values.shape[2] < 2:
        raise ValueError(
            f"`windows` must be numbers shaped (window, channel, sample), not {values.dtype} {values.shape}"
        )
    check_values(values.size, name)
    if (huge := ((values > MAX_MAGNITUDE) | (values < -MAX_MAGNITUDE)).any(axis=(1, 2))).any():
        raise ValueError(f"window {huge.argmax()} holds a value that is infinite or beyond {MAX_MAGNITUDE:g}")
    return np.array(values, dtype=np.float32, order="C")


def _names(given: Any, what: str) -> list[str]:
    listed = np.atleast_1d(_array(given, what))
    names = [
        tidy(name.decode(errors="replace") if isinstance(name, bytes) else name) for name in listed.tolist()
    ]
    if listed.ndim != 1 or not names or {"", "nan", "<na>"} & set(names):
        raise ValueError(f"`{what}` must be a flat list of names or numbers, with none missing")
    return names


def _channels(nodes: Sequence[str] | None, signals: Sequence[str] | None, width: int) -> tuple[Channel, ...]:
    owners = [f"channel_{index + 1}" for index in range(width)] if nodes is None else _names(nodes, "nodes")
    kinds = [UNNAMED_SIGNAL] if signals is None else _names(signals, "signals")
    if width % len(owners):
        raise ValueError(
            f"{len(owners)} `nodes` cannot share {width} channels; is the shape (window, channel, sample)?"
        )
    each = width // len(owners)
    if len(kinds) not in (1, each, width):
        raise ValueError(f"`signals` must name one signal, or one for each channel, not {len(kinds)}")
    channels = tuple(Channel(owners[index // each], kinds[index % len(kinds)]) for index in range(width))
    if sum(a != b for a, b in zip(owners, ["", *owners], strict=False)) > len(set(owners)):
        raise ValueError("the channels of each of the `nodes` must be next to each other")
    return channels


def _coded(given: ArrayLike, what: str, count: int) -> tuple[tuple[str, ...], Indices]:
    if (entries := _array(given, what)).shape != (count,):
        raise ValueError(
            f"`{what}` must have one entry for each of the {count} windows, not shape {entries.shape}"
        )
    texts = np.char.decode(entries, errors="replace") if entries.dtype.kind == "S" else entries.astype(str)
    typed, codes = np.unique(texts, return_inverse=True)
    names = _names(typed, what)
    numbers = {name: index for index, name in enumerate(in_order(names))}
    return tuple(numbers), np.array([numbers[name] for name in names], np.int64)[codes]


def _labels(
    labels: ArrayLike, activities: Sequence[str] | None, count: int
) -> tuple[tuple[str, ...], Indices]:
    found, codes = _coded(labels, "labels", count)
    if activities is None:
        return found, codes
    classes = _names(activities, "activities")
    if len(set(classes)) < len(classes):
        raise ValueError("`activities` names an activity twice")
    are_names = np.asarray(labels).dtype.kind not in "iuf"
    numbers = {name if are_names else str(index): index for index, name in enumerate(classes)}
    if strays := [name for name in found if name not in numbers]:
        raise ValueError(f"the label {strays[0]!r} is not one of the {len(classes)} activities")
    return tuple(classes), np.array([numbers[name] for name in found], np.int64)[codes]


def _mask(
    values: NDArray[np.float32], given: ArrayLike | None, channels: Sequence[Channel]
) -> NDArray[np.bool_]:
    """Which nodes are present in each window. The values of the others are set to zero."""
    nodes = {node: index for index, node in enumerate(nodes_of(channels))}
    shape = len(values), len(nodes)
    present = np.ones(shape, bool) if given is None else _array(given, "present")
    if present.shape != shape or not np.isin(present, (0, 1)).all():
        raise ValueError(f"`present` must be true or false, shaped (window, node) = {shape}")
    present = present.astype(bool)
    owner = np.array([nodes[channel.node] for channel in channels])
    window, channel = np.nonzero(np.isnan(values).any(axis=2))
    present[window, owner[channel]] = False
    values[~present[:, owner]] = 0
    return present
