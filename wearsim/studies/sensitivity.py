"""Which inputs matter most: Sobol or Morris indices, by SALib."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from wearsim.results.statistics import Floats
from wearsim.studies.design import StudyLayout
from wearsim.studies.factors import MORRIS_LEVELS, unit_cube


def indices_of(layout: StudyLayout, means: dict[str, Floats]) -> pd.DataFrame:
    """A row for each metric and input. A metric that never moves, or is undefined somewhere, has no indices."""
    from SALib.analyze import morris, sobol

    settings = layout.study.sensitivity
    assert settings
    problem, points = unit_cube(settings.over), layout.factors[0].points
    options = {"conf_level": layout.study.confidence, "num_resamples": 500, "seed": settings.seed + 1}
    if settings.method == "sobol":
        names = {"total": "ST", "total_margin": "ST_conf", "first": "S1", "first_margin": "S1_conf"}
    else:
        names = {"mu_star": "mu_star", "mu_star_margin": "mu_star_conf", "mu": "mu", "sigma": "sigma"}
    tables = []
    for metric, values in means.items():
        indices: Any = dict.fromkeys(names.values(), np.nan)
        if np.ptp(values) > 0:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", RuntimeWarning)  # a resample may have no variance
                if settings.method == "sobol":
                    indices = sobol.analyze(problem, values, calc_second_order=False, **options)
                else:
                    indices = morris.analyze(problem, points, values, num_levels=MORRIS_LEVELS, **options)
        columns = {ours: np.asarray(indices[theirs], float) for ours, theirs in names.items()}
        table = pd.DataFrame({"figure": metric, "input": problem["names"], **columns})
        tables.append(table.sort_values(next(iter(names)), ascending=False, kind="stable"))
    return pd.concat(tables, ignore_index=True)
