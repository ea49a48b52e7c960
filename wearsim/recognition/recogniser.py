"""A classifier together with its imputer: the model that the gateway runs."""

import copy
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from wearsim.errors import position
from wearsim.hardware.work import Work
from wearsim.plugins import create
from wearsim.recognition.cam import CamTable
from wearsim.recognition.classifier import FLOAT_BYTES, Classifier, Stream, copied, size_in_bytes
from wearsim.recognition.descent import in_chunks, seeded
from wearsim.recognition.fault_check import FaultCheck
from wearsim.recognition.forest import Forest
from wearsim.recognition.gain import Gain
from wearsim.recognition.imputer import (
    ConstantFill,
    CustomFill,
    Encoded,
    Filler,
    Imputer,
    SignalFill,
    SignalImputer,
)
from wearsim.recognition.layout import Layout
from wearsim.recognition.missing import MissingSets
from wearsim.recognition.networks import Branched, Cnn
from wearsim.recognition.provenance import Provenance
from wearsim.recognition.quantisation import CodeGrid, round_weights
from wearsim.recognition.recipe import Recipe
from wearsim.recognition.sampled import SampledBranched, SampledForest
from wearsim.scenario.recognition import IMPUTERS, Recognition


def _own_imputer(settings: Recognition) -> Imputer:
    return create("imputers", settings.imputer, Imputer, "gateway.imputer")  # type: ignore[type-abstract]


def new_classifier(settings: Recognition, layout: Layout, recipe: Recipe, rng: torch.Generator) -> Classifier:
    needs_samples = settings.imputer not in IMPUTERS and isinstance(_own_imputer(settings), SignalImputer)
    if settings.classifier == "forest":
        return (SampledForest if needs_samples else Forest)(layout, recipe)
    if settings.classifier == "cnn":
        return Cnn(layout, recipe, rng)
    return (SampledBranched if needs_samples else Branched)(layout, recipe, rng)


def new_imputer(
    settings: Recognition, recipe: Recipe, layout: Layout, width: int, clusters: int, rng: torch.Generator
) -> Filler:
    match settings.imputer:
        case "cam":
            return CamTable(
                layout, width, settings.cam, clusters, settings.cam.support or recipe.cell_support
            )
        case "gain":
            return Gain(len(layout.nodes), width, rng)
        case "mean" | "zero" | "none":
            return ConstantFill(settings.imputer, len(layout.nodes), width)
    own = _own_imputer(settings)
    return SignalFill(own, layout) if isinstance(own, SignalImputer) else CustomFill(own, width)


class Recogniser(nn.Module):
    # Some training windows, which refits replay so that nothing is forgotten.
    replay_codes: Tensor
    replay_keys: Tensor
    replay_labels: Tensor
    fingerprints: Tensor  # of all training windows, so that none of them is ever scored

    def __init__(
        self,
        settings: Recognition,
        recipe: Recipe,
        layout: Layout,
        classifier: Classifier,
        clusters: int,
        rng: torch.Generator,
    ) -> None:
        super().__init__()
        self.settings, self.recipe, self.clusters = settings, recipe, clusters
        self.layout, self.classifier = layout, classifier
        self.imputer = new_imputer(settings, recipe, layout, classifier.width, clusters, rng)
        self.always_available = tuple(
            position(node, layout.nodes, "node", "gateway.always_available")
            for node in settings.always_available
        )
        self.required = (
            tuple(range(len(layout.nodes))) if settings.imputer == "none" else self.always_available
        )
        self.sets = MissingSets(len(layout.nodes), self.required)
        self.provenance: Provenance | None = None  # which format 1 did not store
        self.grid: CodeGrid | None = None
        self._saved: dict[str, int] = {}  # bytes, by part
        self.check: FaultCheck | None = None
        if settings.fault_detection and self.sets.most:
            features = classifier.describe(torch.zeros(1, 1, classifier.width)).shape[2]
            is_wary = settings.origin != "built_in" and not settings.robust
            self.check = FaultCheck(len(layout.nodes), features, seeded(settings.training.seed + 4), is_wary)
        for name in ("replay_codes", "replay_keys", "replay_labels", "fingerprints"):
            self.register_buffer(name, torch.empty(0))

    def encode(self, windows: NDArray[np.float32]) -> Encoded:
        """From raw windows shaped (window, channel, sample)."""
        signals = in_chunks(self.layout.signals, torch.from_numpy(np.require(windows, requirements="W")))
        codes = in_chunks(self.classifier.encode, signals, size=64)
        return Encoded(self.grid(codes) if self.grid else codes, in_chunks(self.imputer.keys, signals))

    @torch.no_grad()
    def fill(self, windows: Encoded, present: Tensor) -> Tensor:
        filled: Tensor = windows.codes if present.all() else self.imputer(windows, present)
        return filled

    def trusted(self, windows: Encoded, present: Tensor) -> Tensor:
        """`present`, less the nodes that the fault check distrusts."""
        if (check := self.check) is None:
            return present

        def among(codes: Tensor, present: Tensor) -> Tensor:
            return check.trusted(self.classifier.describe(codes), present, self.required)

        return in_chunks(among, windows.codes, present)

    def probabilities(self, windows: Encoded, present: Tensor, stream: Stream | None = None) -> Tensor:
        """For each window and activity. `present` is (window, node), or one mask for all.

        A classifier that keeps state takes each window as its first, unless they go on a `stream` of its.
        """

        def classify(codes: Tensor, keys: Tensor, present: Tensor) -> Tensor:
            codes = self.fill(Encoded(codes, keys), present)
            if stream:
                return in_chunks(stream, codes, present, size=1).softmax(1)
            return self.classifier.decide(codes, present).softmax(1)

        return in_chunks(classify, windows.codes, windows.keys, present.expand(len(windows), -1))

    def answers_with(self, present: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """For each row of (window, node): whether it gives an answer when just those nodes report."""
        return np.asarray(present.any(axis=1) & present[:, list(self.required)].all(axis=1))

    def encode_work(self, node: int) -> Work:
        return self.as_stored(self.classifier.encode_work(self.layout.widths[node], self.layout.samples))

    def as_stored(self, work: Work) -> Work:
        """Parts count the bytes that they read as float32."""
        return Work(work.macs, work.bytes // FLOAT_BYTES) if self.is_int8 else work

    @property
    def is_int8(self) -> bool:
        return self.grid is not None

    @property
    def has_int8_imputer(self) -> bool:
        return "imputer" in self._saved and any(True for _ in self.imputer.parameters())

    @property
    def sizes(self) -> dict[str, int]:
        """The bytes that each part stores."""
        check = size_in_bytes(self.check.state_dict().values()) if self.check else 0
        sizes = {"classifier": self.classifier.size, "imputer": self.imputer.size, "check": check}
        return {part: size - self._saved.get(part, 0) for part, size in sizes.items()}

    def in_int8(self) -> Self:
        changed = copied(self)
        changed.settings = self.settings.model_copy(update={"precision": "int8"})
        parts = dict(changed.named_children())
        if isinstance(self.classifier, Forest) and isinstance(self.imputer, CamTable):
            del parts["imputer"]  # trees fork close around the very patterns that they were grown on
        changed._saved = {name: round_weights(part) for name, part in parts.items()}
        changed.grid = CodeGrid(
            self.replay_codes, self.layout.samples if self.classifier.codes_are_samples else 1
        )
        changed._saved["classifier"] -= size_in_bytes(changed.grid.buffers())
        return changed

    def without_check(self) -> Self:
        changed = copy.copy(self)
        changed._modules = dict(self._modules)
        changed.check, changed.settings = None, self.settings.model_copy(update={"fault_detection": False})
        return changed

    def with_classifier(self, classifier: Classifier) -> Self:
        """A copy that shares everything else."""
        changed = copy.copy(self)
        changed._modules = self._modules | {"classifier": classifier}
        return changed
