"""Exact search of a large gallery's templates."""

import os
from functools import partial

import numpy as np
from timing import beside, best_in_turn

from idspace.arrays import unit
from idspace.recognition.search import top_inner_products


def search():
    import faiss

    random = np.random.default_rng(0)
    rows, probes = (unit(random.standard_normal((count, 128), np.float32)) for count in (1_000_000, 256))
    index = faiss.IndexFlatIP(128)
    index.add(rows)

    def with_faiss(batch, threads):
        faiss.omp_set_num_threads(threads)
        return index.search(batch, 5)[1]

    for batch in (probes, probes[:16], probes[:1]):
        assert (top_inner_products(batch, rows, 5)[0] == with_faiss(batch, 1)).all()
        peers = [partial(with_faiss, batch, threads) for threads in (1, os.process_cpu_count())]
        ours, *theirs = best_in_turn([partial(top_inner_products, batch, rows, 5), *peers], rounds=7)
        beside(f"Top 5 of 1,000,000 templates, {len(batch)} at once", ours, "faiss IndexFlatIP", min(theirs))


CASES = (search,)
