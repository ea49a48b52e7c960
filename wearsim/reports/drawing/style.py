"""The look of plots: the user's matplotlib settings, and wearsim's own for those that they left alone.

Nothing here uses pyplot or leaves a setting changed.
"""

import io
import warnings
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from itertools import cycle, product
from typing import Any

import matplotlib as mpl
import matplotlib.style
import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex, to_rgb, to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.rcsetup import cycler
from matplotlib.transforms import Bbox

from wearsim.reports.palette import BLUE, FAINT, GREY, INK, MUTED, PALE, SERIES, SKY

_FONT_SIZE = 8.0
_SETTINGS: Any = mpl.rcParams  # its stubs take only literal names
_DEFAULTS: Any = mpl.rcParamsDefault
_READ_WHILE_DRAWING = ("axes.", "font.", "grid.", "legend.", "mathtext.", "text.", "xtick.", "ytick.")

# matplotlib's own font has Latin, Greek and Cyrillic. The first of these that is installed adds other scripts.
_WIDER_FONTS = (
    "Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "WenQuanYi Zen Hei", "Droid Sans Fallback",
)  # fmt: skip


def is_set(name: str) -> bool:
    """Whether a setting is no longer matplotlib's default."""
    if name == "font.size":  # 10 points is both that default and a common choice
        return _SETTINGS[name] is not _DEFAULTS[name]
    return bool(_SETTINGS[name] != _DEFAULTS[name])


def _own_look() -> dict[str, Any]:
    size = _SETTINGS["font.size"] if is_set("font.size") else _FONT_SIZE
    ink = _SETTINGS["text.color"] if is_set("text.color") else INK
    look = {
        "figure.dpi": 200,
        "font.size": size,
        "text.color": ink,
        "axes.edgecolor": MUTED,
        "axes.labelcolor": ink,
        "axes.linewidth": 0.6,
        "axes.axisbelow": True,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "axes.titlesize": "medium",
        "axes.titleweight": "bold",
        "axes.titlelocation": "left",
        "axes.titlepad": 4,
        "axes.titley": 1.0,  # a fixed place spares measuring everything around the axes
        "figure.titlesize": 1.25 * size,
        "figure.titleweight": "bold",
        "grid.color": FAINT,
        "grid.linewidth": 0.5,
        "lines.linewidth": 1.2,
        "legend.frameon": False,
        "legend.fontsize": size - 0.5,
        "legend.borderpad": 0.4 * (is_set("legend.framealpha") or is_set("legend.edgecolor")),
        "legend.labelspacing": 0.4,
        "legend.columnspacing": 1.2,
        "legend.handlelength": 1.5,
        "legend.handletextpad": 0.5,
        "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
        "svg.hashsalt": "wearsim",  # the same plot gives the same bytes
    }
    for ticks in ("xtick", "ytick"):
        look |= {f"{ticks}.color": MUTED, f"{ticks}.major.width": 0.6, f"{ticks}.major.size": 2.5}
        look[f"{ticks}.labelcolor"] = "inherit" if is_set(f"{ticks}.color") else ink
    return {name: value for name, value in look.items() if not is_set(name)}


@cache
def _wider_font() -> list[str]:
    installed = {font.name for font in fontManager.ttflist}
    return [name for name in _WIDER_FONTS if name in installed][:1]


@contextmanager
def _applied(settings: Mapping[Any, Any]) -> Iterator[None]:
    """A letter that no installed font has is drawn as a box."""
    with mpl.rc_context(dict(settings)), warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing from|Matplotlib currently does not support")
        yield


def styled(own_figure: bool = True) -> AbstractContextManager[None]:
    """A user's axes have their look already. TeX would read names as commands, so it waits for `typeset`."""
    wider = [] if _SETTINGS["text.usetex"] else _wider_font()  # TeX heeds a family only if it stands alone
    fonts = {"font.family": [*_SETTINGS["font.family"], *wider], "text.usetex": False}
    return _applied(fonts | (_own_look() if own_figure else {}))


def unstyled() -> AbstractContextManager[None]:
    """For the plots in a result's folder, which are the same whoever saves them."""
    return matplotlib.style.context("default")


class StyledFigure(Figure):
    """It keeps the settings under which it was made, since matplotlib makes ticks only as it draws."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__(figsize=(width, height))
        FigureCanvasAgg(self)
        self._look = {name: _SETTINGS[name] for name in _SETTINGS if name.startswith(_READ_WHILE_DRAWING)}
        self._saving = {name: _SETTINGS[name] for name in ("pdf.fonttype", "svg.fonttype", "svg.hashsalt")}

    def draw(self, renderer: RendererBase) -> None:
        with _applied(self._look):
            super().draw(renderer)

    def get_tightbbox(self, *args: Any, **options: Any) -> Bbox:
        with _applied(self._look):
            return super().get_tightbbox(*args, **options)

    def savefig(self, *args: Any, **options: Any) -> None:
        with _applied({name: value for name, value in self._saving.items() if not is_set(name)}):
            super().savefig(*args, **options)

    def _repr_png_(self) -> bytes:
        """For notebooks, which show figures by themselves only once pyplot is in use."""
        self.savefig(png := io.BytesIO(), format="png", dpi=120)
        return png.getvalue()


def points(setting: str = "font.size") -> float:
    """A size of text, which a style may give in words such as `small`."""
    return FontProperties(size=_SETTINGS[setting]).get_size_in_points()


def small() -> float:
    """The size of text within a panel."""
    return 0.875 * points()


def scaled(inches: float) -> float:
    """A length that suits wearsim's size of text, for the size in use."""
    return inches * max(points(), points("ytick.labelsize")) / _FONT_SIZE


def stroke(weight: float = 1) -> float:
    """A width of line, as a multiple of the usual one."""
    return float(weight * _SETTINGS["lines.linewidth"])


def _mixed(colour: Any, strength: float) -> str:
    """With the background."""
    *ground, opacity = to_rgba(_SETTINGS["axes.facecolor"])
    mix = strength * np.array(to_rgb(colour)) + (1 - strength) * np.array(ground if opacity else (1, 1, 1))
    return to_hex((mix[0], mix[1], mix[2]))


def themed(colour: str) -> str:
    """What stands for a colour of the palette: that at its place in the user's cycle, or a shade of their text."""
    if colour in (INK, MUTED, GREY, FAINT, PALE):
        return _mixed(_SETTINGS["text.color"], (1 - to_rgb(colour)[0]) / (1 - to_rgb(INK)[0]))
    cycled = _SETTINGS["axes.prop_cycle"].by_key().get("color", ()) if is_set("axes.prop_cycle") else ()
    return to_hex(dict(zip(SERIES, cycled, strict=False)).get(colour, colour))


def light() -> str:
    """Goes with `themed(BLUE)`."""
    return _mixed(themed(BLUE), 0.5) if is_set("axes.prop_cycle") else SKY


def line_looks(**defaults: Any) -> Iterator[dict[str, Any]]:
    """For one line after another. Once the colours are used up, they come again with dashes."""
    looks = _SETTINGS["axes.prop_cycle"] if is_set("axes.prop_cycle") else cycler(color=SERIES)
    for dashes, look in cycle(product(("-", "--", ":", "-."), looks)):
        yield {"color": themed(INK), "linestyle": dashes} | defaults | look
