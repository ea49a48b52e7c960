"""From a `data` section to its windows: find the files, parse them once, keep what was asked for."""

import sys
from importlib import import_module
from pathlib import Path

from wearsim import storage
from wearsim.data import download, formats, store, synthetic
from wearsim.data.catalog import outline, reader_of, synthetic_nodes
from wearsim.data.dataset import Dataset
from wearsim.data.files import File, FileSearch, distinct, opened
from wearsim.data.mapping import Mapping, interval_search
from wearsim.data.public import PUBLIC
from wearsim.data.selection import select
from wearsim.errors import InputError, SettingError
from wearsim.scenario.data import Data

FORMAT_VERSION = 5  # raise it whenever the same files would give another entry in the cache

_FILTERS = ("nodes", "signals", "activities", "rename", "unlabelled", "sensors")
_NOT_ABOUT_READING = {"wearer", "split", "seed"}


def load_dataset(settings: Data) -> Dataset:
    """The windows of the chosen nodes, signals and activities, for all subjects."""
    outline(settings)
    if isinstance(settings.source, Dataset):
        return select(settings.source, settings)
    if settings.source == "synthetic":
        return select(synthetic.generate(settings.seed, synthetic_nodes(settings)), settings)
    if settings.path is None:
        return download.read(settings.source, lambda search: _cached(settings, search))
    return _cached(settings, _search(settings, settings.path))


def _search(settings: Data, path: Path) -> FileSearch:
    source = settings.source
    if source in PUBLIC:
        return download.search_for(source, path)
    pattern = Mapping(settings).pattern if source == "csv" else rf"[^/]*\.{source}"
    if path.suffix.lower() == ".zip" or ".zip/" in (settings.files or "").lower():
        return FileSearch(path, pattern, r"\.zip")
    return FileSearch(path, pattern if path.is_dir() or settings.files else "[^/]*", None)


def _cached(settings: Data, search: FileSearch) -> Dataset:
    def build() -> Dataset:
        unfiltered = settings.model_copy(update={key: Data.model_fields[key].default for key in _FILTERS})
        # Filters decide what counts as a gap. DSADS has none and is slow to parse, so one parse serves all.
        shared = settings.source == "dsads" and settings != unfiltered
        whole = _cached(unfiltered, search) if shared else _read(settings, search)
        return select(
            whole, settings, PUBLIC[settings.source].usual_activities if settings.source in PUBLIC else None
        )

    reading = {key: repr(value) for key, value in settings if key not in _NOT_ABOUT_READING}
    if settings.format:
        reading["format"] = repr(formats.load(settings.format))
    paths = [path for each in (search, interval_search(settings)) if each for path in each.on_disk()]
    key = storage.digest(FORMAT_VERSION, reading, list(map(_stamp, paths)))
    return storage.cached(f"data/{settings.source}-{key}.safetensors", build, store.save, store.load)


def _stamp(path: str) -> tuple[str, int, int, int]:
    try:
        status = Path(path).stat()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return path, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _read(settings: Data, search: FileSearch) -> Dataset:
    reader = import_module(f"wearsim.data.readers.{reader_of(settings.source)}")
    with opened(search) as files:
        if settings.source in PUBLIC:
            files = distinct(files)
            _check_copy(settings.source, search.root, files)
        elif not files:
            wanted = f"file that matches {settings.files!r}" if settings.files else f".{settings.source} file"
            raise SettingError(
                "data.files" if settings.files else "data.path", f"{search.root} has no {wanted}"
            )
        dataset: Dataset = reader.read(files, settings)
    return dataset


def _check_copy(source: str, root: Path, files: list[File]) -> None:
    if not files:
        raise InputError(f"{root}: holds none of the files of {source}. {download.directions(source)}")
    if len(files) < (whole := PUBLIC[source].files or 0):
        print(f"{root}: holds only {len(files):,} of the {whole:,} files of {source}", file=sys.stderr)
