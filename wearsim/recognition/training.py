"""Training a recogniser: the classifier, then its imputer, then the classifier again on what that fills."""

import hashlib
from collections.abc import Iterable
from contextlib import nullcontext
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from wearsim.data import disk
from wearsim.data.dataset import Dataset
from wearsim.data.ranges import mend
from wearsim.data.split import Rows, by_time
from wearsim.data.subsets import MOST_VALUES, affordable
from wearsim.errors import SettingError
from wearsim.recognition.augmentation import Variation, perturb
from wearsim.recognition.cam import CamTable, fixed_size
from wearsim.recognition.cam_search import search
from wearsim.recognition.descent import in_chunks, minimise, one_thread, seeded, seeding_globally
from wearsim.recognition.forest import Forest
from wearsim.recognition.imputer import ConstantFill, Encoded, Filler, Lesson
from wearsim.recognition.layout import Layout
from wearsim.recognition.networks import Branched
from wearsim.recognition.own.adapters import EstimatorAdapter
from wearsim.recognition.own.adoption import adopt, explaining
from wearsim.recognition.own.classifier import Own
from wearsim.recognition.provenance import Provenance
from wearsim.recognition.recipe import BATCH, Recipe, recipe_of
from wearsim.recognition.recogniser import Recogniser, new_classifier
from wearsim.recognition.sampling import Sampler
from wearsim.scenario.recognition import Recognition

DEFAULT_CLUSTERS = 8
CLUSTERS_TRIED = (1, 2, 4, 8, 16)
AS_GOOD = 0.005  # validation accuracy within this of the best
_TRAINING, _RETRAINING = "Training the classifier", "Training on filled windows"
_REPLAYED = 1500
_CHECK = Recipe(epochs=20, fewest_steps=600, most_steps=1200)
_NEW_WEARERS = {"tilt": 15, "gain": 0.2, "warp": 0, "scarce": 0}
_FOREST_COPIES, _MOST_FOREST_EXAMPLES = 6, 60_000
_ESTIMATOR_COPIES = 2
_SEQUENCE = 8  # windows through which a model with state is trained


def fingerprints(windows: NDArray[np.float32]) -> NDArray[np.int64]:
    """A number for each window that moves. Flat ones may recur by chance, and get none."""
    moving = windows[np.ptp(windows, axis=2).any(axis=1)]
    return np.frombuffer(b"".join(hashlib.sha256(w.tobytes()).digest()[:8] for w in moving), np.int64).copy()


def train(dataset: Dataset, rows: Rows, settings: Recognition) -> Recogniser:
    """Train on the complete windows among `rows`. Nothing else in `dataset` is looked at."""
    complete = rows[dataset.present[rows].all(axis=1)]
    for label in np.setdiff1d(dataset.labels[rows], dataset.labels[complete]):
        raise SettingError(
            "data.nodes", f"no training window of {dataset.activities[label]!r} has every node"
        )
    clusters = settings.cam.clusters
    if clusters == "auto" and settings.imputer == "cam":
        scores = cluster_scores(dataset, complete, settings)
        clusters = min(count for count, score in scores.items() if score >= max(scores.values()) - AS_GOOD)
    return _train(dataset, complete, settings, clusters if isinstance(clusters, int) else None)


def cluster_scores(dataset: Dataset, rows: Rows, settings: Recognition) -> dict[int, float]:
    """Accuracy with nodes missing, on the last quarter of the training recordings, for each k that fits."""
    fitting, validation = by_time(dataset, rows, 0.75)
    validation = affordable(dataset, validation)
    if not len(fitting):
        raise SettingError("gateway.cam.clusters", "'auto' needs more training windows")
    scores: dict[int, float] = {}
    for clusters in CLUSTERS_TRIED:
        model = _train(dataset, fitting, settings.model_copy(update={"fault_detection": False}), clusters)
        with one_thread():
            trials = torch.arange(10_000) % len(validation)
            windows = model.encode(disk.take(dataset.windows, validation))[trials]
            answers = model.probabilities(windows, model.sets.draw(len(trials), seeded(0), fewest=1)).argmax(
                1
            )
        scores[clusters] = float(np.mean(answers.numpy() == dataset.labels[validation][trials]))
        if fixed_size(model.layout, model.classifier.width, settings.cam, 2 * clusters) > settings.cam.memory:
            break
    return scores


def _train(dataset: Dataset, rows: Rows, settings: Recognition, clusters: int | None) -> Recogniser:
    rows = affordable(dataset, rows, keeps_rare=True)
    windows, labels = disk.take(dataset.windows, rows), torch.from_numpy(dataset.labels[rows])
    marks = fingerprints(windows)
    mend(windows, dataset.labels[rows])  # one glitch would set the scale of its whole channel
    is_own = settings.origin != "built_in"
    with one_thread(), seeding_globally(settings.training.seed) if is_own else nullcontext():
        model = _untrained(dataset, rows, windows, settings, clusters, seeded(settings.training.seed))
        trainer = _Trainer(model, Sampler(dataset, rows, torch.from_numpy(windows), model.recipe.balance))
        trainer.train()
        model.eval()
        trainer.train_check()
        model.requires_grad_(False)
        replayed = torch.randperm(len(rows), generator=trainer.rng)[:_REPLAYED]
        replay = model.encode(windows[replayed.numpy()])
    model.replay_codes, model.replay_keys, model.replay_labels = replay.codes, replay.keys, labels[replayed]
    model.fingerprints, model.provenance = torch.from_numpy(marks), Provenance.of(dataset, rows)
    return model


def _untrained(
    dataset: Dataset,
    rows: Rows,
    windows: NDArray[np.float32],
    settings: Recognition,
    clusters: int | None,
    rng: torch.Generator,
) -> Recogniser:
    layout = Layout(dataset.channels, dataset.samples, dataset.activities)
    layout.fit(windows)
    plan = recipe_of(settings).suited_to(dataset, rows)
    if settings.training.learning_rate:
        plan = plan.model_copy(update={"learning_rate": settings.training.learning_rate})
    if settings.origin == "built_in":
        classifier = new_classifier(settings, layout, plan, rng)
    else:
        # An estimator gets the windows as recorded, as it would in the user's own loop.
        recorded = torch.from_numpy(disk.take(dataset.windows, rows))
        classifier = adopt(settings, layout, recorded, torch.from_numpy(dataset.labels[rows]))
    fitting = int(settings.cam.memory // fixed_size(layout, classifier.width, settings.cam, 1))
    return Recogniser(
        settings, plan, layout, classifier, clusters or max(1, min(DEFAULT_CLUSTERS, fitting)), rng
    )


class _Trainer:
    def __init__(self, model: Recogniser, sampler: Sampler) -> None:
        windows = sampler.windows
        self.model, self.sampler, self.windows, self.labels = model, sampler, windows, sampler.labels
        self.classifier, self.imputer = model.classifier, model.imputer
        self.signals = in_chunks(model.layout.signals, windows)
        self.steps = model.recipe.steps(len(windows), model.settings.training.epochs)
        self.rng = seeded(model.settings.training.seed + 2)
        self.vary = Variation(model.layout, model.recipe, len(windows), self.rng)

    def train(self) -> None:
        settings, sets = self.model.settings, self.model.sets
        robust = settings.robust and sets.most > 0
        # Its own stream, so that a frozen classifier is the same whichever imputer it is compared under.
        self.imputer.fit_keys(self.signals, sets, seeded(settings.training.seed + 1))

        if settings.origin == "fitted":
            self._fit_imputer()
        elif isinstance(own := self.classifier, Own) and isinstance(own.adapter, EstimatorAdapter):
            self._fit_imputer()
            if robust:
                codes, present, labels = self._with_filled(_ESTIMATOR_COPIES)
                with explaining(own.layout):
                    own.adapter.fit(*own.inputs(codes, present), labels)
                own.measure(codes[:BATCH])
        elif isinstance(self.classifier, Forest):
            self._train_forest(self.classifier, robust)
        elif robust and settings.cam.joint and isinstance(self.imputer, CamTable):
            # Patterns that were searched first are so strong that a network learns to trust them blindly.
            trained = [*self.classifier.parameters(), *self.imputer.parameters()]
            self._descend(trained, self.imputer, self.model.recipe.robust_rounds * self.steps, _TRAINING)
        elif robust and isinstance(self.classifier, Branched):
            self._train_branched(self.classifier)
        else:
            self._descend(self.classifier.parameters(), None, self.steps, _TRAINING)
            self._fit_imputer()
            if robust:
                more = (self.model.recipe.robust_rounds - 1) * self.steps
                self._descend(self.classifier.parameters(), self.imputer, more, _RETRAINING)

    def train_check(self) -> None:
        model = self.model
        if model.check is None:
            return
        # A new wearer is no fault, so sound windows vary more than the classifier is trained on.
        rng = seeded(model.settings.training.seed + 3)
        vary = Variation(model.layout, model.recipe.model_copy(update=_NEW_WEARERS), len(self.windows), rng)
        model.check.fit(
            model.layout,
            lambda count: vary(self.sampler.draw(count, rng)[0]).numpy(),
            lambda windows: self.classifier.describe(model.encode(windows).codes),
            model.sets,
            min(_CHECK.steps(len(self.windows), model.settings.training.epochs), _CHECK.most_steps),
            rng,
        )

    def _encoded(self, signals: Tensor) -> Encoded:
        return Encoded(in_chunks(self.classifier.encode, signals), in_chunks(self.imputer.keys, signals))

    def _fit_imputer(self) -> None:
        self.classifier.eval()
        if self.model.sets.most:
            silence = in_chunks(
                self.classifier.encode, self.model.layout.signals(torch.zeros_like(self.windows[:1]))
            )
            lesson = Lesson(
                self._encoded(self.signals), self.classifier, self.model.sets, silence[0], self.rng
            )
            if isinstance(self.imputer, CamTable):
                search(self.imputer, lesson)
            else:
                self.imputer.fit(lesson)

    def _train_branched(self, network: Branched) -> None:
        """Codes change as the encoders learn, so an imputer that does not learn with them must wait."""
        stand_in = ConstantFill("mean", network.nodes, network.width)  # codes are centred on zero
        self._descend(network.parameters(), stand_in, self.steps, _TRAINING)
        self._fit_imputer()
        self._descend(network.head.parameters(), self.imputer, self.steps // 3, _RETRAINING)

    def _train_forest(self, forest: Forest, robust: bool) -> None:
        forest.grow(self._encoded(self.signals).codes, self.labels, self.rng)
        self._fit_imputer()
        if robust:
            codes, _, labels = self._with_filled(_FOREST_COPIES)
            forest.grow(codes, labels, self.rng)

    def _with_filled(self, copies: int) -> tuple[Tensor, Tensor, Tensor]:
        """The codes, masks and labels of the complete windows, and of copies that lost nodes to the imputer."""
        complete = self._encoded(self.signals)
        most = min(_MOST_FOREST_EXAMPLES, MOST_VALUES // complete.codes[0].numel())
        rows = self.sampler.rows(min(copies * len(complete), most), self.rng)
        perturbed = self._encoded(in_chunks(partial(perturb, rng=self.rng), self.signals))[rows]
        present = self.model.sets.draw(len(rows), self.rng)
        return (
            torch.cat([complete.codes, self.model.fill(perturbed, present)]),
            torch.cat([present.new_ones(complete.keys.shape), present]),
            torch.cat([self.labels, self.labels[rows]]),
        )

    def _descend(self, parameters: Iterable[Tensor], imputer: Filler | None, steps: int, what: str) -> None:
        """With an `imputer`, windows are perturbed, and lose random nodes to it."""

        def loss() -> Tensor:
            if self.classifier.keeps_state:
                drawn, labels = self.sampler.sequences(BATCH // _SEQUENCE, _SEQUENCE, self.rng)
            else:
                drawn, labels = self.sampler.draw(BATCH, self.rng)
            signals = self.model.layout.signals(self.vary(drawn))
            if imputer is None:
                codes, present = self.classifier.encode(signals), torch.ones(signals.shape[:2]).bool()
            else:
                if self.model.recipe.perturbed:
                    signals[: BATCH // 2] = perturb(signals[: BATCH // 2], self.rng)
                # Where encoding is the dear part, each window is used under several missing sets.
                uses = torch.arange(BATCH).repeat(4 if isinstance(self.classifier, Branched) else 1)
                windows = Encoded(self.classifier.encode(signals), imputer.keys(signals))[uses]
                present = self.model.sets.draw(len(uses), self.rng)
                codes, labels = imputer(windows, present), labels[uses]
            return functional.cross_entropy(self._logits(codes, present), labels, label_smoothing=0.02)

        if isinstance(self.classifier, Own):
            self.classifier.train()
        minimise(loss, parameters, steps, self.model.recipe.learning_rate, decay=0.05, description=what)

    def _logits(self, codes: Tensor, present: Tensor) -> Tensor:
        if not self.classifier.keeps_state:
            return self.classifier.decide(codes, present)
        stream = self.classifier.stream()
        steps = [stream(codes[step::_SEQUENCE], present[step::_SEQUENCE]) for step in range(_SEQUENCE)]
        return torch.stack(steps, dim=1).flatten(0, 1)
