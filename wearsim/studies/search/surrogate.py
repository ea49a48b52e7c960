"""Gaussian processes that guess an untried design's figures, and what trying it is likely to gain."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtr
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct, Matern, WhiteKernel

from wearsim.results.statistics import Floats
from wearsim.studies.criteria import Criterion
from wearsim.studies.search.judge import Judge
from wearsim.studies.search.plan import SearchPlan
from wearsim.studies.search.projection import warp
from wearsim.studies.search.space import Designs
from wearsim.studies.search.trials import DesignTrial

# Beside a linear trend: the weight and the reach of what departs from it, and the noise. The likeliest is used,
# since fitting these anew in each round would take longer than the runs.
_KERNELS = ((0.01, 2, 1e-6), (0.3, 3, 1e-5), (3, 2, 1e-4), (1, 1.5, 0.03), (3, 0.7, 1e-3))
_MOST_POINTS, _DRAWS = 250, 32
_TAILS = 4  # a t distribution's degrees of freedom, so that a confident guess may still be wrong


def predict(points: Floats, values: Floats, wanted: Floats) -> tuple[Floats, Floats]:
    """The mean and the spread at the wanted points."""
    points, values = points[-_MOST_POINTS:], values[-_MOST_POINTS:]
    if not len(values) or np.ptp(values) < 1e-12:
        return np.full(len(wanted), values[0] if len(values) else 0.0), np.ones(len(wanted))
    centre, centred, fits = points.mean(axis=0), values - values.mean(), []
    for weight, reach, noise in _KERNELS:
        kernel = DotProduct() + weight * Matern(reach, nu=2.5) + WhiteKernel(noise)
        process = GaussianProcessRegressor(kernel, optimizer=None).fit(points - centre, centred)
        variance = centred @ process.alpha_ / len(values)
        fits.append(
            (len(values) / 2 * np.log(variance) + np.log(np.diag(process.L_)).sum(), variance, process)
        )
    _, variance, process = min(fits, key=lambda fit: fit[0])
    mean, spread = process.predict(wanted - centre, return_std=True)
    return mean + values.mean(), spread * np.sqrt(variance) + 1e-9


def promise(
    plan: SearchPlan,
    judge: Judge,
    trials: Sequence[DesignTrial],
    designs: Designs,
    random: np.random.Generator,
) -> Floats:
    """Each design's expected improvement on the front (maximin, with several objectives), times its chance of
    being feasible."""
    space = plan.space
    points, wanted = space.coordinates(np.array([t.design for t in trials])), space.coordinates(designs)
    levels, has_run = np.array([t.levels for t in trials]), np.array([t.runs > 0 for t in trials])
    is_refused = np.array([bool(t.refusal) for t in trials])
    is_told = (has_run[:, None] | ~np.isnan(levels)) & ~is_refused[:, None]

    def chance(rows: np.ndarray, margins: Floats) -> Floats:
        mean, spread = predict(points[rows], margins[rows], wanted)
        return np.asarray(stdtr(_TAILS, mean / spread))

    gain = np.ones(len(designs))
    for index, requirement in judge.requirements.items():
        gain *= chance(is_told[:, index], _margins(requirement, levels[:, index], judge.allowances[index]))
    if is_refused.any():
        gain *= chance(is_refused | has_run, np.where(is_refused, -1.0, 1.0))
    if not (front := judge.front(trials)):
        return gain
    leads = np.full((len(front), _DRAWS, len(designs)), -np.inf)
    for index, objective in enumerate(plan.objectives):
        rows = is_told[:, index]
        scores = _tamed(objective.sign * warp(objective, levels[:, index]), np.isfinite(levels[:, index]))
        mean, spread = predict(points[rows], scores[rows], wanted)
        draws = mean + spread * random.standard_normal((_DRAWS, 1))
        best = scores[[trials.index(trial) for trial in front]]
        leads = np.maximum(leads, (draws - best[:, None, None]) / (scores[rows].std() or 1))
    return np.asarray(gain * leads.min(axis=0).clip(0).mean(axis=0))


def _tamed(scores: Floats, is_finite: np.ndarray) -> Floats:
    """Endless and undefined values come to lie just beyond the others."""
    usual = scores[is_finite] if is_finite.any() else np.zeros(1)
    return np.asarray(scores.clip(usual.min() - 1, usual.max() + 1))


def _margins(requirement: Criterion, levels: Floats, allowance: float) -> Floats:
    """Above zero where it is met. Far misses are drawn in, since only the boundary matters."""
    threshold = requirement.threshold or 0
    needed = threshold + requirement.sign * allowance * (abs(threshold) or 1)
    margins = requirement.sign * (warp(requirement, levels) - warp(requirement, needed))
    margins = (
        np.arcsinh(margins / 0.05) if requirement.formula.metric.kind == "share" else margins.clip(-5, 5)
    )
    return np.where(margins == 0, 0.1, margins)  # a figure that stops at the threshold, as at the run's end
