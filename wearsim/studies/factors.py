"""What a study varies, as factors. A design takes one level of each."""

import importlib.util
import math
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wearsim.errors import InputError
from wearsim.scenario.question import MOST_RUNS, Varied
from wearsim.scenario.study import Sample, Sensitivity, Study
from wearsim.scenario.tree import Text, dotted, from_python
from wearsim.studies.ranges import Range

VARIANT = "variant"
MORRIS_LEVELS = 4

Changes = dict[Text, Any]
Points = NDArray[np.float64]


@dataclass(frozen=True)
class Factor:
    labels: dict[str, list[str]]  # its columns in the tables, with each level's entry
    levels: list[Changes]
    points: Points | None = None  # where sampled levels lie in the unit cube

    def __len__(self) -> int:
        return len(self.levels)


def factors_of(study: Study, repeats: int) -> list[Factor]:
    """`repeats` is the most runs that a design may get."""
    factors: list[Factor] = []
    sampling = study.sample or study.sensitivity
    sampled = _count_points(sampling) if sampling else 1
    for factor in _listed(study):
        factors.append(factor)
        _check_size(study, math.prod(map(len, factors)) * repeats * sampled, exact=False)
    _check_size(study, math.prod(map(len, factors)) * repeats * sampled)
    if study.sensitivity and not importlib.util.find_spec("SALib"):
        raise study.mistake(
            "needs SALib; install wearsim with its extra 'sensitivity', or pip install SALib", "sensitivity"
        )
    if sampling:
        factors.append(_sampled(sampling))
    return factors


def _count_points(sampling: Sample | Sensitivity) -> int:
    if isinstance(sampling, Sample):
        return sampling.points
    return sampling.points * (len(sampling.over) + (2 if sampling.method == "sobol" else 1))


def _check_size(study: Study, runs: int, exact: bool = True) -> None:
    if runs > MOST_RUNS:
        key = next(
            (k for k in ("sensitivity", "sample", "vary", "together") if getattr(study, k)), "replications"
        )
        count = f"{runs:,} runs" if exact else f"{runs:,} runs or more"
        raise study.mistake(f"with its replications, the study has {count}; the limit is {MOST_RUNS:,}", key)


def _listed(study: Study) -> Iterator[Factor]:
    if study.variants:
        yield Factor({VARIANT: list(study.variants)}, list(map(dotted, study.variants.values())))
    for group in (*study.together, *({key: given} for key, given in study.vary.items())):
        yield in_lockstep({key: values_of(key, given) for key, given in group.items()})


def key_mistake(key: Text, cause: object) -> InputError:
    return InputError(f"{key.origin.place}: {key}: {cause}")


def values_of(key: Text, given: Any) -> list[Any]:
    try:
        return Range.parse(given).grid() if isinstance(given, dict) else list(given)
    except ValueError as error:
        raise key_mistake(key, error) from None


def in_lockstep(columns: dict[Text, list[Any]], points: Points | None = None) -> Factor:
    first, count = next((key, len(values)) for key, values in columns.items())
    for key, values in columns.items():
        if len(values) != count:
            raise key_mistake(
                key, f"has {len(values)} values, but moves together with {first}, which has {count}"
            )
    levels = [
        # A mistake in a value is then reported at the value's own line.
        {
            Text.at(key, getattr(values[level], "origin", key.origin)): from_python(values[level], key.origin)
            for key, values in columns.items()
        }
        for level in range(count)
    ]
    return Factor({str(key): _labels(values) for key, values in columns.items()}, levels, points)


def label(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {label(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(label, value)) + "]"
    if value is None or isinstance(value, bool):
        return "default" if value is None else str(value).lower()
    return str(value) if isinstance(value, str | int | float | np.number) else type(value).__name__


def _labels(values: Sequence[Any]) -> list[str]:
    """Objects of one class are told apart by number."""
    numbers: dict[int, str] = {}
    seen: Counter[str] = Counter()
    for value in values:
        if (name := label(value)) == type(value).__name__ and id(value) not in numbers:
            seen[name] += 1
            numbers[id(value)] = f" {seen[name]}"
    return [label(value) + (numbers[id(value)] if seen[label(value)] > 1 else "") for value in values]


def _sampled(sampling: Sample | Sensitivity) -> Factor:
    points = _points(sampling)
    columns = {
        key: list(map(_chooser(key, given), shares.tolist()))
        for (key, given), shares in zip(sampling.over.items(), points.T, strict=True)
    }
    return in_lockstep(columns, points)


def _chooser(key: Text, given: Any) -> Callable[[float], Any]:
    """From a share of the way to a value."""
    if isinstance(given, dict):
        try:
            span = Range.parse(given)
        except ValueError as error:
            raise key_mistake(key, error) from None
        if span.steps is None and span.step is None:
            return span.at
    values = values_of(key, given)
    return lambda share: values[min(int(share * len(values)), len(values) - 1)]


def unit_cube(inputs: Varied) -> dict[str, Any]:
    """The inputs as SALib describes them."""
    return {"num_vars": len(inputs), "names": list(map(str, inputs)), "bounds": [[0, 1]] * len(inputs)}


def _points(sampling: Sample | Sensitivity) -> Points:
    if isinstance(sampling, Sensitivity):
        from SALib.sample import morris, sobol

        problem, seed = unit_cube(sampling.over), sampling.seed + 1  # SALib takes 0 for no seed
        if sampling.method == "sobol":
            return np.asarray(sobol.sample(problem, sampling.points, calc_second_order=False, seed=seed))
        return np.asarray(morris.sample(problem, sampling.points, num_levels=MORRIS_LEVELS, seed=seed))

    from scipy.stats import qmc

    engine: Any = {"sobol": qmc.Sobol, "halton": qmc.Halton, "latin": qmc.LatinHypercube}[sampling.method]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The balance properties")  # any count still spreads well
        return np.asarray(engine(len(sampling.over), seed=sampling.seed).random(sampling.points))
