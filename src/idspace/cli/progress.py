"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from idspace.names import printable
from idspace.work import listener

if TYPE_CHECKING:
    from tqdm import tqdm

BAR_AFTER = 1  # seconds; shorter work shows nothing
LOG_EVERY = 10  # seconds


class ProgressBar:
    """Shows one task at a time. tqdm is slow to import, so it is loaded when a bar is first drawn."""

    def __init__(self) -> None:
        self._due = time.monotonic() + BAR_AFTER
        self._label = ""
        self._bar: "tqdm[Any] | None" = None

    def __call__(self, label: str, done: int, total: int) -> None:
        if self._bar is not None and (done == total or label != self._label):
            self._bar.close()
            self._bar = None
        if done == total or time.monotonic() < self._due:
            return
        if self._bar is None:
            from tqdm import tqdm

            self._label = label
            self._bar = tqdm(desc=printable(label), total=total, initial=done, unit="", leave=False)
        self._bar.update(done - self._bar.n)


class ProgressLog:
    """Prints a line at most every `LOG_EVERY` seconds."""

    def __init__(self) -> None:
        self._due = time.monotonic() + LOG_EVERY

    def __call__(self, label: str, done: int, total: int) -> None:
        if 0 < done < total and time.monotonic() >= self._due:
            self._due = time.monotonic() + LOG_EVERY
            print(f"{printable(label)}: {done:,} of {total:,}", file=sys.stderr, flush=True)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show the progress of the long work inside the block."""
    show = ProgressBar() if sys.stderr.isatty() else ProgressLog()
    token = listener.set(show)
    try:
        yield
    finally:
        listener.reset(token)
        show("", 0, 0)  # clears a bar that an error left behind
