"""Writing a simulated walk as a Biovision Hierarchy (BVH) file."""

from pathlib import Path

import numpy as np

from idspace.arrays import Array
from idspace.demo.skeleton import NAMES, PARENTS, ROOT

ROTATION_CHANNELS = "Yrotation Xrotation Zrotation"
# BVH closes each chain of joints with an End Site. These are their offsets, in centimetres.
TOP_OF_HEAD = "0 9 0"
TIP_OF_LIMB = "0 -1 5"


def write_bvh(path: Path, offsets: Array, root_path: Array, angles: Array, rate: float) -> None:
    """Write a motion of the simulated skeleton.

    Parameters
    ----------
    path : Path
        The file to write. Its folder is made if need be.
    offsets : ndarray of shape (joints, 3)
        Each joint's offset from its parent, in centimetres.
    root_path : ndarray of shape (frames, 3)
        The position of the hips, in centimetres.
    angles : ndarray of shape (frames, joints, 3)
        In degrees about Y, X and Z.
    rate : float
        Frames a second.
    """
    frame_count = len(root_path)
    header = [
        "HIERARCHY",
        *_hierarchy_lines(ROOT, offsets),
        "MOTION",
        f"Frames: {frame_count}",
        f"Frame Time: {1 / rate:.7f}",
    ]
    # A frame gives the joints' angles in the order in which the hierarchy lists the joints.
    rotation_columns = angles[:, _depth_first(ROOT)].reshape(frame_count, -1)
    frames = np.hstack([root_path, rotation_columns])
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, frames, fmt="%.3f", header="\n".join(header), comments="")


def _children(joint: int) -> list[int]:
    return [child for child, parent in enumerate(PARENTS) if parent == joint]


def _depth_first(joint: int) -> list[int]:
    """A joint and all its descendants, each followed at once by its own."""
    order = [joint]
    for child in _children(joint):
        order += _depth_first(child)
    return order


def _hierarchy_lines(joint: int, offsets: Array) -> list[str]:
    """The lines that describe a joint and all its descendants."""
    if joint == ROOT:
        keyword, channels = "ROOT", f"6 Xposition Yposition Zposition {ROTATION_CHANNELS}"
    else:
        keyword, channels = "JOINT", f"3 {ROTATION_CHANNELS}"
    x, y, z = offsets[joint]
    lines = [f"OFFSET {x:.3f} {y:.3f} {z:.3f}", f"CHANNELS {channels}"]

    children = _children(joint)
    for child in children:
        lines += _hierarchy_lines(child, offsets)
    if not children:
        end_offset = TOP_OF_HEAD if NAMES[joint] == "Head" else TIP_OF_LIMB
        lines += _braced("End Site", [f"OFFSET {end_offset}"])
    return _braced(f"{keyword} {NAMES[joint]}", lines)


def _braced(title: str, lines: list[str]) -> list[str]:
    return [title, "{", *(f"  {line}" for line in lines), "}"]
