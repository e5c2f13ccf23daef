"""`identify --picture`: recordings with a box and a name on each person who was identified."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib.figure import SubFigure

from idspace.errors import IdspaceError, InputError, reading
from idspace.io.outputs import VIDEO
from idspace.io.recordings import AnyPath, Recording, Source
from idspace.kinds import get_kind
from idspace.kinds.drawing import draw_boxes, picture_of
from idspace.kinds.sources import find_recordings
from idspace.notes import collecting_notes
from idspace.report.pictures import check_picture, write_panels
from idspace.vision.trails import box_at, halfway

if TYPE_CHECKING:
    from idspace.gallery import Identification

VIDEO_ENDING = ".mp4"
MOST_FRAMES = 4  # of one video, in a still picture
PANEL_HEIGHT = 5.5  # inches


class NamedPicture:
    """A picture or a video with names.

    It is made before the people are identified, so that a file that may not be written is refused at once.

    Parameters
    ----------
    path : path
        Where it is to go. A name that ends in .mp4 asks for a video.
    sources : Source
        The recordings. A picture shows the first few, and a video is of one.
    kind : str
        The name of their kind.
    """

    def __init__(self, path: AnyPath, sources: Source, kind: str) -> None:
        self._path = Path(path)
        self._is_video = self._path.suffix.lower() == VIDEO_ENDING
        self._kind = get_kind(kind)
        with collecting_notes():  # they are given when the recordings are identified
            self._recordings = find_recordings(sources, self._kind)
        if not any(map(self._kind.has_picture, self._recordings)):
            raise IdspaceError("these recordings have no picture to draw names on: use `inspect --picture`")

        if not self._is_video:
            check_picture(path, self._recordings, other_endings=[VIDEO_ENDING])
        elif len(self._recordings) == 1 and self._recordings[0].is_video:
            VIDEO.check(path, inputs=[self._recordings[0].content])
        else:
            raise IdspaceError(
                "a video with names is made of one video: give only that, or name a .png", path
            )

    def write(self, answers: "Sequence[Identification]", rate: float | None) -> None:
        """Draw the `answers`. `rate` is the one with which the recordings were read."""
        if not self._is_video:
            write_panels(
                self._recordings, partial(self._draw, answers=answers, rate=rate), PANEL_HEIGHT, self._path
            )
        elif people := [(each.trail, _label(each)) for each in answers if each.trail is not None]:
            from idspace.report.named_video import write_named_video

            (recording,) = self._recordings
            with reading(recording.name), collecting_notes():
                write_named_video(recording.content, rate, people, self._path)

    def _draw(
        self, panel: SubFigure, recording: Recording, answers: "Sequence[Identification]", rate: float | None
    ) -> None:
        """A video gets a frame from halfway through the stay of each of its first few people."""
        own = [answer for answer in answers if answer.recording == recording.name]
        if error := own[0].error:
            raise InputError(error)
        if not self._kind.has_picture(recording):
            raise InputError("masks have no picture to draw names on")
        times = sorted({0 if each.trail is None else halfway(each.trail) for each in own[:MOST_FRAMES]})
        for axes, time in zip(panel.subplots(1, len(times), squeeze=False)[0], times, strict=True):
            placed = [
                (each.box if each.trail is None else box_at(each.trail, time), _label(each)) for each in own
            ]
            draw_boxes(
                axes, picture_of(recording, rate, time), [(box, label) for box, label in placed if box]
            )


def _label(answer: "Identification") -> str:
    return answer.person or "unknown"
