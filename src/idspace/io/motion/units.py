"""Length units, and inferring one from the size of a body."""

import re

import numpy as np

from idspace.arrays import spread_out
from idspace.errors import InputError
from idspace.io.motion.model import Motion

METRES = {"m": 1.0, "dm": 0.1, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048, "cmu": 0.0254 / 0.45}
SPELLINGS = {
    "m": "met(er|re)s?",
    "cm": "centimet(er|re)s?",
    "mm": "millimet(er|re)s?",
    "in": "inch(es)?",
    "ft": "feet|foot",
}


def metres(unit: str | float) -> float:
    """The length of a unit that is given by name or in metres."""
    word = str(unit).lower()
    for name, length in METRES.items():
        if word == name or re.fullmatch(SPELLINGS.get(name, name), word):
            return length
    if re.fullmatch(r"\d*\.?\d+(e-?\d)?", word) and float(word) > 0:
        return float(word)
    raise InputError(f"unknown unit {word[:20]!r}: use {', '.join(METRES)} or a length in metres")


def infer_unit(motion: Motion) -> str:
    """The unit under which the joints span the most plausible length."""
    poses = motion.positions[spread_out(len(motion.positions), 50)]
    spans = np.fmax.reduce(np.fmax.reduce(poses, axis=1) - np.fmin.reduce(poses, axis=1), axis=1)
    spans = spans[spans > 0]
    if not spans.size:
        raise InputError("the joints span no length, so the unit cannot be inferred")
    names = " ".join(motion.joints).lower()
    if re.search("head|neck|shoulder", names) and re.search("foot|ankle|heel|toe", names):
        candidates, typical = list(METRES), 1.6
    else:  # part of a body is of a size that only tells apart units ten times one another
        candidates, typical = ["m", "cm", "mm"], 0.9
    return min(candidates, key=lambda name: abs(np.log(np.median(spans) * METRES[name] / typical)))
