"""Standard output and error that cannot stop a command, so that its exit status is always the true one."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO


class GuardedStream:
    """Writes to `stream` until that fails. It then keeps the error as `failure`, and drops the rest."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.failure: OSError | None = None
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # for names that the terminal's encoding lacks

    def write(self, text: str) -> int:
        with self._guard():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._guard():
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = error
            # Python flushes the stream once more as it exits, and a failure then would change the status.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Inside the block, writing to standard output or error never raises."""
    _occupy_closed_descriptors()
    output = GuardedStream(sys.stdout or open(1, "w", closefd=False))  # noqa: SIM115
    messages = GuardedStream(sys.stderr or open(2, "w", closefd=False))  # noqa: SIM115
    with redirect_stdout(output), redirect_stderr(messages):
        try:
            yield
        finally:
            output.flush()
            messages.flush()


def output_failure() -> OSError | None:
    """Why something that was printed did not reach standard output, if it did not."""
    sys.stdout.flush()
    return getattr(sys.stdout, "failure", None)


def _occupy_closed_descriptors() -> None:
    """A closed descriptor would go to the next file that is opened, and messages would land in that file."""
    for descriptor in (0, 1, 2):
        try:
            os.fstat(descriptor)
        except OSError:
            # This takes the lowest free descriptor. It is read-only, so that writing to it still fails.
            os.set_inheritable(os.open(os.devnull, os.O_RDONLY), True)
