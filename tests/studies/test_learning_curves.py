import numpy as np
import pandas as pd
import pytest
from scipy import stats

import wearsim
from wearsim.results import learning

NURSE = {"experts": {"nurse": {"cost": 3}}, "threshold": "0 %", "batch": 2, "budget": {"queries": 4}}


def test_a_curve_that_has_ended_keeps_its_accuracy_until_most_have():
    curves = [([0, 0, 5], [0.9, 0.2, 0.4]), ([0, 10], [0.5, 0.7]), ([0, 10, 20], [0.5, 0.6, 1])]
    spent, accuracy = learning.aligned([tuple(np.array(curve, float)) for curve in curves])
    assert spent.tolist() == [0, 5, 10]
    assert accuracy.tolist() == [[0.2, 0.5, 0.5], [0.4, 0.5, 0.5], [0.4, 0.7, 0.6]]


def test_a_studys_curves_are_the_means_of_its_runs_checkpoints(study, tmp_path):
    variants = {"frozen": None, "taught": {"learning": NURSE}}
    result = study({"variants": variants, "replications": 3}, out=tmp_path)
    last = [result.rerun(run).checkpoints.iloc[-1] for run in (4, 5, 6)]
    accuracy = [each["accuracy"] for each in last]
    low, high = stats.t.interval(0.95, 2, np.mean(accuracy), stats.sem(accuracy) or 1e-12)

    stored = wearsim.read_study(tmp_path)
    pd.testing.assert_frame_equal(stored.learning, result.learning, check_dtype=False)
    ends = stored.learning.groupby("against").last()
    assert (set(stored.learning["design"]), ends["spent"].to_dict()) == ({2}, {"cost": 12, "labels": 4})
    assert ends.loc["labels", "accuracy":].tolist() == pytest.approx([np.mean(accuracy), low, min(high, 1)])
    (line,) = stored.plot("learning_cost").axes[0].lines
    assert line.get_xydata()[-1] == pytest.approx([12, 100 * np.mean(accuracy)])


def test_a_cohorts_curve_is_the_mean_of_its_wearers(study):
    result = study({"set": {"learning": NURSE, "cohort.size": 2, "data.wearer": "s1"}, "replications": 1})
    run = result.rerun(1)
    expected = run.wearers[["accuracy_first", "accuracy_last"]].mean().to_numpy()
    assert result.learning["accuracy"].iloc[[0, -1]].to_numpy() == pytest.approx(expected)
    assert run.plot("learning").axes[0].lines[0].get_ydata()[[0, -1]] == pytest.approx(100 * expected)


def test_without_experts_there_is_no_curve(study):
    with pytest.raises(wearsim.InputError, match="needs experts"):
        study({"replications": 1}).plot("learning")
