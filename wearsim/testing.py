"""What wearsim expects of a plug-in, as checks to call from your own tests. The built-in ones pass them too."""

import copy
import math
from itertools import islice

import numpy as np

from wearsim.data.dataset import Channel
from wearsim.data.faults import Fault
from wearsim.data.injection import Injector
from wearsim.learning.strategies import Candidates, Strategy
from wearsim.recognition.imputer import Imputer
from wearsim.sim.processes.dropouts import DropoutModel
from wearsim.sim.processes.policies import Policy, Situation


def _require(condition: object, expectation: str) -> None:
    if not condition:
        raise AssertionError(expectation)


def check_imputer(imputer: Imputer) -> None:
    rng = np.random.default_rng(0)
    for nodes, width in ((2, 1), (5, 12)):
        codes = rng.normal(size=(60, nodes, width)).astype(np.float32)
        present = rng.random((20, nodes)) < 0.5
        present[np.arange(20), rng.integers(nodes, size=20)] = True
        shown = codes[:20] * present[:, :, None]
        fitted = copy.deepcopy(imputer)
        fitted.fit(codes.copy())
        filled = np.asarray(fitted.fill(shown.copy(), present))
        _require(filled.shape == shown.shape, "fill must keep the shape of the codes")
        _require(np.isfinite(filled).all(), "fill must give finite values")
        _require(
            np.array_equal(filled, fitted.fill(shown.copy(), present)),
            "fill must give the same result each time",
        )
        alone = [fitted.fill(shown[[row]], present[[row]])[0] for row in range(20)]
        _require(
            np.allclose(filled, alone, atol=1e-4), "a window's result must not depend on the other windows"
        )
    _require((imputer.macs or 0) >= 0, "macs must not be negative")


def check_strategy(strategy: Strategy) -> None:
    rng = np.random.default_rng(0)
    for size, count, asked, classes in ((1, 1, 0, 1), (6, 6, 0, 2), (50, 7, 9, 5)):
        varied = rng.dirichlet(np.ones(classes), size), rng.normal(size=(size, 4))
        all_alike = np.eye(classes)[np.zeros(size, int)], np.zeros((size, 4))
        for probabilities, features in (varied, all_alike):
            votes = rng.integers(classes, size=(size, 3))
            candidates = Candidates(probabilities, features, rng.normal(size=(asked, 4)), votes.copy)
            chosen, again = (
                np.asarray(copy.deepcopy(strategy).choose(candidates, count, np.random.default_rng(1)))
                for _ in range(2)
            )
            _require(
                chosen.shape == (count,) and chosen.dtype.kind in "iu", "choose must give `count` indices"
            )
            _require(
                len(set(chosen.tolist()) & set(range(size))) == count, "indices must be valid, and all differ"
            )
            _require(np.array_equal(chosen, again), "choose must draw only from `rng`")


def check_dropout_model(model: DropoutModel) -> None:
    spells, again = (
        list(islice(copy.deepcopy(model).spells(np.random.default_rng(0)), 500)) for _ in range(2)
    )
    starts = [start for start, _ in spells]
    _require(spells == again, "spells must draw only from `rng`")
    _require(starts == sorted(starts), "spells must be ordered by start")
    _require(
        all(0 <= start <= end and start < math.inf for start, end in spells),
        "a spell must have 0 <= start <= end",
    )


def check_fault(fault: Fault) -> None:
    channels = [Channel(node, "acc") for node in ("left_leg", "right_leg") for _ in "xyz"]
    windows, cases = np.random.default_rng(0).normal(size=(20, 6, 16)).astype(np.float32), np.arange(20)
    inject, faults = Injector(channels, windows).inject, [("left_leg", fault, 1.0, 0)]
    together = inject(windows, cases, faults)
    alone = [inject(windows[[case]], cases[[case]], faults)[0] for case in cases]
    _require(np.allclose(together, alone, atol=1e-4), "a window's result must depend on its readings alone")
    _require(fault.ramp >= 0, "ramp must not be negative")


def check_policy(policy: Policy) -> None:
    _require(policy.interval is None or policy.interval > 0, "interval must be None or above zero")
    for nodes in (("torso", "left_leg"), ("torso", "right_arm", "left_arm", "right_leg", "left_leg")):
        first, second = copy.deepcopy(policy), copy.deepcopy(policy)
        start = 0
        for windows, confidence, up in ((12, None, True), (1, 0.0, False), (300, 0.99, True)):
            times, start = 5.0 * np.arange(start, start + windows), start + windows
            situation = _situation(nodes, times, up, confidence)
            awake = np.asarray(first.awake(situation))
            _require(awake.dtype == bool, "awake must give booleans")
            _require(
                awake.shape in ((len(nodes),), (windows, len(nodes))),
                "awake must be (node,) or (window, node)",
            )
            _require(
                np.array_equal(awake, second.awake(situation)), "awake must depend on the situations alone"
            )


def _situation(nodes: tuple[str, ...], times: np.ndarray, up: bool, confidence: float | None) -> Situation:
    count = len(nodes)
    charge = np.linspace(0, 1, count)
    return Situation(
        nodes,
        times,
        5.0,
        lambda: np.full(count, up),
        charge.copy,
        lambda: confidence,
        lambda share: charge >= share,
    )
