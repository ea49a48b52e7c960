"""Reading YAML into a tree of strings that remember where they were written.

The schema, not YAML, decides what a value means, so `22:00`, `010` and `off` arrive as typed.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from wearsim.errors import InputError, fold
from wearsim.scenario.tree import MAX_DEPTH, Origin, Text, Tree

MAX_BYTES = 500_000
MAX_VALUES = 50_000  # counted after aliases are expanded

# By the words in which the parser complains.
_ADVICE = {
    "tab character|any token": "indent with spaces, and quote a value that starts with a sign such as % or @",
    "mapping values|simple key": "check the indentation, and that an ordinary space follows each colon, here and above",
    "escape|hexdecimal": "a backslash has a meaning within double quotes; use single quotes",
    "quoted scalar": "a quotation mark is not closed{since}",
    "flow sequence": "a list in [ ] lacks a comma or its closing bracket{since}",
    "flow mapping": "keys in {{ }} lack a comma or their closing brace{since}",
    "flow node": "a value is missing, or a bracket is not closed",
    "block (mapping|collection)": "this does not line up with its block{since}, or has text after its value",
}


class _Builder:
    """Builds the tree from parser events, which lets it refuse a bomb before that is expanded."""

    def __init__(self, source: bytes | str, name: str, folder: Path, numbered: bool) -> None:
        self.events: Iterator[Any] = yaml.parse(source, Loader=yaml.CBaseLoader)
        self.name, self.folder, self.numbered = name, folder, numbered
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.values = 0

    def origin(self, mark: Any) -> Origin:
        return Origin(f"{self.name}:{mark.line + 1}" if self.numbered else self.name, self.folder)

    def document(self) -> Any:
        try:
            documents = [
                self.value(next(self.events), 0)
                for e in self.events
                if isinstance(e, yaml.DocumentStartEvent)
            ]
        except yaml.MarkedYAMLError as error:
            place, begun = self.origin(error.problem_mark).place, error.context_mark
            since = f" (from line {begun.line + 1})" if self.numbered and begun else ""
            raise InputError(f"{place}: not valid YAML: {_advice(error).format(since=since)}") from None
        except (yaml.YAMLError, UnicodeError):
            raise InputError(f"{self.name}: cannot be read as text; save it as UTF-8") from None
        documents = [document for document in documents if document is not None]
        if len(documents) > 1:
            raise InputError(f"{self.name}: holds several YAML documents; remove the '---' between them")
        return documents[0] if documents else None

    def value(self, event: Any, depth: int) -> Any:
        origin, before = self.origin(event.start_mark), self.values
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise InputError(f"{origin.place}: *{event.anchor} refers to no earlier, finished anchor")
            value, size = self.anchors[event.anchor]
            self.count(size, depth + _depth(value), origin)
            return value
        self.count(1, depth, origin)
        if event.tag not in (None, "!", "tag:yaml.org,2002:str"):
            raise InputError(f"{origin.place}: YAML tags are not used here; remove {event.tag!r}")
        if isinstance(event, yaml.ScalarEvent):
            empty = not event.style and event.value.lower() in ("", "~", "null")
            value = None if empty else Text.at(event.value.strip(), origin)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.value(item, depth + 1) for item in self.until(yaml.SequenceEndEvent)]
        else:
            value = self.mapping(depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - before
        return value

    def mapping(self, depth: int) -> Tree:
        inherited: Tree = {}
        tree: Tree = {}
        seen: dict[str, Text] = {}
        for event in self.until(yaml.MappingEndEvent):
            key, place = self.value(event, depth), self.origin(event.start_mark).place
            if not isinstance(key, Text):
                raise InputError(f"{place}: a key must be a name")
            if (first := seen.setdefault(fold(key), key)) is not key or key in tree:
                raise InputError(f"{place}: {key}: repeated key, first given at {first.origin.place}")
            value = self.value(next(self.events), depth)
            if key != "<<":
                tree[key] = value
                continue
            for parent in value if isinstance(value, list) else [value]:
                if not isinstance(parent, dict):
                    raise InputError(f"{place}: '<<' needs a mapping to merge")
                inherited = parent | inherited
        return {key: value for key, value in inherited.items() if fold(key) not in seen} | tree

    def until(self, end: type) -> Iterator[Any]:
        while not isinstance(event := next(self.events), end):
            yield event

    def count(self, values: int, depth: int, origin: Origin) -> None:
        self.values += values
        if self.values > MAX_VALUES:
            raise InputError(f"{origin.place}: more than {MAX_VALUES:,} values, aliases expanded")
        if depth > MAX_DEPTH:
            raise InputError(f"{origin.place}: nested more than {MAX_DEPTH} levels deep")


def _advice(error: yaml.MarkedYAMLError) -> str:
    said = f"{error.problem} {error.context}"
    usual = "check the indentation and the punctuation here and above, and quote a value with signs in it"
    return next((advice for words, advice in _ADVICE.items() if re.search(words, said)), usual)


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)


def read(path: Path) -> Tree:
    try:
        with path.open("rb") as file:
            source = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(source) > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES // 1000} kB for a YAML file")
    tree = _Builder(source, str(path), path.absolute().parent, numbered=True).document()
    if tree is not None and not isinstance(tree, dict):
        raise InputError(f"{path}:1: expected 'key: value' lines, with a space after each colon")
    return tree or {}


def parse_assignment(assignment: str) -> tuple[Text, Any]:
    """Read the `dotted.key=value` of `--set`."""
    key, equals, value = assignment.partition("=")
    if not equals or not key.strip():
        raise InputError(f"--set {assignment}: expected dotted.key=value")
    builder = _Builder(value, f"--set {key.strip()}", Path.cwd(), numbered=False)
    return Text.at(key.strip(), Origin("--set", Path.cwd())), builder.document()
