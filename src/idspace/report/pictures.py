"""`--picture`: what idspace sees in recordings, also when it refuses them."""

import io
from collections.abc import Callable, Sequence
from functools import partial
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

type Draw = Callable[[SubFigure, Recording], None]

MOST_RECORDINGS = 6  # in one picture
WIDTH = 10  # inches
DOTS_PER_INCH = 110
TITLE_WIDTH = 110  # characters

# The arguments of `savefig` that name idspace as a file's maker. Only such a file is ever overwritten.
MAKER_TAGS: dict[str, dict[str, Any]] = {
    ".png": {"metadata": {"Software": MAKER}},
    ".jpg": {"pil_kwargs": {"comment": MAKER}},
    ".svg": {"metadata": {"Creator": MAKER}},
    ".pdf": {"metadata": {"Creator": MAKER}},
}


def check_picture(path: AnyPath, recordings: Sequence[Recording], other_endings: Sequence[str] = ()) -> None:
    """Check that a picture can be written, before any recording is read.

    Parameters
    ----------
    path : path
        Where the picture is to go.
    recordings : sequence of Recording
        What it is to show. None of their files may be overwritten.
    other_endings : sequence of str, optional
        What else the command can write, which a refusal lists too.

    Raises
    ------
    IdspaceError
        If the name has no known ending, or a picture may not be written there.
    """
    if Path(path).suffix.lower() not in MAKER_TAGS:
        raise IdspaceError(
            f"a picture's name must end in one of {', '.join([*MAKER_TAGS, *other_endings])}", path
        )
    PICTURE.check(path, inputs=[recording.path for recording in recordings if recording.path])


def write_picture(
    recordings: Sequence[Recording], kind: Kind[Any], options: ReadOptions, path: AnyPath
) -> None:
    """Draw a panel for each recording, under its name and any reason for refusing it.

    Parameters
    ----------
    recordings : sequence of Recording
        The first `MOST_RECORDINGS` of these are shown.
    kind : Kind
        Their kind, which draws each panel.
    options : ReadOptions
        How to read them.
    path : path
        A file that has passed `check_picture`. Its ending decides the format.
    """
    write_panels(recordings, partial(kind.preview, options=options), kind.preview_height, path)


def write_panels(recordings: Sequence[Recording], draw: Draw, height: float, path: AnyPath) -> None:
    """Write a panel of this `height` in inches for each of the first recordings, which `draw` fills."""
    shown = recordings[:MOST_RECORDINGS]
    ending = Path(path).suffix.lower()
    file = io.BytesIO()
    with styled():
        figure = Figure(figsize=(WIDTH, height * len(shown)), layout="constrained")
        panels = figure.subfigures(len(shown), squeeze=False).flat
        for panel, recording in zip(panels, shown, strict=True):
            refusal = _draw_or_refuse(draw, panel, recording)
            panel.suptitle(_title(recording, refusal), x=0.01, ha="left", weight="bold")
        figure.savefig(file, format=ending.removeprefix("."), dpi=DOTS_PER_INCH, **MAKER_TAGS[ending])
    PICTURE.write(path, file.getvalue())


def _draw_or_refuse(draw: Draw, panel: SubFigure, recording: Recording) -> str | None:
    """Draw as much as can be read, and return the reason if the recording is refused."""
    if isinstance(recording, UnreadableRecording):
        return recording.cause
    try:
        # The notes are discarded, since the user was given them when the recording was first read.
        with reading(recording.name), collecting_notes():
            draw(panel, recording)
    except InputError as error:
        return error.cause
    return None


def _title(recording: Recording, refusal: str | None) -> str:
    folder_and_file = "/".join(Path(recording.name).parts[-2:])
    title = f"{folder_and_file}: {refusal}" if refusal else folder_and_file
    return fill(printable(title), TITLE_WIDTH)
