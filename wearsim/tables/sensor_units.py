"""The units in which sensors report, as headers spell them."""

import math
import re
import unicodedata
from typing import NamedTuple


class Unit(NamedTuple):
    name: str
    dimension: str  # for a unit that cannot be converted, its own spelling
    size: float


STANDARD_GRAVITY = 9.80665
# Per dimension: each unit's size, and its other spellings once `_plain` has been through them.
_UNITS: dict[str, dict[str, tuple[float, str]]] = {
    "acceleration": {
        "g": (STANDARD_GRAVITY, "gs g's gravity"),
        "mg": (STANDARD_GRAVITY / 1000, "millig"),
        "m/s^2": (1, "m/s2 m/s/s m/sec2 m/sec/sec ms-2 ms2 mps2"),
    },
    "angular rate": {
        "deg/s": (1, "°/s °/sec d/s dps deg/sec degree/s degrees/s degrees/sec degrees/second degs-1"),
        "mdeg/s": (1e-3, "mdps"),
        "rad/s": (180 / math.pi, "rad/sec rads-1 radians/s radians/sec radians/second"),
    },
    "magnetic field": {
        "uT": (1, "microtesla"),
        "nT": (1e-3, ""),
        "mT": (1e3, ""),
        "T": (1e6, "tesla"),
        "gauss": (100, ""),
        "mgauss": (0.1, "milligauss"),
    },
    "voltage": {"V": (1, "volts"), "mV": (1e-3, "mvolts"), "uV": (1e-6, "")},
    "conductance": {"uS": (1, "microsiemens"), "nS": (1e-3, "")},
    "pressure": {"Pa": (1, ""), "hPa": (100, "mbar"), "kPa": (1000, "")},
    "temperature": {"°C": (1, "degc celsius degreescelsius")},
}
_SPELLINGS = {
    spelling: Unit(name, dimension, size)
    for dimension, units in _UNITS.items()
    for name, (size, others) in units.items()
    for spelling in (name.lower(), *others.split())
}
_GAUSS = {"g": "gauss", "gs": "gauss", "mg": "mgauss"}
_STEP = re.compile(r"(\d+(?:\.\d+)?(?:e-?\d+)?)\s*(?:/\s*(\d+(?:\.\d+)?))?\s*(\D.*)")


def _plain(typed: str) -> str:
    text = unicodedata.normalize("NFKC", typed).casefold().replace("μ", "u").replace("−", "-")
    return re.sub(r"[\s()\[\]^*·_]", "", text)


def is_known(typed: str) -> bool:
    return _plain(typed) in _SPELLINGS


def sensor_unit(typed: str, signal: str = "") -> tuple[float, Unit]:
    """`1/64 g` as 0.015625 and g. To a magnetometer, G is gauss."""
    factor = 1.0
    if (step := _STEP.fullmatch(typed.strip())) and 0 < float(step[1]) < 1e15 and float(step[2] or 1):
        factor, typed = float(step[1]) / float(step[2] or 1), step[3]
    plain = _plain(typed)
    if signal.startswith("mag"):
        plain = _GAUSS.get(plain, plain)
    return factor, _SPELLINGS.get(plain) or Unit(typed.strip(), plain, 1)
