"""The `data` section: which recordings stream, and which of them the model may learn from."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator

from wearsim.errors import fold
from wearsim.scenario.exports import Export
from wearsim.scenario.fields import (
    Delay,
    Duration,
    File,
    Fraction,
    Frequency,
    Name,
    NameOrObject,
    Names,
    Whole,
)
from wearsim.scenario.section import KeyProblem, Section, default


class Sensors(Section):
    """What one node has on board."""

    combines: Names | None = None
    """Nodes of the recordings that are really this one, such as the three axes of a watch."""
    signals: Names | None = None
    """The signals that it keeps, in place of `data.signals`."""
    rate: Frequency | None = None
    """A lower rate at which it samples. The model still gets `data.rate`, interpolated."""


class _Source(Section):
    """The keys that are not about how files are written."""

    source: NameOrObject = "synthetic"
    """A data set by name, or `ts`, `csv` or `npz` with a `path`. In Python, also a `wearsim.Dataset`."""
    path: File | None = None
    """The file or folder to read. Named data sets are looked for in `WEARSIM_DATA`."""
    nodes: Names | None = None
    """The nodes to keep. By default all."""
    signals: Names | None = None
    """The signals to keep, such as `acc`. By default all."""
    activities: Names | None = None
    """The activities to keep, by their names after `rename`. By default all."""
    rename: dict[Name, Name] = default({})
    """New names for activities. Those that get the same name merge."""
    unlabelled: Name | None = None
    """Makes the time without a label an activity of this name. By default it streams, but is not scored."""
    sensors: dict[Name, Sensors] = default({})
    """By node: its own signals and rate, or the channels that it is made of."""
    wearer: Name | None = None
    """The subject whose recordings stream. Under `split: wearer`, by default the last of those who have the most
    activities; otherwise everyone."""
    split: Annotated[Literal["wearer", "time", "random"], BeforeValidator(fold)] | None = None
    """What trains the model: other people, the first 60% of each recording, or 60% of the cases. By
    default `wearer` if there are subjects, else `random` for separate cases and `time` for recordings."""
    seed: Whole = default(0)
    """The seed of a random split, and of synthetic people."""

    window: Duration | None = None
    """The length of a window. By default the data set's usual one, and 2 s for `csv`."""
    overlap: Fraction | None = None
    """How much of a window the next one shares. By default none, except for `realworld`."""
    rate: Frequency | None = None
    """Samples a second. Recordings are resampled to it; it is also the rate of those that do not tell theirs."""
    max_gap: Delay | None = None
    """The longest gap that is interpolated. By default a quarter of a window, and at most 0.5 s."""

    @model_validator(mode="after")
    def _windows_advance(self) -> Self:
        if self.overlap == 1:
            raise KeyProblem("overlap", "must be below 100 %")
        return self


class Data(Export, _Source):
    """The recordings. The keys from `encoding` on are for `source: csv`."""

    @property
    def assumes_rate(self) -> bool:
        """Nothing says how long a case lasts, so it is taken to be a second."""
        return self.source == "ts" and not (self.rate or self.window)
