"""Each member of a cohort as a scenario of their own."""

from typing import NamedTuple

from wearsim.errors import InputError, SettingError, fold
from wearsim.scenario import loader
from wearsim.scenario.recognition import Recognition
from wearsim.scenario.schema import Scenario
from wearsim.seeds import stream

_MOST_DRAWS = 100


class Member(NamedTuple):
    scenario: Scenario
    drawn: dict[str, str]  # the values of the keys that vary


def member(scenario: Scenario, index: int) -> Member:
    """The first has the scenario's own seed, so that a cohort of one is a single run."""
    varied = scenario.cohort.vary if scenario.cohort else {}
    seed = int(stream(scenario.seed, "cohort", index).integers(10**15)) if index else scenario.seed
    own = scenario.model_copy(update={"seed": seed})
    streams = {key: stream(scenario.seed, "cohort", fold(key), index) for key in varied}
    for _ in range(_MOST_DRAWS):
        drawn = {key: each.draw(streams[key]) for key, each in varied.items()}
        try:
            return Member(_with(own, drawn), drawn)
        except SettingError as error:
            refusal = error
    raise refusal


def check_ranges(scenario: Scenario) -> None:
    """A range that reaches beyond what its setting takes would otherwise be cut short unnoticed."""
    assert scenario.cohort
    landmarks = {key: each.landmarks for key, each in scenario.cohort.vary.items()}
    for place in range(max(map(len, landmarks.values()))):
        _with(scenario, {key: values[min(place, len(values) - 1)] for key, values in landmarks.items()})


def _with(own: Scenario, drawn: dict[str, str]) -> Scenario:
    """Only the sections that vary are read again, as the data and the model may be the user's own objects."""
    if not drawn:
        return own.model_copy(update={"cohort": None})
    sections = {fold(key).partition(".")[0] for key in drawn}
    tree = {name: value for name, value in own.as_tree().items() if name in {"duration", *sections}}
    tree["gateway"] = {
        key: value for key, value in tree.get("gateway", {}).items() if key not in Recognition.model_fields
    }
    try:
        loaded = loader.load(tree, drawn)
    except InputError as error:
        cause = str(error).removeprefix("Python: ")
        raise SettingError("cohort.vary", cause + "; add 'whole: true'" * ("whole number" in cause)) from None
    model = {key: getattr(own.gateway, key) for key in Recognition.model_fields}
    changed = {name: getattr(loaded, name) for name in sections}
    if "gateway" in changed:
        changed["gateway"] = loaded.gateway.model_copy(update=model)
    return own.model_copy(update=changed | {"cohort": None})
