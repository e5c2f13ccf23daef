"""`--picture`: what idspace sees in recordings, also when it refuses them, and whom it names in them."""

import io
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Any

from matplotlib.figure import Figure, SubFigure

from idspace.errors import IdspaceError, InputError, reading
from idspace.io.outputs import MAKER, PICTURE
from idspace.io.recordings import AnyPath, Recording, Source, UnreadableRecording
from idspace.kinds import get_kind
from idspace.kinds.drawing import draw_boxes
from idspace.kinds.kind import Kind
from idspace.kinds.options import ReadOptions
from idspace.kinds.sources import find_recordings
from idspace.names import printable
from idspace.notes import collecting_notes
from idspace.report.style import styled

if TYPE_CHECKING:
    from idspace.gallery import Identification

Draw = Callable[[SubFigure, Recording], None]

MOST_RECORDINGS = 6  # in one picture
MOST_FRAMES = 4  # of one video
NAMED_HEIGHT = 5.5  # inches, of a panel with names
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


def check_picture(path: AnyPath, recordings: Sequence[Recording]) -> None:
    """Check that a picture can be written, before any recording is read.

    Parameters
    ----------
    path : path
        Where the picture is to go.
    recordings : sequence of Recording
        What it is to show. None of their files may be overwritten.

    Raises
    ------
    IdspaceError
        If the name has no known ending, or a picture may not be written there.
    """
    if Path(path).suffix.lower() not in MAKER_TAGS:
        raise IdspaceError(f"a picture's name must end in one of {', '.join(MAKER_TAGS)}", path)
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
    _write_panels(recordings, partial(kind.preview, options=options), kind.preview_height, path)


class NamedPicture:
    """`identify --picture`: recordings with a box and a name on each person who was identified.

    It is made before they are, so that a file that may not be written is refused at once.

    Parameters
    ----------
    path : path
        Where the picture is to go.
    sources : Source
        The recordings, of which the first `MOST_RECORDINGS` are shown.
    kind : str
        The name of their kind.
    """

    def __init__(self, path: AnyPath, sources: Source, kind: str) -> None:
        self._path = path
        self._kind = get_kind(kind)
        if type(self._kind).picture is Kind.picture:
            raise IdspaceError(f"{kind} recordings have no picture to draw names on: use `inspect --picture`")
        with collecting_notes():  # they are given when the recordings are identified
            self._recordings = find_recordings(sources, self._kind)
        check_picture(path, self._recordings)

    def write(self, answers: Sequence["Identification"], options: ReadOptions) -> None:
        """Draw the `answers`. A video gets a frame for each of its first tracks, from halfway through it."""

        def draw(panel: SubFigure, recording: Recording) -> None:
            by_time: dict[float | None, list[tuple[tuple[int, int, int, int], str]]] = {}
            for answer in answers:
                if answer.recording == recording.name and answer.error:
                    raise InputError(answer.error)
                if answer.recording == recording.name and answer.box:
                    halfway = (
                        None
                        if answer.start is None or answer.end is None
                        else (answer.start + answer.end) / 2
                    )
                    by_time.setdefault(halfway, []).append((answer.box, answer.person or "unknown"))
            shown = list(by_time.items())[:MOST_FRAMES]
            for axes, (time, boxes) in zip(
                panel.subplots(1, len(shown), squeeze=False)[0], shown, strict=True
            ):
                draw_boxes(axes, self._kind.picture(recording, options, time), boxes)

        _write_panels(self._recordings, draw, NAMED_HEIGHT, self._path)


def _write_panels(recordings: Sequence[Recording], draw: Draw, height: float, path: AnyPath) -> None:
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
