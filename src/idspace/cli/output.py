"""Results to standard output, messages to standard error, and the exit status."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from idspace.cli.streams import output_failure
from idspace.names import printable

DONE, SOME_FAILED, NOTHING_DONE, NO_MATCH = range(4)
INTERRUPTED = 130  # what a shell gives for Ctrl-C


def say(*messages: str) -> None:
    """Print each message on standard error."""
    sys.stdout.flush()  # so that a log of both streams keeps their order
    for message in messages:
        print(printable(message), file=sys.stderr, flush=True)


def report_change(summary: str) -> None:
    """Print what changed in a gallery. That must not go unseen, so standard error has it if output fails."""
    print(printable(summary))
    if output_failure():
        say(summary)


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]], text_columns: int = 1) -> None:
    """Print aligned columns. The first `text_columns` are set left, and the numbers after them right."""
    if not rows:
        return
    from prettytable import PrettyTable

    # PrettyTable wants each heading to be unique, so the header goes in as the first row.
    table = PrettyTable(header=False, border=False, padding_width=0, right_padding_width=2)
    table.add_rows([[printable(str(cell)) for cell in row] for row in (header, *rows)])
    for index, column in enumerate(table.field_names):
        table.align[column] = "l" if index < text_columns else "r"
    for line in table.get_string().split("\n"):
        print(line.rstrip())


def print_json(records: Iterable[dict[str, Any]]) -> None:
    """Print one JSON object a line."""
    for record in records:
        print(json.dumps(record, allow_nan=False))


def report_failures(outcomes: Iterable[tuple[str, str | None]], done: int) -> int:
    """Say why each name of `outcomes` failed, if it has a cause, and give the exit status."""
    failures = [f"{name}: {cause}" for name, cause in outcomes if cause]
    say(*failures)
    if not failures:
        return DONE
    return SOME_FAILED if done else NOTHING_DONE
