"""Length units, and judging one by the size of the body."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from idspace.arrays import Array, spread_out
from idspace.errors import InputError
from idspace.io.motion.markers import box_sides, is_labelled, subject_of
from idspace.io.motion.model import Motion
from idspace.notes import note

METRES = {"m": 1.0, "dm": 0.1, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048, "cmu": 0.0254 / 0.45}
SPELLINGS = {
    "m": "met(er|re)s?",
    "cm": "centimet(er|re)s?",
    "mm": "millimet(er|re)s?",
    "in": "inch(es)?",
    "ft": "feet|foot",
}
POSES = 50  # frames on which the body is measured

# Sizes in metres. A span is the length of the longest side of the box around the joints.
TYPICAL_BODY_SPAN = 1.6  # an adult, from the head's joint to the feet
TYPICAL_PART_SPAN = 0.9  # a leg
LEAST_BODY_SPAN = 0.4  # under a toddler's, and over a tenth of an adult's
LEAST_PART_SPAN = 0.03  # a cluster of markers on one limb
WIDEST_SPREAD = 1.5  # half of an adult's joints lie within about 0.4 m of their middle

# Common names near the top and the bottom of the body, with the short ones of Vicon's Plug-in Gait.
_TOP = re.compile(r"head|neck|shoulder|acromi|\b[lr](fhd|bhd|sho)\b")
_BOTTOM = re.compile(r"foot|ankle|heel|toe|\b[lr](ank|hee)\b")


def metres(unit: str | float) -> float:
    """The length of a unit that is given by name or in metres."""
    word = str(unit).lower()
    for name, length in METRES.items():
        if word == name or re.fullmatch(SPELLINGS.get(name, name), word):
            return length
    if re.fullmatch(r"\d*\.?\d+(e-?\d+)?", word) and float(word) > 0:
        return float(word)
    raise InputError(f"unknown unit {word[:20]!r}: use {', '.join(METRES)} or a length in metres")


def choose_unit(motion: Motion) -> tuple[str | float, bool]:
    """The file's own unit if it gives a body of plausible size, and otherwise an inferred one.

    Returns
    -------
    unit : str or float
    inferred : bool
    """
    if not motion.unit:
        return infer_unit(motion), True
    try:
        fault = size_fault(motion, metres(motion.unit))
    except InputError:
        fault = "which is no known unit of length"
    if fault is None:
        return motion.unit, False
    inferred = infer_unit(motion)
    note(
        f"the file gives its unit as {str(motion.unit)[:20]!r}, {fault}; "
        f"it was read in {inferred}, which --unit overrides"
    )
    return inferred, True


def infer_unit(motion: Motion) -> str:
    """The unit under which the joints span the most plausible length."""
    span = _span(_poses(motion))
    if span is None:
        raise InputError("the joints span no length, so the unit cannot be inferred: give --unit")
    if _is_whole_body(motion):
        candidates, typical = list(METRES), TYPICAL_BODY_SPAN
    else:  # the size of part of a body only tells apart units that are ten times one another
        candidates, typical = ["m", "cm", "mm"], TYPICAL_PART_SPAN
    return min(candidates, key=lambda name: abs(np.log(span * METRES[name] / typical)))


def size_fault(motion: Motion, scale: float = 1.0) -> str | None:
    """Words that say how the body is of no human size, or None if it is plausible.

    `scale` is the length, in metres, of one unit of the motion's positions.
    """
    poses = _poses(motion)
    span = _span(poses)
    if span is None:
        return None
    least = LEAST_BODY_SPAN if _is_whole_body(motion) else LEAST_PART_SPAN
    too_small = span * scale < least
    # Points of the room widen the span, so only the spread shows that the body itself is too large.
    too_large = span * scale > 2 * WIDEST_SPREAD and _spread(poses) * scale > WIDEST_SPREAD
    if too_small or too_large:
        return f"by which the joints span {span * scale:.3g} m, as no person's do"
    return None


def ends_of_body(joints: Sequence[str]) -> tuple[list[int], list[int]]:
    """The indices of the joints that are named as the head or shoulders are, and as the feet are."""
    top, bottom = (
        [index for index, name in enumerate(joints) if pattern.search(name.lower())]
        for pattern in (_TOP, _BOTTOM)
    )
    return top, bottom


def _is_whole_body(motion: Motion) -> bool:
    return all(ends_of_body(motion.joints))


def _poses(motion: Motion) -> Array:
    """Some frames of one body: of a file of markers, the labelled ones of the subject who has most."""
    poses: Array = motion.positions[spread_out(len(motion.positions), POSES)]
    labelled = [index for index, name in enumerate(motion.joints) if is_labelled(name)]
    if motion.skeleton or not labelled:
        return poses
    subjects = {index: subject_of(motion.joints[index]) for index in labelled}
    ((main, count),) = Counter(subjects.values()).most_common(1)
    if count == 1:  # the colons are part of the names
        return poses
    return poses[:, [index for index in labelled if subjects[index] == main]]


def _span(poses: Array) -> float | None:
    spans = np.fmax.reduce(box_sides(poses), axis=1)
    spans = spans[spans > 0]
    return float(np.median(spans)) if spans.size else None


def _spread(poses: Array) -> float:
    """The median distance of a joint from the middle of its frame."""
    poses = poses[np.isfinite(poses).any(axis=(1, 2))]
    middle = np.nanmedian(poses, axis=1, keepdims=True)
    return float(np.nanmedian(np.abs(poses - middle).max(axis=2)))
