"""Arguments in, a call to the API, text out. Commands import what they need when they run."""

import atexit
import gc
import io
import os
import sys

from wearsim.errors import InputError
from wearsim.units import UNITS


def main() -> None:
    from wearsim.cli.commands import app

    atexit.register(gc.freeze)  # collecting torch's objects on the way out takes a third of a second
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as standard error always does
    try:
        try:
            _check_quotes(sys.argv)
            app(prog_name="wearsim")
        finally:
            _flush()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        from wearsim.storage import NO_ROOM

        # Every write to a file names its path.
        name = error.filename or ("standard output" if error.errno in NO_ROOM else None)
        place = f"{name}: " if name else ""
        print(f"error: {place}{error.strerror or error}", file=sys.stderr)
        sys.exit(1)


def _check_quotes(arguments: list[str]) -> None:
    """The shell cuts a value off from its unit, which the parser would only call an extra argument."""
    units = {"%", *(unit for of_dimension in UNITS.values() for unit in of_dimension)}
    for option, value, unit in zip(arguments, arguments[1:], arguments[2:], strict=False):
        if option == "--set" and unit in units:
            raise InputError(f'--set: a value with a space needs quotes, as in --set "{value} {unit}"')


def _flush() -> None:
    """Now, while a failure can still be reported in one line."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries again as it exits
        if not isinstance(error, BrokenPipeError):
            raise
