"""A figure as the bytes of an image, as a file, or as a data URI for a page. The same figure gives the same bytes."""

import base64
import io
from pathlib import Path
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from wearsim.errors import InputError
from wearsim.reports.drawing.chart import Charts
from wearsim.reports.drawing.layout import on_figure
from wearsim.reports.drawing.style import unstyled
from wearsim.storage import cache_folder, digest, file_digest, replacing

_OPTIONS: dict[str, dict[str, Any]] = {
    "png": {"pil_kwargs": {"compress_level": 2}},  # harder packing takes as long as the drawing
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}


def image(figure: Figure, kind: str = "png") -> bytes:
    """`kind` is png, svg or pdf."""
    figure.savefig(buffer := io.BytesIO(), format=kind, **_OPTIONS[kind])
    return buffer.getvalue()


def kind_of(path: Path) -> str:
    if (kind := path.suffix.lower().removeprefix(".")) not in _OPTIONS:
        raise InputError(f"{path}: a plot can be saved as .png, .svg or .pdf")
    return kind


def save(figure: Figure, path: Path) -> bytes:
    """Write the kind of image that the suffix names. Gives its bytes, so that a page need not draw it again."""
    path.write_bytes(content := image(figure, kind_of(path)))
    return content


def published(charts: Charts, folder: Path) -> dict[str, str]:
    """Write a PNG file for each, and give their data URIs."""
    uris = {}
    with unstyled():
        for kind, chart in charts.items():
            # Unlike savefig, the canvas does not draw the figure twice.
            FigureCanvasAgg(on_figure(chart())).print_png(png := io.BytesIO(), **_OPTIONS["png"])
            (folder / f"{kind}.png").write_bytes(png.getvalue())
            uris[kind] = data_uri(png.getvalue())
    return uris


def save_plot(figure: Figure, path: Path) -> None:
    """A file is replaced only if it is still as this function left it, of which the cache keeps a note."""
    note = cache_folder() / "plots" / digest(str(path.resolve()))
    if (path.exists() or path.is_symlink()) and not (
        path.is_file() and note.is_file() and note.read_text() == file_digest(path)
    ):
        raise InputError(f"{path}: not drawn by wearsim, or edited since, so it will not be replaced")
    kind_of(path)  # here, so that a refusal names the user's file and not the scratch one
    with replacing(path) as scratch:
        save(figure, scratch)
    with replacing(note) as scratch:
        scratch.write_text(file_digest(path))


def data_uri(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"
