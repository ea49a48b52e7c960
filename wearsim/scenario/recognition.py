"""The gateway's keys that decide which model is trained."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_serializer, model_validator

from wearsim import units
from wearsim.errors import SettingError, fold
from wearsim.scenario.fields import Count, File, Models, NameOrObject, Names, Number, Size, Whole, text_type
from wearsim.scenario.section import KeyProblem, Section, default

CLASSIFIERS = ("branched", "cnn", "forest")
IMPUTERS = ("cam", "gain", "mean", "zero", "none")
MOST_CLUSTERS = 64
CLASSIFIER_KEY = "gateway.classifier"

UNTRAINED = {"model", "precision"}
"""The keys that training does not depend on."""

Origin = Literal["built_in", "fitted", "estimator", "builder"]


def _origin(classifier: object) -> Origin:
    """By what it has, since neither torch nor scikit-learn may be imported here."""
    if isinstance(classifier, dict):
        if all(_origin(model) == "fitted" for model in classifier.values()):
            return "fitted"
        raise KeyProblem("classifier", "expected a fitted model or an ONNX file for each wearer")
    if isinstance(classifier, str | type):
        return "built_in" if isinstance(classifier, str) else "builder"
    if isinstance(classifier, Path) or hasattr(classifier, "state_dict") or hasattr(classifier, "classes_"):
        return "fitted"
    if hasattr(classifier, "fit"):
        return "estimator"
    if callable(classifier):
        return "builder"
    raise KeyProblem(
        "classifier",
        "expected a name, an ONNX file, a scikit-learn classifier, a torch module or a function that builds one",
    )


def _clusters(text: object) -> Any:
    if fold(text) == "auto":
        return "auto"
    if not 1 <= (count := units.whole_number(text)) <= MOST_CLUSTERS:
        raise ValueError(f"must be 'auto', or from 1 to {MOST_CLUSTERS}")
    return count


class Cam(Section):
    """The CAM table."""

    clusters: Annotated[int | Literal["auto"], *text_type("count or auto", _clusters)] | None = None
    """Clusters for each node: by default 8, or as many as fit. `auto` takes the fewest that do about as
    well as any on validation data."""
    memory: Size = default("4 MB")
    """The most that the table may take. The best-supported cells are kept."""
    support: Count | None = None
    """The fewest training windows for which a combination of clusters gets a cell of its own: by default 200
    for `branched`, 100 for `cnn`, else 20."""
    key: Literal["moments", "signal"] = "moments"
    """What is clustered: each channel's mean and spread, or the samples themselves."""
    objective: Literal["probabilities", "logits"] = "probabilities"
    """What the search matches: the classifier's probabilities or, as in the paper, its logits."""
    joint: bool = True
    """Under `robust`, learn a network's patterns together with it. `false` is the paper's order: search them
    on the frozen network, then train that on them."""


class Training(Section):
    """Training of the classifier."""

    seed: Whole = default(0)
    """Separate from the run's seed, so that replications share a model."""
    epochs: Annotated[Count, Field(le=10_000)] | None = None
    """By default as in the classifier's recipe."""
    learning_rate: Annotated[Number, Field(gt=0, le=1)] | None = None
    """The highest rate of a network's training. By default as in its recipe."""


class Recognition(Section):
    """The keys that decide the model."""

    classifier: Models = "branched"
    """`branched`, `cnn`, `forest`, an `.onnx` file, or such a file by wearer. In Python, also a scikit-learn
    classifier, a torch module, or a function that builds one."""
    trained_on: Names | None = None
    """The subjects that your fitted model was trained on; `[]` for none of this data set's."""
    node_order: Names | None = None
    """The order in which your fitted model takes the nodes. By default the data set's, whatever the order of
    `data.nodes`."""
    class_order: Names | None = None
    """The activity of each of your fitted model's outputs. By default the data set's order, whatever that of
    `data.activities`."""
    imputer: NameOrObject = "cam"
    """`cam`, `gain`, `mean`, `zero`, `none` (no answer unless every node reports), or your own."""
    robust: bool = True
    """Also train the classifier on windows that the imputer filled. For your own model it is off unless you
    ask for it, and a fitted one is never trained."""
    fault_detection: bool = True
    """Check each window for nodes that lie, and impute them as if they were missing. For your own model it is
    off unless you ask for it or for `robust`."""
    precision: Literal["float32", "int8"] = "float32"
    """`int8` rounds the trained weights and tables, and the codes that nodes send, to a byte each."""
    always_available: Names = ()
    """Nodes that training takes never to be missing. Without one of them there is no answer."""
    cam: Cam = default({})
    """For `imputer: cam`."""
    training: Training = default({})
    """Seed and length of training."""
    model: File | None = None
    """A bundle from `wearsim train`, which settles the keys above. Any that are given must agree with it, but
    its fault check can be switched off, and its precision lowered."""

    @property
    def origin(self) -> Origin:
        """Whether the classifier is wearsim's or the user's, and whether it has yet to be trained."""
        return _origin(self.classifier)

    def refuse_descent(self) -> None:
        for key in ("epochs", "learning_rate"):
            if getattr(self.training, key) is not None:
                raise SettingError(f"gateway.training.{key}", "applies only to a network that wearsim trains")

    @model_validator(mode="after")
    def _keys_suit_the_classifier(self) -> Self:
        if (origin := self.origin) != "built_in" and "robust" not in self.model_fields_set:
            self.__dict__["robust"] = False
        # A false alarm costs a model that has never met an imputed node more than most faults do.
        if origin != "built_in" and not self.robust and "fault_detection" not in self.model_fields_set:
            self.__dict__["fault_detection"] = False
        if origin == "fitted" and self.robust:
            raise KeyProblem(
                "robust", "a fitted model is never changed; give an unfitted one, or leave this out"
            )
        for key in ("trained_on", "node_order", "class_order"):
            if origin != "fitted" and getattr(self, key) is not None:
                raise KeyProblem(key, "applies only to a fitted model of your own")
        if self.classifier == "forest" and self.training.learning_rate:
            raise KeyProblem("training.learning_rate", "applies only to a network that wearsim trains")
        return self

    @model_serializer(mode="wrap")
    def _without_what_a_bundle_settles(self, serialise: Callable[[Self], dict[str, Any]]) -> dict[str, Any]:
        settled = Recognition.model_fields.keys() - UNTRAINED if self.model else set()
        settled -= set() if self.fault_detection else {"fault_detection"}
        return {key: value for key, value in serialise(self).items() if key not in settled}
