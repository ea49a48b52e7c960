"""A plot, described apart from its size, its style and the figure that it goes on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from matplotlib.artist import Artist
from matplotlib.axes import Axes

Entries = list[tuple[Artist, str]]
"""Of a key. An image stands for its colour bar."""

ROW = 0.155
"""Inches for a line of text. Like all lengths here, it grows with the font."""


@dataclass(frozen=True)
class Panel:
    """It draws all of its own labels, so that it can stand alone."""

    name: str  # by which a user asks for it
    draw: Callable[[Axes], Entries]
    height: float
    title: str = ""
    fit: Callable[[Axes], None] | None = None  # draws what depends on the axes' size, once that is known
    aspect: float | None = None  # the most height for a width
    x: str | None = None  # panels that name the same axis share it, and label it once
    y: str | None = None
    is_full: bool = False  # it has no free corner for a key
    headroom: float = 0  # between the axes and their title


@dataclass(frozen=True)
class Chart:
    title: str
    subtitle: str  # the place to say that data is synthetic
    rows: Sequence[Sequence[Panel]]  # of equal length. Columns that do not fit go below the others.
    narrowest: float = 2.4  # the least width of a panel with its labels
    gutter: float = 0  # the width of labels that a row has only once
    has_one_key: bool = True  # or else one for each panel

    @property
    def panels(self) -> list[Panel]:
        return [panel for row in self.rows for panel in row]


Charts = Mapping[str, Callable[[], Chart]]
"""A result's plots by kind, with its main one first."""
