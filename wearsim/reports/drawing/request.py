"""What a user may ask of any plot: its kind, one of its panels, its width, its title, or their own axes."""

import re
from dataclasses import replace
from typing import Any

from matplotlib.axes import Axes

from wearsim.errors import InputError, fold, unknown
from wearsim.reports.drawing.chart import Chart, Panel
from wearsim.reports.drawing.layout import on_axes, on_figure

_COLUMNS = {1: 3.5, 2: 7.16}  # inches, as the IEEE has them
_IN_AN_INCH = {"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72.27}  # TeX's point, as in \the\columnwidth
_NARROWEST, _WIDEST = 2, 40


def render(
    chart: Chart,
    panel: str | int | None = None,
    columns: int | None = None,
    width: str | float | None = None,
    title: bool = True,
    ax: Axes | None = None,
) -> Any:
    """A new figure, or `ax`: a notebook would show its figure twice."""
    chosen = chart.panels[0] if panel is None else _panel(chart, panel)
    if ax is None:
        chart = chart if panel is None else replace(chart, rows=[[chosen]])
        return on_figure(chart, _inches(columns, width), title)
    if not isinstance(ax, Axes):
        raise InputError("ax: expected one matplotlib Axes; to fill several, draw one panel on each")
    if columns is not None or width is not None:
        raise InputError("your axes have their size already, so give neither 'columns' nor 'width' with 'ax'")
    on_axes(chosen, ax, title)
    return ax


def _panel(chart: Chart, wanted: str | int) -> Panel:
    """By its name, or else by its place from 1."""
    numbered = {str(number): panel for number, panel in enumerate(chart.panels, 1)}
    if found := (numbered | {fold(panel.name): panel for panel in chart.panels}).get(fold(wanted)):
        return found
    raise InputError(unknown("panel", wanted, [panel.name for panel in chart.panels]))


def _inches(columns: int | None, width: str | float | None) -> float | None:
    if columns is not None:
        if width is not None:
            raise InputError("give 'columns' or 'width', not both")
        if columns not in _COLUMNS:
            raise InputError(f"columns: must be 1 or 2, not {columns!r}; for another size, give 'width'")
        return _COLUMNS[columns]
    if width is None:
        return None
    typed = width if isinstance(width, str) else f"{width} in"
    if not (length := re.fullmatch(r"\s*(\d+\.?\d*)\s*(in|cm|mm|pt)\s*", typed.lower())):
        raise InputError(
            f"width: cannot read {width!r}; expected a length such as '84 mm', '3.3 in' or '240 pt'"
        )
    if not _NARROWEST <= (inches := float(length[1]) / _IN_AN_INCH[length[2]]) <= _WIDEST:
        raise InputError(f"width: must be from {_NARROWEST} in (51 mm) to {_WIDEST} in, not {typed}")
    return inches
