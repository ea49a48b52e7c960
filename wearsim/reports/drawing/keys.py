"""Keys, in places where they hide no data."""

from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.transforms import ScaledTranslation

from wearsim.reports.drawing.chart import Entries
from wearsim.reports.drawing.style import points, scaled
from wearsim.reports.drawing.text import LITERAL, fitted, size_of, text_width

_BESIDE = 1.5  # inches, for a label


def fits_beside(entries: Entries) -> bool:
    return _widest(entries) <= scaled(_BESIDE)


def beside(axes: Axes, entries: Entries) -> Legend:
    corner = axes.transAxes + ScaledTranslation(0.1, 0, axes.figure.dpi_scale_trans)
    place = {"loc": "upper left", "bbox_to_anchor": (1, 1), "bbox_transform": corner}
    return _legend(axes, entries, scaled(_BESIDE), borderaxespad=0, **place)


def above(axes: Axes, entries: Entries, headroom: float) -> Legend:
    corner = axes.transAxes + ScaledTranslation(0, headroom + 0.03, axes.figure.dpi_scale_trans)
    place = {"loc": "lower left", "bbox_to_anchor": (0, 1), "bbox_transform": corner}
    return _spread(axes, entries, size_of(axes)[0], borderaxespad=0, frameon=False, borderpad=0, **place)


def below(figure: Figure, entries: Entries, inches: float) -> Legend:
    return _spread(figure, entries, inches, loc="outside lower center")


def within(axes: Axes, entries: Entries) -> bool:
    """Says whether it stayed there. A large one does not, if the figure's layout can make room elsewhere."""
    legend = _legend(axes, entries, 0.7 * size_of(axes)[0], loc="upper left")
    is_large = np.prod(legend.get_window_extent().size) > 0.25 * np.prod(axes.bbox.size)
    if is_large and axes.figure.figure.get_layout_engine():
        legend.remove()
        return False
    legend.set_loc("best")
    return True


def colour_bar(axes: Axes, image: Any, label: str = "") -> None:
    bar = axes.figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 1)))
    bar.set_label(label, **LITERAL)


def _widest(entries: Entries) -> float:
    return max((text_width(fitted(label, 9), points("legend.fontsize")) for _, label in entries), default=0)


def _spread(owner: Axes | Figure, entries: Entries, inches: float, **place: Any) -> Legend:
    """In as few rows as fit that width."""
    em = points("legend.fontsize") / 72
    handle, gap = (
        em * (rcParams["legend.handlelength"] + rcParams["legend.handletextpad"]),
        em * rcParams["legend.columnspacing"],
    )
    widths = [_widest([entry]) + handle + gap for entry in entries]
    for rows in range(1, len(entries) + 1):
        columns = -(-len(entries) // rows)
        if sum(column.max() for column in np.array_split(widths, columns)) <= inches + gap:
            break
    return _legend(owner, entries, inches - handle, ncols=columns, **place)


def _legend(owner: Axes | Figure, entries: Entries, inches: float, **place: Any) -> Legend:
    blank = [""] * len(entries)  # some versions of matplotlib drop a label that starts with "_"
    legend = owner.legend([handle for handle, _ in entries], blank, **place)
    for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=fitted(label, inches, points("legend.fontsize")), **LITERAL)
    return legend
