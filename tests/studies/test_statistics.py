import numpy as np
import pytest
from scipy import stats

from wearsim.scenario.study import load_study
from wearsim.studies import pareto
from wearsim.studies.design import StudyLayout
from wearsim.studies.estimates import Estimator, share_at_least
from wearsim.studies.goal import seek
from wearsim.studies.measurements import Measurements
from wearsim.studies.plan import Plan
from wearsim.studies.sensitivity import indices_of

UP = "nodes.torso.dropouts.0.mean_up"
UPTIME = "devices.torso.uptime"


def finished(values):
    return np.ones(values.shape, bool)


def assert_covers(covered, level=0.95):
    low, high = stats.binom.interval(0.999, len(covered), level)
    assert low <= covered.sum() <= high


def test_intervals_cover_the_uptime_of_an_alternating_process(study):
    """A node is up for mean_up / (mean_up + mean_down) of the time. Each scenario seed is a study of its own."""
    changes = {"duration": "20 min", "nodes.torso.dropouts.0.mean_down": "1 min"}
    keys = {"set": changes, "vary": {"seed": range(200), UP: ["1 min", "3 min"]}, "replications": 4}
    result = study(keys | {"figures": [UPTIME]})
    table = result.comparison
    truth = np.where(table[UP] == "1 min", 1 / 2, 3 / 4)
    covered = (table[f"{UPTIME}_low"] <= truth) & (truth <= table[f"{UPTIME}_high"])
    assert_covers(covered[::2])
    assert_covers(covered[1::2])

    runs = result.runs[UPTIME].to_numpy().reshape(200, 2, 1, 4).swapaxes(0, 1)
    difference = Estimator(0.95).differences(runs, finished(runs), baseline=0)
    assert_covers(abs(difference.mean[1] - 1 / 4) <= difference.half_width[1])


def test_the_comparison_is_a_paired_t_test(study):
    result = study({"vary": {UP: ["1 h", "10 min"]}, "replications": 6, "confidence": "90 %"})
    first, second = result.runs["qos"].to_numpy().reshape(2, 6)
    row = result.comparison.iloc[1]
    assert [row["qos_diff_low"], row["qos_diff_high"]] == pytest.approx(
        list(stats.ttest_rel(second, first).confidence_interval(0.9))
    )
    low, high = stats.ttest_1samp(second, 0).confidence_interval(0.9)
    of_recordings = (result.runs["qos_high"] - result.runs["qos_low"])[6:].mean() * 1.6449 / 1.96
    assert row["qos_high"] - row["qos_low"] == pytest.approx(np.hypot(high - low, of_recordings), rel=1e-3)


def test_identical_designs_differ_by_exactly_zero(study, simulated):
    result = study({"vary": {"engine.max_span": [None, 500]}})
    assert len(simulated) == 6
    assert result.runs["qos"].nunique() == 3
    assert (result.comparison.filter(like="_diff") == 0).all(axis=None)


def test_effects_average_over_the_other_factors(study):
    result = study({"vary": {UP: ["1 h", "10 min"], "link.loss": ["0 %", "60 %"]}})
    effects = result.effects.query("figure == 'qos' and factor == 'link.loss'")
    by_level = result.runs.groupby(["link.loss", "replication"])["qos"].mean().unstack().to_numpy()
    assert effects["mean"].tolist() == pytest.approx(by_level.mean(axis=1))
    assert effects["diff_low"].iloc[1] == pytest.approx(
        stats.ttest_rel(*by_level[::-1]).confidence_interval().low
    )


def test_intervals_over_wearers_cover_the_mean_of_people():
    random = np.random.default_rng(0)
    values = random.normal(0, 5, (4000, 6, 1)) + random.normal(0, 1, (4000, 6, 20))
    mean, half_width = Estimator(0.95, units=6).over_runs(values)
    assert_covers(abs(mean) <= half_width)


def test_wearers_are_the_units_of_a_study_over_wearers(study):
    result = study({"wearers": ["s1", "s2", "s6"], "figures": [UPTIME]})
    by_wearer = result.runs.groupby("data.wearer")[UPTIME].mean()
    low = stats.ttest_1samp(by_wearer, 0).confidence_interval().low
    assert result.comparison[f"{UPTIME}_low"].item() == pytest.approx(low)


def test_a_battery_that_outlasts_some_runs_has_no_mean_time(study):
    def emptied(capacity):
        keys = {"set": {"nodes.torso.battery": capacity}, "replications": 12}
        return study(keys | {"figures": ["first_node_empty_s", "nodes_lasted_s"]})

    used = emptied("40 mAh").runs.filter(like="devices.torso.used_j").sum(axis=1)
    result = emptied(f"{used.median()} J")
    times, row = result.runs["first_node_empty_s"], result.comparison.iloc[0]
    assert 0 < times.isna().sum() == row["first_node_empty_s_undefined"] < 12
    assert np.isnan(row["first_node_empty_s"])
    assert row["nodes_lasted_s"] == pytest.approx(times.fillna(6 * 3600).mean())


def test_curves_end_with_the_shortest_run(study):
    result = study({"set": {"nodes.torso.battery": "0.5 mAh", "stop": "first_empty"}, "replications": 5})
    assert result.series["end_s"].max() == result.runs["duration_s"].min() < result.runs["duration_s"].max()


@pytest.mark.usefixtures("without_report")
def test_replications_stop_at_the_precision_whatever_was_kept_before(study, tmp_path):
    keys = {"replications": {"until": {UPTIME: "4 %"}, "at_least": 4}}
    fresh = study(keys)
    row = fresh.comparison.iloc[0]
    assert 4 < len(fresh.runs) < 200
    assert row[f"{UPTIME}_high"] - row[UPTIME] <= 0.04
    study({"replications": len(fresh.runs) + 10}, out=tmp_path)
    assert study(keys, out=tmp_path).runs.equals(fresh.runs)
    assert not study({"replications": {"until": {UPTIME: "0.1 %"}, "at_most": 12}}).about["is_precise"]


def test_the_front_is_what_nothing_beats():
    scores = np.random.default_rng(1).integers(0, 8, (150, 3)).astype(float)
    scores[0] = 9, 9, np.nan
    beaten = [any((other >= own).all() and (other > own).any() for other in scores) for own in scores]
    assert pareto.on_front(scores).tolist() == [False, *(not each for each in beaten[1:])]


@pytest.mark.parametrize(
    ("method", "index", "expected"), [("sobol", "total", [0.9, 0.1, 0]), ("morris", "mu_star", [3, 1, 0])]
)
def test_sensitivity_of_a_linear_function(study_file, method, index, expected):
    over = "{link.loss: {from: 0 %, to: 9 %}, duration: {from: 1 h, to: 2 h}, seed: [1, 2]}"
    study = load_study(study_file(f"sensitivity: {{method: {method}, points: 64, over: {over}}}"))
    layout = StudyLayout(study)
    means = {"line": layout.factors[0].points @ [1, 3, 0], "flat": np.ones(layout.designs)}
    table = indices_of(layout, means).set_index("figure")
    assert table.loc["line", "input"].tolist() == ["duration", "link.loss", "seed"]
    assert table.loc["line", index].tolist() == pytest.approx(expected, abs=0.05)
    assert table.loc["flat", index].isna().all()


def test_the_bound_on_a_share_is_exact():
    bounds = [stats.binomtest(k, 60, alternative="greater").proportion_ci(0.95).low for k in range(61)]
    assert share_at_least(np.arange(61), 60, 0.95) == pytest.approx(bounds)


def test_a_goal_is_wrongly_claimed_no_more_often_than_stated(study_file):
    """Each of eight values just misses the goal, so any answer is wrong."""
    goal = "goal: {smallest: link.retries, at_least: 50 %, share: 80 %}\nreplications: 30"
    plan = Plan(load_study(study_file(f"vary: {{link.retries: {{from: 1, to: 8, step: 1}}}}\n{goal}")))
    random = np.random.default_rng(0)

    def answer(chances):
        met = random.random((8, 30)) < np.array(chances)[:, None]
        measured = Measurements(lambda *run: {"figures": {"qos": float(met[run])}}, (8, 1, 30))
        table = seek(plan.layout, plan.goal, measured, Estimator(0.95))
        return table.loc[table["answer"], "link.retries"].tolist()

    assert sum(bool(answer([0.799] * 8)) for _ in range(300)) <= stats.binom.ppf(0.999, 300, 0.05)
    assert answer([0, 1, 0, 1, 1, 1, 1, 1]) == ["4"]


def test_the_smallest_battery_follows_from_the_load(study):
    """With no dropouts, a node's life is proportional to its capacity."""
    life = study({"set": {"nodes.torso.dropouts": []}}).runs["node_life_s"].iloc[0]
    key, enough = "nodes.all.battery.capacity", 40 * 5 * 3600 / life
    capacities = [f"{enough * share:.3f} mAh" for share in (1.1, 0.9, 2, 1.02, 0.98)]
    goal = {"smallest": key, "figure": "first_node_empty_s", "at_least": "5 h", "share": "30 %"}
    result = study({"vary": {key: capacities}, "goal": goal})
    assert result.goal.loc[result.goal["answer"], key].tolist() == [capacities[3]]
