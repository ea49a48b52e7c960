from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from wearsim.errors import InputError
from wearsim.reports import curves, images
from wearsim.reports.clock import DAY, HOUR, clock_ticks, moment
from wearsim.reports.palette import REASON_COLOURS
from wearsim.results.outcomes import REASONS


def _series(scored, answered, right):
    starts = 60.0 * np.arange(len(scored))
    counts = {"scored": scored, "answered": answered, "right": right}
    return pd.DataFrame({"time_s": starts, "end_s": starts + 60} | counts)


def test_smoothing_pools_counts_and_not_shares():
    _, qos = curves.smoothed(_series([1, 9, 0], [1, 9, 0], [0, 9, 0]), "qos", 600, [])
    assert qos == pytest.approx(0.9)


def test_smoothing_stops_at_a_change():
    times, qos = curves.smoothed(_series([4] * 6, [4] * 6, [4, 4, 4, 1, 1, 1]), "qos", 600, [180])
    assert qos == pytest.approx(np.where(times < 180, 1, 0.25))


def test_accuracy_without_answers_is_a_gap_while_qos_falls():
    series = _series([4] * 5, [4, 0, 0, 0, 4], [4, 0, 0, 0, 4])
    assert np.isnan(curves.smoothed(series, "accuracy", 180, [])[1][2:-2]).all()
    assert curves.smoothed(series, "qos", 180, [])[1][3] == 0


def test_a_long_time_with_nothing_scored_is_a_gap():
    counts = [4, 0, 0, 0, 4]
    assert np.isnan(curves.smoothed(_series(counts, counts, counts), "qos", 180, [])[1][3])


def test_pooling_weighs_shares_by_time_and_keeps_the_lowest_charge():
    presence = pd.DataFrame(
        {"time_s": [0, 60], "end_s": [60, 80], "charge.a": [0.2, 0.9], "flat.a": [1.0, 0]}
    )
    assert curves.pooled(presence, DAY).to_dict("records") == [
        {"time_s": 0, "end_s": 80, "charge.a": 0.2, "flat.a": 0.75}
    ]


@pytest.mark.parametrize(
    ("duration", "time", "label"),
    [
        (HOUR, 600, "07:10"),
        (DAY, 17 * HOUR, "00:00\nMon"),
        (7 * DAY, 41 * HOUR, "Tue\nday 3"),
        (365 * DAY, 56 * DAY, "8"),
    ],
)
def test_ticks_tell_the_clock(duration, time, label):
    ticks = clock_ticks(6 * DAY + 7 * HOUR, duration)  # from Sunday at 07:00
    assert dict(zip(ticks.times, ticks.labels, strict=True))[time] == label


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("most", [4, 10])
@pytest.mark.parametrize("start", [None, 0, 6 * DAY + 7 * HOUR + 60])
def test_a_run_of_any_length_has_a_few_ticks(start, most):
    for duration in np.geomspace(5, 99 * 365 * DAY, 150):
        times = [time for time in clock_ticks(start, duration, most).times if 0 <= time <= duration]
        assert 1 <= len(times) <= most + 1, duration


def test_a_moment_wraps_around_the_week():
    assert moment(6 * DAY + 23 * HOUR, 2 * HOUR + 300) == "Mon 01:05 (day 2)"


def test_every_reason_has_its_own_colour():
    assert REASON_COLOURS.keys() == REASONS.keys()
    assert len(set(REASON_COLOURS.values())) == len(REASONS)


def test_the_plot_shows_the_run(eventful, legible):
    figure = eventful.plot()
    texts = legible(figure)
    assert {"torso", "gateway", "dropout", "battery flat", "clinician", "1: new wearer s5"} <= set(texts)
    assert any("synthetic" in text for text in texts)
    assert {axes.get_xlim() for axes in figure.axes} == {(0, DAY)}

    quality, missing, *_, cost = figure.axes
    assert quality.lines[0].get_ydata()[::2] == pytest.approx(100 * eventful.series["qos"], nan_ok=True)
    assert cost.lines[0].get_ydata()[-1] == eventful.summary["queries"]["cost"] > 0
    (dropout,) = next(area for area in missing.collections if area.get_label() == "dropout").get_paths()
    assert [hour for hour in range(24) if dropout.contains_point(((hour + 0.5) * HOUR, 0))] == [5, 6]


def test_many_long_names_and_close_changes_do_not_overlap(eventful, legible):
    summary, names = eventful.summary, [f"{'W' * 80}{number}" for number in range(30)]
    devices = dict.fromkeys(names, summary["devices"]["torso"]) | summary["devices"]
    changes = [summary["changes"][0] | {"at_s": 3.0 * n**2.6, "change": "word " * 60} for n in range(1, 51)]
    crowded = replace(
        eventful,
        summary=summary | {"devices": devices, "changes": changes},
        presence=eventful.presence.assign(**{f"charge.{name}": 0.0 for name in names}),
    )
    assert any(text.endswith("29") for text in legible(crowded.plot()))


def test_a_plot_is_saved_by_its_suffix_and_shown_in_a_notebook(eventful, tmp_path):
    figure = eventful.plot()
    for name, start in (("a.svg", b"<?xml"), ("a.PDF", b"%PDF")):
        assert images.save(figure, tmp_path / name) == (tmp_path / name).read_bytes()
        assert (tmp_path / name).read_bytes().startswith(start)
    assert figure._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(InputError, match=r"\.svg"):
        images.save(figure, tmp_path / "a.doc")
