"""Small inputs that tests write for themselves."""

import sys
from pathlib import Path

import numpy as np

from idspace.demo.walkers import NAMES, simulate
from idspace.io import Motion, read_motion
from idspace.io.recordings import Recording
from idspace.kinds import get_kind
from idspace.kinds.observing import prepared
from idspace.kinds.options import ReadOptions
from idspace.notes import collecting_notes

PEOPLE = {"ana": 0, "ben": 1, "cyd": 2, "dev": 3, "eli": 4, "fay": 5}
IDSPACE = [sys.executable, "-m", "idspace"]

ASF = """:units
  length 0.45
  angle deg
:root
  order TX TY TZ RX RY RZ
  axis XYZ
:bonedata
  begin
    name thigh
    direction 0 -1 0
    length 7
    axis 0 0 20 XYZ
    dof rx ry rz
  end
  begin
    name shin
    direction 0 -0.6 0.8
    length 5
    axis 10 -30 20 XYZ
    dof rx
  end
:hierarchy
  begin
    root thigh
    thigh shin
  end
"""
AMC = ":FULLY-SPECIFIED\n:DEGREES\n" + "".join(
    f"{n}\nroot 1 17.5 {n} 5 10 15\nthigh 20 -{n} 8\nshin 3{n}\n" for n in (1, 2, 3)
)


def write_walks(folder, people, takes, seconds=3.5):
    for name, person in people.items():
        for take in takes:
            simulate(person, take, seconds, rate=40).write_bvh(folder / name / f"{take}.bvh")
    return folder


def markers(person=0, take=0, seconds=4, rate=50, **options):
    """A walk's joint positions in metres, by name."""
    return dict(
        zip(
            NAMES,
            simulate(person, take, seconds, rate, **options).positions().swapaxes(0, 1) / 100,
            strict=True,
        )
    )


def stacked(points):
    """Positions by name as one array: (frames, joints, 3)."""
    return np.stack(list(points.values()), axis=1)


def read_with_notes(path, **options):
    with collecting_notes() as notes:
        return read_motion(path, **options), notes


def motion_of(points, rate=50):
    return Motion(np.stack(list(points.values()), axis=1), tuple(points), rate)


def _cells(row):
    return ["" if np.isnan(value) else f"{value:.5f}" for value in row]


def write_table(path, points, rate=50):
    values = np.hstack(list(points.values()))
    lines = [["time", *(f"{name}_{axis}" for name in points for axis in "xyz")]]
    lines += [_cells([frame / rate, *row]) for frame, row in enumerate(values)]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(",".join(line) + "\n" for line in lines))
    return path


def write_trc(path, points, rate=50):
    values = 1000 * np.hstack(list(points.values()))
    lines = [
        ["PathFileType", "4", "(X/Y/Z)", "walk.trc"],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
        [str(rate), str(rate), str(len(values)), str(len(points)), "mm"],
        ["Frame#", "Time", *(f"{name}\t\t" for name in points)],
        ["", "", *(f"{axis}{n + 1}" for n in range(len(points)) for axis in "XYZ")],
        *([str(frame + 1), *_cells([frame / rate, *row])] for frame, row in enumerate(values)),
    ]
    path.write_text("".join("\t".join(line) + "\n" for line in lines))
    return path


def write_c3d(path, points, rate=50):
    import c3d

    writer = c3d.Writer(point_rate=rate, point_units="mm")
    for frame in 1000 * np.stack(list(points.values()), axis=1):
        residual = -1.0 * np.isnan(frame[:, :1])
        writer.add_frames(
            [(np.hstack([np.nan_to_num(frame), residual, 0 * residual]).astype(np.float32), np.empty((0, 0)))]
        )
    writer.set_point_labels(list(points))
    with path.open("wb") as file:
        writer.write(file)
    return path


def filmed_from(person, take, view=0):
    """A walk's masks, foreshortened as they are from `view` degrees off the side."""
    import cv2

    from idspace.demo.video import walker_masks

    size = round(160 * np.cos(np.radians(view))), 120
    masks = walker_masks(person, take, (160, 120), 1)
    return np.array([cv2.resize(mask, size, interpolation=cv2.INTER_NEAREST) for mask in masks])


def strangers_faces():
    """Eight people's tiny face crops, from scikit-image's own samples."""
    from skimage import data

    return {f"other{index}": np.uint8(255 * crop) for index, crop in enumerate(data.lfw_subset()[:8])}


def whose(result):
    """The person that a probe's folder is named for."""
    return Path(result.recording).parent.name


def distances(points):
    from scipy.spatial.distance import pdist

    return pdist(points)


def walkers_in(content, **options):
    """Everyone who walks in a video or in masks, found with the networks if the test has them in place."""
    recording = Recording(content)
    kind = prepared(get_kind("silhouette").with_networks_in_place(), [recording])
    return list(kind.observe(recording, ReadOptions(**options)))
