"""Which files were recorded together, and how their clocks relate."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import combinations
from typing import NamedTuple

from wearsim.data.dataset import Channel
from wearsim.data.files import File
from wearsim.data.names import tidy
from wearsim.data.pieces import Piece
from wearsim.errors import InputError
from wearsim.scenario.data import Data
from wearsim.tables.timestamps import TimeOrigin

_STAMP = re.compile(
    r"(?<!\d)(20\d\d)\D?(\d\d)\D?(\d\d)\D{0,3}(\d\d)\D?(\d\d)\D?(\d\d)(?:\D?\d{3,6})?(?!\d)|(?<!\d)(1\d{9})(?:\d{3})?(?!\d)"
)
_RATE_OR_SERIAL = re.compile(r"\d+(?:\.\d+)? ?hz|(?<![0-9a-z])[0-9a-f]{12}(?![0-9a-z])")
_STARTED_TOGETHER = 60  # seconds, in which someone can start every node by hand
_NEIGHBOURS = 64
_LEAST_OVERLAP = 0.5
_LEAST_SHIFT = 2  # seconds
_ADVICE = (
    "if each has its own clock, set data.align to start or give data.offsets; "
    "if they do share one, set data.align to clock"
)


class _Named(NamedTuple):
    """Pieces whose files' names differ in nothing but node and signal."""

    pieces: list[Piece]
    name: str
    stamp: float | None  # the time in the name
    channels: frozenset[Channel]


def recorded_together(pieces: Iterable[Piece], settings: Data) -> list[list[Piece]]:
    """The pieces of each recording, on one clock."""
    offsets = {tidy(node): seconds for node, seconds in (settings.offsets or {}).items()}
    by_name: dict[tuple[object, ...], list[Piece]] = defaultdict(list)
    for piece in pieces:
        if len(nodes := {offsets.get(channel.node, 0) for channel in piece.streams}) > 1:
            raise InputError(
                f"{piece.file}: its nodes share a column of times, so data.offsets cannot part them"
            )
        shifted = piece if settings.align == "start" else piece.shifted(nodes.pop())
        by_name[_name(piece.file), piece.subject, piece.recording, piece.part].append(shifted)

    alike: dict[tuple[object, ...], list[_Named]] = defaultdict(list)
    for (name, *rest), group in by_name.items():
        match = group[0].file.match
        channels = frozenset(channel for piece in group for channel in piece.streams)
        named = _Named(group, str(name), _stamp(match.string[match.start() :]), channels)
        alike[match.string[: match.start()], match.groupdict().get("label"), *rest].append(named)
    # If no two names match at all, what a `*` stands for cannot be what tells recordings apart.
    is_loose = all(len({piece.file.chain for piece in group}) == 1 for group in by_name.values())
    groups = [
        group for each in alike.values() for group in _paired(each, is_loose, settings.align == "start")
    ]
    order = {id(piece): index for index, group in enumerate(by_name.values()) for piece in group}
    groups.sort(key=lambda group: min(order[id(piece)] for piece in group))
    _check_they_meet(groups)
    if settings.align == "start":
        return [_from_their_starts(group, offsets) for group in groups]
    for group in groups if settings.align is None else ():
        _check_clocks(group, is_corrected=bool(offsets))
    return groups


def _name(file: File) -> str:
    """The path without its node and signal."""
    spans = sorted(file.match.span(field) for field in ("node", "signal") if field in file.match.groupdict())
    path = file.match.string
    for start, end in reversed(spans):
        path = path[:start] + "*" + path[end:]
    return path


def _stamp(name: str) -> float | None:
    for found in reversed(list(_STAMP.finditer(name))):
        if found[7]:
            return float(found[7])
        with suppress(ValueError):
            year, month, day, hour, minute, second = map(int, found.groups()[:6])
            return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    return None


def _overlap(one: Piece, other: Piece) -> float:
    """As a share of the shorter."""
    shared = min(one.end, other.end) - max(one.start, other.start)
    shorter = min(one.end - one.start, other.end - other.start)
    return max(shared / shorter, 0) if shorter else float(shared >= 0)


def _likelihood(
    one: _Named, other: _Named, is_loose: bool, by_start: bool
) -> tuple[tuple[bool, ...], float | None] | None:
    """What speaks against two being of one recording, and how far apart they began if that is known."""
    a, b = one.pieces[0], other.pieces[0]
    stems = {_RATE_OR_SERIAL.sub("", _STAMP.sub("", each.name)) for each in (one, other)}
    folders = {each.name.rpartition("/")[0] for each in (one, other)}
    overlaps = _overlap(a, b) >= _LEAST_OVERLAP
    mismatches = len(stems) > 1, len(folders) > 1, not (overlaps or by_start)
    is_dated = a.clock.is_dated and b.clock.is_dated
    if is_dated and overlaps:
        return mismatches, abs(a.start - b.start)
    if len(stems) > 1 and not is_loose:
        return None
    if one.stamp and other.stamp:
        reach = max(_STARTED_TOGETHER, min(a.end - a.start, b.end - b.start) / 2)
        return (mismatches, apart) if (apart := abs(one.stamp - other.stamp)) <= reach else None
    return None if is_dated and not by_start else (mismatches, None)


def _paired(named: list[_Named], is_loose: bool, by_start: bool) -> list[list[Piece]]:
    """Join those that have no signal in common, the likeliest first."""
    named = sorted(
        named, key=lambda each: each.pieces[0].start if each.pieces[0].clock.is_dated else each.stamp or 0
    )
    links = []
    rivals: Counter[tuple[object, ...]] = Counter()
    for i, one in enumerate(named):
        for j, other in enumerate(named[i + 1 : i + _NEIGHBOURS], i + 1):
            if not one.channels & other.channels and (found := _likelihood(one, other, is_loose, by_start)):
                links.append((found[0], found[1] or 0, found[1] is None, i, j))
                rivals.update([(i, other.channels, found[0]), (j, one.channels, found[0])])
    sets = {index: {index} for index in range(len(named))}
    for mismatches, _, is_blind, i, j in sorted(links):
        if any(named[a].channels & named[b].channels for a in sets[i] for b in sets[j]):
            continue
        if (
            is_blind
            and max(rivals[i, named[j].channels, mismatches], rivals[j, named[i].channels, mismatches]) > 1
        ):
            raise InputError(
                f"{named[i].pieces[0].file}: nothing tells whether it was recorded with {named[j].pieces[0].file} "
                "or with another file; put {recording} in data.files"
            )
        sets |= dict.fromkeys(joined := sets[i] | sets[j], joined)
    return [
        [piece for i in sorted(each) for piece in named[i].pieces]
        for first, each in sets.items()
        if first == min(each)
    ]


def _check_they_meet(groups: list[list[Piece]]) -> None:
    examples = {channel: piece for group in reversed(groups) for piece in group for channel in piece.streams}
    kinds = {frozenset(channel for piece in group for channel in piece.streams) for group in groups}
    for one, other in combinations(examples, 2):
        if not any({one, other} <= kind for kind in kinds):
            raise InputError(
                f"{examples[one].file}: no recording has both its {one.node} {one.signal} and the {other.node} "
                f"{other.signal} of {examples[other].file}: the files' times hardly overlap, or their names do "
                "not match; check data.files, set data.align to start, or keep fewer data.nodes or data.signals"
            )


def _check_clocks(group: list[Piece], is_corrected: bool) -> None:
    longest = max(group, key=lambda piece: piece.end - piece.start)
    for piece in group:
        late, longer = piece.start - longest.start, (longest.end - longest.start) - (piece.end - piece.start)
        if _overlap(piece, longest) < _LEAST_OVERLAP:
            cause = "hardly overlap"
        elif (
            piece.clock is TimeOrigin.COUNT and not is_corrected and abs(late) > max(_LEAST_SHIFT, 4 * longer)
        ):
            cause = "last equally long at different times"
        else:
            continue
        nodes = [next(iter(each.streams)).node for each in (piece, longest)]
        raise InputError(
            f"{piece.file}: {nodes[0]} and the {nodes[1]} of {longest.file} {cause}: it starts "
            f"{abs(late):,.6g} s {'later' if late > 0 else 'earlier'}; {_ADVICE}"
        )


def _from_their_starts(group: list[Piece], offsets: dict[str, float]) -> list[Piece]:
    """On the clock of the first node. A node's signals keep their places among themselves."""
    nodes = [next(iter(piece.streams)).node for piece in group]
    starts = {
        node: min(piece.start for piece, own in zip(group, nodes, strict=True) if own == node)
        for node in nodes
    }
    return [
        piece.shifted(starts[nodes[0]] - starts[node] + offsets.get(node, 0))
        for piece, node in zip(group, nodes, strict=True)
    ]
