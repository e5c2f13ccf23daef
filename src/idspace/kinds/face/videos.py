"""Observing the faces in a video. Each track is one observation."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from idspace.arrays import Array, unit
from idspace.io.video import read_stills
from idspace.kinds.face.alignment import FaceReader, in_grey, map_of
from idspace.kinds.face.choice import choose, presence_of
from idspace.kinds.face.features import SymmetricGabor
from idspace.kinds.face.samples import Faces
from idspace.kinds.observation import Observation
from idspace.kinds.options import ReadOptions
from idspace.vision.geometry import Box
from idspace.vision.tracks import Sighting, Track, Tracker
from idspace.vision.trails import box_at, halfway

INTERVAL = 0.2  # seconds between the frames that are searched; nearer ones show nothing new
MOST_PIXELS = 1280 * 720
# The least cosine between two sightings of one track. On `lfw`, 99.9% of different people lie below it.
ALIKE_EMBEDDINGS, ALIKE_PATTERNS = 0.4, 0.85


def observe_video(path: Path, reader: FaceReader, options: ReadOptions) -> Iterator[Observation]:
    """Yield the main subject's track, or the one that the options name, and then the others from the left."""
    tracker: Tracker[Faces] = Tracker(ALIKE_EMBEDDINGS if reader.networks else ALIKE_PATTERNS)
    for still in read_stills(path, options.rate, INTERVAL, MOST_PIXELS):
        image = still.pixels if reader.networks else in_grey(still.pixels)
        tracker.add(still.time, [_sighting(still.time, image, box, reader) for box in reader.find(image)])

    tracks = [track for track in tracker.tracks if track.count > 1 or still.time < INTERVAL]
    faces = [presence_of(_box_halfway(track), image.shape, track.count * INTERVAL) for track in tracks]
    choice = choose(faces, options.subject)
    main, *others = choice.order
    height, width = (round(side * still.reduction) for side in image.shape[:2])
    for index in (main, *sorted(others, key=lambda index: faces[index].across)):
        track = tracks[index]
        trail = np.array(
            [(time, *box.zoomed(still.reduction).rectangle(width, height)) for time, box in track.places]
        )
        yield Observation(
            Faces.joined([each.payload for each in track.kept]),
            box_at(trail, halfway(trail)),
            start=round(track.kept[0].time, 3),
            end=round(track.last.time, 3),
            doubt=choice.doubt if index == main else None,
            trail=trail,
        )


def _sighting(time: float, image: Array, box: Box, reader: FaceReader) -> Sighting[Faces]:
    samples = reader.sample(image, map_of(box))
    look = samples.embedding[0] if reader.networks else _pattern_of(samples)
    return Sighting(time, box, look, samples)


def _pattern_of(samples: Faces) -> Array:
    """The Gabor features less their mean. With no training, they know a face only from frame to frame."""
    ((features,),) = SymmetricGabor().blocks(samples)
    return unit(features - features.mean())


def _box_halfway(track: Track[Faces]) -> Box:
    middle = (track.kept[0].time + track.last.time) / 2
    _, box = min(track.places, key=lambda place: abs(place[0] - middle))
    return box
