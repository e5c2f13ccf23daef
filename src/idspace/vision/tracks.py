"""Following faces from frame to frame, so that no track passes from one person to another."""

from dataclasses import dataclass, field

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.vision.assignment import NO_MATCH, best_pairs
from idspace.vision.geometry import Box

LONGEST_GAP = 2  # seconds for which a face may be hidden or missed
REACH, REACH_A_SECOND = 0.5, 2.5  # how far a face may have moved, in its own sizes
MOST_GROWTH = 1.5  # the factor by which its size may have changed
MOST_KEPT = 16  # sightings of one track, spread over it
MOST_TRACKS = 500


@dataclass(frozen=True)
class Sighting[Payload]:
    """A face in one frame."""

    time: float
    box: Box
    look: Array  # a unit vector; its inner product with another's says how alike they look
    payload: Payload


@dataclass
class Track[Payload]:
    """One face over time. It keeps a bounded number of its sightings, evenly spread."""

    kept: list[Sighting[Payload]]
    last: Sighting[Payload]
    count: int = 1
    places: list[tuple[float, Box]] = field(default_factory=list)  # the time and box of every sighting
    _keep_every: int = field(default=1, repr=False)

    def add(self, sighting: Sighting[Payload]) -> None:
        self.places.append((sighting.time, sighting.box))
        if self.count % self._keep_every == 0:
            self.kept.append(sighting)
        if len(self.kept) > MOST_KEPT:
            self.kept, self._keep_every = self.kept[::2], 2 * self._keep_every
        self.last, self.count = sighting, self.count + 1


class Tracker[Payload]:
    """Links each frame's sightings to the tracks so far. Those of one track look at least `alike`."""

    def __init__(self, alike: float) -> None:
        self._alike = alike
        self.tracks: list[Track[Payload]] = []

    def add(self, time: float, sightings: list[Sighting[Payload]]) -> None:
        """Take in the sightings of the frame at `time`."""
        # A face that was seen once and never again was a false detection, or is of no use.
        self.tracks = [each for each in self.tracks if each.count > 1 or time - each.last.time <= LONGEST_GAP]
        open_tracks = [track for track in self.tracks if time - track.last.time <= LONGEST_GAP]
        pairs = best_pairs([[self._cost(track, each) for each in sightings] for track in open_tracks])
        for row, column in pairs.items():
            open_tracks[row].add(sightings[column])
        unlinked = (each for column, each in enumerate(sightings) if column not in pairs.values())
        self.tracks += [Track([each], each, places=[(each.time, each.box)]) for each in unlinked]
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
