"""Labels that stand in a file of their own."""

import pytest
from waves import ACROSS_MIDNIGHT, AXIVITY, EPOCH, WRIST, assert_is_the_wave, plain

from wearsim.errors import InputError


@pytest.mark.parametrize(
    ("listed", "keys"),
    [
        ("start,end,label\n2025-03-04 10:00:00,2025-03-04 10:00:04,sit\n2025-03-04 10:00:04,2025-03-04 11:00,run", {}),
        (f"start,end,label\n{EPOCH - 3600},{EPOCH - 3596},sit\n{EPOCH - 3596},{EPOCH},run", {"offset": "1 h"}),
        ("from;duration;activity\n10:00:00;4 s;sit\n10:00:04;6 s;run", {"by": "clock"}),
        ("1 7 sit 1 200\n1 7 run 201 500\n1 8 lie 1 500", {"by": "row", "header": "recording,subject,label,start,end"}),
        (
            "pose\t\t00:00:04.000\t00:00:10.000\trun\npose\t\t00:00:00.000\t00:00:04.000\tsit\ntalk\t\t0:00:01\t0:00:02\thi",
            {"by": "elapsed", "header": "tier,who,start,end,label", "where": {"tier": "pose"}},
        ),
    ],
    ids=["dates", "in UTC", "times of day", "rows", "ELAN"],
)  # fmt: skip
def test_labels_as_intervals(read, listed, keys):
    saved = {"07.csv": AXIVITY, "labels.csv": listed}
    dataset = read(saved, format="axivity", files="{subject}.csv", intervals={"files": "labels.csv"} | keys)
    assert_is_the_wave(dataset)
    assert [dataset.activities[label] for label in dataset.labels] == ["sit"] * 2 + ["run"] * 3


def test_intervals_follow_a_clock_across_midnight(read):
    saved = {
        "p1.csv": ACROSS_MIDNIGHT,
        "p1.txt": "start,end,label\n23:59:57,0:00:01,sit\n0:00:01,0:00:07,run",
    }
    dataset = read(saved, files="{subject}.csv", intervals={"files": "{subject}.txt"}, **WRIST)
    assert [dataset.activities[label] for label in dataset.labels] == ["sit"] * 2 + ["run"] * 3


def listing(rows, **keys):
    saved = {"p1.csv": AXIVITY, "l.txt": f"start,end,label\n{rows}"}
    return saved, {"format": "axivity", "files": "{subject}.csv", "intervals": {"files": "l.txt"} | keys}


MISTAKES = [
    (*listing("0:00:01,0:00:05,sit"), "l.txt:2: .*elapsed .*or to clock"),
    (*listing("2025-03-04T10:00Z,2025-03-04T11:00Z,sit"), "l.txt:2: .*data.intervals.offset"),
    (*listing("2025-03-05 10:00,2025-03-05 11:00,sit"), "no interval lies within"),
    (*listing("1 s,5 s,sit\n4 s,8 s,run", by="elapsed"), "l.txt:3: 'run' overlaps the 'sit' of .*l.txt:2"),
    (*listing("5 s,1 s,sit", by="elapsed"), "l.txt:2: .*ends before it starts"),
    (*listing("1,501,sit", by="row"), "l.txt:2: .*only 500 rows"),
    ({"p1.csv": plain(), "p2.csv": plain(), "l.txt": "start_s,end_s,label\n0,5,sit"},
     WRIST | {"files": "{subject}.csv", "intervals": {"files": "l.txt"}}, "l.txt:2: the interval fits both"),
]  # fmt: skip


@pytest.mark.parametrize(("saved", "keys", "message"), MISTAKES, ids=[message for *_, message in MISTAKES])
def test_what_could_be_misread_is_refused(read, saved, keys, message):
    with pytest.raises(InputError, match=message):
        read(saved, **keys)
