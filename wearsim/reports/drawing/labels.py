"""Names beside the points of a plot, none of which covers another."""

from collections.abc import Sequence
from itertools import product

from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from wearsim.reports.drawing.style import small
from wearsim.reports.drawing.text import LITERAL, text_width

# The gaps are in points.
_PLACES = [(gap, right, up) for gap in (3, 10, 18) for right, up in product((1, -1), repeat=2)]
_CLEAR = 5  # of other points, for a name that has no line to its own


def name_points(axes: Axes, points: Sequence[tuple[float, float]], names: Sequence[str]) -> None:
    """Call it once the axes have their size. Earlier names come first, and one with no room is left out."""
    axes.autoscale_view()
    per_point, size = axes.figure.dpi / 72, small()
    frame = Bbox(axes.bbox.get_points() / per_point)
    places = [axes.transData.transform(point) / per_point for point in points]
    taken = [Bbox([place - 2, place + 2]) for place in places]
    for point, (x, y), name in zip(points, places, names, strict=True):
        others = [Bbox([place - _CLEAR, place + _CLEAR]) for place in places if tuple(place) != (x, y)]
        width = 72 * text_width(name, size) + 2
        for gap, right, up in _PLACES:
            left, bottom = x + right * gap - width * (right < 0), y + up * gap - (size + 1) * (up < 0)
            box = Bbox.from_bounds(left, bottom, width, size + 1)
            avoided = taken if gap > 3 else taken + others
            if frame.contains(*box.min) and frame.contains(*box.max) and not box.count_overlaps(avoided):
                taken.append(box)
                axes.annotate(
                    name,
                    point,
                    (right * gap, up * gap),
                    textcoords="offset points",
                    size=size,
                    ha="left" if right > 0 else "right",
                    va="bottom" if up > 0 else "top",
                    arrowprops={"arrowstyle": "-", "linewidth": 0.4, "shrinkA": 0} if gap > 3 else None,
                    in_layout=False,
                    **LITERAL,
                )
                break
