"""The search for a design, against enumeration and against formulas."""

from itertools import product

import numpy as np
import pytest
from typer.testing import CliRunner

import wearsim
from wearsim.cli.commands import app
from wearsim.results import metrics
from wearsim.scenario.problem import load_problem
from wearsim.studies import formulas
from wearsim.studies.criteria import Criterion
from wearsim.studies.search.judge import bound
from wearsim.studies.search.plan import SearchPlan
from wearsim.studies.search.projection import project

CAPACITY = "nodes.all.battery.capacity"
LIGHTEST = {
    "choose": {CAPACITY: {"from": "1 mAh", "to": "100 mAh", "scale": "log"}},
    "minimise": "battery_mass_g",
    "require": {"node_life_s": {"at_least": "2 d"}},
    "runs": 30,
}


@pytest.fixture
def optimise(quick):
    def run(keys, **options):
        return wearsim.optimise({"scenario": quick | {"duration": "1 h"}} | keys, **{"jobs": 1} | options)

    return run


@pytest.fixture
def by_formula(monkeypatch):
    """Runs give what a function of the scenario says, so that the true answer is known."""

    def use(figures):
        monkeypatch.setattr("wearsim.studies.worker._simulate", lambda s, _: {"figures": figures(s)})

    return use


def mah(scenario):
    return scenario.node("torso").battery.capacity.value / 3.6


def figure(text):
    return formulas.parse(
        text, lambda name: metrics.find(name, {"device": [], "expert": [], "change": ["0"]})
    )


def test_formulas_are_arithmetic():
    values = {"qos": 0.5, "nodes_used_j": 3, "gateway_used_j": 5, "changes.0.recovery_s": np.nan}
    assert figure("(nodes_used_j + 2 * gateway_used_j) / qos - 1e1").value(values.get) == 16
    assert figure("nodes_used_j + gateway_used_j").read("2 kJ") == 2000
    assert figure("qos / changes.0.recovery_s").value(values.get) == 0


@pytest.mark.parametrize(
    "text", ["qos ** 2", "qos(1)", "qos +", "[qos]", "3", "open('x')", "qos.real", "'a' * 3"]
)
def test_a_formula_is_nothing_else(text):
    with pytest.raises(ValueError, match=r"expected figures|no figure|unknown figure"):
        figure(text)


def test_a_share_of_wearers_counts_whole_wearers():
    runs = np.array([[0.9, 1.0], [0.5, 0.7], [0.8, 0.8], [np.nan, 1], [0.7, 0.7]])
    assert Criterion(figure("qos"), 1, 0.6).level(runs) == 0.7
    assert Criterion(figure("qos"), 1, 0.61).level(runs) == 0.6
    assert Criterion(figure("qos"), -1, 0.2).level(runs) == 0.6
    assert np.isnan(Criterion(figure("qos"), 1, 1.0).level(runs))


def test_bounds_cover_and_good_designs_are_seldom_dropped():
    random, mean = np.random.default_rng(0), Criterion(figure("qos"), 1)
    people = random.uniform(0.6, 0.9, 6)
    bounds = [bound(mean, random.normal(people[:, None], 0.02, (6, 3)), 0.95) for _ in range(1000)]
    assert np.mean(np.array(bounds) < people.mean()) == pytest.approx(0.95, abs=0.02)
    designs = random.normal(people, 0.02, (300, 5, 6))
    hopes = np.array([project(mean, own[:1], others, (1, 6))[1] for own, *others in designs])
    assert (hopes < designs[:, 0].mean(axis=1)).mean() < 0.05
    assert (hopes < designs[:, 0].mean(axis=1) + 0.1).mean() > 0.95


def test_the_lightest_battery_follows_from_the_load(optimise, quick, tmp_path, simulated):
    steady = {"nodes.torso.dropouts": []}
    result = optimise(LIGHTEST | {"set": steady}, out=tmp_path)
    life = metrics.of_summary(wearsim.run(quick, steady | {"duration": "1 h"}).summary)["node_life_s"]
    assert 1 <= float(result.best[CAPACITY].split()[0]) / (40 * 2 * 86400 / life) < 1.02
    again = metrics.of_summary(wearsim.run(tmp_path / "best.yaml").summary)
    assert again["battery_mass_g"] == pytest.approx(result.figures["fresh"][0])
    assert result.figures["binds"].tolist() == [False, True]
    assert len(simulated) == result.about["runs"] == result.trials["runs"].sum() <= 30
    searched = set(simulated[: -result.about["confirmations"]])
    assert len(searched) == 1
    assert not searched & set(simulated[-result.about["confirmations"] :])
    assert wearsim.read_search(tmp_path).best == result.best

    simulated.clear()
    assert optimise(LIGHTEST | {"set": steady}, out=tmp_path).trials.equals(result.trials)
    assert not simulated


def test_it_nears_the_enumerated_optimum_with_a_tenth_of_the_runs(optimise, by_formula):
    worth, sizes = {"torso": 0.1, "right_arm": 0.25, "left_leg": 0.2}, np.arange(2, 42, 2)

    def truth(worn, size, is_local, every):
        qos = 0.55 + sum(worth[node] for node in worn) * (0.9 if is_local else 1) - 0.04 * np.log2(every)
        return {"qos": qos, "node_life_s": 86400 * size / (0.5 + (2 if is_local else 3) / every)}

    def figures(s):
        worn = [node for node in worth if s.node(node).worn]
        return truth(worn, mah(s), s.node("torso").placement == "node", s.policy.sense_every)

    by_formula(figures)
    sets = [[node for node, on in zip(worth, ons, strict=True) if on] for ons in product((0, 1), repeat=3)][
        1:
    ]
    designs = list(product(sets, sizes, (False, True), (1, 2, 4)))
    feasible = [d for d in designs if truth(*d)["qos"] >= 0.9 and truth(*d)["node_life_s"] >= 7 * 86400]
    choose = {
        "worn": "any",
        CAPACITY: [f"{size} mAh" for size in sizes],
        "nodes.all.placement": ["gateway", "node"],
        "policy.sense_every": [1, 2, 4],
    }
    require = {"qos": {"at_least": "90 %"}, "node_life_s": {"at_least": "7 d"}}
    aim = {"minimise": f"nodes_worn * {CAPACITY}", "runs": len(designs) // 10}
    result = optimise({"choose": choose, "require": require} | aim)
    assert result.figures["fresh"][0] <= 1.05 * min(len(worn) * size for worn, size, *_ in feasible)


def test_a_lucky_design_is_not_the_answer(optimise, by_formula):
    """The seed of the search flatters every design by a fifth."""
    seeds = []

    def figures(s):
        seeds.append(s.seed)
        return {"node_life_s": mah(s) * 17280 * (1.2 if s.seed == seeds[0] else 1)}

    by_formula(figures)
    result = optimise(LIGHTEST | {"runs": 60})
    assert "unconfirmed" in result.trials["status"].tolist()
    assert 10 <= float(result.best[CAPACITY].split()[0]) < 10.5


def test_the_front_of_two_objectives_with_prices(optimise, by_formula, tmp_path):
    def figures(s):
        return {"qos": mah(s) / 10 if mah(s) != 3 else 0.1, "queries.cost": 0, "queries.answered": 0}

    by_formula(figures)
    choose = {CAPACITY: {"from": "1 mAh", "to": "4 mAh", "whole": True}, "link.interval": ["50 ms", "1 ms"]}
    prices = {"node": 2, "battery_mah": 0.5, "parts": {"bmi160": 1, "odroid-xu3": 100}}
    result = optimise(
        {"choose": choose, "minimise": "price", "maximise": "qos", "prices": prices}, out=tmp_path
    )
    assert sorted(result.front["price"]) == [100 + 3 * (3 + size / 2) for size in (1, 2, 4)]
    assert set(result.front["status"]) == {"confirmed"}
    assert set(result.trials.loc[result.trials["link.interval"] == "1 ms", "status"]) == {"refused"}


def test_it_says_who_fails_and_why(by_formula, study_file, tmp_path):
    def figures(s):
        wrong = 0.3 if s.data.wearer == "s2" else 0.05
        return {"qos": 1 - wrong, "lost.classifier": wrong}

    by_formula(figures)
    file = study_file(
        f"wearers: [s1, s2]\nchoose: {{{CAPACITY}: [1 mAh, 2 mAh]}}\nminimise: battery_mass_g\n"
        "require: {qos: {at_least: 90 %, wearers: 80 %}}"
    )
    arguments = ["optimise", str(file), "--jobs", "1", "--out", str(out := tmp_path / "out")]
    said = CliRunner().invoke(app, arguments, catch_exceptions=False).output
    assert "qos ≥ 90% for 80% of wearers is missed, at 70%" in said
    assert "Wearer s2 has qos 70%: 30.0% of windows are lost to 'classifier'" in said
    assert "Wearer s1" not in said
    assert [path.name for path in out.glob("*.yaml")] == ["closest.yaml"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("choose: {link.los: [1 %, 2 %]}\nminimise: qos", r"what.yaml:2.*did you mean 'loss'"),
        ("choose: {worn: [torsoo]}\nminimise: qos", r"what.yaml:2.*did you mean 'torso'"),
        ("choose: {worn: any}\nminimise: price", r"what.yaml:3.*needs the key 'prices'"),
        ("choose: {worn: any}\nminimise: qos\nprices: {parts: {bmi16: 1}}", r"what.yaml:4.*no design has it"),
        ("choose: {worn: any}\nminimise: qos\nruns: 2", r"what.yaml:4.*must be 5 or more"),
        ("choose: {worn: any}\nminimise: {qos: {wearers: 50 %}}", r"what.yaml:3.*needs the key 'wearers'"),
        ("choose: {worn: any, nodes.torso.worn: [true]}\nminimise: qos", "varied twice"),
        ("choose: {link.loss: [1 %]}\nset: {link.loss: 0 %}\nminimise: qos", "no effect"),
        ("choose: {worn: any}", "give a figure"),
    ],
)
def test_mistakes_are_named(study_file, lines, message):
    with pytest.raises(wearsim.InputError, match=message):
        SearchPlan(load_problem(study_file(lines)))


def test_a_bound_on_qos_is_said_to_leave_out_the_recordings(optimise, by_formula):
    by_formula(lambda _: {"qos": 0.9, "node_life_s": 1e9})
    for require, is_said in (({"qos": {"at_least": "70 %"}}, True), (LIGHTEST["require"], False)):
        result = optimise(LIGHTEST | {"require": require, "runs": 6})
        assert ("so few recordings may mislead" in result._repr_html_()) == is_said
