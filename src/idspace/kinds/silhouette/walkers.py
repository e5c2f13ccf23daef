"""A walker: all that a recording shows of one person who walks in it."""

from typing import NamedTuple

import numpy as np

from idspace.arrays import Array
from idspace.kinds.silhouette.steps import KeptCycles
from idspace.kinds.silhouette.walks import JudgedTrack
from idspace.vision.trails import thinned


class Stay(NamedTuple):
    """When someone is in view, in seconds."""

    start: float
    end: float

    def shared_with(self, other: Stay) -> float:
        """The seconds that the two have in common. It is negative if they have none."""
        return min(self.end, other.end) - max(self.start, other.start)


class Walker:
    """One person's tracks in a recording.

    Parameters
    ----------
    track : JudgedTrack
        One of their tracks, which has walks.

    Attributes
    ----------
    tracks : set of int
        The numbers of their tracks.
    stays : list of Stay
        When each track lasts.
    cycles : KeptCycles
        Their gait cycles.
    seconds : float
        For how long they walk.
    walking : Stay
        From the start of their first step to the end of their last.
    is_slow : bool
        Whether any of their steps are very slow.
    """

    def __init__(self, track: JudgedTrack) -> None:
        self.tracks = {track.number}
        self.stays = [Stay(track.figures[0].time, track.figures[-1].time)]
        self.cycles = KeptCycles()
        spans = []
        for walk in track.walks:
            for cycle in walk.cycles:
                self.cycles.add(cycle)
                spans.append(Stay(cycle[0].times[0], cycle[-1].times[-1] + 1 / walk.rate))
        self.seconds = sum(end - start for start, end in spans)
        self.walking = Stay(spans[0].start, spans[-1].end)
        self.is_slow = any(walk.rhythm.is_slow for walk in track.walks)

        # These have an entry for each track.
        used = track.used
        self._trails = [thinned(track.trail)]
        self._heights = [float(np.median([figure.height for figure in used]))]
        clothes = [figure.clothes for figure in used if figure.clothes is not None]
        self._clothes = [np.median(clothes, axis=0)] if clothes else []

    def take_in(self, other: Walker) -> None:
        """Add what is known of `other`, who is the same person."""
        self.tracks |= other.tracks
        self.stays += other.stays
        for cycle in other.cycles:
            self.cycles.add(cycle)
        self.seconds += other.seconds
        self.walking = Stay(
            min(self.walking.start, other.walking.start), max(self.walking.end, other.walking.end)
        )
        self.is_slow |= other.is_slow
        self._trails += other._trails
        self._heights += other._heights
        self._clothes += other._clothes

    @property
    def height(self) -> float:
        """In pixels."""
        return float(np.mean(self._heights))

    @property
    def clothes(self) -> Array | None:
        """As `Figure` has them. Masks show none."""
        return np.mean(self._clothes, axis=0) if self._clothes else None

    @property
    def trail(self) -> Array:
        """Where they are through the recording."""
        trail = np.concatenate(self._trails)
        return np.asarray(trail[trail[:, 0].argsort(kind="stable")])
