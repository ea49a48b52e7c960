"""Errors that are the input's fault. The command line prints them and exits with 2."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_CHOICES_LISTED = 24


class InputError(Exception):
    """Bad input. The message names the file, the place and the cause."""


class SettingError(InputError):
    """A setting that turns out to be wrong after loading; `Scenario.locating` adds its file and line."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(key, cause)
        self.key, self.cause = key, cause

    def __str__(self) -> str:
        return f"{self.key}: {self.cause}"


class Cancelled(Exception):
    """The caller asked for a run to stop before its end."""


def fold(name: object) -> str:
    """The form in which names are compared: `Left Arm`, `left-arm` and `left_arm` are one name."""
    return "_".join(str(name).casefold().replace("-", " ").split())


def unknown(what: str, name: object, choices: Iterable[str]) -> str:
    """Say that `name` is not one of `choices`, and which was probably meant."""
    known = {fold(choice): choice for choice in choices}
    problem = f"unknown {what} {str(name)[:80]!r}"
    padded = [each for each in known if each.lstrip("0") == fold(name).lstrip("0")]
    if close := padded or get_close_matches(fold(name)[:80], known, n=1):
        return f"{problem}; did you mean {known[close[0]]!r}?"
    if not known:
        return f"{problem}; there are none to choose from"
    more = ", ..." if len(known) > _MOST_CHOICES_LISTED else ""
    return f"{problem}; choose from {', '.join(list(known.values())[:_MOST_CHOICES_LISTED])}{more}"


def position(name: object, choices: Iterable[str], what: str, key: str) -> int:
    """Where `name`, the value of the setting `key`, stands among `choices`."""
    choices = list(choices)
    for index, choice in enumerate(choices):
        if fold(choice) == fold(name):
            return index
    raise SettingError(key, unknown(what, name, choices))
