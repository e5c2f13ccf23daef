"""The `idspace` command: arguments, tables and progress. Each command loads only what it needs."""

import atexit
import gc
import logging
import warnings
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module

from idspace.cli.arguments import parser
from idspace.cli.output import INTERRUPTED, NOTHING_DONE, say
from idspace.cli.progress import showing_progress
from idspace.cli.streams import guarded_streams, output_failure
from idspace.errors import IdspaceError
from idspace.notes import log
from idspace.work import cluster

# The extra that installs each optional module.
EXTRAS = {
    "ai_edge_litert": "pose",
    "av": "vision",
    "cv2": "vision",
    "platformdirs": "vision",
    "pooch": "vision",
    "skimage": "vision",
    "matplotlib": "report",
    "jinja2": "report",
    "distributed": "cluster",
}
# These exist to print something, so nothing was done if that is lost. The status of the other commands
# is a verdict, or says whether a gallery changed, and holds whatever becomes of their output.
PRINTING_COMMANDS = {"identify", "list", "inspect", "evaluate", "scores"}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command line, and return its exit status."""
    if argv is None:  # this process is the command, and not a program that calls it
        # Searching all modules for garbage at exit would take a tenth of a short run.
        atexit.register(gc.freeze)
    with guarded_streams():
        arguments = parser().parse_args(argv)
        status = _status_of(arguments)
        failure = output_failure()
        # A closed pipe is no fault: the reader, such as `head`, has what it wanted.
        if failure and not isinstance(failure, BrokenPipeError):
            say(f"idspace: the output could not be written: {failure.strerror}")
            if arguments.command in PRINTING_COMMANDS:
                return NOTHING_DONE
        return status


def _status_of(arguments: Namespace) -> int:
    """Run the command. What a user can act on becomes a message, and not a traceback."""
    try:
        return _run(arguments)
    except (IdspaceError, OSError) as error:
        say(f"idspace: {error}")
    except MemoryError:
        say("idspace: there is not enough memory")
    except ModuleNotFoundError as error:
        extra = EXTRAS.get(str(error.name).partition(".")[0])
        if extra is None:
            raise
        install = f'pip install ".[{extra}]"'
        say(f"idspace: this needs the `{extra}` extra: in the project's folder, run {install}")
    except KeyboardInterrupt:
        say("idspace: interrupted")
        return INTERRUPTED
    return NOTHING_DONE


def _run(arguments: Namespace) -> int:
    module, function = arguments.handler.split(":")
    handler = getattr(import_module(f"idspace.cli.{module}"), function)
    scheduler = getattr(arguments, "scheduler", None)
    with showing_progress(), _saying_notes(), cluster(scheduler) if scheduler else nullcontext():
        status: int = handler(arguments)
    return status


class _Sayer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def _saying_notes() -> Iterator[None]:
    """Print the library's notes and warnings as plain messages."""
    handlers = log.handlers
    log.handlers = [_Sayer()]
    log.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            yield
    finally:
        log.handlers = handlers
