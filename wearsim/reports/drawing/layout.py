"""Putting a chart on a figure of a given width, or one of its panels on a user's axes.

matplotlib's constrained layout places the panels. It is run once to learn how wide they will be, so that their
text can be fitted, and the figure is then made as high as they need.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation

from wearsim.reports.drawing import keys
from wearsim.reports.drawing.chart import ROW, Chart, Entries, Panel
from wearsim.reports.drawing.style import StyledFigure, is_set, points, scaled, styled, themed
from wearsim.reports.drawing.tex import typeset
from wearsim.reports.drawing.text import LITERAL, size_of, wrapped
from wearsim.reports.markup import latex
from wearsim.reports.palette import MUTED

_PAGE = 7.9  # inches, as are all lengths here
_WIDE = 5.5  # from which a key can stand beside its panel
_PAD = 0.05


class _Cell(NamedTuple):
    row: int
    column: int
    panel: Panel
    axes: Axes
    entries: Entries


def on_figure(chart: Chart, width: float | None = None, title: bool = True) -> Figure:
    width = width or (mpl.rcParams["figure.figsize"][0] if is_set("figure.figsize") else _PAGE)
    with styled():
        places = dict(_places(chart, width))
        rows, across = (1 + max(each) for each in zip(*places, strict=True))
        # For now, with more than enough room for labels and keys.
        figure = StyledFigure(width, sum(scaled(3 + panel.height) for panel in places.values()) + scaled(8))
        engine = ConstrainedLayoutEngine(w_pad=_PAD, h_pad=_PAD, wspace=0, hspace=0)
        figure.set_layout_engine(engine)
        grid, cells, shared = figure.add_gridspec(rows, across), [], dict[tuple[str, str | None], Axes]()
        for (row, column), panel in places.items():
            x, y = shared.get(("x", panel.x)), shared.get(("y", panel.y))
            axes = figure.add_subplot(grid[row, column], sharex=x, sharey=y)
            shared |= {axis: axes for axis in (("x", panel.x), ("y", panel.y)) if axis[1]}
            cells.append(_Cell(row, column, panel, axes, _draw(panel, axes)))
        _label_once(cells, places)
        unplaced = _place_keys(figure, chart, cells)
        engine.execute(figure)

        heights = [max(_height(cell) for cell in cells if cell.row == row) for row in range(rows)]
        _set_heights(cells, heights)
        for cell in cells:
            _finish(cell.panel, cell.axes, unplaced.get(cell.axes, []), title or len(cells) > 1)
        heading = _heading(figure, chart) if title else 0
        height = heading + sum(heights) + _margins(figure, cells)
        grid.set_height_ratios(heights)
        figure.set_figheight(height)
        engine.set(rect=(0, 0, 1, 1 - heading / height))
        _set_heights(cells, heights)  # the layout must start from the ticks that it will end with
    if mpl.rcParams["text.usetex"]:
        typeset(figure)
    return figure


def on_axes(panel: Panel, axes: Axes, title: bool = True) -> None:
    is_tex = mpl.rcParams["text.usetex"]
    users_own = [*axes.texts, axes.xaxis.get_major_formatter(), axes.yaxis.get_major_formatter()]
    with styled(own_figure=False):
        entries = _draw(panel, axes)
        for handle, label in entries:  # for a key that the user makes, with lines of their own
            handle.set_label(latex(label) if is_tex else label.replace("$", r"\$"))
        if entries and isinstance(entries[0][0], AxesImage):
            keys.colour_bar(axes, *entries.pop())
        elif entries and not panel.is_full and keys.within(axes, entries):
            entries = []
        _finish(panel, axes, entries, title)
    if is_tex:
        typeset(axes, users_own)


def _places(chart: Chart, width: float) -> Iterator[tuple[tuple[int, int], Panel]]:
    """Rows and columns on the figure. Bands of columns are equally full, as far as can be."""
    columns = len(chart.rows[0])
    room = width - min(scaled(chart.gutter), 0.36 * width)
    bands = math.ceil(columns / max(room // scaled(chart.narrowest), 1))
    for row, panels in enumerate(chart.rows):
        for index, panel in enumerate(panels):
            band, column = divmod(index, math.ceil(columns / bands))
            yield (band * len(chart.rows) + row, column), panel


def _draw(panel: Panel, axes: Axes) -> Entries:
    earlier = len(axes.texts)
    entries = panel.draw(axes)
    for text in (axes.xaxis.label, axes.yaxis.label, *axes.texts[earlier:]):
        text.set(**LITERAL)
    return entries


def _label_once(cells: list[_Cell], places: dict[tuple[int, int], Panel]) -> None:
    """A shared axis is labelled at the foot of its panels, or to their left."""
    for row, column, panel, axes, _ in cells:
        if panel.x and (below := places.get((row + 1, column))) and below.x == panel.x:
            axes.tick_params(labelbottom=False)
            axes.xaxis.label.set_visible(False)
            axes.xaxis.set_visible(mpl.rcParams["axes.grid"])  # ticks are slow to draw
        if panel.y and (left := places.get((row, column - 1))) and left.y == panel.y:
            axes.tick_params(labelleft=False)
            axes.yaxis.label.set_visible(False)


def _place_keys(figure: Figure, chart: Chart, cells: list[_Cell]) -> dict[Axes, Entries]:
    """Gives those that wait for the size of their panels."""
    width, keyed = figure.get_figwidth(), {cell.axes: cell.entries for cell in cells if cell.entries}
    if chart.has_one_key and keyed:
        by_label = {label: handle for entries in keyed.values() for handle, label in entries}
        entries = [(handle, label) for label, handle in by_label.items()]
        top = [cell.axes for cell in cells if not cell.row]
        keyed = {top[-1]: entries}
        if isinstance(entries[0][0], AxesImage):
            keys.colour_bar(top[-1], *entries[0])
            return {}
        if width < scaled(_WIDE) or len(top) > 1 or not keys.fits_beside(entries):
            keys.below(figure, entries, width - 4 * _PAD)
            return {}
    if width < scaled(_WIDE):
        return keyed
    for axes, entries in keyed.items():
        keys.beside(axes, entries)
    return {}


def _height(cell: _Cell) -> float:
    height = min(scaled(cell.panel.height), (cell.panel.aspect or math.inf) * size_of(cell.axes)[0])
    return max(height, _inches_high(legend) if (legend := cell.axes.get_legend()) else 0)


def _set_heights(cells: list[_Cell], heights: list[float]) -> None:
    for row, _, _, axes, _ in cells:
        left, bottom, width, height = axes.get_position().bounds
        axes.set_position((left, bottom, width, height * heights[row] / size_of(axes)[1]))
        axes.set_in_layout(True)  # which giving it a position turned off


def _finish(panel: Panel, axes: Axes, entries: Entries, is_titled: bool) -> None:
    """The key of `entries` goes above the axes, and the title above that."""
    (width, height), raised = size_of(axes), scaled(panel.headroom)
    if panel.fit:
        panel.fit(axes)
    for label, inches in ((axes.xaxis.label, width), (axes.yaxis.label, height + scaled(ROW))):
        label.set_text(wrapped(label.get_text(), inches, points("axes.labelsize"), most=3))
    if entries:
        legend = keys.above(axes, entries, raised)
        raised += _inches_high(legend) + scaled(0.05)
    if is_titled and panel.title:
        size, weight = points("axes.titlesize"), mpl.rcParams["axes.titleweight"]
        pad = mpl.rcParams["axes.titlepad"] + 72 * raised
        axes.set_title(wrapped(panel.title, width, size, weight), pad=pad, y=1, **LITERAL)


def _heading(figure: Figure, chart: Chart) -> float:
    """Gives its height."""
    depth = _PAD
    for text, size, weight, colour, lines in (
        (chart.title, points("figure.titlesize"), mpl.rcParams["figure.titleweight"], None, 3),
        (chart.subtitle, points(), "normal", themed(MUTED), 4),
    ):
        corner = figure.transFigure + ScaledTranslation(_PAD, -depth, figure.dpi_scale_trans)
        text = wrapped(text, figure.get_figwidth() - 2 * _PAD, size, weight, lines)
        look = {"size": size, "weight": weight, "color": colour, "va": "top", **LITERAL}
        depth += _inches_high(figure.text(0, 1, text, transform=corner, **look)) + 0.04
    return depth


def _margins(figure: Figure, cells: list[_Cell]) -> float:
    """The height of all that lies above and below the panels."""
    above, below = dict[int, float](), dict[int, float]()
    for row, _, _, axes, _ in cells:
        outer = axes.get_tightbbox(for_layout_only=True) or axes.bbox
        above[row] = max(above.get(row, 0), outer.y1 - axes.bbox.y1)
        below[row] = max(below.get(row, 0), axes.bbox.y0 - outer.y0)
    legends = sum(_inches_high(legend) + 2 * _PAD for legend in figure.legends)
    return (sum(above.values()) + sum(below.values())) / figure.dpi + 2 * _PAD * len(above) + legends


def _inches_high(artist: Text | Legend) -> float:
    return artist.get_window_extent().height / artist.figure.dpi
