"""Drawn faces. They show how the product works, and say nothing about its accuracy.

Lengths are in half-widths of the head, from its centre, with x to the right and y down.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFilter

PHOTO_SIZE = 400  # pixels along each side of a portrait
HALF_WIDTH = 75  # pixels from the centre of the head to its side
BLUR = 2  # pixels
NOISE_SD = 2  # levels, of 255
WALL, SHIRT, EYE_WHITE = (176, 190, 200), (60, 80, 110), (215, 210, 205)
DARKEST_SKIN, LIGHTEST_SKIN = np.array([150, 105, 80]), np.array([245, 205, 180])
DARKEST_HAIR, LIGHTEST_HAIR = np.array([20, 15, 15]), np.array([110, 70, 35])

# How one person's photos differ.
TILT_SD = 2  # degrees
SHIFT_SD = 4  # pixels
EXPOSURES = 0.85, 1.05  # the range of a uniform draw

# These lead the seeds, so that a person's random numbers are independent of those of their photos.
PERSON_STREAM, TAKE_STREAM = 3, 4


class Looks(NamedTuple):
    """The proportions and colours of one face. A size is half of the part's extent."""

    head_height: float
    hairline: float
    eye_x: float
    eye_width: float
    brow_y: float
    brow_height: float
    nose_y: float
    nose_width: float
    mouth_y: float
    mouth_width: float
    mouth_height: float
    skin_lightness: float
    hair_lightness: float


# Each person's looks are drawn uniformly between these.
LEAST = Looks(1.3, -1.2, 0.38, 0.16, -0.48, 0.04, 0.22, 0.15, 0.6, 0.28, 0.07, 0, 0)
MOST = Looks(1.45, -1.0, 0.48, 0.23, -0.36, 0.075, 0.38, 0.24, 0.76, 0.44, 0.12, 1, 1)
EYE_Y = -0.2


def portrait(person: int, take: int) -> Image.Image:
    """Draw a photo of one person. `person` decides the face, and `take` its tilt, place and exposure."""
    looks = Looks(*np.random.default_rng([PERSON_STREAM, person]).uniform(LEAST, MOST))
    random = np.random.default_rng([TAKE_STREAM, person, take])
    shift_x, shift_y = map(round, random.normal(0, SHIFT_SD, 2))
    posed = _drawn(looks).rotate(random.normal(0, TILT_SD), translate=(shift_x, shift_y), fillcolor=WALL)
    pixels = np.asarray(posed.filter(ImageFilter.GaussianBlur(BLUR))) * random.uniform(*EXPOSURES)
    noise = random.normal(0, NOISE_SD, (PHOTO_SIZE, PHOTO_SIZE, 1))
    return Image.fromarray((pixels + noise).clip(0, 255).astype(np.uint8))


def group_photo(people: Sequence[int], take: int) -> Image.Image:
    """Draw a photo of several people, side by side."""
    return Image.fromarray(np.hstack([np.asarray(portrait(person, take)) for person in people]))


def _drawn(looks: Looks) -> Image.Image:
    """The head and shoulders from the front, as ellipses."""
    image = Image.new("RGB", (PHOTO_SIZE, PHOTO_SIZE), WALL)
    pen = ImageDraw.Draw(image)

    def ellipse(x: float, y: float, width: float, height: float, colour: ArrayLike) -> None:
        corners = PHOTO_SIZE / 2 + HALF_WIDTH * np.array([x - width, y - height, x + width, y + height])
        pen.ellipse(corners.tolist(), tuple(np.asarray(colour, int).tolist()))

    skin = DARKEST_SKIN + looks.skin_lightness * (LIGHTEST_SKIN - DARKEST_SKIN)
    hair = DARKEST_HAIR + looks.hair_lightness * (LIGHTEST_HAIR - DARKEST_HAIR)
    shade, deep_shade, lips = 0.8 * skin, 0.4 * skin, skin * [0.72, 0.48, 0.5]

    ellipse(0, 2.9, 2.1, 1.3, SHIRT)
    ellipse(0, 1.3, 0.55, 0.7, shade)  # the neck
    ellipse(0, -0.35, 1.12, looks.head_height - 0.15, hair)
    top, chin = looks.hairline, looks.head_height
    ellipse(0, (top + chin) / 2, 1, (chin - top) / 2, skin)
    for side in (-1, 1):
        x = side * looks.eye_x
        ellipse(x, EYE_Y, looks.eye_width + 0.08, 0.17, shade)  # the socket
        ellipse(x, EYE_Y, looks.eye_width, 0.08, EYE_WHITE)
        ellipse(x, EYE_Y, 0.09, 0.09, hair)  # the iris
        ellipse(x, looks.brow_y, looks.eye_width + 0.07, looks.brow_height, hair)
    ellipse(0, looks.nose_y, looks.nose_width, 0.08, shade)
    for side in (-1, 1):
        ellipse(side * looks.nose_width / 2, looks.nose_y + 0.02, 0.055, 0.035, deep_shade)  # a nostril
    ellipse(0, looks.mouth_y, looks.mouth_width, looks.mouth_height, lips)
    ellipse(0, looks.mouth_y, looks.mouth_width, 0.015, deep_shade)
    return image
