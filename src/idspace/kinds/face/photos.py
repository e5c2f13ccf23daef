"""Observing the faces in a photo."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from idspace.arrays import Array, spread_out
from idspace.errors import InputError
from idspace.io.images import AnyImage, Photo, read_photo, stored_size
from idspace.io.recordings import Recording
from idspace.kinds.face import crops
from idspace.kinds.face.alignment import SAMPLE_BOX, FaceReader, box_of, in_grey, map_from_landmarks, map_of
from idspace.kinds.face.choice import choose, presence_of
from idspace.kinds.observation import Observation
from idspace.vision.geometry import Box
from idspace.vision.subjects import BACKGROUND

# For speed, a large JPEG is first decoded at a fraction of its size. It is decoded again, more finely, for a
# face that then has less than LEAST_RESOLUTION of the size that it has in a sample.
DECODED_SIDE = 370  # pixels that the shorter side keeps at least
LEAST_RESOLUTION = 0.7

SMALLEST_IMAGE = 16  # pixels on the shorter side
LEAST_GREY_RANGE = 4  # grey levels; an image that spans fewer is blank
FEWEST_OF_A_SET = 3  # images of one size; fewer are each judged alone
MOST_STUDIED = 9  # of a set


def observe_photo(
    recording: Recording, reader: FaceReader, subject: str | None, settings: Mapping[str, Any]
) -> Iterator[Observation]:
    """Yield the main subject and then the others, or only the one that `subject` or landmarks give."""
    if (matrix := map_from_landmarks(recording)) is not None:
        photo = read_photo(recording.content, colour=reader.networks)
        yield Observation(reader.sample(photo.pixels, matrix), _rectangle(box_of(matrix), photo))
        return

    photo = _checked_photo(recording.content, reader)
    framing = settings.get(crops.setting_of(photo.pixels.shape[:2]))
    # Small faces cannot be the main subject, so they are only looked for when they are asked for.
    faces = _faces_in(photo.pixels, reader, framing, least_share=0 if subject else BACKGROUND)
    choice = choose([presence_of(box, photo.pixels.shape) for box in faces], subject)
    main = faces[choice.order[0]]
    yield replace(_observation(recording.content, photo, main, reader), doubt=choice.doubt)
    if subject is None:
        every_face = _faces_in(photo.pixels, reader, framing, least_share=0)
        for box in sorted(every_face, key=lambda box: box.x):
            if not box.overlaps(main):
                yield _observation(recording.content, photo, box, reader)


def framings_of(
    recordings: Sequence[Recording], reader: FaceReader, known: Mapping[str, Any]
) -> dict[str, str]:
    """For each size of image whose set proves to be crops, and is not `known`, how those are framed."""
    by_size: dict[str, list[AnyImage]] = {}
    for recording in recordings if len(recordings) >= FEWEST_OF_A_SET else ():
        if (size := stored_size(recording.content)) and crops.may_be_crop(*size):
            by_size.setdefault(crops.setting_of(size), []).append(recording.content)

    framings = {}
    for name, contents in by_size.items():
        if name in known or len(contents) < FEWEST_OF_A_SET:
            continue
        images = []
        for index in spread_out(len(contents), MOST_STUDIED):
            with suppress(InputError):
                images.append(_checked_photo(contents[index], reader).pixels)
        faces = [reader.find(image, BACKGROUND) for image in images]
        if framing := crops.framing_of([in_grey(image) for image in images], faces):
            framings[name] = framing
    return framings


def _checked_photo(content: AnyImage, reader: FaceReader) -> Photo:
    photo = read_photo(content, DECODED_SIDE, colour=reader.networks)
    if min(photo.pixels.shape[:2]) < SMALLEST_IMAGE or np.ptp(photo.pixels) < LEAST_GREY_RANGE:
        raise InputError(f"no face found: the image is blank or under {SMALLEST_IMAGE} pixels wide")
    return photo


def _faces_in(image: Array, reader: FaceReader, framing: str | None, least_share: float) -> list[Box]:
    """The detector's boxes, or the image's own frame where it is a crop. `framing` is that of its set."""
    if crops.is_tiny(image):
        return crops.own_frame(image)
    faces = reader.find(image, least_share)
    framing = framing or crops.framing_of([in_grey(image)], [faces])
    return crops.own_frame(image) if crops.keeps_frame(image, faces, framing) else faces


def _observation(content: AnyImage, photo: Photo, box: Box, reader: FaceReader) -> Observation:
    if photo.reduction > 1 and box.size < LEAST_RESOLUTION * SAMPLE_BOX.size:
        shorter_side = round(min(photo.pixels.shape[:2]) * SAMPLE_BOX.size / box.size)
        finer = read_photo(content, shorter_side, colour=reader.networks)
        photo, box = finer, box.zoomed(photo.reduction / finer.reduction)
    return Observation(reader.sample(photo.pixels, map_of(box)), _rectangle(box, photo))


def _rectangle(box: Box, photo: Photo) -> tuple[int, int, int, int]:
    height, width = (round(side * photo.reduction) for side in photo.pixels.shape[:2])
    return box.zoomed(photo.reduction).rectangle(width, height)
