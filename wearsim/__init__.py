"""A discrete-event simulator of a wearable body network.

    >>> result = wearsim.run(wearsim.load("demo", {"duration": "2 d"}))
    >>> result.summary["qos"], result.series, result.plot()

Names are imported on first use, so that commands which need no torch start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wearsim.api.bench import Workbench as Workbench
    from wearsim.api.data import read_data as read_data
    from wearsim.api.models import evaluate as evaluate
    from wearsim.api.models import export as export
    from wearsim.api.models import train as train
    from wearsim.api.papers import reproduce as reproduce
    from wearsim.api.plots import plot as plot
    from wearsim.api.results import Evaluation as Evaluation
    from wearsim.api.results import Result as Result
    from wearsim.api.results import read_evaluation as read_evaluation
    from wearsim.api.results import read_result as read_result
    from wearsim.api.runs import run as run
    from wearsim.api.scenarios import load as load
    from wearsim.api.searches import SearchResult as SearchResult
    from wearsim.api.searches import optimise as optimise
    from wearsim.api.searches import read_search as read_search
    from wearsim.api.studies import StudyResult as StudyResult
    from wearsim.api.studies import read_study as read_study
    from wearsim.api.studies import study as study
    from wearsim.data.arrays import from_arrays as from_arrays
    from wearsim.data.dataset import Dataset as Dataset
    from wearsim.data.faults import Fault as Fault
    from wearsim.data.faults import Readings as Readings
    from wearsim.errors import Cancelled as Cancelled
    from wearsim.errors import InputError as InputError
    from wearsim.learning.strategies import Candidates as Candidates
    from wearsim.learning.strategies import Strategy as Strategy
    from wearsim.recognition.imputer import Imputer as Imputer
    from wearsim.recognition.imputer import SignalImputer as SignalImputer
    from wearsim.scenario.schema import Scenario as Scenario
    from wearsim.sim.processes.dropouts import DropoutModel as DropoutModel
    from wearsim.sim.processes.policies import Policy as Policy
    from wearsim.sim.processes.policies import Situation as Situation

_HOMES = {
    "api.bench": ("Workbench",),
    "api.data": ("read_data",),
    "api.models": ("evaluate", "export", "train"),
    "api.papers": ("reproduce",),
    "api.plots": ("plot",),
    "api.results": ("Evaluation", "Result", "read_evaluation", "read_result"),
    "api.runs": ("run",),
    "api.scenarios": ("load",),
    "api.searches": ("SearchResult", "optimise", "read_search"),
    "api.studies": ("StudyResult", "read_study", "study"),
    "data.arrays": ("from_arrays",),
    "data.dataset": ("Dataset",),
    "data.faults": ("Fault", "Readings"),
    "errors": ("Cancelled", "InputError"),
    "learning.strategies": ("Candidates", "Strategy"),
    "recognition.imputer": ("Imputer", "SignalImputer"),
    "scenario.schema": ("Scenario",),
    "sim.processes.dropouts": ("DropoutModel",),
    "sim.processes.policies": ("Policy", "Situation"),
}

if not TYPE_CHECKING:
    __all__ = sorted(name for names in _HOMES.values() for name in names)

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"wearsim.{home}"), name)
        raise AttributeError(f"module 'wearsim' has no attribute {name!r}")

    def __dir__():
        return __all__
