"""Files to recordings."""

from typing import TYPE_CHECKING

from idspace.lazy import exports, listing

if TYPE_CHECKING:
    from idspace.io.images import read_image
    from idspace.io.motion import Motion, read_motion
    from idspace.io.scores import read_scores, write_scores

__all__ = ["Motion", "read_image", "read_motion", "read_scores", "write_scores"]
__dir__ = listing(__name__)
__getattr__ = exports(
    __name__,
    {
        "Motion": "motion",
        "read_motion": "motion",
        "read_image": "images",
        "read_scores": "scores",
        "write_scores": "scores",
    },
)
