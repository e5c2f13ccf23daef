"""Observing the faces in a video. Each track is one observation."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from idspace.arrays import Array, unit
from idspace.io.images import Photo
from idspace.io.video import Still, read_stills
from idspace.kinds.face.alignment import FaceReader, in_grey, map_of
from idspace.kinds.face.choice import choose, presence_of
from idspace.kinds.face.features import SymmetricGabor
from idspace.kinds.face.samples import Faces
from idspace.kinds.observation import Observation
from idspace.kinds.options import ReadOptions
from idspace.vision.geometry import Box
from idspace.vision.tracks import Sighting, Track, Tracker

INTERVAL = 0.2  # seconds between the frames that are searched; nearer ones show nothing new
MOST_PIXELS = 1280 * 720
# The least cosine between two sightings of one track. On `lfw`, 99.9% of different people lie below it.
ALIKE_EMBEDDINGS, ALIKE_PATTERNS = 0.4, 0.85


def stills_of(path: Path, options: ReadOptions) -> Iterator[Still]:
    """The frames that are searched for faces."""
    return read_stills(path, options.rate, INTERVAL, MOST_PIXELS)


def picture_at(path: Path, options: ReadOptions, seconds: float) -> Photo:
    """The searched frame that is nearest to `seconds`."""
    for still in stills_of(path, options):
        if still.time >= seconds - INTERVAL / 2:
            break
    return Photo(still.pixels, still.reduction)


def observe_video(path: Path, reader: FaceReader, options: ReadOptions) -> Iterator[Observation]:
    """Yield the main subject's track, or the one that the options name, and then the others from the left."""
    tracker: Tracker[Faces] = Tracker(ALIKE_EMBEDDINGS if reader.networks else ALIKE_PATTERNS)
    for still in stills_of(path, options):
        image = still.pixels if reader.networks else in_grey(still.pixels)
        tracker.add(still.time, [_sighting(still.time, image, box, reader) for box in reader.find(image)])

    tracks = [track for track in tracker.tracks if track.count > 1 or still.time < INTERVAL]
    faces = [presence_of(_box_halfway(track), image.shape, track.count * INTERVAL) for track in tracks]
    choice = choose(faces, options.subject)
    main, *others = choice.order
    height, width = (round(side * still.reduction) for side in image.shape[:2])
    for index in (main, *sorted(others, key=lambda index: faces[index].across)):
        track = tracks[index]
        yield Observation(
            Faces.joined([each.payload for each in track.kept]),
            _box_halfway(track).zoomed(still.reduction).rectangle(width, height),
            start=round(track.kept[0].time, 3),
            end=round(track.last.time, 3),
            doubt=choice.doubt if index == main else None,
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
    sightings = [*track.kept, track.last]
    times, boxes = [each.time for each in sightings], np.array([each.box for each in sightings])
    halfway = (times[0] + times[-1]) / 2
    return Box(*(float(np.interp(halfway, times, values)) for values in boxes.T))
