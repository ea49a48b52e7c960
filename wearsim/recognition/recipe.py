"""A classifier's sizes and training settings, as `models/classifiers` gives them."""

from functools import cache
from typing import Self

import numpy as np

from wearsim.data.dataset import Dataset
from wearsim.data.split import Rows
from wearsim.scenario import document
from wearsim.scenario.fields import Angle, Count, Fraction, Number
from wearsim.scenario.recognition import Recognition
from wearsim.scenario.section import Section, default
from wearsim.scenario.validation import validate
from wearsim.storage import BUNDLED

BATCH = 64
# Where one activity takes up most of the time and the others have few windows, those are events to detect. They
# would be learnt by heart, so training is short, and every window is turned far and scaled.
_BACKGROUND, _FEW_EVENTS = 0.8, 1000
_FOR_EVENTS = {
    "epochs": 10, "fewest_steps": 400, "learning_rate": 0.003, "tilt": 40, "gain": 0.3, "blend": 0, "scarce": 10**9,
}  # fmt: skip


class Recipe(Section):
    source: str = ""
    filters: tuple[Count, ...] = ()
    sums: Count = 1
    code: Count = 1
    hidden: Count = 1
    trees: Count = 1
    epochs: Count = 1
    fewest_steps: Count = 1
    most_steps: Count = 1
    robust_rounds: Count = 1
    learning_rate: Number = 0
    balance: Fraction = 0.5  # how far rare activities are drawn more often; 1 would draw all equally
    perturbed: bool = True
    tilt: Angle = default("0 deg")
    gain: Fraction = 0
    warp: Fraction = 0
    blend: Fraction = 0
    scarce: Count = 1
    cell_support: Count = 20

    def suited_to(self, dataset: Dataset, rows: Rows) -> Self:
        """Without what would only add noise on these training windows, or hide their rare events."""
        changes: dict[str, float] = {}
        if len(np.unique(dataset.recording[rows])) < len(rows):
            changes["sums"] = 1  # windows cut from a longer recording start anywhere in a movement
        if dataset.part_labels is not None:
            changes["warp"] = 0  # it would move a change of activity, and so perhaps the majority
        if len(np.unique(dataset.subject[rows])) >= len(dataset.subjects) and len(rows) >= self.scarce:
            changes["tilt"] = 0  # it is for these very people, whose exact postures are worth knowing
        events = len(rows) - np.bincount(dataset.labels[rows]).max()
        if 0 < events < min((1 - _BACKGROUND) * len(rows), _FEW_EVENTS):
            changes |= _FOR_EVENTS
        return self.model_copy(update=changes)

    def steps(self, windows: int, epochs: int | None) -> int:
        """Gradient steps for that many training windows. Epochs that a user asks for are taken as given."""
        steps = -(-windows // BATCH) * (epochs or self.epochs)
        return steps if epochs else min(max(steps, self.fewest_steps), self.most_steps)


@cache
def recipe(classifier: str) -> Recipe:
    path = BUNDLED / "models" / "classifiers" / f"{classifier}.yaml"
    return validate(Recipe, document.read(path), str(path))


def recipe_of(settings: Recognition) -> Recipe:
    if settings.origin == "built_in":
        return recipe(settings.classifier)
    return recipe("own") if settings.origin == "builder" else Recipe()
