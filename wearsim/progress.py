"""Progress bars on standard error. A log file or a pipe gets a line now and then instead."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import TypeVar

T = TypeVar("T")

_SECONDS_BETWEEN_LINES = 15

Watcher = Callable[[str, float], None]
"""Is told what is being done, and the share of it that is done. It may raise, to stop that work."""

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """In this thread, tell the watcher and not the terminal."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def tell(step: str) -> None:
    """Name a step of long work."""
    from rich.console import Console

    print(step, file=sys.stdout if Console().is_jupyter else sys.stderr)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    if watcher := _watcher.get():
        total = total or (len(items) if isinstance(items, Sized) else None)
        for done, item in enumerate(items):
            watcher(description, done / total if total else 0)
            yield item
        return

    from rich import progress
    from rich.console import Console
    from rich.markup import escape

    console = Console(stderr=True)
    if console.is_jupyter:
        yield from _on_one_line(items, description, total)
        return
    if console.is_terminal:
        yield from progress.track(items, escape(description), total=total, console=console, transient=True)
        return
    print(f"{description}...", file=sys.stderr)
    started = told = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if total and done < total and (now := time.monotonic()) - told > _SECONDS_BETWEEN_LINES:
            left = timedelta(seconds=round((now - started) / done * (total - done)))
            print(f"  {done:,} of {total:,}; about {left} left", file=sys.stderr)
            told = now


def _on_one_line(items: Iterable[T], description: str, total: int | None) -> Iterator[T]:
    """For a notebook, where rich's bar needs ipywidgets and standard error looks like a warning."""
    total, told = total or (len(items) if isinstance(items, Sized) else None), time.monotonic()
    print(description, end="", flush=True)
    for done, item in enumerate(items, 1):
        yield item
        if total and time.monotonic() - told > 0.5:
            print(f"\r{description}: {done / total:.0%}", end="", flush=True)
            told = time.monotonic()
    print(f"\r{description}: done")
