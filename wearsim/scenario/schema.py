"""The scenario as a whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BeforeValidator, Field, PrivateAttr, model_validator

from wearsim.errors import InputError, SettingError, fold
from wearsim.scenario.calendar import DAY
from wearsim.scenario.cohort import Cohort
from wearsim.scenario.data import Data
from wearsim.scenario.dropouts import Dropouts, Outage
from wearsim.scenario.faults import Faults
from wearsim.scenario.fields import LISTED, Count, Delay, Duration, Name, TimeOfDay, Weekday, Whole, is_yaml
from wearsim.scenario.gateway_hardware import GatewayElectronics
from wearsim.scenario.habits import Habits
from wearsim.scenario.hardware import Link, NodeElectronics
from wearsim.scenario.learning import Learning
from wearsim.scenario.overriding import displaced, merge
from wearsim.scenario.policies import PolicySettings
from wearsim.scenario.power import Powered, Schedule
from wearsim.scenario.recognition import Recognition
from wearsim.scenario.section import KeyProblem, Section, default
from wearsim.scenario.short_forms import Shape
from wearsim.scenario.smoothing import Smoothing
from wearsim.scenario.tree import Tree, get, in_python
from wearsim.scenario.validation import place
from wearsim.scenario.wearer import Change, Routine


class Node(Powered, NodeElectronics):
    """A sensor node."""

    worn: bool = True
    """`false` leaves it out of the design: it is missing throughout and has no mass. The model stays the same."""
    dropouts: Dropouts = ()
    """When it is switched off. Dropouts may overlap."""
    out_of_range: Dropouts = ()
    """When it cannot reach the gateway. It goes on sensing, and keeps what its memory holds."""
    faults: Annotated[Faults, Field(max_length=20)] = ()
    """When it sends wrong readings. The gateway is not told."""


class Gateway(Recognition, Powered, GatewayElectronics):
    """The device that imputes and classifies."""

    deadline: Duration = default("5 s")
    """An answer that comes later than this after its window closed does not count."""
    hold: Duration = default("5 min")
    """While every node sleeps, the last answer stands for at most this long."""
    smoothing: Smoothing = default({})
    """`majority` or `hmm` let earlier windows steady the answer, which delays it after a change."""
    buffer: Annotated[Whole, Field(le=100_000)] = default(8)
    """How many windows can wait while it is busy. Further ones are dropped."""


class Engine(Section):
    """Settings that change the speed of a run but not its result."""

    max_span: Count | None = None
    """The most windows that are worked out at once. 1 goes window by window."""


class Report(Section):
    """Settings that change what is written but not the run."""

    resolution: Duration | None = None
    """The time that a row of `series.csv` covers. By default a round time that gives at most 370 rows."""
    windows: bool = False
    """Also write `windows.csv`, with a row for each window."""
    windows_from: Delay | None = None
    """Leave out of it the windows that start earlier than this into the run."""

    @model_validator(mode="after")
    def _has_windows(self) -> Self:
        if self.windows_from is not None and not self.windows:
            raise KeyProblem("windows_from", "has no effect without 'windows: true'")
        return self


class Scoring(Section):
    """Which windows count."""

    windows: Literal["all", "held_out"] | None = None
    """`held_out` scores only the recordings that experts are never asked about. That is the default with experts,
    and in a study of which any design has them."""
    hours: Annotated[tuple[Schedule, ...], LISTED] = ()
    """The hours in which the nodes are meant to be worn. Only those are scored. By default all."""
    only_worn: bool = False
    """Leave out the time in which no node is on the body. `adherence` says how much that is."""


_NODE = Shape((Node,))


def _over_defaults(nodes: Any) -> Any:
    if not isinstance(nodes, dict):
        return nodes
    full = {fold(name): _NODE.expand(node or {}, in_python()) for name, node in nodes.items()}
    shared = full.pop("all", {})
    return {"all": shared} | {name: merge(_NODE, shared, node) for name, node in full.items()}


class Scenario(Section):
    """A scenario. Everything but `duration` has a default."""

    duration: Duration
    """Simulated time; with `stop`, the most that is simulated."""
    start: TimeOfDay = default("00:00")
    """The time of day at the start."""
    start_day: Weekday = default("monday")
    """The day of the week at the start."""
    seed: Whole = default(0)
    """Decides the routine, dropouts, fades and experts."""
    stop: Literal["duration", "first_empty", "nodes_empty", "all_empty"] = "duration"
    """End early once the first battery, every node's, or every one has been empty. A node that has failed is
    not waited for."""
    data: Data = default({})
    """Which recordings stream, and which of them train the model."""
    routine: Routine = default({})
    """What the wearer does."""
    habits: Habits = default({})
    """When the wearer takes nodes off, or leaves the gateway behind."""
    cohort: Cohort | None = None
    """Many wearers in place of one."""
    nodes: Annotated[dict[Name, Node], BeforeValidator(_over_defaults)] = default({})
    """Settings by node name. `all` holds defaults, which a named node overrides key by key."""
    outages: Annotated[tuple[Outage, ...], LISTED] = ()
    """Dropouts that take several nodes at once."""
    link: Link = default({})
    """The radio link."""
    gateway: Gateway = default({})
    """The gateway and its model."""
    policy: PolicySettings = default({})
    """Which nodes sleep."""
    learning: Learning = default({})
    """Queries to experts."""
    timeline: Annotated[tuple[Change, ...], LISTED, Field(max_length=50)] = ()
    """Changes of wearer, nodes and activities, in the order of time."""
    scoring: Scoring = default({})
    """Which windows count."""
    engine: Engine = default({})
    """The engine."""
    report: Report = default({})
    """The output."""

    _tree: Tree = PrivateAttr(default_factory=dict)
    _source: str = PrivateAttr(default="scenario")

    @model_validator(mode="after")
    def _timeline_in_order(self) -> Self:
        for index in range(1, len(self.timeline)):
            if self.timeline[index].at <= self.timeline[index - 1].at:
                raise KeyProblem(f"timeline.{index}.at", "must be later than the change before it")
        return self

    @model_validator(mode="after")
    def _only_worn_nodes_are_added(self) -> Self:
        for index, change in enumerate(self.timeline):
            for name in change.add:
                if self.nodes and not self.node(name).worn:
                    raise KeyProblem(
                        f"timeline.{index}.add", f"{name} has 'worn: false', so it is never put on"
                    )
        return self

    @model_validator(mode="after")
    def _taught_windows_are_not_scored(self) -> Self:
        if self.learning.experts and self.scoring.windows == "all":
            raise KeyProblem("scoring.windows", "cannot be 'all' with experts, who are shown some of them")
        return self

    @model_validator(mode="after")
    def _batches_can_be_served(self) -> Self:
        batch = self.gateway.suspend.batch if self.gateway.suspend else 1
        if batch > self.gateway.buffer + 1:
            raise KeyProblem("gateway.suspend.batch", f"needs a gateway.buffer of at least {batch - 1}")
        if batch > 1 and self.policy.kind == "wake_when_unsure":
            raise KeyProblem(
                "gateway.suspend.batch", "the policy needs each answer at once; use a batch of 1"
            )
        return self

    @model_validator(mode="after")
    def _suits_a_cohort(self) -> Self:
        if not (cohort := self.cohort):
            return self
        if cohort.enrol_over > self.duration:
            raise KeyProblem("cohort.enrol_over", "is longer than the run")
        if cohort.size > 1 and self.stop != "duration":
            raise KeyProblem("stop", "would end the whole cohort with one wearer's battery; leave it out")
        if cohort.size > 1 and any(change.wearer for change in self.timeline):
            raise KeyProblem("timeline", "cannot hand the nodes to another wearer in a cohort")
        if self.report.windows and cohort.size > 1 and not cohort.focus:
            raise KeyProblem("report.windows", "lists one wearer's windows; say whose in cohort.focus")
        return self

    @property
    def holds_out(self) -> bool:
        return bool(self.learning.experts) or self.scoring.windows == "held_out"

    @property
    def source(self) -> str:
        """The file that it was loaded from."""
        return self._source

    @property
    def week_offset(self) -> int:
        """Seconds from the Monday midnight before the run to its start."""
        return self.start_day * DAY + self.start % DAY

    def node(self, name: str) -> Node:
        return self.nodes.get(fold(name), self.nodes["all"])

    def as_tree(self) -> Tree:
        """Every setting, defaults included, as keys that load to the same scenario."""
        tree = self.model_dump(mode="json", exclude_none=True)
        shared = tree["nodes"].pop("all")
        tree["nodes"] = {"all": shared} | {
            name: merge(_NODE, _differences(_NODE, shared, own), self._kept_from_draws(name, own))
            for name, own in tree["nodes"].items()
        }
        return tree

    def _kept_from_draws(self, node: str, values: Tree) -> Tree:
        """What a node sets itself of the keys that a cohort draws for `all`, even if both now agree."""
        kept: Tree = {}
        for key in self.cohort.vary if self.cohort else ():
            steps = fold(key).removeprefix("nodes.all.").split(".")
            if get(self._tree, ["nodes", node, *steps]) is not None:
                kept = merge(
                    _NODE, kept, reduce(lambda inner, step: {step: inner}, steps[::-1], get(values, steps))
                )
        return kept

    def to_yaml(self) -> str:
        style: dict[str, Any] = {"sort_keys": False, "allow_unicode": True, "default_flow_style": None}
        return str(yaml.dump(self.as_tree(), Dumper=yaml.CSafeDumper, width=100, **style))

    def files(self) -> list[Path]:
        """The traces, profiles and model that it names. Its data set has a digest of its own."""
        return sorted(
            {path for key, value in self if key != "data" for path in _paths(value) if path.is_file()}
        )

    def paths(self) -> set[Path]:
        """Every file and folder that it names, whether or not it exists."""
        return set(_paths(self))

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Add the file and line to errors about this scenario's settings."""
        try:
            yield
        except SettingError as error:
            steps = error.key.split(".")
            if steps[0] == "nodes" and steps[2:] and get(self._tree, steps[:3]) is None:
                steps[1] = "all"
            raise InputError(f"{place(self._tree, steps, self._source)}: {error}") from None


def _paths(value: object) -> Iterator[Path]:
    if isinstance(value, Path) or (isinstance(value, str) and is_yaml(value)):
        yield Path(value)
    elif isinstance(value, Section | dict | tuple):
        for inner in value if isinstance(value, tuple) else dict(value).values():
            yield from _paths(inner)


def _differences(shape: Shape, shared: Tree, own: Tree) -> Tree:
    """What a node must say to override `all`, so that changing `all` later still reaches it."""
    differences: Tree = {key: None for key in shared if key not in own}
    for key, value in own.items():
        if isinstance(value, dict) and isinstance(shared.get(key), dict):
            if inner := _differences(shape.at(key), shared[key], value):
                differences[key] = inner
        elif value != shared.get(key):
            differences[key] = value
    return differences | {key: own[key] for key in own if key in displaced(shape, shared, differences)}
