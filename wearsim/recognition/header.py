"""What a bundle says of itself. Reading that needs no torch, so `wearsim check` does it too."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from wearsim.errors import InputError, SettingError
from wearsim.scenario.recognition import UNTRAINED, Recognition

FORMAT = 2  # format 1 has no fault check and no provenance


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from None
    except (SafetensorError, KeyError, TypeError, ValueError, AttributeError, RuntimeError) as error:
        raise InputError(f"{path}: not a model from 'wearsim train' ({error})") from None


def describe(path: Path) -> dict[str, Any]:
    with reading(path), safe_open(path, "numpy") as file:
        description: dict[str, Any] = json.loads(file.metadata()["wearsim"])
        if description["format"] > FORMAT:
            raise InputError(
                f"{path}: made by a later wearsim (model format {description['format']}); upgrade"
            )
    return description


def settings_in(description: dict[str, Any]) -> Recognition:
    return Recognition.model_validate({"fault_detection": False} | description["settings"])


def check_agrees(settings: Recognition, path: Path) -> None:
    """A key that the bundle overrules would put a false label on the results."""
    if not path.is_file():
        raise SettingError("gateway.model", f"no such file: {path}")
    with reading(path):
        stored = settings_in(describe(path))
    for key in Recognition.model_fields:
        if (
            key not in UNTRAINED
            and (key != "fault_detection" or settings.fault_detection)
            and key in settings.model_fields_set
            and getattr(settings, key) != getattr(stored, key)
        ):
            has = stored.model_dump(mode="json", exclude_none=True).get(key)
            raise SettingError(
                f"gateway.{key}",
                f"{path.name} was trained with {has!r}; set this key to null, or train again",
            )
