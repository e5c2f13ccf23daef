"""Time every gallery command and its Python call: `python benchmarks/everyday.py [CASE...] [--data DATA]`.

DATA holds the sets that docs/results.md credits. Without it, or where a set has too few people, they are
simulated. Each cell gives the seconds of the command, and then those of the call.
"""

import argparse
import csv
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
from tables import header, row
from timing import IDSPACE, best, command

from idspace import Gallery
from idspace.demo.faces import portrait
from idspace.demo.video import cropped_masks, filmed, walker_masks, write_video
from idspace.demo.walkers import simulate
from idspace.networks import FOLDER_VARIABLE, folder

RECORDINGS_EACH = {5: 4, 20: 1, 50: 4, 60: 56, 120: 6, 500: 2, 10_000: 1}  # by the number of people; at most
FINISHED = 0, 1, 3  # exit statuses; a few real recordings cannot be used, and a claim may be refused
SPARE = 5  # people who are not enrolled, and whose recordings a site is learned from


def write_walk(path, person, take):
    simulate(person, take, seconds=4, rate=30).write_bvh(path)


def write_masks(path, person, take):
    np.save(path, cropped_masks(person, take, view=90))


def write_film(path, person, take):
    write_video(path, filmed(walker_masks(person, take)))


def write_photo(path, person, take):
    portrait(person, take).save(path)


def write_vector(path, person, take):
    own, noise = (np.random.default_rng(seed).normal(size=128) for seed in (person, (person, take + 1)))
    np.save(path, own + noise / 2)


class Case(NamedTuple):
    kind: str
    real_set: str
    write: Callable
    ending: str
    networks: bool = False
    sizes: tuple = 5, 50, 500, 10_000


# Once it is read, a video is the same to a gallery as masks are, so those stand for the larger sizes.
CASES = {
    "walks": Case("motion", "kinect", write_walk, ".bvh"),
    "masks": Case("silhouette", "casia-b", write_masks, ".npy", sizes=(5, 50, 120, 500, 10_000)),
    "videos": Case("silhouette", "kth", write_film, ".mp4", sizes=(5, 20)),
    "videos-networks": Case("silhouette", "kth", write_film, ".mp4", networks=True, sizes=(5, 20)),
    "photos": Case("face", "lfw", write_photo, ".jpg"),
    "photos-networks": Case("face", "lfw", write_photo, ".jpg", networks=True),
    "crops": Case("face", "pie", write_photo, ".jpg", sizes=(60,)),
    "vectors": Case("vector", "lfw-vectors", write_vector, ".npy"),
}


def real_people(manifest, count):
    """Each person's files, those with most first. To have enough, each view or file may count as a person."""
    with manifest.open(newline="") as file:
        lines = list(csv.DictReader(file))
    # Side views and walks without a bag or a coat come first.
    lines.sort(key=lambda line: (abs(int(line.get("view", 90)) - 90), not line["session"].startswith("nm")))
    for columns in (("person", "view"), ("path",)) if "view" in lines[0] else (("person",),):
        people = {}
        for line in lines:
            people.setdefault(tuple(line[name] for name in columns), []).append(
                manifest.parent / line["path"]
            )
        if len(people) >= count:
            return sorted(people.values(), key=len, reverse=True)[: count + SPARE]
    return None


def simulated_people(case, count, takes):
    people = [[Path(f"{person}-{take}{case.ending}") for take in range(takes)] for person in range(count)]
    people[0].append(Path(f"0-{takes}{case.ending}"))
    for person, paths in enumerate(people):
        for take, path in enumerate(paths):
            case.write(path, person, take)
    return people


def is_usable(path, kind):
    """A few real photos have no clear subject."""
    with tempfile.TemporaryDirectory() as scratch:
        return bool(Gallery(Path(scratch, "trial.db")).enroll(path, person="anyone", kind=kind).added)


def timed(words, call, changes=False):
    """The seconds of a command and of its call. What `changes` the gallery gets a fresh copy each time."""
    restore = partial(shutil.copy, "whole.db", "gallery.db") if changes else None
    shutil.copy("whole.db", "gallery.db")
    name, *arguments = words
    seconds = command(IDSPACE, name, "gallery.db", *arguments, repeats=3, before=restore, statuses=FINISHED)
    return np.array([seconds, best(lambda: call(Gallery("gallery.db")), before=restore)])


def measure(name, size, data):
    case, each = CASES[name], RECORDINGS_EACH[size]
    people = data and real_people(data / case.real_set / "all.csv", size)
    origin = f"`{case.real_set}`" if people else "simulated"
    people = people or simulated_people(case, size + SPARE, each)
    others = [own[0] for own in people[-SPARE:]]
    probe = people[0].pop() if len(people[0]) > 1 else others[0]
    # The newcomer brings the gallery to its size.
    newcomer = next(path for path in people[size - 1] if is_usable(path, case.kind))
    with Path("people.csv").open("w", newline="") as file:
        lines = [(path, f"p{person}") for person, own in enumerate(people[: size - 1]) for path in own[:each]]
        csv.writer(file).writerows([("path", "person"), *lines])

    enroll = command(
        IDSPACE, "enroll", "whole.db", "people.csv", "--kind", case.kind, repeats=1, statuses=FINISHED
    )
    identify = timed(["identify", probe], lambda gallery: gallery.identify(probe))
    adding = np.maximum(
        timed(
            ["enroll", probe, "--person", "p0"], lambda g: assert_added(g.enroll(probe, person="p0")), True
        ),
        timed(
            ["enroll", newcomer, "--person", "new"],
            lambda g: assert_added(g.enroll(newcomer, person="new")),
            True,
        ),
    )
    times = [
        identify,
        adding,
        timed(["verify", "p0", probe], lambda gallery: gallery.verify("p0", probe)),
        timed(["adapt", "hall", *others], lambda gallery: gallery.adapt("hall", others), changes=True),
        timed(["remove", "p0"], lambda gallery: gallery.remove("p0"), changes=True),
        timed(["train"], Gallery.train, changes=True),
        timed(["list"], Gallery.people),
    ]
    cells = [
        " / ".join(f"{seconds:.2g}" if seconds < 10 else f"{seconds:.0f}" for seconds in pair)
        for pair in times
    ]
    ratio = (adding[0] + identify[0]) / identify[0]
    row(
        f"{name}, {origin}",
        f"{size:,}",
        f"{len(lines):,}",
        f"{enroll:.1f}",
        *cells[:2],
        f"{ratio:.1f}x",
        *cells[2:],
    )


def assert_added(change):
    assert change.added, change.failures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--data", type=lambda text: Path(text).absolute())
    parser.add_argument("--people", type=int, nargs="+", help="only these sizes")
    arguments, networks = parser.parse_args(), folder()
    commands = "verify", "adapt", "remove", "train", "list"
    header(
        "Recordings", "People", "Files", "enroll all", "identify", "add one", "Both over identify", *commands
    )
    for name in arguments.cases or CASES:
        environment = {FOLDER_VARIABLE: str(networks) if CASES[name].networks else "no-networks"}
        for size in CASES[name].sizes:
            if size in (arguments.people or [size]):
                with (
                    tempfile.TemporaryDirectory() as scratch,
                    chdir(scratch),
                    mock.patch.dict(os.environ, environment),
                ):
                    measure(name, size, arguments.data)
