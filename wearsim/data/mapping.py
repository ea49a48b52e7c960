"""What the names and the columns of a user's files mean, according to the scenario and its format."""

import re
from collections.abc import Collection
from collections.abc import Mapping as ByName

from wearsim.data import formats
from wearsim.data.dataset import Channel
from wearsim.data.files import FileSearch
from wearsim.data.formats import Format, Signal
from wearsim.data.names import in_order, tidy
from wearsim.data.selection import kept_channels
from wearsim.errors import SettingError, fold, position, unknown
from wearsim.scenario.data import Data
from wearsim.scenario.exports import UNNAMED_SIGNAL

ANY_NODE = "all"
TABLES = r"[^/]*\.(?:[ct]sv(?:\.gz)?|parquet|xlsx)"

_FIELDS = ("subject", "label", "node", "signal", "recording")
_MOST_WILDCARDS = 6  # matching takes time exponential in their number
_EXAMPLE = "as in 'columns: {wrist: {acc: [ax, ay, az]}}'"


class Mapping:
    def __init__(self, given: Data) -> None:
        self.given, self.preset = given, formats.load(given.format) if given.format else Format()
        self.settings = settings = formats.completed(given, self.preset)
        if not (settings.columns or self.preset.signals):
            cause = f"csv needs data.columns: each node's columns, {_EXAMPLE}; or a device in data.format"
            raise SettingError("data.source", cause)
        self._columns = {
            tidy(node): {tidy(signal): columns for signal, columns in signals.items()}
            for node, signals in (settings.columns or {}).items()
        }
        for node, signals in self._columns.items():
            if not signals or not all(signals.values()):
                raise SettingError(f"data.columns.{node}", f"names no columns; list them {_EXAMPLE}")
        self.pattern = (
            name_pattern(settings.files, "data.files", self._choices()) if settings.files else TABLES
        )
        self.fields = set(re.compile(self.pattern).groupindex)
        self._check_keys()
        self._kept = kept_channels(fixed, settings) if (fixed := self.fixed_channels()) else None

    def fixed_channels(self) -> tuple[Channel, ...] | None:
        """The channels, unless the files decide which there are."""
        return None if self._is_open or ANY_NODE in self._columns else self.channels({})

    def channels(self, found: ByName[Channel, int]) -> tuple[Channel, ...]:
        """All channels in their order, given how many axes each signal in the files has."""
        named = [node for node in self._columns if node != ANY_NODE]
        nodes = [*named, *in_order({channel.node for channel in found} - set(named))]
        if not self._is_open:
            return tuple(
                Channel(node, signal)
                for node in nodes
                for signal, columns in self._signals(node).items()
                for _ in columns
            )
        coding = self.settings.signal_column
        order = [
            *(signal for signals in self._columns.values() for signal in signals),
            *(tidy(signal.name) for signal in self.preset.signals),
            *(map(tidy, coding.codes.values()) if coding and coding.codes else ()),
            *in_order(channel.signal for channel in found),
        ]
        ranked = sorted(found, key=lambda channel: (nodes.index(channel.node), order.index(channel.signal)))
        return tuple(channel for channel in ranked for _ in range(found[channel]))

    def wanted(self, path: str, node: str | None, signal: str | None) -> list[tuple[Channel, Signal]]:
        """What to look for in a file, or in those of its rows that are of this node and signal."""
        usual = self.preset.signals_in(path)
        if not self._columns:
            chosen = signal if self.settings.signal_column else None
            return [
                (Channel(node or tidy(self.preset.node), tidy(each.name)), each)
                for each in usual
                if chosen in (None, tidy(each.name))
            ]
        elsewhere = {tidy(each.name) for each in self.preset.signals} - {tidy(each.name) for each in usual}
        takes_any = self.settings.signal_column and signal
        return [
            (Channel(each_node, signal if takes_any and signal else name), Signal(name=name, columns=columns))
            for each_node in ([node] if node else self._columns)
            for name, columns in self._signals(each_node).items()
            if name == signal
            or (signal is None and name not in elsewhere)
            or (takes_any and name == UNNAMED_SIGNAL)
        ]

    def is_kept(self, channel: Channel) -> bool:
        if self.settings.sensors:  # which may regroup the nodes, so that only all the files together tell
            return self._kept is None or channel in self._kept
        filters = zip(channel, (self.settings.nodes, self.settings.signals), strict=True)
        return all(kept is None or name in map(tidy, kept) for name, kept in filters)

    def unit(self, signal: str, path: str) -> str | None:
        """The unit that the scenario gives for this signal in this file."""
        by_file = next(
            (each for name, each in (self.settings.units or {}).items() if tidy(name) == signal), {}
        )
        return next((unit for pattern, unit in by_file.items() if formats.is_named(path, pattern)), None)

    def check_names(self, channels: Collection[Channel]) -> None:
        for name in self.settings.units or ():
            position(tidy(name), {channel.signal: 0 for channel in channels}, "signal", f"data.units.{name}")
        for name in self.settings.offsets or ():
            position(tidy(name), {channel.node: 0 for channel in channels}, "node", f"data.offsets.{name}")

    @property
    def _is_open(self) -> bool:
        return not self._columns or bool(self.settings.signal_column)

    def _signals(self, node: str) -> dict[str, tuple[str, ...]]:
        return self._columns.get(node) or self._columns.get(ANY_NODE, {})

    def _check_keys(self) -> None:
        settings = self.settings
        by_node = "node" in self.fields or settings.node_column
        if not by_node:
            for key in (f"columns.{ANY_NODE}",) * (ANY_NODE in self._columns) + ("align",) * bool(
                settings.align
            ):
                raise SettingError(f"data.{key}", "needs {node} in data.files, or data.node_column")
        for key in ("subject", "label", "recording", "node_column", "signal_column"):
            if (field := key.removesuffix("_column")) in self.fields and getattr(settings, key):
                raise SettingError(f"data.{key}", f"data.files already takes the {field} from the names")
        if settings.intervals and (settings.label or "label" in self.fields):
            raise SettingError("data.intervals", "the labels already come from data.label or data.files")
        if not (by_node or "signal" in self.fields or settings.signal_column):
            self._refuse_repeats()
        if channels := self.fixed_channels():
            self.check_names(channels)

    def _refuse_repeats(self) -> None:
        seen = set()
        for node, signals in self._columns.items():
            for signal, columns in signals.items():
                for column in columns:
                    # A format knows which of its files hold which signal.
                    if (key := (fold(column), self.settings.format and signal)) in seen:
                        cause = f"column {column!r} is used twice; with a file per node, put {{node}} in data.files"
                        raise SettingError(f"data.columns.{node}", cause)
                    seen.add(key)

    def _choices(self) -> dict[str, list[str]]:
        """Spelling out the known names tells where `left_arm` begins in `sit_down_left_arm.csv`."""
        return {
            "signal": sorted({signal for signals in self._columns.values() for signal in signals}),
            "node": [] if ANY_NODE in self._columns else list(self._columns),
        }


def name_pattern(
    files: str, key: str, choices: ByName[str, list[str]], fields: Collection[str] = _FIELDS
) -> str:
    """`{subject}/{node}.csv` as a regular expression."""
    parts = re.split(r"(\{[^{}]*\}|\*+)", files.lower().replace("\\", "/").removeprefix("./"))
    if len(parts) // 2 > _MOST_WILDCARDS:
        raise SettingError(key, f"has more than {_MOST_WILDCARDS} fields and stars")
    pattern = re.escape(parts[0])
    for wildcard, text in zip(parts[1::2], parts[2::2], strict=True):
        field = fold(wildcard[1:-1])
        if wildcard.startswith("*"):
            pattern += "[^/]*"
        elif field not in fields:
            raise SettingError(key, unknown("field", field, fields))
        elif f"(?P<{field}>" in pattern:
            pattern += f"(?P={field})"
        else:
            names = "|".join(re.escape(name).replace("_", "[-_ ]") for name in choices.get(field, ()))
            pattern += f"(?P<{field}>{names or '[^/]+?'})"
        pattern += re.escape(text)
    return pattern


def interval_search(settings: Data) -> FileSearch | None:
    """Where the files of intervals are, if there are any."""
    if not (intervals := settings.intervals) or not settings.path:
        return None
    root = intervals.path or settings.path
    is_archive = root.suffix.lower() == ".zip"
    if not root.exists():
        raise SettingError("data.intervals", f"{root}: No such file or directory")
    if not intervals.files:
        if is_archive or root.is_dir():
            raise SettingError("data.intervals", f"needs 'files', to say which of {root.name} to read")
        return FileSearch(root, "[^/]*", None)
    pattern = name_pattern(intervals.files, "data.intervals.files", {}, ("subject", "recording"))
    is_beside = not (intervals.path or is_archive or root.is_dir())
    return FileSearch(root.parent if is_beside else root, pattern, r"\.zip" if is_archive else None)
