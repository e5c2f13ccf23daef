"""Long work: spread over cores or a cluster, with progress for whoever listens."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TypeVar

from idspace.errors import IdspaceError

Item = TypeVar("Item")
Result = TypeVar("Result")
Listener = Callable[[str, int, int], None]  # what is being done, how many are done, of how many

WORTH_WORKERS = 2.0  # seconds of work left; starting processes takes about one
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_on_cluster = ContextVar("on_cluster", default=False)


def tracked(items: Sequence[Item], label: str) -> Iterator[Item]:
    for done, item in enumerate(items):
        _report(label, done, len(items))
        yield item
    _report(label, len(items), len(items))


def parallel_map(
    function: Callable[[Item], Result], items: Sequence[Item], label: str, threaded: bool = False
) -> list[Result]:
    """`function` of each item, in order. It starts here, and hands out the rest if that will take long.

    A `threaded` function uses every core by itself, so it is handed out only to a cluster.
    """
    results: list[Result] = []
    start = time.perf_counter()
    for item in [] if _on_cluster.get() else items:
        _report(label, len(results), len(items))
        results.append(function(item))
        if len(results) == 1:
            start = time.perf_counter()  # the first item pays for imports
        spent, left = time.perf_counter() - start, len(items) - len(results)
        if (
            not threaded
            and spent > 0.1
            and left > 1
            and spent / max(1, len(results) - 1) * left > WORTH_WORKERS
        ):
            break
    if rest := range(len(results), len(items)):
        from joblib import Parallel, delayed

        parallel = Parallel(n_jobs=-1, return_as="generator", max_nbytes=None)
        # A list, as `items` may read from a file that belongs to this thread. Bound and not passed, as
        # joblib would park a large argument on one Dask worker, and lose it with that worker.
        for result in parallel([delayed(partial(function, items[index]))() for index in rest]):
            results.append(result)
            _report(label, len(results), len(items))
    _report(label, len(items), len(items))
    return results


@contextmanager
def cluster(address: str) -> Iterator[None]:
    """Inside the block, run parallel work on the Dask cluster whose scheduler is at `address`."""
    from distributed import Client
    from joblib import parallel_config

    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise IdspaceError(f"cannot reach the scheduler at {address}: {error}") from error
    token = _on_cluster.set(True)
    try:
        with client, parallel_config(backend="dask"):
            yield
    finally:
        _on_cluster.reset(token)


def _report(label: str, done: int, total: int) -> None:
    if listen := listener.get():
        listen(label, done, total)
