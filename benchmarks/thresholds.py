"""Derive the constants behind thresholds again: `python benchmarks/thresholds.py DATA [CASE...]`.

DATA holds a folder for each set that docs/results.md credits. Each table gives what is measured beside
the constant in use. Run this after any change to a kind's default features.
"""

import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from tables import header, row

from idspace.kinds import Observation, ReadOptions, get_kind
from idspace.kinds.observing import observe_all, prepared
from idspace.kinds.sources import find_recordings
from idspace.recognition import fit, lookalikes, parse_method, thresholds
from idspace.recognition.blocks import BlockCache
from idspace.recognition.calibration import scores_among_unseen
from idspace.recognition.pretrained import Pretrained

SETS = {
    "cmu": "motion",
    "santos": "motion",
    "kinect": "motion",
    "usf": "silhouette",
    "casia-a": "silhouette",
    "orl": "face",
    "pie": "face",
}
SIZES = 3, 5, 10, 20, 40
DRAWS = 8
ENROLLED = 3  # recordings of each member
PROBED = 4  # recordings of each stranger
FEWEST_STRANGERS = 5
CACHE = BlockCache()


@cache
def people_of(name, kind_name=None):
    """Each person's observations, in the order of the set's manifest."""
    kind = get_kind(kind_name or SETS[name])
    people = defaultdict(list)
    recordings = find_recordings(DATA / name / "all.csv", kind)
    for outcome in observe_all(recordings, prepared(kind, recordings), ReadOptions()):
        if isinstance(outcome, Observation):
            people[outcome.person].append(outcome)
    return list(people.values())


def draws(name, size):
    """Random galleries of `size` people: the model, its members' observations, and those of strangers."""
    people, method = people_of(name), parse_method("default", SETS[name])
    for seed in range(DRAWS if size + FEWEST_STRANGERS <= len(people) else 0):
        order = np.random.default_rng(seed).permutation(len(people))
        members = [each for index in order[:size] for each in people[index][:ENROLLED]]
        strangers = [each for index in order[size:] for each in people[index][-PROBED:]]
        yield fit(method, members, members[0].layout, calibrate=False, cache=CACHE), members, strangers


def impostor_spread(name, size):
    """The spread of the normal curve about 0 that has the measured threshold for an FPIR of 1%."""
    best = [
        model.enroll(members, CACHE).scores(model.probes(strangers, CACHE)).max(axis=1)
        for model, members, strangers in draws(name, size)
    ]
    if not best:
        return np.nan
    threshold = np.arctanh(np.quantile(np.concatenate(best), 0.99))
    return threshold / thresholds.ImpostorTail(spread=1).quantile(0.01, size)


def spreads():
    """FEW_PEOPLE_SPREAD, SMALL_GALLERY_SPREAD and SPREAD_DECAY of recognition/thresholds.py."""
    sizes = np.array([2, *SIZES])
    header("Spread of impostor scores", *(f"{size} enrolled" for size in sizes))
    names = [name for name in SETS if name != "cmu"]  # one person may have several numbers there
    measured = np.array([[impostor_spread(name, size) for size in sizes] for name in names])
    for name, figures in zip(names, measured, strict=True):
        row(name, *("" if np.isnan(figure) else f"{figure:.2f}" for figure in figures))
    means = np.nanmean(measured, axis=0)
    row("Mean", *(f"{mean:.2f}" for mean in means))
    in_use = [thresholds.FEW_PEOPLE_SPREAD, *map(thresholds.built_in_spread, SIZES)]
    row("In use", *(f"{spread:.2f}" for spread in in_use))

    is_large = sizes >= thresholds.SMALL_GALLERY
    decay = -np.polyfit(np.log(sizes[is_large]), np.log(means[is_large]), 1)[0]
    print(f"\nThe spread falls as the power {decay:.2f} of the size; {thresholds.SPREAD_DECAY} is in use.")


def distances():
    """`Features.stranger_distance` of each kind's default features."""
    header("Distance within which 1% of strangers lie", "Measured, by block", "In use")
    for name in SETS:
        found = defaultdict(list)
        for model, _, strangers in draws(name, 1):
            for blocks in CACHE.blocks(model.features, strangers):
                for index, block in enumerate(model.blocks):
                    found[index].append(np.linalg.norm(blocks[index].mean(axis=0) - block.centre))
        measured = [np.quantile(own, thresholds.STRANGER_DISTANCE_RATE) for own in found.values()]
        in_use = map(model.features.stranger_distance, found)
        row(name, *(" ".join(f"{value:.2f}" for value in values) for values in (measured, in_use)))


def offsets():
    """OFFSET_MEAN, OFFSET_DEVIATION and SPREAD_ABOUT_OFFSET, under the model DATA/casia-b.model."""
    model = Pretrained.read(DATA / "casia-b.model").model
    header("Impostor scores under a pretrained model", "Mean", "Spread, over that of the model's own people")
    for name in ("usf", "casia-a", "kth"):
        enrolled = [own[0] for own in people_of(name, "silhouette")]
        scores = np.arctanh(scores_among_unseen(model, enrolled, model.templates(enrolled)))
        row(name, f"{scores.mean():.2f}", f"{scores.std() / model.tail.spread:.2f}")
    in_use = f"{thresholds.OFFSET_MEAN}, SD {thresholds.OFFSET_DEVIATION}"
    row("In use", in_use, str(thresholds.SPREAD_ABOUT_OFFSET))


def misfilings():
    """What ALIKE and FAR_MORE of recognition/lookalikes.py point out, in galleries of ten."""
    header("Recordings pointed out (%)", "Filed rightly", "Filed as someone else")
    for name in SETS:
        later = {own[0].person: own[ENROLLED:][-PROBED:] for own in people_of(name)}
        rightly, wrongly = [], []
        for model, members, _ in draws(name, 10):
            references = model.enroll(members, CACHE)
            added = [each for person in references.people for each in later[person]]
            probes, owners = model.probes(added, CACHE), [each.person for each in added]
            neighbours = [references.people[references.columns[owner] - 1] for owner in owners]
            rightly += lookalikes.mistaken_for(references, probes, owners)
            wrongly += lookalikes.mistaken_for(references, probes, neighbours)
        row(name, *(float(np.mean([other is not None for other in found])) for found in (rightly, wrongly)))


if __name__ == "__main__":
    DATA = Path(sys.argv[1])
    for case in (spreads, distances, misfilings, offsets):
        if case.__name__ in (sys.argv[2:] or [case.__name__]):
            case()
