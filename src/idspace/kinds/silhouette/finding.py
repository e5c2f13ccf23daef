"""Choosing how to find the figures of a recording: as masks, with the networks, or against the background.

Each way is imported where it is used, since masks need neither PyAV nor LiteRT.
"""

from collections.abc import Iterator
from pathlib import Path

from idspace.arrays import Array
from idspace.io.masks import read_masks
from idspace.kinds.silhouette.contents import is_video
from idspace.vision.figures import FrameFigures, find_figures

MASK_RATE = 25  # frames a second, unless the user gives a rate
NETWORK_RATE = (
    16  # frames a second that the networks see, at most; all 25 of `kth` take twice as long, and gain little
)
NETWORK_PIXELS = 3840 * 2160  # the networks see frames of up to this size unreduced


def figures_in(content: Path | Array, rate: float | None, networks: Path | None) -> Iterator[FrameFigures]:
    """Read a recording frame by frame, and find the figures in each.

    Parameters
    ----------
    content : Path or ndarray
        A video, a folder of masks, or a stack of masks in a file or in memory.
    rate : float or None
        The frames a second at which it was filmed, if the user gives that.
    networks : Path or None
        The folder of the networks, if they are to be used.

    Returns
    -------
    iterator of FrameFigures
    """
    if not is_video(content):
        rate = rate or MASK_RATE
        return (_in_mask(mask, index / rate) for index, mask in enumerate(read_masks(content)))

    from idspace.io.mask_video import is_mask_video, read_mask_video
    from idspace.io.video import read_frames

    if is_mask_video(content):
        return (_in_mask(mask, frame.time, frame.reduction) for frame, mask in read_mask_video(content, rate))
    if networks:
        from idspace.vision.following import follow_people

        return follow_people(read_frames(content, rate, NETWORK_RATE, NETWORK_PIXELS), networks)

    from idspace.vision.foreground import segment

    return segment(read_frames(content, rate))


def _in_mask(mask: Array, time: float, reduction: float = 1) -> FrameFigures:
    figures = find_figures(mask, time)
    if figures and figures[0].fills_frame:  # the frame was cut to this one, so the rest is clutter
        figures = figures[:1]
    return FrameFigures(time, [figure.zoomed(reduction) for figure in figures])
