"""`identify --picture OUT.mp4`: a video again, with a box and a name on each person who was identified."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import IO

import av
import numpy as np
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from idspace.arrays import Array
from idspace.io.outputs import MAKER, VIDEO
from idspace.io.video import Still, read_stills
from idspace.names import printable
from idspace.report.style import COLOURS
from idspace.vision.trails import box_at

MOST_PIXELS = 1920 * 1080
HIGHEST_RATE = 62  # frames a second, which keeps all of 60
TIME_BASE = Fraction(1, 90_000)  # seconds; the usual clock of video
ENCODING = {"preset": "veryfast", "crf": "23"}
LETTERS_A_HEIGHT = 24  # lines of text that would fill the frame
LINES_A_LETTER = 8  # a box's line is this many times thinner than the text is tall


def write_named_video(
    source: Path, rate: float | None, people: Sequence[tuple[Array, str]], path: Path
) -> None:
    """Write a video with boxes and names, without its sound.

    Parameters
    ----------
    source : Path
        The video in which the people were seen.
    rate : float or None
        The frames a second at which it was filmed, if the user gave that. The result plays at that rate.
    people : sequence of (ndarray, str)
        Each one's trail and label.
    path : Path
        The MP4 file to write.
    """
    stills = read_stills(source, rate, 1 / HIGHEST_RATE, MOST_PIXELS)
    first = next(stills)
    font = ImageFont.truetype(findfont("DejaVu Sans:bold"), max(10, len(first.pixels) // LETTERS_A_HEIGHT))
    with VIDEO.writing(path) as file:
        _encode(((each.time, _named(each, people, font)) for each in chain([first], stills)), file)


def _named(still: Still, people: Sequence[tuple[Array, str]], font: ImageFont.FreeTypeFont) -> Array:
    boxes = [box_at(trail, still.time) for trail, _ in people]
    if not any(boxes):
        return still.pixels
    image = Image.fromarray(still.pixels)
    pen, line = ImageDraw.Draw(image), max(1, int(font.size) // LINES_A_LETTER)
    for index, (box, (_, label)) in enumerate(zip(boxes, people, strict=True)):
        if box:
            colour, text = COLOURS[index % len(COLOURS)], printable(label)
            left, top, width, height = (length / still.reduction for length in box)
            pen.rectangle((left, top, left + width, top + height), outline=colour, width=line)
            # The label goes above the box, but stays in the frame.
            text_width, text_height = font.getlength(text) + 2 * line, font.size + 3 * line
            x, y = max(0, min(left, image.width - text_width)), max(0, top - text_height)
            pen.rectangle((x, y, x + text_width, y + text_height), fill=colour)
            pen.text((x + line, y + line), text, fill="white", font=font)
    return np.asarray(image)


def _encode(frames: Iterable[tuple[float, Array]], file: IO[bytes]) -> None:
    """Each frame keeps its own time, since phones film at a rate that varies."""
    with av.open(file, "w", format="mp4") as container:
        container.metadata["comment"] = MAKER
        stream = container.add_stream("libx264", options=ENCODING)
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.time_base = TIME_BASE
        for time, pixels in frames:
            if not stream.codec_context.is_open:
                stream.codec_context.height, stream.codec_context.width = pixels.shape[:2]
            picture = av.VideoFrame.from_ndarray(pixels, "rgb24")
            picture.pts, picture.time_base = round(time / TIME_BASE), TIME_BASE
            container.mux(stream.encode(picture))
        container.mux(stream.encode())  # This flushes the frames that the encoder still holds.
