"""Estimators and metrics."""

import multiprocessing
import resource
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from sklearn.decomposition import KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_curve
from sklearn.pipeline import make_pipeline
from timing import alone, beside, best, best_in_turn, classes

from idspace import metrics, subspace


def fits(title, shape, peer_name, peer, estimators, rounds):
    """Each estimator beside the peer, on the same data in each precision."""
    points, labels = classes(*shape)
    for dtype in ("float64", "float32"):
        data = points.astype(dtype), labels
        fitting = [partial(each.fit, *data) for each in (peer, *estimators.values())]
        theirs, *own = best_in_turn(fitting, rounds)
        for words, ours in zip(estimators, own, strict=True):
            beside(
                f"{title} fit, {shape[0]:,} x {shape[1]:,} {dtype}, {shape[2]} classes, {words}",
                ours,
                peer_name,
                theirs,
            )


def mmc():
    estimators = {"automatic": subspace.MMC(), "given ridge": subspace.MMC(ridge=1e-3)}
    for shape in ((1_281, 13_950, 54), (8_000, 4_000, 100)):
        fits("MMC", shape, "scikit-learn LDA", LinearDiscriminantAnalysis(), estimators, rounds=1)


def klda():
    peer = make_pipeline(KernelPCA(500, kernel="rbf"), LinearDiscriminantAnalysis())
    estimators = {
        "automatic": subspace.KLDA(),
        "given parameters": subspace.KLDA(width=4, ridge=1e-4, scaling="none"),
    }
    fits("KLDA", (4_000, 1_024, 100), "KernelPCA(500) + LDA", peer, estimators, rounds=4)


def large_fit(name, samples):
    data, start = classes(samples, 512, 1_000), time.perf_counter()
    getattr(subspace, name)().fit(*data)
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def landmarks():
    for name in ("KLDA", "MAKSDA"):
        for samples in (25_000, 50_000, 100_000):
            with ProcessPoolExecutor(
                1, multiprocessing.get_context("forkserver")
            ) as pool:  # for its own peak
                seconds, peak = pool.submit(large_fit, name, samples).result()
            alone(f"{name} fit, {samples:,} x 512, 1,000 classes", f"{seconds:.0f} s, {peak:.1f} GiB")


def scores():
    random = np.random.default_rng(0)
    values, genuine = random.normal(size=10_000_000), random.random(10_000_000) < 0.01
    values[genuine] += 2
    pair = values[genuine], values[~genuine]
    beside(
        "EER of 10 million scores",
        best(lambda: metrics.eer(*pair)),
        "scikit-learn roc_curve",
        best(lambda: roc_curve(genuine, values)),
    )
    data = classes(50_000, 128, 500)
    tracemalloc.start()
    seconds = best(lambda: metrics.separability(*data), 1)
    alone(
        "Separability of 50,000 templates",
        f"{seconds:.0f} s, {tracemalloc.get_traced_memory()[1] / 2**30:.2f} GiB",
    )
    tracemalloc.stop()


CASES = mmc, klda, landmarks, scores
