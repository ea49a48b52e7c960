"""The look of every plot: the palette, a figure that keeps its style, and labels that fit.

Draw inside `styled()`, on a `StyledFigure`. Nothing here uses pyplot or leaves a setting changed, and
text is never read as mathtext.
"""

import io
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.rcsetup import cycler
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox

from wearsim.reports.palette import FAINT, INK, MUTED, SERIES

FONT_SIZE = 8.0
WIDTH, HEADING = 7.9, 0.45  # inches: of a figure that fills a page, and of its title and subtitle
KEY_WIDTH, KEY_ROW = 1.6, 0.155  # inches that `key` needs beside a panel, and for each entry
_MARGIN, _LETTER = 0.1, 0.062  # inches
_LONGEST_LABEL = 200

# matplotlib's own font has Latin, Greek and Cyrillic. The first of these that is installed adds other scripts.
_WIDER_FONTS = (
    "Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "WenQuanYi Zen Hei", "Droid Sans Fallback",
)  # fmt: skip


@cache
def _settings() -> dict[Any, Any]:
    installed = {font.name for font in fontManager.ttflist}
    groups = {"axes", "font", "grid", "image", "legend", "lines", "patch", "text", "xtick", "ytick"}
    defaults = {
        name: mpl.rcParamsDefault[name] for name in mpl.rcParamsDefault if name.split(".")[0] in groups
    }
    return defaults | {
        "font.family": ["DejaVu Sans", *[name for name in _WIDER_FONTS if name in installed][:1]],
        "font.size": FONT_SIZE,
        "text.parse_math": False,
        "text.color": INK,
        "axes.prop_cycle": cycler(color=SERIES),
        "axes.edgecolor": MUTED,
        "axes.labelcolor": INK,
        "axes.linewidth": 0.6,
        "axes.axisbelow": True,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "axes.titlesize": FONT_SIZE,
        "axes.titleweight": "bold",
        "axes.titlelocation": "left",
        "axes.titlepad": 4,
        "axes.titley": 1.0,  # a fixed place spares measuring everything around the axes
        "grid.color": FAINT,
        "grid.linewidth": 0.5,
        "lines.linewidth": 1.2,
        "legend.frameon": False,
        "legend.fontsize": FONT_SIZE - 0.5,
        "legend.borderpad": 0,
        "legend.borderaxespad": 0,
        "legend.labelspacing": 0.4,
        "legend.handlelength": 1.5,
        "legend.handletextpad": 0.5,
        "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
        "svg.hashsalt": "wearsim",  # the same plot gives the same bytes
        **{f"{axis}tick.color": MUTED for axis in "xy"},
        **{f"{axis}tick.labelcolor": INK for axis in "xy"},
        **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
        **{f"{axis}tick.major.size": 2.5 for axis in "xy"},
    }


@contextmanager
def styled() -> Iterator[None]:
    """The style, as a context or a decorator. A letter that no installed font has is drawn as a box."""
    with mpl.rc_context(_settings()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing from|Matplotlib currently does not support")
        yield


class StyledFigure(Figure):
    """A figure under a heading, whose subtitle is the place to say that data is synthetic.

    matplotlib makes ticks only as it draws, so the figure enters the style again whenever it is drawn.
    """

    def __init__(
        self, width: float, height: float, title: str, subtitle: str, constrained: bool = True
    ) -> None:
        below = (0, 0, 1, 1 - HEADING / height)
        layout = ConstrainedLayoutEngine(w_pad=_MARGIN, h_pad=0.06, wspace=0, hspace=0, rect=below)
        super().__init__(figsize=(width, height), dpi=200, facecolor="white")
        self.set_layout_engine(layout if constrained else "none")
        FigureCanvasAgg(self)
        for text, top, size, colour, weight in (
            (title, 0.21, 10.0, INK, "bold"),
            (subtitle, 0.38, FONT_SIZE, MUTED, "normal"),
        ):
            text = fitted(text, width - 2 * _MARGIN, size, weight)
            self.text(_MARGIN / width, 1 - top / height, text, size=size, color=colour, weight=weight)

    def draw(self, renderer: RendererBase) -> None:
        with styled():
            super().draw(renderer)

    def get_tightbbox(self, *args: Any, **options: Any) -> Bbox:
        with styled():
            return super().get_tightbbox(*args, **options)

    def savefig(self, *args: Any, **options: Any) -> None:
        with styled():
            super().savefig(*args, **options)

    def _repr_png_(self) -> bytes:
        """For notebooks, which show figures by themselves only once pyplot is in use."""
        self.savefig(png := io.BytesIO(), format="png", dpi=120)
        return png.getvalue()


def text_width(text: str, size: float = FONT_SIZE, weight: str = "normal") -> float:
    """In inches. Call it inside `styled()`."""
    font = FontProperties(size=size, weight=weight)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 72


def fitted(text: str, inches: float, size: float = FONT_SIZE, weight: str = "normal") -> str:
    """On one line and no wider than that. The middle gives way, since names often differ only at an end."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    kept = min(len(text), _LONGEST_LABEL)
    while kept > 0:
        tail = kept // 3
        short = text if kept == len(text) else f"{text[: kept - tail]}…{text[len(text) - tail :]}"
        if (width := text_width(short, size, weight)) <= inches:
            return short
        kept = min(kept - 1, int(kept * inches / width))
    return ""


def wrapped(text: str, inches: float) -> str:
    """Whole words on up to two lines of that width, and an ellipsis if some are left over."""
    lines = textwrap.wrap(text, int(inches / _LETTER), max_lines=2, placeholder="…", break_on_hyphens=False)
    return "\n".join(fitted(line, inches) for line in lines)


def key(axes: Axes, entries: Sequence[tuple[Artist, str]]) -> None:
    """A legend to the right of the axes, where it hides no data."""
    if not entries:
        return
    blank = [""] * len(entries)  # some versions of matplotlib drop a label that starts with "_"
    legend = axes.legend([handle for handle, _ in entries], blank, loc="upper left", bbox_to_anchor=(1.02, 1))
    for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
        text.set_text(fitted(label, KEY_WIDTH - 0.35, FONT_SIZE - 0.5))
