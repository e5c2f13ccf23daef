"""Finding a face's place, size and tilt, with scikit-image's LBP cascade.

The cascade gives neither a score nor landmarks. So each place where it fires is searched again, in mirrored
and tilted views. Every window that fires there is a vote: their number is the confidence, and their mean is
the box.
"""

from collections.abc import Iterator
from functools import cache
from importlib import resources
from typing import Any, NamedTuple

import cv2
import numpy as np

from idspace.arrays import Array
from idspace.vision.geometry import HALF_PIXEL, Box, warp

WINDOW = 24  # pixels; the size at which the cascade was trained
WINDOW_SCALE_STEP = 1.12  # the ratio of one size of window to the next, within one image

# The scan of the whole image.
LARGEST_FACE = 1.1  # of the image's shorter side
SMALLEST_FACE = 0.06  # of the image's longer side
SCAN_SCALE_STEP = 1.15  # the ratio of one size of face to the next

# The vote about one box. Its views are small images with the box in the middle.
VIEW_SIDE = 46  # pixels
VIEW_BOX_SIZE = 29  # pixels
LARGEST_VIEW_WINDOW = 36  # pixels
VIEW_TILTS = -24, -12, 0, 12, 24  # degrees from the box's own tilt

# A clear frontal face has about 200 votes, and clutter has under 25.
ENOUGH_VOTES = 40
SURE_VOTES = 70
ENOUGH_GLANCE_VOTES = 5  # of the views at one tilt, for the full vote to be worth its time
SMALL_FACE = 2 * SMALLEST_FACE  # up to this size a face needs SURE_VOTES, since small clutter is common

CREDIBLE_VOTES = 1 / 4  # of the most that any face in the image has; a box with fewer is clutter


class _Pass(NamedTuple):
    """One scan of the whole image."""

    tilts: tuple[int, ...]  # degrees
    step: int  # pixels of the cascade's window between the places that are tried
    smallest: float  # face, as a share of the image's longer side


# A clear face fires at several neighbouring places, so trying a quarter of them finds it. Only if there is
# none are the slower passes made, and only for faces that are large enough to be a photo's subject.
QUICK_PASS = _Pass(tilts=(0,), step=2, smallest=SMALLEST_FACE)
TILTED_PASS = _Pass(tilts=(-22, 22), step=2, smallest=0.2)
CAREFUL_PASS = _Pass(tilts=(0,), step=1, smallest=0.2)

# Where a head-and-shoulders photo has its face, far fewer votes will do than among thousands of places.
PORTRAIT_SIZE = 0.48  # of the image's shorter side
PORTRAIT_VOTES = 12


class Detection(NamedTuple):
    """A box that may hold a face.

    Attributes
    ----------
    box : Box
        Where it is.
    votes : int
        The number of windows near it in which the cascade fires.
    """

    box: Box
    votes: int


def find_faces(image: Array, least_share: float = 0) -> list[Box]:
    """Find the faces in a photo.

    Parameters
    ----------
    image : ndarray of shape (height, width)
        The photo in grey.
    least_share : float, default=0
        Faces under this share of the size of a sure one are not looked for, which saves most of the time.

    Returns
    -------
    list of Box
    """
    faces = _detect(image, QUICK_PASS, least_share, known=[])
    if not any(face.votes >= SURE_VOTES for face in faces):
        faces = _detect(image, TILTED_PASS, least_share, known=faces)
    faces = faces or _in_the_middle(image) or _detect(image, CAREFUL_PASS, least_share, known=[])
    most_votes = max((face.votes for face in faces), default=0)
    return [face.box for face in faces if face.votes > CREDIBLE_VOTES * most_votes]


def refine(image: Array, box: Box, glance: bool = False) -> Detection:
    """Let the windows near a box vote on whether it holds a face, and on where exactly.

    Parameters
    ----------
    image : ndarray of shape (height, width)
        The photo in grey.
    box : Box
        Roughly where the face may be.
    glance : bool, default=False
        Whether to look only at the box's own tilt. That takes a fifth of the views, and is enough to centre
        the box and to dismiss clutter.

    Returns
    -------
    Detection
        The mean of the windows that fire, and their number. If none fires, the box is unchanged.
    """
    # The photo is shrunk only once, to a patch that is large enough to hold the view at any tilt.
    patch_side = 2 * VIEW_SIDE
    to_patch = box._replace(tilt=0).transform(VIEW_BOX_SIZE, patch_side / 2, patch_side / 2)
    patch = warp(image, to_patch, (patch_side, patch_side))

    tilts = [box.tilt] if glance else [box.tilt + extra for extra in VIEW_TILTS]
    votes = [vote for tilt in tilts for vote in _votes_at_tilt(patch, tilt)]
    if not votes:
        return Detection(box, 0)
    x, y, size, tilt = np.mean(votes, axis=0)
    return Detection(Box(box.x + x * box.size, box.y + y * box.size, size * box.size, tilt), len(votes))


def _votes_at_tilt(patch: Array, tilt: float) -> Iterator[Box]:
    """Yield the windows that fire in one view and in its mirror image.

    Their places are measured from the patch's centre along the photo's axes, in sizes of the box.
    """
    patch_centre, view_centre = len(patch) / 2, VIEW_SIDE / 2
    tilted_box = Box(patch_centre, patch_centre, VIEW_BOX_SIZE, tilt)
    view = warp(patch, tilted_box.transform(VIEW_BOX_SIZE, view_centre, view_centre), (VIEW_SIDE, VIEW_SIDE))
    cos, sin = np.cos(np.radians(tilt)), np.sin(np.radians(tilt))
    for direction in (1, -1):
        for window in _firing_windows(view[:, ::direction], largest=LARGEST_VIEW_WINDOW):
            x = direction * (window.x - view_centre) / VIEW_BOX_SIZE
            y = (window.y - view_centre) / VIEW_BOX_SIZE
            yield Box(x * cos - y * sin, x * sin + y * cos, window.size / VIEW_BOX_SIZE, tilt)


def portrait_box(image: Array) -> Box:
    """Where the face would be if `image` were a head-and-shoulders photo."""
    height, width = image.shape
    return Box(width / 2, height / 2, PORTRAIT_SIZE * min(height, width))


def _in_the_middle(image: Array) -> list[Detection]:
    """The face of a head-and-shoulders photo, which may be turned or shaded too much for a scan."""
    found = refine(image, portrait_box(image))
    return [found] if found.votes >= PORTRAIT_VOTES else []


def _detect(image: Array, scan: _Pass, least_share: float, known: list[Detection]) -> list[Detection]:
    """The `known` faces and those that a scan adds. It goes from large faces to small ones."""
    faces = known
    size = LARGEST_FACE * min(image.shape)
    smallest = max(WINDOW, scan.smallest * max(image.shape))
    while size >= max([smallest, *(least_share * face.box.size for face in faces)]):
        votes_needed = ENOUGH_VOTES if size > SMALL_FACE * max(image.shape) else SURE_VOTES
        for box in _candidates(
            image, size, scan, known=[face.box for face in faces if face.votes >= SURE_VOTES]
        ):
            found = _vote_on(image, box)
            overlapping = [face for face in faces if found.box.overlaps(face.box)]
            # This is non-maximum suppression: of the detections of one face, that with the most votes stays.
            if found.votes >= votes_needed and all(found.votes > face.votes for face in overlapping):
                faces = [face for face in faces if face not in overlapping] + [found]
        size /= SCAN_SCALE_STEP
    return faces


def _candidates(image: Array, size: float, scan: _Pass, known: list[Box]) -> Iterator[Box]:
    """Yield one box for each place where the cascade fires at `size`, except at places already `known`."""
    visited = list(known)
    for tilt in scan.tilts:
        for box in _scan(image, size, tilt, scan.step):
            if not any(box.is_centred_on(other) for other in visited):
                visited.append(box)
                yield box


def _vote_on(image: Array, box: Box) -> Detection:
    """Glance at a candidate, and take the full vote only if it shows promise."""
    glanced = refine(image, box, glance=True)
    return refine(image, glanced.box) if glanced.votes >= ENOUGH_GLANCE_VOTES else glanced


def _scan(image: Array, size: float, tilt: float, step: int) -> Iterator[Box]:
    """Yield each box of one size and tilt in which the cascade fires."""
    # The image is turned and scaled so that such a face is upright and fills the cascade's window. The
    # margin lets in a face that the border cuts.
    height, width = image.shape
    margin = WINDOW // 2
    columns = round(width * WINDOW / size) + margin
    rows = round(height * WINDOW / size) + margin
    to_view = Box(width / 2, height / 2, size, tilt).transform(WINDOW, columns / 2, rows / 2)
    to_image = cv2.invertAffineTransform(to_view)
    for window in _firing_windows(warp(image, to_view, (columns, rows)), largest=WINDOW + 1, step=step):
        x, y = to_image @ (window.x - HALF_PIXEL, window.y - HALF_PIXEL, 1) + HALF_PIXEL
        yield Box(x, y, size, tilt)


def _firing_windows(image: Array, largest: int, step: int = 1) -> list[Box]:
    """Every window in which the cascade fires, from its own size up to `largest` pixels."""
    hits = _cascade().detect_multi_scale(
        image.astype(np.float32),
        scale_factor=WINDOW_SCALE_STEP,
        step_ratio=step,
        min_size=(WINDOW, WINDOW),
        max_size=(largest, largest),
        min_neighbor_number=0,
        intersection_score_threshold=2,  # No overlap exceeds 1, so no windows are merged.
    )
    return [Box(hit["c"] + hit["width"] / 2, hit["r"] + hit["width"] / 2, hit["width"]) for hit in hits]


@cache
def _cascade() -> Any:
    from skimage.feature import Cascade

    # skimage.data has a function for this path, but it imports a downloader, which takes 60 ms.
    return Cascade(str(resources.files("skimage.data") / "lbpcascade_frontalface_opencv.xml"))
