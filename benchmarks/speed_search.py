"""Exact search of a large gallery's templates."""

import os

import numpy as np
from timing import beside, best

from idspace.arrays import unit
from idspace.recognition.search import top_inner_products


def search():
    import faiss

    random = np.random.default_rng(0)
    rows, probes = (unit(random.standard_normal((count, 128), np.float32)) for count in (1_000_000, 256))
    index = faiss.IndexFlatIP(128)
    index.add(rows)
    for batch in (probes, probes[:1]):
        times = []
        for threads in range(1, os.process_cpu_count() + 1):
            faiss.omp_set_num_threads(threads)
            times.append(best(lambda batch=batch: index.search(batch, 5), 7))
        assert (top_inner_products(batch, rows, 5)[0] == index.search(batch, 5)[1]).all()
        beside(
            f"Top 5 of 1,000,000 templates, {len(batch)} at once",
            best(lambda batch=batch: top_inner_products(batch, rows, 5), 7),
            "faiss IndexFlatIP",
            min(times),
        )


CASES = (search,)
