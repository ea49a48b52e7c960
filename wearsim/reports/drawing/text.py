"""Text that fits its place, and is drawn as it was written."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from wearsim.reports.drawing.style import points, scaled

LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Properties of a text in which a dollar sign is only that."""

_LONGEST = 400
_PIECES = re.compile(r".+?(?: |[._](?=[^\W\d])|$)")  # a key may break after a dot, but a number may not


def size_of(axes: Axes) -> tuple[float, float]:
    """Width and height, in inches."""
    return axes.bbox.width / axes.figure.dpi, axes.bbox.height / axes.figure.dpi


def text_width(text: str, size: float | None = None, weight: Any = "normal") -> float:
    """Of its longest line, in inches, with a little to spare for the rounding of letters to pixels."""
    font = FontProperties(size=size, weight=weight)
    widths = (text_to_path.get_text_width_height_descent(line, font, False)[0] for line in text.split("\n"))
    return 1.03 * max(widths) / 72


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def fitted(text: str, inches: float, size: float | None = None, weight: Any = "normal") -> str:
    """On one line and no wider than that. The middle gives way, since names often differ only at an end."""
    text, kept = _printable(text), min(len(text), _LONGEST)
    while kept > 0:
        tail = kept // 3
        short = text if kept == len(text) else f"{text[: kept - tail]}…{text[len(text) - tail :]}"
        if (width := text_width(short, size, weight)) <= inches:
            return short
        kept = min(kept - 1, int(kept * inches / width))
    return ""


def wrapped(
    text: str, inches: float, size: float | None = None, weight: Any = "normal", most: int = 2
) -> str:
    """On up to `most` lines of that width."""
    if most == 1 or len(text) > _LONGEST:
        return fitted(text, inches, size, weight)
    if text_width(text := _printable(text), size, weight) <= inches:
        return text
    lines = [""]
    for piece in _PIECES.findall(text):
        if lines[-1] and len(lines) < most and text_width((lines[-1] + piece).strip(), size, weight) > inches:
            lines.append("")
        lines[-1] += piece
    return "\n".join(fitted(line.strip(), inches, size, weight) for line in lines)


def row_names(
    axes: Axes, names: Iterable[str], widest: float, size: float | None = None, lines: int = 1
) -> list[str]:
    """No wider than that, nor than the figure can spare."""
    room = min(scaled(widest), 0.36 * axes.figure.bbox.width / axes.figure.dpi)
    return [wrapped(name, room, size or points("ytick.labelsize"), most=lines) for name in names]


def name_rows(axes: Axes, names: Sequence[str], widest: float = 1.4, every: int = 1, lines: int = 1) -> None:
    """They lie at y = 0, 1, ... from the top."""
    shown = row_names(axes, names[::every], widest, lines=lines)
    axes.set_yticks(range(0, len(names), every), shown, **LITERAL)
    axes.set_yticks([], minor=True)
    axes.set_ylim(len(names) - 0.5, -0.5)


def name_columns(axes: Axes, names: Sequence[str]) -> None:
    """They lie at x = 0, 1, ... Names slant if they must, and some are left out if even that is not enough."""
    inches, size = size_of(axes)[0], points("xtick.labelsize")
    places = range(0, len(names), int(len(names) * 2 * size / 72 / inches) + 1)
    room = inches * places.step / len(names) - scaled(0.05)
    texts, slant = [wrapped(names[place], room, size, most=3) for place in places], dict[str, Any]()
    if any("…" in text for text in texts):
        texts = [fitted(names[place], scaled(1.1), size) for place in places]
        slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(places, texts, **slant, **LITERAL)
    axes.set_xticks([], minor=True)
    axes.set_xlim(-0.5, len(names) - 0.5)
