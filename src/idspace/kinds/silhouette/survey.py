"""Going through a recording once: who walks in it, who else is there, and why frames were dropped."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from idspace.kinds.silhouette.gathering import gather
from idspace.kinds.silhouette.passes import FEWEST_FRAMES
from idspace.kinds.silhouette.reasons import Reason
from idspace.kinds.silhouette.walkers import Stay, Walker
from idspace.kinds.silhouette.walks import JudgedTrack, judge
from idspace.networks import HOW_TO_GET
from idspace.vision.figure_tracks import tracks_of
from idspace.vision.figures import FrameFigures

MOST_OTHERS = 100  # who do not walk; only the most prominent are remembered
# Even a good walk has such frames, where it enters and leaves the view, so they count half in a refusal.
USUAL_REASONS = Reason.CUT_OFF, Reason.BRIEF
# What background subtraction is to blame for.
MENDED_BY_NETWORKS = Reason.SHREDDED, Reason.LINGERING, Reason.MERGED

NOBODY = "no moving figure is seen for a whole step"
SCENE_MOVES = "the background does not keep still, as when the camera moves"
USE_NETWORKS = (
    "Without networks, a fixed camera must see the walker cross the view, with no hard shadow. "
    f"A new gallery uses networks if they are in place: {HOW_TO_GET}"
)


class Other(NamedTuple):
    """Someone who is in view, but gives no steps."""

    stay: Stay
    height: float  # pixels


class Survey:
    """What is known of a recording so far.

    Attributes
    ----------
    walkers : list of Walker
        Everyone who gives steps.
    others : list of Other
        Those who do not.
    """

    def __init__(self) -> None:
        self.walkers: list[Walker] = []
        self.others: list[Other] = []
        self._frames = self._moving_scenes = 0
        self._dropped: Counter[Reason] = (
            Counter()
        )  # the squared heights of the figures, so that large ones decide
        self._is_subtracted = False  # whether the figures come from background subtraction

    def tracks(self, frames: Iterable[FrameFigures]) -> Iterator[JudgedTrack]:
        """Take in the `frames`, and yield each track once it is counted."""
        for track in map(judge, tracks_of(self._counted(frames))):
            if track.walks:
                gather(track, self.walkers)
            elif len(track.figures) >= FEWEST_FRAMES:
                self._note_failure(track)
            yield track

    def refusal(self) -> str:
        """Why there are no walkers."""
        if self._moving_scenes > self._frames / 2:
            return f"{SCENE_MOVES}. {USE_NETWORKS}"
        if not self._dropped:
            return NOBODY
        ((reason, _),) = self._dropped.most_common(1)
        needs_networks = self._is_subtracted and reason in MENDED_BY_NETWORKS
        return f"{reason.explanation}. {USE_NETWORKS}" if needs_networks else reason.explanation

    def _counted(self, frames: Iterable[FrameFigures]) -> Iterator[FrameFigures]:
        for frame in frames:
            self._frames += 1
            self._moving_scenes += frame.scene_moves
            yield frame

    def _note_failure(self, track: JudgedTrack) -> None:
        first, last = track.figures[0], track.figures[-1]
        self._is_subtracted = first.is_subtracted
        height = float(np.median([figure.height for figure in track.figures]))
        reasons = Counter(track.dropped.values())
        for reason, frames in reasons.items():
            self._dropped[reason] += round(frames * height**2 / (2 if reason in USUAL_REASONS else 1))

        # What background subtraction finds at an edge, or in pieces, is as often a door as a person.
        ((main_reason, _),) = reasons.most_common(1)
        if not (self._is_subtracted and main_reason in (Reason.SHREDDED, Reason.CUT_OFF)):
            self.others.append(Other(Stay(first.time, last.time), height))
            self.others.sort(key=lambda other: other.height * (other.stay.start - other.stay.end))
            del self.others[MOST_OTHERS:]
