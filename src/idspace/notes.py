"""Notes: what the user should know about work that still goes on, such as a frame that was skipped."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

log = logging.getLogger("idspace")
_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


def note(text: str) -> None:
    """Pass `text` to whoever is collecting notes, or else log it as a warning."""
    notes = _collected.get()
    if notes is None:
        log.warning(text)
    else:
        notes.append(text)


@contextmanager
def collecting_notes() -> Iterator[list[str]]:
    """Gather the notes of the block in a list, so that they can be returned or leave a worker process."""
    notes: list[str] = []
    token = _collected.set(notes)
    try:
        yield notes
    finally:
        _collected.reset(token)
