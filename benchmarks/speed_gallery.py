"""Start-up and large galleries."""

import itertools
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from timing import IDSPACE, alone, beside, best, command, duration

from idspace import Gallery
from idspace.demo.video import filmed, walker_masks, write_video
from idspace.demo.walkers import simulate
from idspace.kinds import Features, Observation, Samples
from idspace.recognition import fit, parse_method


def write_walks(folder, people, takes=(0,)):
    for person, take in itertools.product(people, takes):
        simulate(person, take, seconds=2.6, rate=30).write_bvh(Path(folder, f"p{person}", f"{take}.bvh"))


def startup():
    from PIL import Image
    from skimage.data import astronaut

    write_walks("walks", range(20), range(3))
    write_video(Path("videos/p0/0.mp4"), filmed(walker_masks(0, 0)))
    Image.fromarray(astronaut()).save("face.jpg")
    Gallery("motion.db").enroll("walks")
    Gallery("video.db").enroll("videos")
    Gallery("face.db").enroll("face.jpg", person="p0", kind="face")
    numpy, sklearn = (
        command(sys.executable, "-c", f"import {name}") for name in ("numpy", "sklearn.discriminant_analysis")
    )
    beside("`idspace --help`", command(IDSPACE, "--help"), "import numpy", numpy)
    beside("`idspace list`", command(IDSPACE, "list", "motion.db"), "import numpy", numpy)
    for kind, probe in (("motion", "walks/p0/0.bvh"), ("video", "videos/p0/0.mp4"), ("face", "face.jpg")):
        beside(
            f"`idspace identify`, one {kind} file",
            command(IDSPACE, "identify", f"{kind}.db", probe),
            "import sklearn's LDA",
            sklearn,
        )
    alone("`idspace demo`", duration(command(IDSPACE, "demo", repeats=1)))


@dataclass(frozen=True, eq=False)
class Points(Samples):
    points: np.ndarray


@dataclass(frozen=True, eq=False)
class AsTheyAre(Features):
    def blocks(self, samples):
        return [samples.points]


def fpir():
    """People are random vectors with a falling spectrum. The model and its threshold are a gallery's."""
    random, spectrum = np.random.default_rng(0), np.arange(1, 257, dtype=np.float32) ** -0.5
    method = replace(parse_method("default", "face"), features=AsTheyAre())

    def observed(people, samples=3):
        noise = 0.5 * spectrum * random.standard_normal((len(people), samples, 256), np.float32)
        return [
            Observation(Points(points), person=f"{index:06}")
            for index, points in enumerate(people[:, None] + noise)
        ]

    for count in (100, 1_000, 10_000, 100_000):
        people, strangers = (spectrum * random.standard_normal((n, 256), np.float32) for n in (count, 5_000))
        enrolled = observed(people)
        model = fit(method, enrolled)
        references, threshold = model.enroll(enrolled), model.threshold(0.01, count)
        probes = model.probes(observed(strangers))
        let_in = np.mean(references.best(probes, 1)[1] > threshold)
        found, scores = references.best(model.probes(observed(people[-1_000:])), 1)
        named = np.mean((found[:, 0] == np.arange(count)[-1_000:]) & (scores[:, 0] > threshold))
        seconds = best(lambda references=references, probes=probes: references.best(probes[:1], 5))
        alone(
            f"{count:,} simulated people, stated FPIR 1%",
            f"FPIR {let_in:.1%}, named {named:.0%}, {duration(seconds)} a probe",
        )


CASES = startup, fpir
