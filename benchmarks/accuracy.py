"""Accuracy on real data, beyond `idspace evaluate`: `python benchmarks/accuracy.py DATA [CASE...]`.

DATA holds a folder for each set that docs/results.md credits, with its manifests.
"""

import sys
import warnings
from collections import Counter
from dataclasses import replace
from itertools import combinations, groupby
from operator import attrgetter
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from tables import header, row

from idspace import subspace
from idspace.evaluation import evaluate
from idspace.io import read_image
from idspace.io.manifests import read_manifest
from idspace.kinds.silhouette.finding import figures_in
from idspace.kinds.silhouette.gathering import distance
from idspace.kinds.silhouette.walkers import Walker
from idspace.kinds.silhouette.walks import judge
from idspace.networks import folder
from idspace.vision.figure_tracks import tracks_of

SIZES = 1, 2, 3, 10, 25
DRAWS = 5  # galleries, in each row of `changes`


def pixels(manifest, shrink=1):
    recordings = read_manifest(manifest)
    images = np.array([read_image(recording.path) for recording in recordings], dtype=float)
    small = images.reshape(len(images), -1, shrink, images.shape[2] // shrink, shrink).mean(axis=(2, 4))
    return small.reshape(len(images), -1), np.unique([r.person for r in recordings], return_inverse=True)[1]


def cosine_accuracy(fitted, known, test):
    nearest = KNeighborsClassifier(1, metric="cosine").fit(fitted.transform(known[0]), known[1])
    return nearest.score(fitted.transform(test[0]), test[1])


def estimators(data):
    known, test = pixels(data / "pie/enroll-fourteen.csv"), pixels(data / "pie/probe-fourteen-rest.csv")
    tables = [load(return_X_y=True) for load in (load_iris, load_wine, load_digits)]
    folds = StratifiedKFold(4, shuffle=True, random_state=0)
    header("Estimator", "pie", "pie, as printed", "iris", "wine", "digits")
    names = ["MMC", "PCALDA", "SDA", "KPCA", "KLDA", "KLPP", "KMFA", "KSDA", "MAKSDA", "KDDA", "MKFD"]
    for name, cls in [
        ("scikit-learn LDA", LinearDiscriminantAnalysis),
        *((name, getattr(subspace, name)) for name in names),
    ]:
        printed = cosine_accuracy(cls(**cls.PRINTED).fit(*known), known, test) if name in names else ""
        others = [
            cross_val_score(make_pipeline(cls(), KNeighborsClassifier(1)), *table, cv=folds).mean()
            for table in tables
        ]
        row(name, cosine_accuracy(cls().fit(*known), known, test), printed, *others)
    header("On pie", "Rank-1")
    variants = [subspace.MKFD(kernels=[name]) for name in ("linear", "gaussian", "polynomial")]
    for estimator in (*variants, subspace.KLDA(n_landmarks=238)):
        row(f"`{estimator}`", cosine_accuracy(estimator.fit(*known), known, test))


def unlabelled(data):
    sets = {
        "orl": (pixels(data / "orl/all.csv", 4), 5),
        "pie": (pixels(data / "pie/all.csv"), 10),
        "digits": (load_digits(return_X_y=True), 30),
    }
    settings = [
        ({"deformation": 0}, False),
        ({}, False),
        ({"self_training": 0}, True),
        ({"deformation": 0}, True),
        ({}, True),
    ]
    header(
        "Data",
        "Labels",
        "Base kernel",
        "Adaptive kernel",
        "+ unlabelled, graph only",
        "+ unlabelled, base kernel",
        "+ unlabelled (default)",
        "Errors removed",
    )
    for name, ((samples, labels), hidden) in sets.items():
        for count in (1, 2, 3):
            figures = []
            for seed in range(3):
                own = [
                    np.random.default_rng([seed, c]).permutation(np.flatnonzero(labels == c))
                    for c in set(labels)
                ]
                known, extra, test = map(
                    np.concatenate,
                    zip(
                        *(np.split(o[: count + hidden + 15], [count, count + hidden]) for o in own),
                        strict=True,
                    ),
                )
                for parameters, with_extra in settings:
                    rows = np.append(known, extra) if with_extra else known
                    fitted = subspace.MAKSDA(unlabeled=-1, **parameters).fit(
                        samples[rows], np.where(np.isin(rows, known), labels[rows], -1)
                    )
                    figures.append(
                        cosine_accuracy(
                            fitted, (samples[known], labels[known]), (samples[test], labels[test])
                        )
                    )
            means = np.reshape(figures, (3, -1)).mean(axis=0)
            row(name, count, *means, f"{1 - (1 - means[-1]) / (1 - means[1]):.0%}")


def thresholds(data):
    header("Data", *(f"{size} enrolled" for size in SIZES))
    for name, kind in {"santos": "motion", "usf": "silhouette", "kinect": "motion"}.items():
        open_set_row(f"{name} ({kind})", read_manifest(data / name / "all.csv"), kind=kind)
    open_set_row("lfw-vectors (vector)", with_two(data / "lfw-vectors/all.csv"), kind="vector")


def faces(data):
    """On the path that IDSPACE_NETWORKS gives: run it with and without the networks."""
    header("Data", *(f"{size} enrolled" for size in SIZES))
    open_set_row("lfw (face)", with_two(data / "lfw/all.csv"), kind="face")
    open_set_row("orl (face)", read_manifest(data / "orl/all.csv"), kind="face")


def changes(data):
    """Conditions that the gallery has not seen, or has seen of one person only."""
    header("Gallery", "Probes", "Strangers named", "Members named", "Members misnamed")

    def listed(name, *sessions):
        recordings = read_manifest(data / name / "all.csv")
        return [
            replace(each, person=name + each.person)
            for each in recordings
            if each.columns.get("view", "090") == "090"
            and (not sessions or each.session.startswith(sessions))
        ]

    def first_of_each(recordings, start, stop):
        people = groupby(sorted(recordings, key=attrgetter("person")), attrgetter("person"))
        return [each for _, own in people for each in list(own)[start:stop]]

    def changed_row(titles, parts, probes, **settings):
        """`parts` are pairs of recordings, and how many of their people to enroll."""
        figures = []
        for seed in range(DRAWS):
            random, gallery = np.random.default_rng(seed), []
            for recordings, count in parts:
                chosen = random.permutation(sorted({each.person for each in recordings}))[:count]
                gallery += [each for each in recordings if each.person in chosen]
            result = evaluate(gallery, [probes], **settings).results[0].figures
            figures.append([result[key] for key in ("fpir", "named", "misnamed")])
        row(*titles, *np.mean(figures, axis=0).tolist())

    walks, usf = listed("casia-b", "nm-01", "nm-02"), listed("usf", "gallery")
    silhouettes, faces = {"kind": "silhouette"}, {"kind": "face"}
    for condition, title in (("cl-01", "In coats"), ("bg-01", "With bags")):
        changed_row(
            ("20 of `casia-b`, side view", title), [(walks, 20)], listed("casia-b", condition), **silhouettes
        )
    changed_row(("20 of `usf`", "On another surface"), [(usf, 20)], listed("usf", "D"), **silhouettes)
    changed_row(
        ("5 of `kth`, outdoors", "Indoors"), [(listed("kth", "d1"), 5)], listed("kth", "d4"), **silhouettes
    )
    changed_row(
        ("15 of `usf` and 1 of `kth`", "`kth`"),
        [(usf, 15), (listed("kth", "d1"), 1)],
        listed("kth", "d4"),
        **silhouettes,
    )
    changed_row(
        ("15 of `usf` and 1 of `casia-b`", "`casia-b`"),
        [(usf, 15), (walks, 1)],
        listed("casia-b", "nm-05"),
        **silhouettes,
    )
    unseen = [each for each in walks if int(each.person.removeprefix("casia-b")) > 74]
    changed_row(
        ("15 of `casia-b` and 1 of `usf`, pretrained", "`usf`"),
        [(unseen, 15), (usf, 1)],
        listed("usf", "A"),
        pretrained=data / "casia-b.model",
    )
    orl, pie = first_of_each(listed("orl"), 0, 3), listed("pie")[::9]
    for guests in (1, 2):
        parts = [(orl, 12), (first_of_each(pie, 0, 3), guests)]
        changed_row((f"12 of `orl` and {guests} of `pie`", "`pie`"), parts, first_of_each(pie, 3, 5), **faces)


def with_two(manifest):
    """The recordings of people who have more than one, so that each can be enrolled and probed."""
    recordings = read_manifest(manifest)
    counts = Counter(each.person for each in recordings)
    return [each for each in recordings if counts[each.person] > 1]


def pretrained(data):
    """The model DATA/casia-b.model on other data, and on people of casia-b whom it has not seen."""
    model = data / "casia-b.model"
    header("Rank-1", "The gallery's own fit", "Pretrained on casia-b")
    for name, trial in (("usf", "gallery-?"), ("casia-a", "oneway-back"), ("kth", "outdoors-indoors")):
        gallery = data / name / f"enroll-{trial.split('-')[0]}.csv"
        probes = sorted((data / name).glob(f"probe-{trial}.csv"))
        runs = [evaluate(gallery, probes, kind="silhouette", pretrained=each) for each in (None, model)]
        row(f"{name}, {trial}", *(run.results[0].figures["rank1_plain_mean"] for run in runs))
    by_view = [
        replace(each, session=each.session[-1], columns={"view": each.session[:2]})
        for each in read_manifest(data / "casia-a/all.csv")
    ]
    protocol = "cross-view:train=0,gallery=2"
    runs = [
        evaluate(by_view, kind="silhouette", protocol=protocol, pretrained=each) for each in (None, model)
    ]
    row("casia-a, across views", *(run.results[0].figures["rank1"] for run in runs))

    header("Data", *(f"{size} enrolled" for size in SIZES))
    unseen = [each for each in read_manifest(data / "casia-b/all.csv") if int(each.person) > 74]
    side = [each for each in unseen if each.columns["view"] == "090"]
    open_set_row("casia-b, side view (pretrained)", side, pretrained=model)
    for name in ("usf", "kth"):
        open_set_row(f"{name} (pretrained)", read_manifest(data / name / "all.csv"), pretrained=model)


def open_set_row(title, recordings, **settings):
    people = len({each.person for each in recordings})
    counts = [min(size, people - 4) for size in SIZES if size <= people]  # some must be left as strangers
    results = evaluate(recordings, protocol="open:runs=12", sweeps={"people": counts}, **settings).results
    cells = [
        f"{100 * result.figures['fpir']:.1f} / {100 * result.figures['named']:.0f}"
        + f" ({count} enrolled)" * (count not in SIZES)
        for result, count in zip(results, counts, strict=True)
    ]
    row(title, *cells, *[""] * (len(SIZES) - len(cells)))


def passes(data):
    """How often two passes are wrongly joined or kept apart. Only those of one scene are compared."""
    header("kth", "Pairs of one person kept apart, %", "Pairs of two people joined, %")
    for title, networks in (("without networks", None), ("with networks", folder())):
        found = [
            (recording.path.name, recording.person, Walker(track))
            for recording in read_manifest(data / "kth/all.csv")
            for track in map(judge, tracks_of(figures_in(recording.path, None, networks)))
            if track.walks
        ]
        joined = {True: [], False: []}
        for (scene, person, walker), (other_scene, other_person, other) in combinations(found, 2):
            if scene == other_scene:
                walker.stays = []  # the two videos' clocks have nothing to do with each other
                joined[person == other_person].append(distance(walker, other) < 1)
        row(title, f"{100 - 100 * np.mean(joined[True]):.1f}", f"{100 * np.mean(joined[False]):.1f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for case in (estimators, unlabelled, thresholds, faces, changes, pretrained, passes):
        if case.__name__ in (sys.argv[2:] or [case.__name__]):
            case(Path(sys.argv[1]))
