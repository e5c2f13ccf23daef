"""Results to standard output; messages and progress to standard error."""

import json
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from idspace.report.tables import Table
from idspace.work import listener

DONE, SOME_FAILED, NOTHING_DONE, NO_MATCH = range(4)
QUIET_FOR, LOG_EVERY = 1, 10  # seconds


def _printable(text: str) -> str:
    """A file's name must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def say(*messages: str) -> None:
    for message in messages:
        print(_printable(message), file=sys.stderr)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> None:
    if cells := [[_printable(str(cell)) for cell in row] for row in rows]:
        print(Table("", header, cells, text_columns).text(), flush=True)


def print_json(records: Iterable[dict[str, Any]]) -> None:
    for record in records:
        print(json.dumps(record, allow_nan=False))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else 'people' if noun == 'person' else noun + 's'}"


def status(failures: Iterable[tuple[str, str | None]], done: int) -> int:
    """Say each failure's cause. `failures` may hold successes too, with no cause."""
    lines = [f"{name}: {cause}" for name, cause in failures if cause]
    say(*lines)
    return DONE if not lines else SOME_FAILED if done else NOTHING_DONE


@contextmanager
def showing_progress() -> Iterator[None]:
    """A line that rewrites itself on a terminal; in a log, a line now and then. Short work shows nothing."""
    terminal, due, width = (
        sys.stderr.isatty(),
        time.monotonic() + (QUIET_FOR if sys.stderr.isatty() else LOG_EVERY / 2),
        0,
    )

    def show(label: str, done: int, total: int) -> None:
        nonlocal due, width
        if done == total:
            print("\r" + " " * width + "\r" if width else "", end="", file=sys.stderr, flush=True)
            width = 0
        elif time.monotonic() >= due and (terminal or done):
            due, line = time.monotonic() + (0.1 if terminal else LOG_EVERY), f"{label}: {done:,} of {total:,}"
            if terminal:
                line = f"{'#' * (20 * done // total):.<20} {line}".ljust(width)
                width = len(line)
            print(line, end="\r" if terminal else "\n", file=sys.stderr, flush=True)

    token = listener.set(show)
    try:
        yield
    finally:
        listener.reset(token)
        show("", 0, 0)
