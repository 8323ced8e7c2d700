"""One ordered map over all cores, in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int | None = None
) -> Iterator[Result]:
    """`map` in worker processes, with at most one item more than workers under way. One item needs no worker."""
    remaining = iter(items)
    first = list(islice(remaining, 2))
    if len(first) < 2 or workers == 1 or os.cpu_count() == 1:
        yield from map(function, chain(first, remaining))
        return

    # Unlike the standard pool, loky neither forks a process that has threads nor runs the caller's script again.
    from joblib.externals.loky import ProcessPoolExecutor, cpu_count

    workers = workers or cpu_count()
    under_way: deque[Future[Result]] = deque()
    pool = ProcessPoolExecutor(workers)
    try:
        for item in chain((first.pop(0) for _ in range(2)), remaining):
            under_way.append(pool.submit(function, item))
            if len(under_way) > workers:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()
    finally:
        pool.shutdown()
