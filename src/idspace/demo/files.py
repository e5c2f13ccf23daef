"""The simulated files on which the tour and the manual's guides work."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np

from idspace.arrays import Array
from idspace.demo.faces import group_photo, portrait
from idspace.demo.walkers import simulate
from idspace.work import threaded_map

WALKERS = [f"walker-{letter}" for letter in "abcdefgh"]
FILMED = WALKERS[:4]
PHOTOGRAPHED = [f"face-{letter}" for letter in "abcdef"]
EMBEDDED = [f"person-{number:02}" for number in range(1, 13)]

# The numbers that seed the simulations.
ENROLLED_TAKES = range(3)
NEW_TAKE = 9
STRANGER = 100
PRETRAINING_PEOPLE = range(200, 224)

GALLERY_VIEW, PROBE_VIEW = 90, 54  # degrees from the front
EMBEDDING_LENGTH = 128
EMBEDDING_NOISE_SD = 0.8  # within a person, as a multiple of the SD between people


def can_film() -> bool:
    """Whether the `vision` extra is installed, which draws and reads videos and masks."""
    return bool(find_spec("av") and find_spec("cv2"))


def write_files() -> None:
    """Write recordings of every kind in the current folder."""
    _write_walks()
    _write_photos()
    _write_embeddings()
    if can_film():
        _write_videos()
        _write_masks()


def _write_walks() -> None:
    for person, name in enumerate(WALKERS):
        for take in ENROLLED_TAKES:
            simulate(person, take).write_bvh(Path("walks", name, f"{take + 1}.bvh"))
    for person, name in ((0, WALKERS[0]), (1, WALKERS[1]), (STRANGER, "stranger")):
        simulate(person, NEW_TAKE).write_bvh(Path("new", f"{name}.bvh"))


def _write_photos() -> None:
    for person, name in enumerate(PHOTOGRAPHED):
        for take in ENROLLED_TAKES:
            portrait(person, take).save(_in_folder("photos", name, f"{take + 1}.jpg"))
    portrait(0, NEW_TAKE).save("visitor.jpg")
    group_photo([1, STRANGER, 2], NEW_TAKE).save("group.jpg")


def _write_embeddings() -> None:
    for person, name in enumerate(EMBEDDED):
        for take in ENROLLED_TAKES:
            np.save(_in_folder("embeddings", name, f"{take + 1}.npy"), _embedding(person, take))
    for person, name in ((0, EMBEDDED[0]), (STRANGER, "stranger")):
        np.save(_in_folder("new-embeddings", f"{name}.npy"), _embedding(person, NEW_TAKE))


def _write_videos() -> None:
    from idspace.demo.video import filmed, walker_masks, write_video

    def film(path: Path, person: int, take: int, seed: int) -> None:
        write_video(path, filmed(walker_masks(person, take), seed))

    shots = [(Path("videos", name, "1.mp4"), person, 0, person) for person, name in enumerate(FILMED)]
    shots.append((Path("new.mp4"), 0, 1, len(FILMED)))
    threaded_map(lambda shot: film(*shot), shots, "Simulating videos")


def _write_masks() -> None:
    """Members from one view, new walks of them from another, and other people from both."""
    from idspace.demo.video import cropped_masks

    for person, name in enumerate(WALKERS):
        np.save(_in_folder("masks", "side", name, "1.npy"), cropped_masks(person, 0, GALLERY_VIEW))
        np.save(_in_folder("masks", "oblique", name, "1.npy"), cropped_masks(person, NEW_TAKE, PROBE_VIEW))
    for person in PRETRAINING_PEOPLE:
        for take, view in enumerate([GALLERY_VIEW, PROBE_VIEW]):
            path = _in_folder("masks", "others", f"other-{person}", f"{view:03}.npy")
            np.save(path, cropped_masks(person, take, view))


def _embedding(person: int, take: int) -> Array:
    """A random vector that is the person's own, plus noise that differs with each take."""
    own = np.random.default_rng(person).normal(size=EMBEDDING_LENGTH)
    noise = np.random.default_rng([person, take + 1]).normal(0, EMBEDDING_NOISE_SD, EMBEDDING_LENGTH)
    return np.asarray(own + noise, np.float32)


def _in_folder(*parts: str) -> Path:
    """The path with these parts, once its folder exists."""
    path = Path(*parts)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
