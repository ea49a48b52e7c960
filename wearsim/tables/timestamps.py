"""The ways in which a table's cells tell the time."""

import re
from enum import Enum

import numpy as np
from numpy.typing import NDArray

from wearsim.tables.headers import unit_size

DATE = r"\d{4}[-/]\d\d?[-/]\d\d?(?:[T ]|$)"
ZONE = r":\d\d(?:[.,:]\d+)? ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)\s*$"
_TIME_OF_DAY = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?")
_EPOCH_YEARS = 1e9, 2.2e9  # 2001 to 2039
_EPOCH_SPAN = 2 * 365 * 86400
# Spreadsheets and MATLAB count days. This is their number for 1 January 1970.
DAY_NUMBERS = {"excel": 25_569, "matlab": 719_529}


class TimeOrigin(Enum):
    """What a column of times counts from. The values are for messages."""

    UTC = "dates in UTC or with a time zone"
    LOCAL = "dates without a time zone"
    DAY = "hours and minutes"
    COUNT = "plain numbers"

    @property
    def is_dated(self) -> bool:
        return self in (TimeOrigin.UTC, TimeOrigin.LOCAL)


def epoch_unit(times: NDArray[np.float64]) -> str | None:
    """The one unit in which all of `times` are recent dates that lie close together, if there is one."""
    times = times[~np.isnan(times)]
    for unit in ("s", "ms", "us", "ns") if len(times) else ():
        first, last = (time * unit_size(unit, "duration") for time in (times.min(), times.max()))
        if _EPOCH_YEARS[0] <= first <= last <= min(_EPOCH_YEARS[1], first + _EPOCH_SPAN):
            return unit
    return None


def clock_seconds(cell: str) -> float:
    if not (match := _TIME_OF_DAY.fullmatch(cell)):
        raise ValueError(f"expected a time such as 13:00 or 13:00:05.2, not {cell[:60]!r}")
    return int(match[1]) * 3600 + int(match[2]) * 60 + float((match[3] or "0").replace(",", "."))
