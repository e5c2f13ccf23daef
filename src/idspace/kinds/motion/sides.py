"""The left and right of a body, as far as the names of its joints tell them."""

import re
from functools import lru_cache

import numpy as np

from idspace.arrays import Array

# Each is a mark of the left side in a joint's key, with what the right side has in its place.
SIDE_MARKS = (re.compile("left"), "right"), (re.compile("^l"), "r"), (re.compile("l$"), "r")


@lru_cache(maxsize=16)
def mirror_pairs(keys: tuple[str, ...]) -> Array:
    """Pair the joints whose keys differ only in their side.

    Parameters
    ----------
    keys : tuple of str
        As `joint_key` gives them.

    Returns
    -------
    ndarray of int, of shape (pairs, 2)
        The index of each left joint, and that of the right one.

    Examples
    --------
    >>> mirror_pairs(("head", "kneeleft", "kneeright", "lank", "rank")).tolist()
    [[1, 2], [3, 4]]
    """
    index_of = {key: index for index, key in enumerate(keys)}
    pairs = []
    for key, index in index_of.items():
        twins = (left.sub(right, key, count=1) for left, right in SIDE_MARKS if left.search(key))
        pairs += [(index, index_of[twin]) for twin in twins if twin in index_of][:1]
    return np.array(pairs, int).reshape(-1, 2)
