"""Motion capture files to joint positions in metres."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from idspace.arrays import Array, runs
from idspace.errors import InputError, reading
from idspace.io.motion.amc import read_amc
from idspace.io.motion.bvh import read_bvh
from idspace.io.motion.markers import read_c3d, read_joint_table, read_trc
from idspace.io.motion.model import Motion, Skeleton
from idspace.io.motion.units import infer_unit, metres

__all__ = ["READERS", "Motion", "Skeleton", "read_motion"]

READERS: dict[str, Callable[[Path], Motion]] = {
    ".amc": read_amc,
    ".bvh": read_bvh,
    ".c3d": read_c3d,
    ".trc": read_trc,
    ".csv": read_joint_table,
    ".tsv": read_joint_table,
}
LONGEST_GAP = 0.2  # seconds
FARTHEST = 1e6  # metres from the origin


def read_motion(
    path: str | PathLike[str], unit: str | float | None = None, rate: float | None = None
) -> Motion:
    """Read a motion file of any format, and fill short gaps. `unit` and `rate` override the file's."""
    path = Path(path)
    with reading(path), np.errstate(over="ignore", invalid="ignore"):
        if path.suffix.lower() not in READERS:
            raise InputError(f"not a motion file: its name must end in {', '.join(READERS)}")
        motion = READERS[path.suffix.lower()](path)
        motion = replace(motion, rate=rate or motion.rate)
        if not 1 <= motion.rate <= 10_000:
            raise InputError(f"{motion.rate:.3g} frames a second is no plausible rate; is time in seconds?")
        if not np.isfinite(motion.positions).any():
            raise InputError("no joint is tracked in any frame")
        declared = unit or motion.unit
        unit = declared or infer_unit(motion)
        motion = replace(motion.scaled(metres(unit)), unit=unit, unit_inferred=not declared)
        if np.fmax.reduce(np.abs(motion.positions), axis=None) > FARTHEST:
            raise InputError("a position is over 1,000 km from the origin")
        _fill_gaps(motion.positions, round(LONGEST_GAP * motion.rate))
        return motion


def _fill_gaps(positions: Array, longest: int) -> None:
    """Bridge, in place, each gap of at most `longest` frames that has tracked frames on both sides."""
    lost = np.isnan(positions[..., 0])
    for joint in np.flatnonzero(lost.any(axis=0) & ~lost.all(axis=0)):
        from scipy.interpolate import Akima1DInterpolator

        gaps = [g for g in runs(lost[:, joint]) if g.start > 0 and g.stop < len(lost)]
        missing = [frame for g in gaps if g.stop - g.start <= longest for frame in range(g.start, g.stop)]
        if missing:
            tracked = np.flatnonzero(~lost[:, joint])
            positions[missing, joint] = Akima1DInterpolator(tracked, positions[tracked, joint])(missing)
