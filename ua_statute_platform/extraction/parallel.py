"""One ordered map over all cores, in bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from itertools import chain, islice
from typing import TypeVar

from ..cores import CORES
from ..workers import process_pool

Item = TypeVar("Item")
Result = TypeVar("Result")

_QUEUED_PER_WORKER = 2
_WAITING_PER_CORE = 16
"""Finished results that may wait behind a slow one, such as that of a worker which is still starting."""


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item], workers: int = CORES) -> Iterator[Result]:
    """`map` on several cores, with at most two items a core under way.

    This process is one of the workers: it takes an item whenever the others have enough. So its share is never
    copied, nobody waits while they start, and a single item starts no process at all.
    """
    remaining = iter(items)
    ahead = deque(islice(remaining, 2))
    everything = chain((ahead.popleft() for _ in range(len(ahead))), remaining)
    if len(ahead) < 2 or workers == 1:
        yield from map(function, everything)
        return

    results: deque[Future[Result]] = deque()
    with process_pool(workers - 1) as pool:
        for place, item in enumerate(everything):
            busy = sum(not result.done() for result in results)
            if place != workers - 1 and busy < _QUEUED_PER_WORKER * (workers - 1):
                results.append(pool.submit(function, item))
            else:
                results.append(Future())
                results[-1].set_result(function(item))
            while results and (results[0].done() or len(results) > _WAITING_PER_CORE * workers):
                yield results.popleft().result()
        while results:
            yield results.popleft().result()
