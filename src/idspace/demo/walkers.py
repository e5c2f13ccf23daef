"""Simulated walkers. They show how the product works, and say nothing about its accuracy."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from idspace.arrays import Array
from idspace.io.motion.model import Motion, euler_rotation, forward_kinematics

# Name, parent, offset in centimetres (X left, Y up, Z forward), and the swing about X in degrees:
# its mean, and the size and phase of its first two harmonics.
TRUNK = [
    ("Hips", "", (0, 0, 0), (3, 0, 0, 1, 0)),
    ("Spine", "Hips", (0, 22, 0), (1, 0, 0, 1, 1)),
    ("Neck", "Spine", (0, 30, 0), (4, 0, 0, 1, 2)),
    ("Head", "Neck", (0, 16, 1), (0, 0, 0, 1, 0)),
]
LEFT = [
    ("UpLeg", "Hips", (9, -4, 0), (-12, -23, 0, 3, 0)),
    ("Leg", "UpLeg", (0, -43, 0), (23, 20, 4.9, 15, 2.6)),
    ("Foot", "Leg", (0, -42, 0), (-4, 5, 4, 7, 1.9)),
    ("ToeBase", "Foot", (0, -6, 15), (0, 0, 0, 0, 0)),
    ("Arm", "Spine", (18, 24, 0), (2, 17, 0, 2, 0)),
    ("ForeArm", "Arm", (1, -29, 0), (-24, 11, 0.3, 3, 0)),
    ("Hand", "ForeArm", (0, -26, 0), (0, 4, 0, 1, 0)),
]


def _body() -> list[tuple[str, str, Array, Array]]:
    joints = [(name, parent, np.array(offset), np.array(swing)) for name, parent, offset, swing in TRUNK]
    for side, sign in (("Left", 1), ("Right", -1)):  # the right side is half a cycle behind
        for name, parent, offset, swing in LEFT:
            above = parent if parent in ("Hips", "Spine") else side + parent
            joints.append(
                (
                    side + name,
                    above,
                    np.multiply(offset, (sign, 1, 1)),
                    np.multiply(swing, (1, sign, 1, 1, 1)),
                )
            )
    return joints


NAMES = [name for name, *_ in _body()]
PARENTS = np.array([NAMES.index(parent) if parent else -1 for _, parent, *_ in _body()])


@dataclass(frozen=True)
class Walk:
    offsets: Array  # (joints, 3), centimetres
    angles: Array  # (frames, joints, 3), degrees about Y, X and Z
    path: Array  # (frames, 3), of the hips
    rate: float
    girth: float

    def positions(self) -> Array:
        """(frames, joints, 3), centimetres."""
        rotations = np.array(
            [euler_rotation([1, 0, 2], joint) for joint in np.radians(self.angles).transpose(1, 2, 0)]
        )
        translations = np.repeat(self.offsets[:, :, None], len(self.path), axis=2)
        translations[0] = self.path.T
        return forward_kinematics(PARENTS, rotations, translations)[0]

    def motion(self) -> Motion:
        """The walk as a recording in memory."""
        return Motion(self.positions() / 100, tuple(NAMES), self.rate)

    def write_bvh(self, path: Path) -> None:
        order: list[int] = []

        def joint(index: int) -> list[str]:
            order.append(index)
            channels = "3" if index else "6 Xposition Yposition Zposition"
            inner = [
                "OFFSET {:.3f} {:.3f} {:.3f}".format(*self.offsets[index]),
                f"CHANNELS {channels} Yrotation Xrotation Zrotation",
            ]
            children = [line for child in np.flatnonzero(index == PARENTS) for line in joint(int(child))]
            inner += children or [
                "End Site",
                "{",
                "  OFFSET 0 {} {}".format(*((9, 0) if NAMES[index] == "Head" else (-1, 5))),
                "}",
            ]
            return [
                f"{'JOINT' if index else 'ROOT'} {NAMES[index]}",
                "{",
                *(f"  {line}" for line in inner),
                "}",
            ]

        header = [
            "HIERARCHY",
            *joint(0),
            "MOTION",
            f"Frames: {len(self.path)}",
            f"Frame Time: {1 / self.rate:.7f}",
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(
            path,
            np.hstack([self.path, self.angles[:, order].reshape(len(self.path), -1)]),
            "%.3f",
            header="\n".join(header),
            comments="",
        )


def simulate(
    person: int, take: int, seconds: float = 4, rate: float = 60, heading: float | None = None
) -> Walk:
    """A walk with `person`'s build and habits, and `take`'s pace, start and small differences."""
    own, today = np.random.default_rng([1, person]), np.random.default_rng([2, person, take])

    def habit(spread: float, *shape: int) -> Array:
        return spread * (own.normal(size=shape) + 0.25 * today.normal(size=shape))

    _, _, rest, swing = map(np.array, zip(*_body(), strict=True))
    lengths = 1 + 0.04 * own.normal(size=len(TRUNK) + len(LEFT))
    offsets = rest * np.append(lengths, lengths[len(TRUNK) :])[:, None] * own.normal(1, 0.05)
    period, times = 1.1 + habit(0.06), np.arange(round(seconds * rate)) / rate
    phase = 2 * np.pi * (times / period + today.random())[:, None]
    angles = habit(2, len(NAMES), 3) + np.random.default_rng(take).normal(
        0, 0.05, (len(times), len(NAMES), 3)
    )
    for harmonic in (1, 2, 3):
        angles += habit(1.2 / harmonic, len(NAMES), 3) * np.cos(
            harmonic * phase[:, None] + own.uniform(0, 7, (len(NAMES), 3))
        )
    angles[..., 1] += swing[:, 0]
    for harmonic, size, shift in ((1, swing[:, 1], swing[:, 2]), (2, swing[:, 3], swing[:, 4])):
        angles[..., 1] += (
            size * (1 + habit(0.1, len(NAMES))) * np.cos(harmonic * phase - shift + habit(0.1, len(NAMES)))
        )
    heading = today.uniform(0, 360) if heading is None else heading
    angles[:, 0, 0] += heading
    leg = -offsets[[NAMES.index(f"Left{name}") for name in ("UpLeg", "Leg", "Foot", "ToeBase")], 1].sum()
    ahead = 1.4 * leg * times / period
    height = leg - 2 - (1.8 + habit(0.3)) * np.cos(2 * phase[:, 0])
    path = np.column_stack([ahead * np.sin(np.radians(heading)), height, ahead * np.cos(np.radians(heading))])
    return Walk(offsets, angles, path, rate, own.uniform(0.8, 1.25))
