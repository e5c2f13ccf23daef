"""Long work: spread over cores or a cluster, with progress for whoever listens."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import chain, islice

from idspace.errors import IdspaceError

type Listener = Callable[[str, int, int], None]  # what is being done, how many are done, of how many

WORTH_WORKERS = 2.0  # seconds of work left; starting processes takes about one
WORTH_RUNNING_WORKERS = 0.3  # seconds of work left, once the processes are there
TIMED_FOR = 0.1  # seconds of work, before its pace is trusted
CONNECT_WITHIN = 10  # seconds
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_on_cluster = ContextVar("on_cluster", default=False)
_workers_started = ContextVar("workers_started", default=False)  # joblib keeps them for later calls


def tracked[Item](items: Sequence[Item], label: str) -> Iterator[Item]:
    """Each of `items`, with progress reported under `label`."""
    for done, item in enumerate(items):
        _report(label, done, len(items))
        yield item
    _report(label, len(items), len(items))


@contextmanager
def as_one_step() -> Iterator[None]:
    """Report no progress inside the block, which is one step of work that reports its own."""
    token = listener.set(None)
    try:
        yield
    finally:
        listener.reset(token)


def parallel_map[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], label: str, threaded: bool = False
) -> list[Result]:
    """`function` of each item, in order. It starts here, and hands out the rest if that will take long.

    A `threaded` function uses every core by itself, so it is handed out only to a cluster.
    """
    results = [] if _on_cluster.get() else _until_worth_workers(function, items, label, threaded)
    if len(results) < len(items):
        from joblib import Parallel, delayed

        _workers_started.set(_workers_started.get() or not _on_cluster.get())
        # Each item is bound to its function and not passed, since joblib would park a large argument on
        # one Dask worker, and lose it with that worker.
        jobs = [delayed(partial(function, item))() for item in items[len(results) :]]
        for result in Parallel(n_jobs=-1, return_as="generator", max_nbytes=None)(jobs):
            results.append(result)
            _report(label, len(results), len(items))
    if items:
        _report(label, len(items), len(items))
    return results


def threaded_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], label: str = ""
) -> list[Result]:
    """`function` of each item, in order, on a thread for each core. It must spend its time inside NumPy.

    That also shares out the work between matrix products, which BLAS's own threads leave to one core.
    The threads start on the first items while this one still draws the others.
    """
    items = iter(items)
    first_two = list(islice(items, 2))
    if len(first_two) < 2:
        return list(map(function, first_two))
    from concurrent.futures import ThreadPoolExecutor

    from threadpoolctl import ThreadpoolController

    # A user or joblib may have limited BLAS's threads, and that limit holds for these too.
    blas = ThreadpoolController().select(user_api="blas")
    threads = max((each["num_threads"] for each in blas.info()), default=os.process_cpu_count())
    with blas.limit(limits=1), ExitStack() as stack:
        pool = ThreadPoolExecutor(threads)
        stack.callback(pool.shutdown, cancel_futures=True)  # so that an error or Ctrl-C ends the work
        futures = [pool.submit(function, item) for item in chain(first_two, items)]
        return [future.result() for future in (tracked(futures, label) if label else futures)]


def is_on_cluster() -> bool:
    """Whether `parallel_map` hands its work to a cluster."""
    return _on_cluster.get()


def _until_worth_workers[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], label: str, threaded: bool
) -> list[Result]:
    results: list[Result] = []
    worth_workers = WORTH_RUNNING_WORKERS if _workers_started.get() else WORTH_WORKERS
    start = 0.0
    for item in items:
        _report(label, len(results), len(items))
        results.append(function(item))
        if len(results) == 1:
            start = time.perf_counter()  # the first item pays for imports, so it is not timed
            continue
        spent, left = time.perf_counter() - start, len(items) - len(results)
        seconds_left = spent / (len(results) - 1) * left
        if not threaded and left > 1 and spent > TIMED_FOR and seconds_left > worth_workers:
            break
    return results


@contextmanager
def cluster(address: str) -> Iterator[None]:
    """Run the parallel work inside a `with` block on a Dask cluster.

    Parameters
    ----------
    address : str
        That of the cluster's scheduler, such as "tcp://127.0.0.1:8786".
    """
    from distributed import Client
    from joblib import parallel_config

    try:
        client = Client(address, timeout=CONNECT_WITHIN)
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
