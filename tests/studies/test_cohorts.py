import pytest

CLINIC = {
    "cohort.size": 6,
    "data.wearer": "s1",
    "duration": "4 h",
    "learning": {"threshold": 0, "batch": 5, "budget": {"queries": 5}},
    "learning.experts.clinician.latency": "2 min",
}


def test_more_clinicians_shorten_a_cohorts_wait(study):
    wait = "queries.experts.clinician.queue.mean_wait_s"
    keys = {"set": CLINIC, "vary": {"learning.experts.clinician.capacity": [1, 3]}, "figures": [wait]}
    waits = study(keys | {"replications": 2}).comparison[wait]
    assert waits.tolist() == pytest.approx([120 * (30 - 1) / 2, 120 * (10 - 1) / 2], abs=5)


def test_a_study_over_wearers_shows_each_and_the_worst(study, tmp_path):
    result = study({"wearers": ["s2", "s1"], "vary": {"policy.sense_every": [1, 8]}}, out=tmp_path / "out")
    table = result.by_wearer("qos")
    assert table.columns.tolist() == ["s2", "s1"]
    assert table.mean(axis=1).tolist() == pytest.approx(result.comparison["qos"].tolist())
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert page.count(f">{table.loc[1].min():.1%}<") == 2
