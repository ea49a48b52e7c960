"""A table of numbers as shaded cells."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from numpy.typing import NDArray

from wearsim.reports.drawing.style import is_set, small
from wearsim.reports.drawing.text import LITERAL, size_of, text_width
from wearsim.reports.palette import INK

_LUMINANCE = (0.3, 0.59, 0.11, 0)


def shade(axes: Axes, values: NDArray[np.float64], limits: tuple[float, float], colours: str) -> AxesImage:
    """The first row is at the top. `colours` names the map for users who have chosen none."""
    axes.spines[["top", "right"]].set_visible(True)
    axes.grid(False)
    axes.minorticks_off()
    return axes.imshow(
        values,
        None if is_set("image.cmap") else colours,
        vmin=limits[0],
        vmax=limits[1],
        interpolation="none",
        aspect="auto",
        origin="upper",
    )


def number_cells(axes: Axes, texts: Sequence[Sequence[str]]) -> bool:
    """Write in the cells of the axes' latest image, and say whether there was room to."""
    (width, height), size, image = size_of(axes), 0.93 * small(), axes.images[-1]
    widest = text_width(max((text for row in texts for text in row), key=len), size)
    if 1.3 * widest > width / len(texts[0]) or 1.2 * size / 72 > height / len(texts):
        return False
    colours = image.to_rgba(np.asarray(image.get_array()))
    is_dark = (colours @ _LUMINANCE < 0.5) & (colours[..., 3] > 0)
    look = {"ha": "center", "va": "center", "size": size, "in_layout": False, **LITERAL}
    for (row, column), text in np.ndenumerate(np.array(texts)):
        if text:
            axes.text(column, row, str(text), color="white" if is_dark[row, column] else INK, **look)
    return True
