"""Video frames, upright, at a bounded size and rate, one at a time."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.content import wrong_content
from idspace.io.limits import LIMITS, check_limit
from idspace.io.mp4 import lacks_index
from idspace.notes import note

MOST_PIXELS = 640 * 360  # a silhouette ends up 64 pixels tall, so more would only cost time
SHORTEST_SIDE = 32  # pixels: twice the shortest figure that is looked for
HIGHEST_RATE = 32  # frames a second, which keeps all of 30; faster video loses frames evenly
ASSUMED_RATE = 25  # frames a second where a video states none, as FFmpeg assumes
THREADED_PIXELS = 100_000  # on smaller frames, the decoder's threads cost more than they save
TIME_SLACK = 1e-3  # seconds; times are often rounded to this
DURATION_SLACK = 0.5  # seconds by which a whole file may end before its stated duration


class Frame(NamedTuple):
    """One upright picture of a video.

    Attributes
    ----------
    time : float
        Seconds since the first picture.
    luma : ndarray of shape (height, width)
        Brightness, as uint8.
    chroma : ndarray of shape (2, height / 2, width / 2)
        The two planes of colour, as uint8.
    reduction : float
        How many pixels of the video, as a player shows it, one pixel of `luma` spans.
    """

    time: float
    luma: Array
    chroma: Array
    reduction: float


def read_frames(
    path: Path, rate: float | None = None, highest_rate: float = HIGHEST_RATE, most_pixels: int = MOST_PIXELS
) -> Iterator[Frame]:
    """Read a video frame by frame. One that is damaged or cut short gives what decodes, and a note.

    Parameters
    ----------
    path : Path
        A file that FFmpeg decodes.
    rate : float, optional
        The frames a second at which it was filmed. It replaces the file's own timing, which is wrong for
        slow motion and may be absent from a stream with no container.
    highest_rate : float, default=HIGHEST_RATE
        The most frames a second to give.
    most_pixels : int, default=MOST_PIXELS
        Larger frames are shrunk to this.

    Yields
    ------
    Frame

    Raises
    ------
    InputError
        If the file holds no moving picture that can be decoded.
    """
    with _decoding(path, rate) as decoder:
        yield from _working_frames(decoder, highest_rate, most_pixels)


class Still(NamedTuple):
    """One upright picture of a video, in colour.

    Attributes
    ----------
    time : float
        Seconds since the first picture.
    pixels : ndarray of shape (height, width, 3)
        RGB, as uint8.
    reduction : float
        How many pixels of the video, as a player shows it, one of these spans.
    """

    time: float
    pixels: Array
    reduction: float


def read_stills(path: Path, rate: float | None, interval: float, most_pixels: int) -> Iterator[Still]:
    """Pictures of up to `most_pixels`, `interval` seconds apart. The rest is as in `read_frames`."""
    reformatter, due = VideoReformatter(), 0.0
    with _decoding(path, rate) as decoder:
        for time, picture in decoder.timed_pictures():
            if time < due - TIME_SLACK:
                continue
            due = time + interval
            yield _still(time, picture, decoder, reformatter, most_pixels)


def stills_at(path: Path, rate: float | None, times: Iterable[float], most_pixels: int) -> Iterator[Still]:
    """The picture at each of the rising `times`, or the last one if the video is over by then."""
    with _decoding(path, rate) as decoder:
        reformatter, pictures = VideoReformatter(), decoder.timed_pictures()
        latest = next(pictures)
        for wanted in times:
            while latest[0] < wanted - TIME_SLACK and (following := next(pictures, None)):
                latest = following
            yield _still(*latest, decoder, reformatter, most_pixels)


def _still(
    time: float, picture: av.VideoFrame, decoder: _Decoder, reformatter: VideoReformatter, most_pixels: int
) -> Still:
    shown_width = picture.width * float(decoder.stream.sample_aspect_ratio or 1)
    width, height = _working_size(shown_width, picture.height, most_pixels)
    pixels = reformatter.reformat(picture, width, height, "rgb24", interpolation="AREA").to_ndarray()
    return Still(time, _Orientation.of(picture).upright(pixels, axes=(0, 1)), picture.height / height)


@contextmanager
def _decoding(path: Path, rate: float | None) -> Iterator[_Decoder]:
    """Open a video. Whatever goes wrong with it, here or in the block, becomes an InputError."""
    with path.open("rb") as file:
        try:
            # A file object and an empty protocol list keep playlists from opening other files or addresses.
            with av.open(file, "r", options={"protocol_whitelist": "none"}) as container:
                yield _Decoder(container, rate)
        except (av.FFmpegError, OSError) as error:  # a damaged index makes FFmpeg seek outside the file
            raise InputError(_true_cause(path) or f"cannot decode the video: {error.strerror}") from error
        except _NoVideoError as error:
            raise InputError(_true_cause(path) or str(error)) from error


class _NoVideoError(Exception):
    """FFmpeg opened the file, perhaps on the strength of its name alone, and found nothing to play."""


def _true_cause(path: Path) -> str | None:
    if lacks_index(path):
        return "the video has no index (moov box): the recording was interrupted, or the file is cut short"
    return wrong_content(path, "a video")


class _Decoder:
    """Decodes and times the pictures of a container's video, and carries on past damage."""

    def __init__(self, container: InputContainer, rate: float | None) -> None:
        self.container = container
        self.stream = _video_stream(container)
        self.is_bare = _is_bare(container.format)
        self.trusts_stamps = rate is None and not self.is_bare
        self.rate = rate or self._stated_rate()
        self.decoded = 0  # pictures, of which
        self.flawed = 0  # so many were patched up by the decoder
        self.lost = 0  # packets that gave no picture
        self.is_cut_short = False

    def _stated_rate(self) -> float | None:
        if self.is_bare:  # the stream's average rate is then FFmpeg's default, whatever the codec says
            stated = self.stream.codec_context.framerate if self.stream.name != "mjpeg" else None
        else:
            stated = self.stream.average_rate or self.stream.guessed_rate
        return float(stated) if stated else None

    def timed_pictures(self) -> Iterator[tuple[float, av.VideoFrame]]:
        """Each picture with its seconds since the first, which also advance over pictures that were lost."""
        usual_gap = 1 / (self.rate or ASSUMED_RATE)
        time = None
        last_stamp = None
        lost_before = 0
        for picture in self._pictures():
            check_limit("frames", self.decoded)
            self.decoded += 1
            self.flawed += picture.is_corrupt
            # Decoding stamps rise in every container; presentation stamps are out of order in AVI.
            gap = 0.0
            if self.trusts_stamps and last_stamp is not None and picture.dts is not None:
                gap = float((picture.dts - last_stamp) * (self.stream.time_base or 0))
            if gap <= 0:
                gap = usual_gap * (1 + self.lost - lost_before)
            time = 0.0 if time is None else time + gap
            last_stamp, lost_before = picture.dts, self.lost
            yield time, picture
        self._report()

    def _pictures(self) -> Iterator[av.VideoFrame]:
        for packet in self._packets():
            try:
                yield from self.stream.codec_context.decode(packet)
            except av.FFmpegError:
                self.lost += 1

    def _packets(self) -> Iterator[av.Packet[Any] | None]:
        """The video's packets as far as they can be read, then None, which empties the decoder."""
        reached = 0.0  # seconds, in any stream: the stated duration is that of the longest
        try:
            for packet in self.container.demux():
                if not packet.size:  # an empty packet would end the decoding
                    continue
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None and packet.time_base:
                    reached = max(reached, (stamp + (packet.duration or 0)) * float(packet.time_base))
                if packet.stream_index == self.stream.index:
                    self.is_cut_short = packet.is_corrupt  # stays true only if the last packet is partial
                    yield packet
        except av.FFmpegError, OSError:
            self.is_cut_short = True
        except IndexError:
            pass  # PyAV raises this after the last packet, if a stream began partway through the file
        stated = (self.container.duration or 0) / av.time_base
        if not self.is_bare and 0 < reached < stated - DURATION_SLACK:
            self.is_cut_short = True
        yield None

    def _report(self) -> None:
        if self.decoded == 0:
            raise _NoVideoError("cannot decode the video: none of its frames can be read")
        if self.decoded == 1 and not (self.is_cut_short or self.lost):
            raise _NoVideoError("not a video: it is a still image")
        if self.is_cut_short:
            note(f"the video is cut short; the {self.decoded} frames that decode are used")
        elif self.lost or self.flawed:
            note(f"the video is damaged in places; the {self.decoded} frames that decode are used")
        if self.rate is None:
            note(
                f"the video states no frame rate, so {ASSUMED_RATE} a second is assumed; --rate gives another"
            )


def _is_bare(file_format: av.ContainerFormat) -> bool:
    """Whether the file is a codec's stream or a row of images, with no container to time its frames."""
    flags = av.format.Flags(file_format.flags)
    return av.format.Flags.no_timestamps in flags or file_format.name.endswith("_pipe")


def _video_stream(container: InputContainer) -> av.VideoStream:
    """The first video that is no cover picture, ready to decode."""
    cover = av.stream.Disposition.attached_pic
    streams = [stream for stream in container.streams.video if not stream.disposition & cover]
    if not streams or container.format.name == "tty":  # FFmpeg would draw a text file as a terminal does
        raise _NoVideoError("the file holds no video")
    stream = streams[0]
    if stream.codec_context is None:
        raise _NoVideoError("cannot decode the video: its codec is not known")
    pixels = stream.codec_context.width * stream.codec_context.height
    check_limit("pixels", pixels)
    check_limit("frames", stream.frames)
    stream.codec_context.thread_type = "AUTO" if pixels > THREADED_PIXELS else "NONE"
    stream.codec_context.options = {"max_pixels": str(LIMITS["pixels"])}
    return stream


class _Orientation(NamedTuple):
    """One of the eight ways to turn and mirror a picture: a transposition, then two reversals."""

    transposed: bool = False
    rows_reversed: bool = False
    columns_reversed: bool = False

    @classmethod
    def of(cls, picture: av.VideoFrame) -> _Orientation:
        """The nearest to the picture's display matrix, whose angle alone would not show a mirror."""
        matrix = picture.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        # The point (x, y) is shown at (a x + c y, b x + d y): see FFmpeg's libavutil/display.h.
        a, b, _, c, d, *_ = np.frombuffer(bytes(matrix), np.int32).tolist()
        if abs(b) + abs(c) > abs(a) + abs(d):
            return cls(transposed=True, rows_reversed=b < 0, columns_reversed=c < 0)
        return cls(transposed=False, rows_reversed=d < 0, columns_reversed=a < 0)

    def upright(self, planes: Array, axes: tuple[int, int] = (-2, -1)) -> Array:
        """Turn an array whose rows and columns lie along these `axes`."""
        rows, columns = axes
        if self.transposed:
            planes = planes.swapaxes(rows, columns)
        if self.rows_reversed:
            planes = np.flip(planes, rows)
        if self.columns_reversed:
            planes = np.flip(planes, columns)
        return np.ascontiguousarray(planes)


def _working_frames(decoder: _Decoder, highest_rate: float, most_pixels: int) -> Iterator[Frame]:
    reformatter = VideoReformatter()
    orientation = None
    last_kept = -np.inf
    for time, picture in decoder.timed_pictures():
        if time - last_kept < 1 / highest_rate:
            continue
        last_kept = time
        if orientation is None:  # the first picture settles these, since all frames must have one shape
            orientation = _Orientation.of(picture)
            shown_width = picture.width * float(decoder.stream.sample_aspect_ratio or 1)
            width, height = _working_size(shown_width, picture.height, most_pixels)
        planes = reformatter.reformat(picture, width, height, "yuv420p", interpolation="AREA").to_ndarray()
        luma = orientation.upright(planes[:height])
        chroma = orientation.upright(planes[height:].reshape(2, height // 2, width // 2))
        yield Frame(time, luma, chroma, picture.height / height)


def _working_size(width: float, height: int, most_pixels: int) -> tuple[int, int]:
    """A width and height within `most_pixels`. Both are even, since chroma has half of each."""
    scale = min(1, (most_pixels / (width * height)) ** 0.5)
    if min(width, height) * scale < SHORTEST_SIDE:
        raise InputError(f"frames of {width:.0f}x{height} are too small to show a person")
    return 2 * round(width * scale / 2), 2 * round(height * scale / 2)
