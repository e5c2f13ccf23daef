"""Video frames, upright, at a bounded size and rate, one at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.limits import LIMITS, check_limit

MOST_PIXELS = 640 * 360
HIGHEST_RATE = 32  # frames a second; faster video loses frames evenly


class Frame(NamedTuple):
    time: float  # seconds
    luma: Array  # (height, width) uint8
    chroma: Array  # (2, height / 2, width / 2) uint8


def read_frames(path: Path) -> Iterator[Frame]:
    if not path.stat().st_size:
        raise InputError("the file is empty")
    try:
        # A file object and an empty protocol list keep playlists from opening other files or addresses.
        with path.open("rb") as file, av.open(file, "r", options={"protocol_whitelist": "none"}) as container:
            if not container.streams.video:
                raise InputError("the file holds no video")
            yield from _decode(container, container.streams.video[0])
    except av.FFmpegError as error:
        raise InputError(f"cannot decode the video: {error.strerror}") from error


def _decode(container: "av.container.InputContainer", stream: "av.VideoStream") -> Iterator[Frame]:
    if stream.codec_context is None:
        raise InputError("cannot decode the video: its codec is not known")
    check_limit("pixels", stream.width * stream.height)
    check_limit("frames", stream.frames)
    stream.thread_type = (
        "AUTO" if stream.width * stream.height > 100_000 else "NONE"
    )  # threads cost tiny frames more
    stream.codec_context.options = {"max_pixels": str(LIMITS["pixels"])}
    usual_gap = 1 / float(stream.average_rate or stream.guessed_rate or 25)
    reformatter, size, time, kept, stamp = VideoReformatter(), None, 0.0, -np.inf, None
    for index, frame in enumerate(container.decode(stream)):
        check_limit("frames", index)
        # Decoding stamps rise in every container; presentation stamps are out of order in AVI.
        gap = (
            0 if stamp is None or frame.dts is None else float((frame.dts - stamp) * (stream.time_base or 0))
        )
        time, stamp = time + (gap if gap > 0 else usual_gap), frame.dts
        if time - kept < 1 / HIGHEST_RATE:
            continue
        kept = time
        width, height = size = size or _working_size(
            frame.width * float(stream.sample_aspect_ratio or 1), frame.height
        )
        planes = reformatter.reformat(frame, width, height, "yuv420p", interpolation="AREA").to_ndarray()
        luma, chroma = planes[:height], planes[height:].reshape(2, height // 2, width // 2)
        if turns := round(frame.rotation / 90) % 4:
            luma, chroma = np.rot90(luma, turns), np.rot90(chroma, turns, axes=(1, 2))
        yield Frame(time, luma, chroma)


def _working_size(width: float, height: int) -> tuple[int, int]:
    if min(width, height) < 32:
        raise InputError(f"frames of {width:.0f}x{height} are too small to show a walker")
    scale = min(1, (MOST_PIXELS / (width * height)) ** 0.5)
    return 2 * round(width * scale / 2), 2 * round(height * scale / 2)
