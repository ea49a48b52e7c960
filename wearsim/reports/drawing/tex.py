"""For a style with `text.usetex`. TeX is slow to measure text, so a plot is handed to it only once it is laid out."""

from collections.abc import Collection
from functools import partial

from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.text import Text
from matplotlib.ticker import FixedFormatter, Formatter, FuncFormatter

from wearsim.reports.markup import latex


def typeset(plot: Artist, users_own: Collection[object] = ()) -> None:
    """Escape all its text, and have TeX set it. Texts and formatters in `users_own` are left alone."""
    texts = plot.findobj(Text)
    for axis in plot.findobj(Axis):
        texts += [tick.label1 for tick in axis.majorTicks]  # with those that are not in use at these limits
    for ticker in {axis.major for axis in plot.findobj(Axis)}:  # shared axes have one between them
        # matplotlib's formatters of numbers write valid TeX themselves.
        if isinstance(ticker.formatter, FixedFormatter | FuncFormatter) and ticker.formatter not in users_own:
            ticker.formatter = FuncFormatter(partial(_tick_label, ticker.formatter))
    for text in texts:
        if not text.get_usetex() and text not in users_own:
            form = r"\textbf{%s}" if text.get_fontweight() == "bold" else "%s"  # TeX is not told the weight
            text.set(text="\n".join(form % latex(line) for line in text.get_text().splitlines()), usetex=True)


def _tick_label(plain: Formatter, value: float, position: int | None) -> str:
    return "\n".join(map(latex, plain(value, position).splitlines()))
