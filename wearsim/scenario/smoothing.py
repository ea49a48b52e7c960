"""`gateway.smoothing`: answers that also rest on the windows before."""

from typing import Annotated, Literal

from pydantic import Field

from wearsim.scenario.fields import Count, Duration
from wearsim.scenario.section import AS_ITS_KIND, Section, by_kind, default


class NoSmoothing(Section):
    """Each answer rests on its own window."""

    kind: Literal["none"] = "none"


class MajoritySmoothing(Section):
    """The most frequent of the latest answers, and of equals the most recent."""

    kind: Literal["majority"] = "majority"
    windows: Annotated[Count, Field(ge=3, le=1000)] = default(3)
    """How many answers vote. One that is older than `gateway.hold` does not."""


class HmmSmoothing(Section):
    """A hidden Markov filter over the classifier's probabilities."""

    kind: Literal["hmm"] = "hmm"
    bout: Duration | None = None
    """How long it expects an activity to last. By default as in the training recordings, or 5 min for clips."""


Smoothing = Annotated[
    NoSmoothing | MajoritySmoothing | HmmSmoothing,
    by_kind(NoSmoothing, MajoritySmoothing, HmmSmoothing, default="none"),
    AS_ITS_KIND,
]
