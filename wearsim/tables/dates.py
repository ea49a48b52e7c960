"""Dates as seconds from 1970. A date without a time zone counts as if it were UTC."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from wearsim.tables.timestamps import DATE

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.float64]

_LETTERS = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d",
    "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "ss": "%S", "tt": "%p", "a": "%p",
}  # fmt: skip
_TIMES = (" %H:%M:%S", "T%H:%M:%S", " %I:%M:%S %p", " %H:%M", " %I:%M %p", "")
_FRACTION = r"^(?P<whole>.*?\d:\d\d:\d\d)(?:[.,]|(?P<colon>:))(?P<fraction>\d+)(?P<rest>.*)$"


def directives(date_format: str) -> list[str]:
    """The ways to read `M/d/yyyy` or `%m/%d/%Y`, followed by any time of day unless it gives one."""
    import pandas as pd

    typed = date_format
    if "%" not in date_format:
        day, time = re.split(r"(?=[ T][Hh])|$", date_format, maxsplit=1)
        day = day.replace("m", "M").replace("D", "d").replace("Y", "y")
        time = re.sub("[fS]{3,}", "%f", time if re.search("tt|a", time) else time.replace("h", "H"))
        time = time.replace("MM", "mm").replace("SS", "ss")
        date_format = re.sub("|".join(_LETTERS), lambda letters: _LETTERS[letters[0]], day + time)
    refusal = ValueError(
        f"{typed!r} is no date format; write it as in d/M/yyyy or %d/%m/%Y, with each part once"
    )
    if not all(re.search(part, date_format) for part in ("%[Yy]", "%[mbBj]", "%[dj]")):
        raise refusal
    try:
        pd.to_datetime(["0"], format=date_format, errors="coerce")
    except (ValueError, re.error):
        raise refusal from None
    if re.search("%[HI]", date_format):
        return [re.sub("[.,:]%f", "", date_format), date_format]
    return [date_format + time for time in _TIMES]


def from_1970(stamps: pd.Series) -> Floats:
    import pandas as pd

    since = stamps if stamps.dtype.kind == "m" else stamps - pd.Timestamp(0, tz=stamps.dt.tz and "UTC")
    return np.asarray(since.to_numpy() / np.timedelta64(1, "s"), np.float64)


def uniform_iso(cells: pd.Series, is_zoned: bool) -> Floats | None:
    """Millions a second, if every cell is strictly ISO and all agree on having a zone."""
    import pyarrow as pa

    with suppress(pa.ArrowInvalid):
        return from_1970(pa.array(cells).cast(pa.timestamp("ns", "UTC" if is_zoned else None)).to_pandas())
    return None


def read_dates(cells: pd.Series, date_format: str | None) -> Floats:
    """NaN for a cell that is neither in `date_format` nor ISO. Each whole second is parsed only once."""
    import pandas as pd
    import pyarrow as pa
    import pyarrow.compute as pc

    texts = pc.utf8_trim_whitespace(pa.array(cells, pa.string(), from_pandas=True).fill_null(""))
    parts = pc.extract_regex(texts, _FRACTION)
    whole, colon, digits, rest = (pc.struct_field(parts, index) for index in range(4))
    # After a colon stands a count of milliseconds, which some loggers do not pad.
    digits = pc.if_else(pc.equal(colon, ":"), pc.utf8_lpad(digits, 3, "0"), digits)
    fraction = pc.binary_join_element_wise("0.", digits, "").cast(pa.float64()).fill_null(0)
    codes, distinct = pd.factorize(
        pc.coalesce(pc.binary_join_element_wise(whole, rest, ""), texts).to_pandas()
    )
    dates = pd.Series(distinct).str.replace(" UTC", "Z")
    seconds = np.full(len(dates), np.nan)
    for form in [*(directives(date_format) if date_format else ()), "ISO8601"]:
        unread = np.isnan(seconds) & dates.str.match(DATE if form == "ISO8601" else r".*\d").to_numpy(bool)
        if unread.any():  # the digit keeps out `now`, which pandas would take
            seconds[unread] = from_1970(pd.to_datetime(dates[unread], format=form, utc=True, errors="coerce"))
    return np.asarray(seconds[codes] + fraction.to_numpy(), np.float64)
