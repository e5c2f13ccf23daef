"""The connected components of a mask, and joining those that belong to one body."""

from typing import NamedTuple

import cv2
import numpy as np

from idspace.arrays import Array

MOST_BLOBS = 30  # only the largest are looked at, so that a noisy mask takes no longer
SMALLEST_PART = 0.02  # of the area of a body's largest blob; anything smaller is a speck

# These are shares of the height that the body would have if the part were joined to it.
WIDEST_VERTICAL_GAP = 0.15
LONGEST_LIMB = 0.45  # a taller blob beside the body may be another person
WIDEST_GAP_TO_LEG = 0.2  # sideways, to a blob that starts below the body's middle
WIDEST_GAP_TO_ARM = 0.05  # sideways, to any other


class Blob(NamedTuple):
    """One or more connected components of a mask.

    Attributes
    ----------
    labels : tuple of int
        Their numbers in the image of labels.
    left, top, right, bottom : int
        Their bounding box in pixels. The right and the bottom lie just outside it.
    area : int
        Their number of pixels.
    """

    labels: tuple[int, ...]
    left: int
    top: int
    right: int
    bottom: int
    area: int

    @property
    def height(self) -> int:
        """The height of the bounding box, in pixels."""
        return self.bottom - self.top


def is_one_blob(mask: Array) -> bool:
    """Tell whether a mask has exactly one connected component.

    Parameters
    ----------
    mask : ndarray of shape (height, width)
        A uint8 mask.

    Returns
    -------
    bool
    """
    labels_with_background, _ = cv2.connectedComponents(mask)
    return labels_with_background == 2


def find_blobs(mask: Array) -> tuple[Array, list[Blob]]:
    """Find the largest connected components of a mask.

    Parameters
    ----------
    mask : ndarray of shape (height, width)
        A uint8 mask.

    Returns
    -------
    labels : ndarray of shape (height, width)
        The number of each pixel's component. The background is 0.
    blobs : list of Blob
        At most `MOST_BLOBS` of the components, the largest first.
    """
    count, labels, statistics, _ = cv2.connectedComponentsWithStats(mask)
    rows = statistics.tolist()
    by_area = sorted(range(1, count), key=lambda label: -rows[label][cv2.CC_STAT_AREA])
    blobs = []
    for label in by_area[:MOST_BLOBS]:
        left, top, width, height, area = rows[label]
        blobs.append(Blob((label,), left, top, left + width, top + height, area))
    return labels, blobs


def mask_of(blob: Blob, labels: Array) -> Array:
    """Draw a blob by itself.

    Parameters
    ----------
    blob : Blob
        What to draw.
    labels : ndarray of shape (height, width)
        The image of labels that `find_blobs` gave.

    Returns
    -------
    ndarray
        The blob within its bounding box, as uint8 that is 0 or 255.
    """
    # The table's last entry stays 0, and stands for every higher label too.
    value_of_label = np.zeros(max(blob.labels) + 2, np.uint8)
    for label in blob.labels:
        value_of_label[label] = 255
    return np.asarray(
        value_of_label.take(labels[blob.top : blob.bottom, blob.left : blob.right], mode="clip")
    )


def gather_body(blobs: list[Blob]) -> tuple[Blob, list[Blob]]:
    """Join to the largest blob the parts that segmentation has broken off it.

    Parameters
    ----------
    blobs : list of Blob
        At least one, the largest first.

    Returns
    -------
    body : Blob
        The largest blob with its parts.
    others : list of Blob
        The rest, without specks, the largest first.
    """
    body = blobs[0]
    if len(blobs) == 1:
        return body, []
    others = [blob for blob in blobs[1:] if blob.area >= SMALLEST_PART * body.area]
    # There are two rounds, since a head may come within reach only once the chest is joined.
    for _ in range(2):
        candidates, others = others, []
        for blob in candidates:
            if _is_part_of(body, blob):
                body = _joined(body, blob)
            else:
                others.append(blob)
    return body, others


def _is_part_of(body: Blob, part: Blob) -> bool:
    joint_height = max(body.bottom, part.bottom) - min(body.top, part.top)
    # A gap is negative where the two boxes overlap.
    vertical_gap = max(part.top - body.bottom, body.top - part.bottom)
    sideways_gap = max(part.left - body.right, body.left - part.right)
    if vertical_gap >= WIDEST_VERTICAL_GAP * joint_height:
        return False
    if sideways_gap <= 0:
        return True
    starts_low = part.top > (body.top + body.bottom) / 2
    widest_gap = WIDEST_GAP_TO_LEG if starts_low else WIDEST_GAP_TO_ARM
    return part.height < LONGEST_LIMB * joint_height and sideways_gap < widest_gap * joint_height


def _joined(first: Blob, second: Blob) -> Blob:
    return Blob(
        labels=first.labels + second.labels,
        left=min(first.left, second.left),
        top=min(first.top, second.top),
        right=max(first.right, second.right),
        bottom=max(first.bottom, second.bottom),
        area=first.area + second.area,
    )
