"""Following faces from frame to frame, so that no track passes from one person to another."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.vision.geometry import Box

Payload = TypeVar("Payload")

LONGEST_GAP = 2  # seconds for which a face may be hidden or missed
REACH, REACH_A_SECOND = 0.5, 2.5  # how far a face may have moved, in its own sizes
MOST_GROWTH = 1.5  # the factor by which its size may have changed
MOST_KEPT = 16  # sightings of one track, spread over it
MOST_TRACKS = 500
NO_MATCH = 1e6  # a cost above every real one


@dataclass(frozen=True)
class Sighting(Generic[Payload]):
    """A face in one frame."""

    time: float
    box: Box
    look: Array  # a unit vector; its inner product with another's says how alike they look
    payload: Payload


@dataclass
class Track(Generic[Payload]):
    """One face over time. It keeps a bounded number of its sightings, evenly spread."""

    kept: list[Sighting[Payload]]
    last: Sighting[Payload]
    count: int = 1
    _keep_every: int = field(default=1, repr=False)

    def add(self, sighting: Sighting[Payload]) -> None:
        if self.count % self._keep_every == 0:
            self.kept.append(sighting)
        if len(self.kept) > MOST_KEPT:
            self.kept, self._keep_every = self.kept[::2], 2 * self._keep_every
        self.last, self.count = sighting, self.count + 1


class Tracker(Generic[Payload]):
    """Links each frame's sightings to the tracks so far. Those of one track look at least `alike`."""

    def __init__(self, alike: float) -> None:
        self._alike = alike
        self.tracks: list[Track[Payload]] = []

    def add(self, time: float, sightings: list[Sighting[Payload]]) -> None:
        """Take in the sightings of the frame at `time`."""
        from scipy.optimize import linear_sum_assignment

        # A face that was seen once and never again was a false detection, or is of no use.
        self.tracks = [each for each in self.tracks if each.count > 1 or time - each.last.time <= LONGEST_GAP]
        open_tracks = [track for track in self.tracks if time - track.last.time <= LONGEST_GAP]
        costs = np.array([[self._cost(track, each) for each in sightings] for track in open_tracks])
        costs = costs.reshape(len(open_tracks), len(sightings))

        linked = set()
        for row, column in zip(*linear_sum_assignment(costs), strict=True):
            if costs[row, column] < NO_MATCH:
                open_tracks[row].add(sightings[column])
                linked.add(column)
        self.tracks += [Track([each], each) for index, each in enumerate(sightings) if index not in linked]
        if len(self.tracks) > MOST_TRACKS:
            raise InputError(f"over {MOST_TRACKS} faces come and go in it: cut the video into shorter ones")

    def _cost(self, track: Track[Payload], now: Sighting[Payload]) -> float:
        """Looks decide among the faces that are within reach, which keeps two who cross apart."""
        before = track.last
        moved = np.hypot(now.box.x - before.box.x, now.box.y - before.box.y) / before.box.size
        growth = max(now.box.size / before.box.size, before.box.size / now.box.size)
        # The last sighting may be of a face that was already half hidden, so earlier ones count too.
        likeness = max(float(each.look @ now.look) for each in (*track.kept, before))
        in_reach = moved <= REACH + REACH_A_SECOND * (now.time - before.time) and growth <= MOST_GROWTH
        return 1 - likeness if in_reach and likeness >= self._alike else NO_MATCH
