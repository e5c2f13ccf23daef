"""Finding people with the pose networks: from the video of any camera to their figures in each frame.

The landmark network follows each person from frame to frame. The detector only looks for newcomers.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from idspace.arrays import Array
from idspace.io.video import Frame
from idspace.vision.clothes import dressed
from idspace.vision.figures import Figure, FrameFigures, find_figures
from idspace.vision.geometry import Box
from idspace.vision.lookout import Lookout
from idspace.vision.pose_networks import CROP_SIDE, Pose, detect_people, pose_in

MOST_AT_ONCE = 8  # people who are followed; the largest are kept
SMALLEST_CROP = 56  # pixels; a person who fills it is about 36 tall, and has no outline to speak of
LARGEST_CROP = 2.5  # times the frame's height; most of such a person is out of view
SAME_PERSON = 0.07  # two crops are of one person if their centres are nearer than this share of a side
SEARCH_EVERY = 5  # frames, while someone is followed
PATIENCE = 3  # frames for which a person who is lost is sought where they were going

HISTOGRAM_ROWS, HISTOGRAM_BINS = 48, 16
LEAST_OVERLAP = 0.75  # of the histograms of two frames of one shot


class _Followed(NamedTuple):
    """Where a person is expected in the next frame."""

    crop: Box
    step: float = 0  # pixels to the right, from one frame to the next
    misses: int = 0  # frames since they were last seen


def follow_people(frames: Iterable[Frame], folder: Path) -> Iterator[FrameFigures]:
    """Find everyone in each frame of a video.

    Parameters
    ----------
    frames : iterable of Frame
        The frames, at their full size.
    folder : Path
        Where the networks are.

    Yields
    ------
    FrameFigures
        For each frame.
    """
    followed: list[_Followed] = []
    for index, frame in enumerate(frames):
        histogram = _histogram(frame)
        if index == 0:
            before, histogram_before = frame, histogram
            lookout = Lookout(frame.luma.shape)
        poses, followed = _follow(frame, followed, folder)

        crops = []
        if index == 0:
            crops = [crop for tile in lookout.large_tiles for crop in detect_people(frame, tile, folder)]
        elif not poses or index % SEARCH_EVERY == 0:
            crops = _search(lookout, before, frame, poses, folder)
        for pose in _newcomers(frame, crops, poses, folder):
            poses.append(pose)
            followed.append(_Followed(pose.next_crop))
        if len(followed) > MOST_AT_ONCE:
            followed = sorted(followed, key=lambda each: -each.crop.size)[:MOST_AT_ONCE]

        figures = (_figure_of(pose, frame) for pose in poses)
        in_recording = [figure.zoomed(frame.reduction) for figure in figures if figure]
        yield FrameFigures(frame.time, in_recording, follows_cut=_is_cut(histogram_before, histogram))
        before, histogram_before = frame, histogram


def _histogram(frame: Frame) -> Array:
    """That of the brightness, on a coarse grid of pixels."""
    stride = max(1, len(frame.luma) // HISTOGRAM_ROWS)
    bins = frame.luma[::stride, ::stride].ravel() // (256 // HISTOGRAM_BINS)
    return np.bincount(bins, minlength=HISTOGRAM_BINS)


def _is_cut(before: Array, after: Array) -> bool:
    """Histograms of brightness are compared, since a camera that pans hardly changes those."""
    return bool(np.minimum(before, after).sum() < LEAST_OVERLAP * before.sum())


def _follow(frame: Frame, followed: list[_Followed], folder: Path) -> tuple[list[Pose], list[_Followed]]:
    """The poses of those `followed` in this frame, and where to seek them in the next."""
    poses: list[Pose] = []
    still_followed = []
    for crop, step, misses in followed:
        pose = pose_in(frame, crop, folder) if _is_worth_a_look(crop, frame) else None
        if pose is None:
            if misses < PATIENCE:
                still_followed.append(_Followed(crop._replace(x=crop.x + step), step, misses + 1))
        elif not _is_among(pose.next_crop, poses):
            poses.append(pose)
            seen = pose.next_crop
            step += (seen.x - crop.x) / 2
            still_followed.append(_Followed(seen._replace(x=seen.x + step), step))
    return poses, still_followed


def _search(lookout: Lookout, before: Frame, frame: Frame, known: list[Pose], folder: Path) -> list[Box]:
    """Rough crops of people in the one square that is searched in this frame."""
    window, moves = lookout.next_window(before.luma, frame.luma, [pose.next_crop for pose in known])
    crops = detect_people(frame, window, folder)
    # The detector looks for a face, and may miss someone who is seen from behind. Beside a known person,
    # though, what moves is mostly their shadow or reflection.
    return [window] if moves and not crops and not known else crops


def _newcomers(frame: Frame, crops: list[Box], known: list[Pose], folder: Path) -> list[Pose]:
    """The poses of people in the rough `crops` who are not yet `known`."""
    found: list[Pose] = []
    for crop in crops:
        present = known + found
        is_full = sum(pose.crop.size > crop.size for pose in present) >= MOST_AT_ONCE
        # The outline is good only in a crop that fits, which the first look gives.
        rough = None if is_full else _pose_of_newcomer(frame, crop, present, folder)
        pose = rough and _pose_of_newcomer(frame, rough.next_crop, present, folder)
        if pose and pose.fits and not _is_among(pose.next_crop, present):
            found.append(pose)
    return found


def _pose_of_newcomer(frame: Frame, crop: Box, known: list[Pose], folder: Path) -> Pose | None:
    is_wanted = _is_worth_a_look(crop, frame) and not _is_among(crop, known)
    return pose_in(frame, crop, folder) if is_wanted else None


def _is_worth_a_look(crop: Box, frame: Frame) -> bool:
    height, width = frame.luma.shape
    return 0 <= crop.x <= width and SMALLEST_CROP <= crop.size <= LARGEST_CROP * height


def _is_among(crop: Box, poses: list[Pose]) -> bool:
    """Whether the hips at the centre of `crop` are on one of the people in `poses`."""
    return any(
        crop.is_centred_on(pose.next_crop, SAME_PERSON) or pose.covers(crop.x, crop.y) for pose in poses
    )


def _figure_of(pose: Pose, frame: Frame) -> Figure | None:
    """The figure is found at the scale of the network's mask, which is finer than a small frame's."""
    zoom = CROP_SIDE / pose.crop.size
    height, width = (round(zoom * side) for side in frame.luma.shape)
    top, left = (round(zoom * centre - CROP_SIDE / 2) for centre in (pose.crop.y, pose.crop.x))
    in_frame = pose.mask[max(0, -top) : max(0, height - top), max(0, -left) : max(0, width - left)]
    figures = find_figures(
        np.ascontiguousarray(in_frame), frame.time, (max(0, top), max(0, left)), (height, width)
    )
    if not figures:
        return None
    return dressed(figures[0].zoomed(1 / zoom)._replace(fills_frame=False, heading=pose.heading), frame)
