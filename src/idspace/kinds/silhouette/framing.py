"""Telling a tightly framed walker from one who is cut off, by the outline at the edge of the frame."""

import numpy as np

from idspace.arrays import Array
from idspace.kinds.silhouette.period import USUAL_STEP
from idspace.kinds.silhouette.smoothing import running_median
from idspace.vision.figures import Figure

HEADS_TALL = 8  # an adult's height, in heads

# These widths are shares of the visible height, chosen on CASIA A and B masks with rows cut away.
# The head is 0.09-0.13 wide. Once it is cut off, what takes its place is about 0.2 wide.
WIDEST_HEAD = 0.15
# The last row is 0.04-0.14 wide at the soles, about 0.18 at the ankles and about 0.25 at the knees.
WIDEST_SOLES = 0.19
# The flare is the width of the last row over that of the ankles. Soles that are wider than WIDEST_SOLES still
# stand out from the ankles, whereas a leg that is cut off gives 0.9-1.2.
LEAST_FLARE = 1.3


def wholly_in_view(track: list[Figure]) -> Array:
    """Tell which figures lack no part of the body.

    One that touches a side of the frame may. One that touches the top or the bottom is whole if it ends in a
    head, or in feet, there.

    Parameters
    ----------
    track : list of Figure
        One walker's figures, in order of time.

    Returns
    -------
    ndarray of bool, of shape (figures,)
    """
    whole = np.array([not figure.cut_off for figure in track])
    between_sides = np.flatnonzero([not figure.at_side for figure in track])
    if len(between_sides) > 1 and not whole[between_sides].all():
        whole[between_sides] = _has_head_and_feet([track[index] for index in between_sides])
    return whole


def _has_head_and_feet(track: list[Figure]) -> list[bool]:
    # Judge by a whole gait cycle around each frame, since in one frame a flat sole is as wide as two shins.
    frame_interval = np.median(np.diff([figure.time for figure in track]))
    reach = min(round(USUAL_STEP / frame_interval), len(track))

    head_widths, sole_widths, flares = np.array([_end_shapes(figure) for figure in track]).T
    has_head = running_median(head_widths, reach) <= WIDEST_HEAD
    has_narrow_soles = running_median(sole_widths, reach) <= WIDEST_SOLES
    has_flared_soles = running_median(flares, reach) >= LEAST_FLARE
    has_feet = has_narrow_soles | has_flared_soles
    return [
        (head or not figure.at_top) and (feet or not figure.at_bottom)
        for figure, head, feet in zip(track, has_head, has_feet, strict=True)
    ]


def _end_shapes(figure: Figure) -> tuple[float, float, float]:
    """Three ratios: head width to height, sole width to height, and sole width to ankle width."""
    rows = len(figure.shape)
    head_rows = rows // HEADS_TALL
    widths = figure.shape.sum(axis=1) / 255
    head = widths[:head_rows].mean()
    soles = widths[-1]
    ankles = widths[-head_rows : -head_rows // 2].mean()  # from one head to half a head above the ground
    return head / rows, soles / rows, soles / max(ankles, 1)
