"""Files of marker positions: C3D, TRC and joint tables."""

import re
import warnings
from pathlib import Path

import numpy as np

from idspace.arrays import Array, sample_at
from idspace.errors import InputError
from idspace.io.limits import check_motion_size
from idspace.io.motion.model import Motion
from idspace.io.text import column_key, find_header, number, numbers, parse_table, read_text, split_rows

COORDINATE = re.compile(r"(.+?)[_. ]+([xyz])(?:[_ ]*[(\[](\w+)[)\]])?", re.IGNORECASE)
TIME = re.compile(r"time(?:_*[(\[]?(s|sec|seconds|ms)[)\]]?)?")


def read_c3d(path: Path) -> Motion:
    import c3d

    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about analog channels and descriptions, which are not used
        try:
            reader = c3d.Reader(file)
            frames, count, rate = int(reader.frame_count), int(reader.point_used), float(reader.point_rate)
            check_motion_size(frames, count)
            names = [str(label).strip() for label in reader.point_labels[:count]]
            points = np.array([points for _, points, _ in reader.read_frames()], dtype=float)
            unit = _c3d_words(reader.get("POINT:UNITS"))
            # Model outputs are stored as points, but they are no positions.
            outputs = {
                name
                for group in ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS")
                for name in _c3d_words(reader.get(f"POINT:{group}"))
            }
        except InputError:
            raise
        except Exception as error:  # the library fails in many ways on damaged bytes
            raise InputError(f"not a readable C3D file ({type(error).__name__})") from error
    if points.shape != (frames, len(names), 5):
        raise InputError(f"the header declares {frames} frames of {count} points, and the file holds less")
    keep = [index for index, name in enumerate(names) if name not in outputs]
    positions = np.where(points[..., 3:4] < 0, np.nan, points[..., :3])[:, keep]
    return Motion(_without_zeros(positions), tuple(names[i] for i in keep), rate, "".join(unit) or None)


def _c3d_words(parameter: object) -> list[str]:
    words = np.ravel(getattr(parameter, "string_array", []))
    return [word for word in (str(word).strip(" \0") for word in words) if word]


def read_trc(path: Path) -> Motion:
    text = read_text(path, errors="replace")
    found = find_header(text, lambda cells: "datarate" in cells)
    rows = list(split_rows(text, *found)) if found else []
    if len(rows) < 5 or rows[2][1][0].lower() != "frame#" or not any(rows[2][1][2:]):
        raise InputError("no TRC header with DataRate and Frame#, or no frames under it")
    header = dict(zip(map(str.lower, rows[0][1]), rows[1][1], strict=False))
    names = [name for name in rows[2][1][2:] if name]
    body = rows[3:] if rows[3][1][0] else rows[4:]  # the X1 Y1 Z1 row has no frame number
    width = 2 + 3 * len(names)
    check_motion_size(len(body), len(names))  # NumFrames is often wrong, so the rows are counted
    for line, row in body:
        # Some exporters leave out the empty cells of the last markers.
        if any(row[width:]) or sum(map(bool, row)) % 3 != 2:
            raise InputError(f"line {line} does not hold three values for each of {len(names)} markers")
    values = numbers([(row + [""] * width)[:width] for _, row in body], [line for line, _ in body])
    positions = _without_zeros(values[:, 2:].reshape(len(body), -1, 3))
    positions, share = _evenly_timed(positions, values[:, 0], [line for line, _ in body])
    rate = share * number(header.get("datarate", ""), "DataRate")
    return Motion(positions, tuple(names), rate, header.get("units"))


def is_joint_table_header(cells: list[str]) -> bool:
    return any(map(TIME.fullmatch, cells)) and any(map(COORDINATE.fullmatch, cells))


def read_joint_table(path: Path) -> Motion:
    table = parse_table(read_text(path), is_joint_table_header, "time and NAME_x, NAME_y, NAME_z", full=True)
    columns: dict[str, dict[str, int]] = {}
    names, units = {}, set()
    for index, title in enumerate(table.header):
        if match := COORDINATE.fullmatch(title):
            names[match[1].lower()] = match[1]
            units.add(match[3])
            if columns.setdefault(match[1].lower(), {}).setdefault(match[2].lower(), index) != index:
                raise InputError(f"there are two columns named {title!r}")
    if partial := [names[key] for key, axes in columns.items() if len(axes) < 3]:
        raise InputError(f"{partial[0]} lacks one of its x, y and z columns")
    clocks = [(i, m) for i, title in enumerate(table.header) if (m := TIME.fullmatch(column_key(title)))]
    if len(clocks) != 1 or len(units) != 1:
        raise InputError("the header needs one time column, and coordinates in one unit")
    check_motion_size(len(table.rows), len(columns))
    wanted = [clocks[0][0], *(axes[axis] for axes in columns.values() for axis in "xyz")]
    values = numbers([[row[index] for index in wanted] for row in table.rows], table.lines)
    times = values[:, 0] / (1000 if clocks[0][1][1] == "ms" else 1)
    positions = _without_zeros(values[:, 1:].reshape(len(values), -1, 3))
    positions, rate = _evenly_timed(positions, times, table.lines)
    return Motion(positions, tuple(names.values()), rate, units.pop())


def _evenly_timed(positions: Array, times: Array, lines: list[int]) -> tuple[Array, float]:
    """Positions at a steady rate, and that rate. Skipped frames become a gap."""
    steps = np.diff(times)
    wrong = np.flatnonzero(~((steps > 0) & np.isfinite(steps)))
    if len(times) < 2 or wrong.size:
        raise InputError(
            f"time is missing or does not rise, near line {lines[wrong[0] + 1 if wrong.size else 0]}"
        )
    longest = 1.6 * np.median(steps)
    step = steps[steps <= longest].mean()
    if steps.max() <= longest and np.abs(times - times[0] - step * np.arange(len(times))).max() < step / 2:
        return positions, float(1 / step)  # any unevenness is the rounding of printed times
    count = (times[-1] - times[0]) / step + 1
    check_motion_size(int(min(count, 1e18)), positions.shape[1])
    at = np.interp(times[0] + step * np.arange(round(count)), times, np.arange(len(times)))
    even = sample_at(positions, at)
    even[(steps[np.minimum(at.astype(int), len(steps) - 1)] > 3 * step) & (at % 1 > 1e-6)] = np.nan
    return even, float(1 / step)


def _without_zeros(positions: Array) -> Array:
    """Mark as lost the markers at exactly 0, 0, 0, which is what many trackers write for them."""
    lost = (positions == 0).all(axis=2) | ~np.isfinite(positions).all(axis=2)
    return np.where(lost[..., None], np.nan, positions)
