"""Files of several nodes that were recorded together."""

import numpy as np
import pytest
from waves import NODES, TIMES, WAVE, WRIST, assert_is_the_wave, plain

from wearsim.errors import InputError


def test_files_pair_by_the_times_in_their_names(read):
    stamps = {"hip": ("100000_113", "100021_950"), "arm": ("100022_004", "100001_020", "095930_000")}
    values = {"100000_113": 1, "100001_020": 1, "100021_950": 1.5, "100022_004": 1.5, "095930_000": 2}
    saved = {
        f"walk_{node}_20250304_{at}.csv": plain(values=WAVE * values[at])
        for node in stamps
        for at in stamps[node]
    }
    dataset = read(saved, **NODES | {"files": "{label}_{node}_2025*.csv"})
    both = dataset.present.all(axis=1)
    assert (len(dataset), both.sum()) == (15, 10)
    np.testing.assert_array_equal(dataset.windows[both, :3], dataset.windows[both, 3:])


def test_numbered_trials_do_not_pair_across_numbers(read):
    saved = dict.fromkeys(["walk_1_hip.csv", "walk_1_arm.csv", "walk_2_hip.csv", "walk_3_arm.csv"], plain())
    assert read(saved, **NODES | {"files": "{label}_*_{node}.csv"}).present.all(axis=1).sum() == 5


@pytest.mark.parametrize("fix", [{"align": "start"}, {"offsets": {"hip": "-5 min"}}])
def test_nodes_on_their_own_clocks(read, fix):
    assert_is_the_wave(
        read({"walk_arm.csv": plain(), "walk_hip.csv": plain(TIMES + 300)}, **NODES | fix), np.tile(WAVE, 2)
    )


MISTAKES = [
    ({"a_arm.csv": plain(), "a_hip.csv": plain(TIMES + 8)}, NODES, "hardly overlap.*data.align"),
    ({"a_arm.csv": plain(), "a_hip.csv": plain(TIMES + 3)}, NODES, "equally long at different times"),
    (dict.fromkeys(["a_arm_k.csv", "a_arm_l.csv", "a_hip_m.csv"], plain()), NODES | {"files": "{label}_{node}_*.csv"},
     "nothing tells whether"),
    ({"a_arm.csv": plain(), "b_hip.csv": plain()}, NODES, "no recording has both"),
    (plain(), WRIST | {"offsets": {"hip": "1 s"}}, "data.offsets.hip: unknown node"),
    (plain(), WRIST | {"align": "start"}, "data.align: needs"),
]  # fmt: skip


@pytest.mark.parametrize(("saved", "keys", "message"), MISTAKES, ids=[message for *_, message in MISTAKES])
def test_what_could_be_misread_is_refused(read, saved, keys, message):
    with pytest.raises(InputError, match=message):
        read(saved, **keys)
