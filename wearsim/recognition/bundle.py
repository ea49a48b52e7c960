"""A trained recogniser as one file: tensors in safetensors format, with its description as JSON."""

import hashlib
import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load as deserialise
from safetensors.torch import save as serialise
from torch import Tensor, nn

from wearsim.data.dataset import Channel
from wearsim.errors import InputError
from wearsim.recognition import header
from wearsim.recognition.descent import seeded
from wearsim.recognition.layout import Layout
from wearsim.recognition.provenance import Provenance
from wearsim.recognition.recipe import Recipe
from wearsim.recognition.recogniser import Recogniser, new_classifier
from wearsim.scenario.recognition import CLASSIFIERS, IMPUTERS, UNTRAINED, Recognition


def is_storable(settings: Recognition) -> bool:
    """A user's own objects could only be stored as pickles."""
    return all(
        isinstance(choice, str) and choice in names
        for choice, names in ((settings.classifier, CLASSIFIERS), (settings.imputer, IMPUTERS))
    )


def settings_of(settings: Recognition) -> dict[str, Any]:
    """The keys that decide the model, without the rest of a gateway's."""
    keys = set(Recognition.model_fields) - UNTRAINED - (set() if settings.imputer == "cam" else {"cam"})
    return settings.model_dump(mode="json", include=keys, exclude_none=True)


def _checksum(description: dict[str, Any], tensors: dict[str, Tensor]) -> str:
    content = hashlib.sha256(json.dumps(description, sort_keys=True).encode())
    for name in sorted(tensors):
        content.update(name.encode() + tensors[name].contiguous().numpy().tobytes())
    return content.hexdigest()


def save(model: Recogniser, path: Path) -> None:
    tensors = {name: tensor.contiguous().clone() for name, tensor in model.state_dict().items()}
    description = {
        "format": header.FORMAT,
        "settings": settings_of(model.settings),
        "recipe": model.recipe.model_dump(mode="json"),
        "clusters": model.clusters,
        "channels": model.layout.channels,
        "samples": model.layout.samples,
        "activities": model.layout.activities,
        "provenance": model.provenance and model.provenance._asdict(),
    }
    description["checksum"] = _checksum(description, tensors)
    path.write_bytes(serialise(tensors, {"wearsim": json.dumps(description)}))


def load(path: Path) -> Recogniser:
    description = header.describe(path)
    with header.reading(path):
        tensors = deserialise(path.read_bytes())
        if description.pop("checksum") != _checksum(description, tensors):
            raise InputError(f"{path}: the model is damaged (its checksum is wrong); train it again")
        return _assemble(description, tensors)


def _assemble(description: dict[str, Any], tensors: dict[str, Tensor]) -> Recogniser:
    settings = header.settings_in(description)
    recipe = Recipe.model_validate(description["recipe"])
    if not is_storable(settings):
        raise ValueError("it names code that is not wearsim's")
    channels = tuple(Channel(*channel) for channel in description["channels"])
    layout = Layout(channels, description["samples"], tuple(description["activities"]))
    classifier = new_classifier(settings, layout, recipe, rng := seeded(0))
    model = Recogniser(settings, recipe, layout, classifier, description["clusters"], rng)
    model.provenance = Provenance(**known) if (known := description.get("provenance")) else None
    # Tables and trees get their size from training, and start out empty.
    for name, blank in model.state_dict(keep_vars=True).items():
        if not blank.numel():
            owner, _, field = name.rpartition(".")
            sized = torch.empty_like(tensors[name])
            setattr(model.get_submodule(owner), field, nn.Parameter(sized) if blank.requires_grad else sized)
    model.load_state_dict(tensors)
    return model.eval().requires_grad_(False)
