"""A known wave as the text of a recording, for tests of reading files."""

import numpy as np
import pandas as pd

START = pd.Timestamp("2025-03-04 10:00")
EPOCH = START.timestamp()
WRIST = {"columns": {"wrist": {"acc": "x,y,z"}}}
NODES = {"columns": {"all": {"acc": "x,y,z"}}, "files": "{label}_{node}.csv"}


def wave(times):
    return np.column_stack([0.5 * np.sin(5 * times), 1 + 0.3 * np.cos(3 * times), 0.1 + 0.2 * np.sin(times)])


TIMES = np.arange(500) / 50
WAVE = wave(TIMES)
DATES = START + pd.to_timedelta(np.arange(500) * 20, unit="ms")


def text(*columns, sep=",", **options):
    frame = pd.concat([pd.DataFrame(np.asarray(each)) for each in columns], axis=1)
    return frame.to_csv(sep=sep, header=False, index=False, lineterminator="\n", **options)


def plain(times=TIMES, values=WAVE, header="time (s),x,y,z"):
    return f"{header}\n{text(times, values)}"


def rows(dataset):
    return dataset.windows.transpose(0, 2, 1).reshape(-1, len(dataset.channels))


def assert_is_the_wave(dataset, expected=WAVE, rate=50, atol=1e-5):
    assert (dataset.rate, set(dataset.recording), dataset.present.all()) == (rate, {0}, True)
    np.testing.assert_allclose(rows(dataset), expected, atol=atol)


AXIVITY = text(DATES, WAVE)
ACROSS_MIDNIGHT = plain((DATES - pd.Timedelta("10:00:03")).strftime("%H:%M:%S.%f"), header="time,x,y,z")
