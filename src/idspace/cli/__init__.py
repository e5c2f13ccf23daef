"""The `idspace` command: arguments, tables and progress. Each command loads only what it needs."""

import io
import logging
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from importlib import import_module

from idspace.cli.arguments import parser
from idspace.cli.output import NOTHING_DONE, say, showing_progress
from idspace.errors import IdspaceError
from idspace.work import cluster

EXTRAS = {
    "av": "vision",
    "cv2": "vision",
    "skimage": "vision",
    "matplotlib": "report",
    "jinja2": "report",
    "distributed": "cluster",
}


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name must not stop the output
    arguments = parser().parse_args(argv)
    module, function = arguments.handler.split(":")
    log, handler = logging.getLogger("idspace"), logging.StreamHandler()
    log.setLevel(logging.INFO)
    log.handlers = [handler]
    try:
        with ExitStack() as stack:
            stack.enter_context(showing_progress())
            stack.enter_context(warnings.catch_warnings())
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            if getattr(arguments, "scheduler", None):
                stack.enter_context(cluster(arguments.scheduler))
            status: int = getattr(import_module(f"idspace.cli.{module}"), function)(arguments)
            sys.stdout.flush()
            return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # the reader has what it wanted
        return 0
    except (IdspaceError, OSError) as error:
        say(f"idspace: {error}")
    except MemoryError:
        say("idspace: there is not enough memory")
    except ModuleNotFoundError as error:
        if (extra := EXTRAS.get(str(error.name).partition(".")[0])) is None:
            raise
        say(
            f'idspace: this needs the `{extra}` extra: in the project\'s folder, run pip install ".[{extra}]"'
        )
    except KeyboardInterrupt:
        say("idspace: interrupted")
        return 130
    finally:
        log.handlers = []
    return NOTHING_DONE
