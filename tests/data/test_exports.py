"""Files as devices and loggers write them. Each holds a known wave, which the windows must give back."""

import gzip
from functools import partial

import numpy as np
import pandas as pd
import pytest
from waves import (
    ACROSS_MIDNIGHT,
    AXIVITY,
    DATES,
    EPOCH,
    START,
    TIMES,
    WAVE,
    WRIST,
    assert_is_the_wave,
    plain,
    rows,
    text,
    wave,
)

from wearsim.data import disk, formats
from wearsim.data.readers import csv_columns
from wearsim.errors import InputError
from wearsim.scenario import loader

ACTILIFE = (
    "--- Data File Created By ActiGraph GT3X+ ActiLife v6.13.3 date format dd.MM.yyyy at {} Hz  Filter Normal ---\n"
    "Serial Number: X\nStart Time {}\nStart Date 04.03.2025\nEpoch Period (hh:mm:ss) 00:00:00\n---------\n"
)
ACTIGRAPH = "Accelerometer X,Accelerometer Y,Accelerometer Z\n"


SHIMMER = [f"S_1_Accel_{kind}_{axis}_CAL" for kind in ("LN", "WR") for axis in "XYZ"]
DEVICES = {
    "actigraph": ACTILIFE.format(50, "10:00:00") + ACTIGRAPH + text(WAVE),
    "actigraph bare": ACTILIFE.format(50, "10:00:00") + text(WAVE),
    "actigraph stamped": ACTILIFE.format(50, "10:00:00") + f"Timestamp,{ACTIGRAPH}"
    + text(DATES.strftime("%d.%m.%Y %H:%M:%S.%f"), WAVE.astype(str)),
    "activpal": text(45720.25 + TIMES / 86400, 128 + 64 * WAVE),
    "activpal 10 bits": "sep=;\nTime;Uncompressed sample index;X;Y;Z\n"
    + text(45720.25 + TIMES / 86400, range(500), 513.5 + WAVE * 1019 / 8, sep=";", decimal=","),
    "activpal in g": "sep=;\nTime;Uncompressed sample index;X;Y;Z\n"
    + text(45720.25 + TIMES / 86400, range(500), WAVE, sep=";"),
    "axivity": AXIVITY,
    "axivity header": "Time,Accel-X (g), Accel-Y (g), Accel-Z (g)\n" + text(DATES, WAVE),
    "e4": f"{EPOCH}, {EPOCH}, {EPOCH}\n50.0, 50.0, 50.0\n" + text(64 * WAVE),
    "e4 dated": f"{START},{START},{START}\n50,50,50\n" + text(64 * WAVE),
    "geneactiv": b"Device Type,GENEActiv\0\0\nMeasurement Frequency,50.0 Hz\nUnits,\xb0C\n" + b"\n" * 97
    + text(DATES.strftime("%Y-%m-%d %H:%M:%S:%f").str[:-3], WAVE, WAVE).encode(),
    "metawear": "epoc (ms),timestamp (+0100),elapsed (s),x-axis (g),y-axis (g),z-axis (g)\n"
    + text((EPOCH + TIMES) * 1000, DATES.strftime("%Y-%m-%dT%H.%M.%S.%f"), TIMES, WAVE),
    "phyphox": '"Time (s)";"Acceleration x (m/s^2)";"Acceleration y (m/s^2)";"Acceleration z (m/s^2)"\n'
    + text(TIMES, WAVE, sep=";", decimal=",", float_format="%.9E"),
    "shimmer": f'"sep=,"\nS_1_TimestampSync_FormattedUnix_CAL,{",".join(SHIMMER)},\n'
    + f"yyyy/mm/dd hh:mm:ss.000,{'m/(s^2),' * 6}\n"
    + text(DATES.strftime("%Y/%m/%d %H:%M:%S.%f"), 0 * WAVE, WAVE, [""] * 500),
    "xsens-dot": "sep=,\nOutputRate:,50Hz\n\nPacketCounter,SampleTimeFine,Acc_X,Acc_Y,Acc_Z,\n"
    + text(range(500), (2**32 - 3_000_000 + np.arange(500) * 20_000) % 2**32, WAVE, [""] * 500).replace(",", ", "),
}  # fmt: skip


@pytest.mark.parametrize("device", DEVICES)
def test_each_format(read, device):
    assert_is_the_wave(read(DEVICES[device], format=device.split()[0]))
    assert {name.split()[0] for name in DEVICES} == set(formats.bundled())


def test_a_format_of_ones_own(read, tmp_path):
    (tmp_path / "band.yaml").write_text(
        "separator: pipe\nheader: none\nrate: 50 Hz\nnode: arm\n"
        "signals: {name: acc, columns: [2, 3, 4], unit: 0.01 g, zero: 500}"
    )
    dataset = read(text(TIMES, 500 + 100 * WAVE, sep="|"), format=str(tmp_path / "band.yaml"))
    assert_is_the_wave(dataset)
    assert dataset.nodes == ("arm",)


def test_columns_override_a_formats_but_keep_its_scale(read):
    assert_is_the_wave(read(DEVICES["activpal"], format="activpal", columns={"knee": "Z,X"}), WAVE[:, [2, 0]])


def test_a_compressed_activpal_file_repeats_its_rows(read):
    kept, expected = np.r_[:100, 300:500], WAVE.copy()
    expected[100:300] = WAVE[99]
    content = "Time;Uncompressed sample index;X;Y;Z\n" + text(
        45720 + TIMES[kept] / 86400, kept, WAVE[kept], sep=";"
    )
    assert_is_the_wave(read(content, format="activpal"), expected)


def test_a_session_of_signals_at_their_own_rates(read, zipped):
    eda = f"{EPOCH}\n5.0\n" + text(np.arange(50) / 5)
    saved = {
        "ACC.csv": DEVICES["e4"],
        "EDA.csv": eda,
        "tags.csv": "",
        "IBI.csv": "1, IBI",
    }
    dataset = read({"walk.zip": zipped(saved)}, format="e4", files="{label}.zip/*.csv")
    assert [channel.signal for channel in dataset.channels] == ["acc"] * 3 + ["eda"]
    assert_is_the_wave(dataset, np.column_stack([WAVE, np.minimum(TIMES, 9.8)]))


def test_nodes_meet_by_their_stated_starts(read):
    saved = {
        "walk_hip.csv": DEVICES["actigraph"],
        "walk_wrist.csv": ACTILIFE.format(50, "10:00:04") + ACTIGRAPH + text(WAVE[200:]),
    }
    dataset = read(saved, format="actigraph", files="{label}_{node}.csv")
    assert dataset.present[:, 1].tolist() == [False, False, True, True, True]
    np.testing.assert_array_equal(dataset.windows[2:, :3], dataset.windows[2:, 3:])


SPELLINGS = {
    "positions": (text(TIMES, WAVE), {"header": "none", "time": "1", "time_unit": "s", "columns": {"a": "2,3,4"}}),
    "spaces": ("  " + text(TIMES, WAVE, sep=" ").replace(" ", "   "), {"header": "time_s,x,y,z"}),
    "closed": (text(TIMES, WAVE).replace("\n", ";\n"), {"header": "time_s,x,y,z"}),
    "units row": (plain(TIMES * 1000, WAVE * [1, 1000, 1], "time,x,y,z\n[ms],[g],[mg],[g]"), {}),
    "comments": ("# x, y and z\n# " + plain().replace("\n3.0,", "\n# paused, briefly\n3.0,"), {}),
    "own comments": (plain().replace("\n3.0,", "\n//1,2,3,4\n3.0,"), {"comment": "//"}),
    "skipped": ("x,y,z\n" + plain(), {"skip": 1}),
    "utf-16": (plain().encode("utf-16"), {"encoding": "utf-16"}),
    "day first": (plain(DATES.strftime("%d/%m/%Y %H:%M:%S.%f"), header="time,x,y,z"), {"date_format": "d/M/yyyy"}),
    "directives": (
        plain(DATES.strftime("%b %d %y %I:%M:%S.%f %p"), header="time,x,y,z"),
        {"date_format": "%b %d %y %I:%M:%S.%f %p"},
    ),
    "stated rate": ("Sampling rate: 50 Hz\nx,y,z\n" + text(WAVE), {}),
    "16-bit counter": (plain((62_000 + np.arange(500) * 20) % 2**16, header="time_ms,x,y,z"), {}),
    "seconds of the day": (plain((86_395 + TIMES) % 86_400), {}),
    "midnight": (ACROSS_MIDNIGHT, {}),
    **{
        season: (
            plain(pd.date_range(f"{day} 00:59:57Z", periods=500, freq="20ms").tz_convert("CET").tz_localize(None),
                  header="time,x,y,z"),
            {},
        )
        for season, day in (("spring", "2025-03-30"), ("autumn", "2025-10-26"))
    },
    "packets": (plain(np.arange(500) // 5 / 10 + np.arange(500) % 5 / 3000), {}),
    "late packets": (plain(np.arange(500) // 5 / 10 + np.random.default_rng(0).uniform(0, 0.04, 100).repeat(5)), {}),
    "single packets": (plain(TIMES + np.random.default_rng(0).uniform(0, 0.012, 500)), {"stamps": "arrival"}),
    "whole seconds": (plain((TIMES + 0.3) // 1), {}),
}  # fmt: skip


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_way_of_writing_the_same_rows(read, spelling):
    content, keys = SPELLINGS[spelling]
    assert_is_the_wave(read(content, **WRIST | keys))


@pytest.mark.parametrize("suffix", ["csv.gz", "parquet", "xlsx"])
def test_each_kind_of_file(read, tmp_path, suffix):
    frame = pd.DataFrame(WAVE, columns=list("xyz")).assign(time=DATES, label="007", subject=3)
    getattr(frame, {"csv.gz": "to_csv", "parquet": "to_parquet", "xlsx": "to_excel"}[suffix])(
        tmp_path / f"a.{suffix}"
    )
    assert_is_the_wave(dataset := read({}, files=None, **WRIST))
    assert (dataset.activities, dataset.subjects) == (("007",), ("3",))
    whole = (tmp_path / f"a.{suffix}").read_bytes()
    with pytest.raises(InputError, match=f"a.{suffix}: (is damaged|cannot be read)"):
        read({f"a.{suffix}": whole[: len(whole) // 2]}, files=None, **WRIST)


def test_a_lost_packet_is_a_gap_and_moves_nothing(read):
    times = np.arange(3000) / 50
    arrivals = (
        (np.arange(3000) // 10 + 1) / 5 - 0.02 + np.random.default_rng(0).exponential(0.01, 300).repeat(10)
    )
    kept = ~np.isin(np.arange(3000) // 10, [70, 150, 151])
    dataset = read(plain(arrivals[kept], wave(times)[kept]), **WRIST)
    assert dataset.rate == 50
    np.testing.assert_allclose(
        rows(dataset)[kept[: 100 * len(dataset)]], wave(times)[kept][: 100 * len(dataset) - 30], atol=0.02
    )


@pytest.mark.parametrize(
    ("value", "keys", "windows"), [(0, {}, 3), (0, {"filler": "none"}, 5), (-999, {"filler": -999}, 3)]
)
def test_filler_is_a_gap(read, value, keys, windows):
    values = np.where(((TIMES >= 2) & (TIMES < 6))[:, None], value, WAVE)
    dataset = read(plain(values=values), **WRIST | keys)
    assert len(dataset) == windows
    np.testing.assert_allclose(rows(dataset)[-200:], WAVE[300:], atol=1e-6)


def test_the_default_rate_is_that_of_the_fastest_file(read):
    slow = plain(TIMES[::2], WAVE[::2])
    dataset = read({"a.csv": slow, "b.csv": slow, "c.csv": plain()}, **WRIST)
    assert (dataset.rate, np.bincount(dataset.labels).tolist()) == (50, [5, 5, 5])


@pytest.mark.parametrize(
    ("header", "units", "factor"),
    [
        ("time_s,x (m/s²),y (m/s²),z (m/s²)", None, 1),
        ("time_s,x_mps2,y_mps2,z_mps2", {"acc": "m/s^2"}, 9.80665),
        ("time_s,x,y,z", {"acc": {"c*": "m/s^2", "*": "g"}}, 1),
    ],
)
def test_units_are_converted(read, header, units, factor):
    in_g = plain(header="time_s,x [g],y [g],z [g]")
    dataset = read(
        {"a.csv": in_g, "b.csv": in_g, "c.csv": plain(TIMES, WAVE * 9.80665, header)}, units=units, **WRIST
    )
    np.testing.assert_allclose(rows(dataset), np.tile(WAVE * factor, (3, 1)), atol=1e-5)


def test_a_row_for_each_sensors_sample(read):
    parts = [
        pd.DataFrame(WAVE[::step] + shift, columns=list("xyz")).assign(
            time_s=TIMES[::step], unit=node, kind=kind
        )
        for node, kind, step, shift in [(7, "gyro", 1, 1), (7, "acc", 1, 0), (2, "acc", 2, 2)]
    ]
    keys = {"node_column": {"name": "unit", "codes": {"7": "arm", "2": "hip"}}, "signal_column": "kind"}
    dataset = read(pd.concat(parts).sort_values("time_s").to_csv(), columns={"all": "x,y,z"}, **keys)
    assert dataset.channels[::3] == (("arm", "acc"), ("arm", "gyro"), ("hip", "acc"))
    assert_is_the_wave(dataset, np.hstack([WAVE, WAVE + 1, WAVE + 2]), atol=0.05)


def test_editing_the_intervals_or_the_format_invalidates_the_cache(read, tmp_path):
    (tmp_path / "p.csv").write_text(plain())
    for node, label in [("arm", "sit"), ("hip", "sit"), ("hip", "run")]:
        saved = {"f.yaml": f"node: {node}\nsignals: {{name: acc, columns: x}}"}
        saved |= {"l.txt": f"start_s,end_s,label\n0,10,{label}"} if (node, label) != ("hip", "sit") else {}
        dataset = read(
            saved, files="p.csv", format=str(tmp_path / "f.yaml"), intervals=str(tmp_path / "l.txt")
        )
        assert (dataset.nodes, dataset.activities) == ((node,), (label,))


def test_the_keys_read_back_as_they_are_written(tmp_path):
    keys = {
        "format": "e4", "separator": ";", "filler": -1.5, "header": "none", "offsets": {"hip": "-90 s"},
        "units": {"acc": "1/64 g", "gyro": {"p3*.csv": "rad/s"}}, "node_column": "id", "stated": {"start": "line 1"},
        "intervals": {"path": "l.txt", "offset": "-1 h", "where": {"1": "pose"}},
    }  # fmt: skip
    scenario = loader.load({"duration": "1 h", "data": keys})
    (tmp_path / "resolved.yaml").write_text(scenario.to_yaml())
    assert loader.load(tmp_path / "resolved.yaml").data == scenario.data


MISTAKES = [
    ({"a.csv": plain(), "b.csv": plain(values=WAVE * 9.81)}, WRIST, "b.csv: .*9.81 times that of .*a.csv.*data.units"),
    ({"p_a.csv": plain(values=WAVE * 4), "q_a.csv": plain(values=WAVE * 4 * 57.3)},
     {"columns": {"arm": {"gyro": "x,y,z"}}, "files": "{subject}_{label}.csv"}, "q_a.csv: .*57.3 times"),
    ({"a.csv": plain(header="time_s,x (g),y (g),z (g)"), "b.csv": plain(header="time_s,x (lsb),y (lsb),z (lsb)")},
     WRIST, "b.csv: .*lsb, which cannot be converted"),
    (plain(TIMES.repeat(2), np.hstack([WAVE, -WAVE]).reshape(-1, 3)), WRIST, "data.node_column"),
    (plain(TIMES % 7), WRIST, "walk.csv:352: the time goes back"),
    (text(TIMES, WAVE), WRIST, "set data.header"),
    (SPELLINGS["utf-16"][0], WRIST, "data.encoding"),
    (SPELLINGS["day first"][0], WRIST, "walk.csv:2: .*data.date_format"),
    (SPELLINGS["day first"][0], WRIST | {"date_format": "d.M.yyyy"}, "walk.csv:2: .*expected a date as d.M.yyyy"),
    (plain(), WRIST | {"date_format": "european"}, "data.date_format: 'european' is no date format"),
    (plain(), {"format": "actigraf"}, "data.format: .*did you mean 'actigraph'"),
    (plain(), {"format": "xsens-dot"}, "found no header with the columns Acc_X"),
    (ACTILIFE.format(30, "10:00:00") + text(WAVE * 900), {"format": "actigraph"}, "out of range for acc"),
    (text(64 * WAVE), {"format": "e4"}, "as the (rate|start)"),
    (plain(), WRIST | {"units": {"ac": "g"}}, "data.units.ac: .*did you mean 'acc'"),
    ({"a.csv.gz": gzip.compress(b"time_s,x,y,z\n" + b"\n" * 60_000_000)},
     WRIST | {"files": "{label}.csv.gz"}, "unpacks to more"),
]  # fmt: skip


@pytest.mark.parametrize(("saved", "keys", "message"), MISTAKES, ids=[message for *_, message in MISTAKES])
def test_what_could_be_misread_is_refused(read, saved, keys, message):
    with pytest.raises(InputError, match=message):
        read(saved, **keys)


def test_small_blocks_on_disk_give_the_same_windows(read, monkeypatch):
    times = np.arange(20_000) / 50
    frame = pd.DataFrame(wave(times), columns=list("xyz")).assign(
        time=START + pd.to_timedelta(times, unit="s")
    )
    frame = frame.assign(label=np.where(times % 100 < 30, "sit", "walk"), subject=times // 150)
    frame.loc[5000:5400, "y"] = np.nan
    content = frame.to_csv(index=False)
    expected = read(content, files=None, **WRIST)
    monkeypatch.setattr(csv_columns, "read_tables", partial(csv_columns.read_tables, size=50_000))
    for module, name, value in [
        (disk, "_OWN_FILE", 70_000),
        (disk, "IN_MEMORY", 0),
    ]:
        monkeypatch.setattr(module, name, value)
    assert read(content, files=None, **WRIST).digest == expected.digest
    with pytest.raises(InputError, match=r"walk\.csv:20002: column 'x': expected a number"):
        read(content + f"oops,1,1,{START},sit,0\n", files=None, **WRIST)
