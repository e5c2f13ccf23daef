"""Placing the face in an image that is already cropped to it, as in most data sets.

An aligned crop's own frame is steadier than a detector's box, and in hard light no detector finds the face.
Whether images are crops is decided for all of one size together, since a dark one alone does not show it.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from idspace.arrays import Array
from idspace.vision.cascade import portrait_box, refine
from idspace.vision.geometry import Box

# A crop's aspect is its height over its width. Up to WHOLE_HEAD_ASPECT it is taken to reach from the brows to
# the chin, and from there on to show the whole head.
LEAST_ASPECT = 0.9
WHOLE_HEAD_ASPECT = 1.2
GREATEST_ASPECT = 1.5
# Where the detector's box lies in each sort of crop: its centre as a share of the crop's height from the
# top, and its size as a share of the crop's width.
TIGHT_CROP_CENTRE, TIGHT_CROP_SIZE = 0.39, 1.15
WHOLE_HEAD_CENTRE, WHOLE_HEAD_SIZE = 0.57, 0.98

ALIGNED, LOOSE = "aligned", "loose"  # a crop's framing: its frame is always used, or only if no face is found
# The size of the detected face, as a share of the image's width:
ALIGNED_FACE = 0.9  # from which a crop from the brows to the chin is taken to be aligned
CROPPED_FACE = 0.75  # from which an image is a crop
PORTRAIT_FACE = 0.6  # under which it is none, whatever its set is; a head-and-shoulders photo has about 0.45

TINY_IMAGE = 48  # pixels on the longer side, up to which a detector cannot improve on the image's frame
WIDEST_CROP = 320  # pixels; a wider image in which the detector finds nothing is not taken for a crop
FEW_VOTES = 8  # a lower number lets in textures, and a higher one refuses faces in hard light
ZOOMS = 1, 0.9, 1.1  # the sizes of box at which votes are gathered

DARK_LEVEL = 8  # grey levels added before taking logarithms, so that noise in the dark is not magnified
LIGHTING_BLUR = 1 / 8  # of the image's height: the standard deviation of the blur that estimates lighting


def setting_of(sides: Sequence[int]) -> str:
    """The name of the setting that holds the framing of images with these two sides."""
    return f"crops of {min(sides)}x{max(sides)}"


def may_be_crop(shorter: int, longer: int) -> bool:
    """Whether a set of images with these sides is worth judging."""
    return longer > TINY_IMAGE and shorter <= WIDEST_CROP and longer <= GREATEST_ASPECT * shorter


def is_tiny(image: Array) -> bool:
    """Whether an image is too small to be anything but a crop."""
    return bool(max(image.shape[:2]) <= TINY_IMAGE)


def framing_of(images: Sequence[Array], faces: Sequence[Sequence[Box]]) -> str | None:
    """How grey `images` of one size are cropped, or None if they are not. `faces` are those found in each."""
    if not images or not own_frame(images[0]):
        return None
    height, width = images[0].shape
    is_tight = height / width < WHOLE_HEAD_ASPECT
    shares = [max(box.size for box in own) / width for own in faces if own]
    if not shares:
        with_face = [width <= WIDEST_CROP and _shows_a_face(each, *own_frame(images[0])) for each in images]
        return (ALIGNED if is_tight else LOOSE) if np.mean(with_face) >= 0.5 else None
    if is_tight and np.median(shares) >= ALIGNED_FACE:
        return ALIGNED
    return LOOSE if np.median(shares) >= CROPPED_FACE else None


def keeps_frame(image: Array, faces: Sequence[Box], framing: str | None) -> bool:
    """Whether to use the image's own frame, and not the `faces` that were found in it."""
    if not faces:
        return framing is not None
    return framing == ALIGNED and max(box.size for box in faces) >= PORTRAIT_FACE * image.shape[1]


def own_frame(image: Array) -> list[Box]:
    """The box that the image's frame gives its face, or none if it does not have the shape of a crop."""
    height, width = image.shape[:2]
    if not LEAST_ASPECT <= height / width <= GREATEST_ASPECT:
        return []
    if height / width < WHOLE_HEAD_ASPECT:
        return [Box(width / 2, TIGHT_CROP_CENTRE * height, TIGHT_CROP_SIZE * width)]
    return [Box(width / 2, WHOLE_HEAD_CENTRE * height, WHOLE_HEAD_SIZE * width)]


def _shows_a_face(image: Array, frame: Box) -> bool:
    """Ask for far fewer votes than the detector does, since a face in very hard light gets few."""
    votes = _votes(image, frame)
    return votes >= FEW_VOTES and votes > _votes(image, portrait_box(image))


def _votes(image: Array, box: Box) -> int:
    boxes = [box._replace(size=zoom * box.size) for zoom in ZOOMS]
    return sum(refine(view, each).votes for view in (image, _evenly_lit(image)) for each in boxes)


def _evenly_lit(image: Array) -> Array:
    """Homomorphic filtering: lighting is a smooth factor, so it is the blurred part of the logarithm."""
    logarithm = np.log(image + np.float32(DARK_LEVEL))
    lighting = cv2.GaussianBlur(logarithm, (0, 0), LIGHTING_BLUR * len(image))
    return np.asarray(logarithm - lighting)
