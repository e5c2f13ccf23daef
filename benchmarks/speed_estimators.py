"""Estimators and metrics."""

import multiprocessing
import resource
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from sklearn.decomposition import KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_curve
from sklearn.pipeline import make_pipeline
from timing import alone, beside, best, classes

from idspace import metrics, subspace


def mmc():
    data = classes(1_281, 13_950, 54)
    peer = best(lambda: LinearDiscriminantAnalysis().fit(*data))
    beside(
        "MMC fit, 1,281 x 13,950, 54 classes",
        best(lambda: subspace.MMC().fit(*data)),
        "scikit-learn LDA",
        peer,
    )
    beside(
        "The same, fixed ridge", best(lambda: subspace.MMC(ridge=1e-3).fit(*data)), "scikit-learn LDA", peer
    )


def klda():
    data = classes(4_000, 1_024, 100)
    peer = best(lambda: make_pipeline(KernelPCA(500, kernel="rbf"), LinearDiscriminantAnalysis()).fit(*data))
    for words, settings in (
        ("fixed parameters", {"width": 4, "ridge": 1e-4, "scaling": "none"}),
        ("automatic", {}),
    ):
        ours = best(lambda settings=settings: subspace.KLDA(**settings).fit(*data))
        beside(f"KLDA fit, 4,000 x 1,024, 100 classes, {words}", ours, "KernelPCA(500) + LDA", peer)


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
