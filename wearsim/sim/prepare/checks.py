"""What the schema cannot know of a scenario: names in the data, hardware profiles, files and limits.

It loads no data and trains nothing, so `wearsim check` is quick and a study fails before its first run.
"""

from collections.abc import Iterable, Iterator

from wearsim import plugins
from wearsim.data.catalog import Outline, outline
from wearsim.errors import SettingError, fold, position
from wearsim.hardware.cells import Cell, resolve_cell
from wearsim.hardware.node import Electronics
from wearsim.hardware.processor import Processor
from wearsim.hardware.traces import read_outage_trace, read_power_trace
from wearsim.hardware.work import Work
from wearsim.recognition import header
from wearsim.recognition.own import wearers
from wearsim.scenario.dropouts import Custom, Dropout, TraceDropout
from wearsim.scenario.faults import FaultSettings, SwappedFault
from wearsim.scenario.learning import STRATEGIES, NodeExpert, OnDemandExpert, RatedExpert
from wearsim.scenario.members import check_ranges, member
from wearsim.scenario.policies import Subset
from wearsim.scenario.power import ActivityHarvest, Powered, TraceHarvest
from wearsim.scenario.recognition import CLASSIFIERS, IMPUTERS
from wearsim.scenario.schema import Gateway, Scenario
from wearsim.sim.prepare.limits import check_limits

GATEWAY = "gateway"


def key_of(device: str) -> str:
    return device if device == GATEWAY else f"nodes.{device}"


def cell_of(name: str, settings: Powered) -> Cell:
    key = key_of(name)
    built_in = Processor(settings).battery if isinstance(settings, Gateway) else None
    cell = resolve_cell(settings.battery, 500 if name == GATEWAY else 40, f"{key}.battery", built_in)
    if not cell.rechargeable and (settings.charging or settings.charging_habit or settings.harvest):
        source = "charging" if settings.charging else "harvest" if settings.harvest else "charging_habit"
        raise SettingError(f"{key}.{source}", f"a {settings.battery.preset} cell cannot be charged")
    return cell


def check(scenario: Scenario, data: Outline | None = None) -> None:
    data = data or outline(scenario.data)
    if data.nodes and (taken := {GATEWAY, "all"} & set(map(fold, data.nodes))):
        raise SettingError("data", f"no node may be called {taken.pop()!r}; rename it")
    for what, choices, names in (
        ("node", data.nodes, _nodes_named(scenario)),
        ("activity", data.activities, _activities_named(scenario)),
        ("subject", data.subjects, _subjects_named(scenario)),
    ):
        for key, name in names if choices is not None else ():
            position(name, choices or (), what, key)
    nodes = data.nodes or tuple(scenario.nodes)
    if data.nodes and not any(scenario.node(name).worn for name in nodes):
        raise SettingError("nodes.all.worn", "no node is worn")
    check_limits(scenario, data.step, _dropouts(scenario, nodes))
    _check_choices(scenario, data)
    _check_hardware(scenario, nodes)
    if data.step:
        _check_waking(scenario, data.step)
    if scenario.cohort and scenario.cohort.vary:
        check_ranges(scenario)
        check(member(scenario, 0).scenario, data)


def _check_waking(scenario: Scenario, step: float) -> None:
    suspension = Processor(scenario.gateway).suspension(step, scenario.policy.sense_every)
    wait = (suspension.batch - 1) * step + suspension.wake.seconds / 2 if suspension else 0
    if wait >= scenario.gateway.deadline:
        raise SettingError(
            "gateway.deadline", f"a window may wait {wait:g} s for the gateway to wake; allow more"
        )


def _each(key: str, names: Iterable[str] | None) -> Iterator[tuple[str, str]]:
    return ((key, name) for name in names or ())


def _nodes_named(scenario: Scenario) -> Iterator[tuple[str, str]]:
    yield from ((f"nodes.{name}", name) for name in scenario.nodes if name != "all")
    yield from _each("gateway.always_available", scenario.gateway.always_available)
    yield from _each("gateway.node_order", scenario.gateway.node_order)
    if scenario.habits.taking_off:
        yield from _each("habits.taking_off.nodes", scenario.habits.taking_off.nodes)
    if isinstance(scenario.policy, Subset):
        yield from _each("policy.nodes", scenario.policy.nodes)
    for key, fault in _faults(scenario, tuple(scenario.nodes)):
        if isinstance(fault, SwappedFault) and fault.node:
            yield f"{key}.node", fault.node
    for index, outage in enumerate(scenario.outages):
        yield from _each(f"outages.{index}.nodes", outage.nodes)
    for index, change in enumerate(scenario.timeline):
        yield from _each(f"timeline.{index}", (*change.add, *change.remove, *(t.node for t in change.turn)))
    for name, expert in scenario.learning.experts.items():
        if isinstance(expert, NodeExpert):
            yield f"learning.experts.{name}.node", expert.node


def _activities_named(scenario: Scenario) -> Iterator[tuple[str, str]]:
    yield from _each("routine.weights", scenario.routine.weights)
    yield from _each("routine.bouts", scenario.routine.bouts)
    yield from _each("learning.thresholds", scenario.learning.thresholds)
    if scenario.link.fading:
        yield from _each("link.fading.activities", scenario.link.fading.activities)
    for index, period in enumerate(scenario.routine.periods):
        yield from _each(f"routine.periods.{index}.weights", period.weights)
    for index, change in enumerate(scenario.timeline):
        yield from _each(f"timeline.{index}.activities", change.activities)
    for key, device in _devices(scenario):
        for source in device.harvest:
            if isinstance(source, ActivityHarvest):
                yield from _each(f"{key}.harvest", source.power)
    for name, expert in scenario.learning.experts.items():
        if isinstance(expert, OnDemandExpert):
            yield from _each(f"learning.experts.{name}.knows", expert.knows)
        if isinstance(expert, RatedExpert):
            for truth, answers in expert.confusion.items():
                yield from _each(f"learning.experts.{name}.confusion", (truth, *answers))


def _subjects_named(scenario: Scenario) -> Iterator[tuple[str, str]]:
    named = [("data.wearer", scenario.data.wearer)]
    named += [(f"timeline.{index}.wearer", change.wearer) for index, change in enumerate(scenario.timeline)]
    named += _each("gateway.trained_on", scenario.gateway.trained_on)
    if isinstance(scenario.gateway.classifier, dict):
        named += _each("gateway.classifier", scenario.gateway.classifier)
    return ((key, name) for key, name in named if name)


def _devices(scenario: Scenario) -> Iterator[tuple[str, Powered]]:
    yield from ((f"nodes.{name}", node) for name, node in scenario.nodes.items())
    yield GATEWAY, scenario.gateway


def _faults(scenario: Scenario, nodes: tuple[str, ...]) -> Iterator[tuple[str, FaultSettings]]:
    for name in nodes:
        yield from ((f"nodes.{name}.faults.{i}", fault) for i, fault in enumerate(scenario.node(name).faults))


def _dropouts(scenario: Scenario, nodes: tuple[str, ...]) -> Iterator[tuple[str, Dropout]]:
    """Each dropout, once for each node that it takes, and each schedule of a fault."""
    for key, fault in _faults(scenario, nodes):
        yield from ((f"{key}.schedule.{i}", d) for i, d in enumerate(fault.schedule))
    for name in nodes:
        yield from ((f"nodes.{name}.dropouts.{i}", d) for i, d in enumerate(scenario.node(name).dropouts))
        yield from (
            (f"nodes.{name}.out_of_range.{i}", d) for i, d in enumerate(scenario.node(name).out_of_range)
        )
    for index, outage in enumerate(scenario.outages):
        for _ in outage.nodes or nodes:
            yield from ((f"outages.{index}.dropouts.{i}", d) for i, d in enumerate(outage.dropouts))


def _check_choices(scenario: Scenario, data: Outline) -> None:
    gateway = scenario.gateway
    if isinstance(gateway.classifier, str):
        position(gateway.classifier, CLASSIFIERS, "classifier", "gateway.classifier")
    elif gateway.origin != "builder":
        gateway.refuse_descent()
    for path in wearers.files(gateway):
        if not path.is_file():
            raise SettingError("gateway.classifier", f"no such file: {path}")
    if gateway.model:
        header.check_agrees(gateway, gateway.model)
    if scenario.learning.experts and scenario.learning.learner == "paper":
        trained = header.settings_in(header.describe(gateway.model)) if gateway.model else gateway
        if trained.classifier != "forest":
            raise SettingError(
                "learning.learner", "the paper's learner is a forest; set gateway.classifier to forest"
            )
    plugins.require("imputers", gateway.imputer, "gateway.imputer", IMPUTERS)
    plugins.require("strategies", scenario.learning.strategy, "learning.strategy", STRATEGIES)
    if isinstance(scenario.policy, Custom):
        plugins.require("policies", scenario.policy.use, "policy.use")
    for key, fault in _faults(scenario, tuple(scenario.nodes)):
        if isinstance(fault, Custom):
            plugins.require("faults", fault.use, f"{key}.use")
    for key, dropout in dict(_dropouts(scenario, data.nodes or tuple(scenario.nodes))).items():
        if isinstance(dropout, Custom):
            plugins.require("dropouts", dropout.use, f"{key}.use")
        if isinstance(dropout, TraceDropout):
            for node in {node for node, _, _ in read_outage_trace(dropout.path) if node and data.nodes}:
                position(node, data.nodes or (), f"node in {dropout.path.name}:", f"{key}.path")


def _check_hardware(scenario: Scenario, nodes: tuple[str, ...]) -> None:
    Processor(scenario.gateway)
    cell_of(GATEWAY, scenario.gateway)
    for name in nodes:
        cell_of(name, scenario.node(name))
        # The lightest load: whether the link carries the real one is known once the data is read.
        Electronics(name, scenario.node(name), scenario.link, ("acc",), (0.1,), 10, Work(0, 0), 1)
    for _, device in _devices(scenario):
        for source in device.harvest:
            if isinstance(source, TraceHarvest):
                read_power_trace(source.path)
