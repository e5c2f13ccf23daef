"""Placing the face in an image that is already cropped to it, as in most data sets.

Such an image's own framing is steadier than the detector's box.
"""

import cv2
import numpy as np

from idspace.arrays import Array
from idspace.vision.cascade import refine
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

WIDEST_CROP = 320  # pixels; a wider image in which the detector finds nothing is not taken for a crop
FEW_VOTES = 8  # a lower number lets in textures, and a higher one refuses faces in hard light
ZOOMS = 1, 0.9, 1.1  # the sizes of box at which votes are gathered

DARK_LEVEL = 8  # grey levels added before taking logarithms, so that noise in the dark is not magnified
LIGHTING_BLUR = 1 / 8  # of the image's height: the standard deviation of the blur that estimates lighting


def is_tight_crop(image: Array) -> bool:
    """Tell whether an image has the nearly square shape of a crop from the brows to the chin.

    Parameters
    ----------
    image : ndarray of shape (height, width)
        The image.

    Returns
    -------
    bool
    """
    height, width = image.shape
    return bool(LEAST_ASPECT <= height / width < WHOLE_HEAD_ASPECT)


def box_of_crop(image: Array, assume_face: bool) -> Box | None:
    """Place the face by the image's framing alone.

    Parameters
    ----------
    image : ndarray of shape (height, width)
        The image in grey.
    assume_face : bool
        Whether to take it for a face without further evidence.

    Returns
    -------
    Box or None
        None if the image does not have the shape of a crop, or shows no sign of a face.
    """
    height, width = image.shape
    if not LEAST_ASPECT <= height / width <= GREATEST_ASPECT:
        return None
    if is_tight_crop(image):
        box = Box(width / 2, TIGHT_CROP_CENTRE * height, TIGHT_CROP_SIZE * width)
    else:
        box = Box(width / 2, WHOLE_HEAD_CENTRE * height, WHOLE_HEAD_SIZE * width)
    if assume_face or (width <= WIDEST_CROP and _shows_a_face(image, box)):
        return box
    return None


def _shows_a_face(image: Array, box: Box) -> bool:
    """Ask for far fewer votes than the detector does, since a face in very hard light gets few."""
    boxes = [box._replace(size=zoom * box.size) for zoom in ZOOMS]
    votes = sum(refine(view, each).votes for view in (image, _evenly_lit(image)) for each in boxes)
    return votes >= FEW_VOTES


def _evenly_lit(image: Array) -> Array:
    """Homomorphic filtering: lighting is a smooth factor, so it is the blurred part of the logarithm."""
    logarithm = np.log(image + np.float32(DARK_LEVEL))
    lighting = cv2.GaussianBlur(logarithm, (0, 0), LIGHTING_BLUR * len(image))
    return np.asarray(logarithm - lighting)
