"""Timing, and the line that every case prints."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

IDSPACE = Path(sys.executable).with_name("idspace")


def best(function, repeats=3, before=None):
    """The shortest of several runs, in seconds. A slow function runs once. `before` each run is not timed."""
    times = []
    while len(times) < repeats and sum(times) < 8:
        if before:
            before()
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def best_in_turn(functions, rounds):
    """The shortest run of each. They take turns, so that a busy spell of the machine falls on all alike."""
    return np.min([[best(function, 2) for function in functions] for _ in range(rounds)], axis=0)


def command(*words, repeats=5, before=None, statuses=(0,)):
    def run():
        done = subprocess.run(list(map(str, words)), capture_output=True)
        assert done.returncode in statuses, done.stderr

    return best(run, repeats, before)


def beside(case, ours, peer, theirs):
    print(f"| {case} | {duration(ours)} | {peer} | {duration(theirs)} | {theirs / ours:.2f}x |", flush=True)


def alone(case, figure):
    print(f"| {case} | {figure} | | | |", flush=True)


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def classes(samples, features, count, seed=0):
    """Overlapping Gaussian classes."""
    random = np.random.default_rng(seed)
    labels = np.arange(samples) % count
    points = random.standard_normal((samples, features))
    centres = 0.3 * random.standard_normal((count, features))
    for start in range(0, samples, 5_000):
        points[start : start + 5_000] += centres[labels[start : start + 5_000]]
    return points, labels
