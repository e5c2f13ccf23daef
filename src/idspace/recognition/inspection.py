"""What idspace makes of recordings, with no gallery."""

from contextlib import suppress
from typing import Any

from idspace.errors import InputError
from idspace.features.motion.samples import prepare
from idspace.features.options import ReadOptions
from idspace.io.motion import read_motion
from idspace.io.sources import Recording, Source, find_recordings, infer_kind
from idspace.recognition.kinds import check_kind, read_all


def inspect(*sources: Source, kind: str | None = None, **options: Any) -> list[dict[str, Any]]:
    """Each `recording`, its number of `samples` and any `error`; for motion, also how it was read."""
    kind, how = check_kind(kind or infer_kind(sources)), ReadOptions(**options)
    return [
        {"recording": str(reading.recording.path), "samples": reading.size, "error": reading.error}
        | (_motion_details(reading.recording, how) if kind == "motion" else {})
        for reading in read_all(find_recordings(sources, kind), kind, how)
    ]


def _motion_details(recording: Recording, options: ReadOptions) -> dict[str, Any]:
    details: dict[str, Any] = {}
    with suppress(InputError):  # the cause is already in the result
        motion = read_motion(recording.path, options.unit, options.rate)
        unit = motion.unit if isinstance(motion.unit, str) else f"{motion.unit:.4g} m"
        details |= {
            "frames": len(motion.positions),
            "rate": round(motion.rate, 2),
            "unit": unit,
            "unit_inferred": motion.unit_inferred,
        }
        walk = prepare(motion, options, tracked=0.9)
        details |= {"up": walk.up, "joints": [motion.joints[index] for index in walk.joints.values()]}
    return details
