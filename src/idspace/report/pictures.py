"""`inspect --picture`: what idspace sees in recordings, also when it refuses them."""

import io
from collections.abc import Sequence
from pathlib import Path
from textwrap import fill
from typing import Any

from matplotlib.figure import Figure, SubFigure

from idspace.errors import IdspaceError, InputError, reading
from idspace.io.outputs import MAKER, PICTURE
from idspace.io.recordings import AnyPath, Recording, UnreadableRecording
from idspace.kinds.kind import Kind
from idspace.kinds.options import ReadOptions
from idspace.names import printable
from idspace.notes import collecting_notes
from idspace.report.style import styled

MOST_RECORDINGS = 6
WIDTH = 10  # inches
DOTS_PER_INCH = 110
TITLE_WIDTH = 110  # characters
# How each format is marked as ours, so that a later picture may replace it.
MARKS: dict[str, dict[str, Any]] = {
    ".png": {"metadata": {"Software": MAKER}},
    ".jpg": {"pil_kwargs": {"comment": MAKER}},
    ".svg": {"metadata": {"Creator": MAKER}},
    ".pdf": {"metadata": {"Creator": MAKER}},
}


def check_picture(path: AnyPath, recordings: Sequence[Recording]) -> None:
    """Refuse `path` unless a picture of `recordings` can be written there."""
    if Path(path).suffix.lower() not in MARKS:
        raise IdspaceError(f"a picture's name must end in one of {', '.join(MARKS)}", path)
    PICTURE.check(path, inputs=[recording.path for recording in recordings if recording.path])


def write_picture(
    recordings: Sequence[Recording], kind: Kind[Any], options: ReadOptions, path: AnyPath
) -> None:
    """Draw a panel for each of the first recordings, under its name and any reason for refusing it."""
    shown = recordings[:MOST_RECORDINGS]
    ending, file = Path(path).suffix.lower(), io.BytesIO()
    with styled():
        figure = Figure(figsize=(WIDTH, kind.preview_height * len(shown)), layout="constrained")
        for panel, recording in zip(figure.subfigures(len(shown), squeeze=False).flat, shown, strict=True):
            name = "/".join(Path(recording.name).parts[-2:])
            refusal = _draw(panel, recording, kind, options)
            title = f"{name}: {refusal}" if refusal else name
            panel.suptitle(fill(printable(title), TITLE_WIDTH), x=0.01, ha="left", weight="bold")
        figure.savefig(file, format=ending[1:], dpi=DOTS_PER_INCH, **MARKS[ending])
    PICTURE.write(path, file.getvalue())


def _draw(panel: SubFigure, recording: Recording, kind: Kind[Any], options: ReadOptions) -> str | None:
    """Returns why the recording is refused, if it is."""
    if isinstance(recording, UnreadableRecording):
        return recording.cause
    try:
        with reading(recording.name), collecting_notes():  # its notes were given when it was read
            kind.preview(panel, recording, options)
    except InputError as error:
        return error.cause
    return None
