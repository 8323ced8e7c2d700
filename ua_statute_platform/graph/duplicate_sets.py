"""Finding decisions that cite the same articles, so that each set is ranked once. Templates make many such."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Places = NDArray[np.int32]


class DistinctSets(NamedTuple):
    starts: Places
    cited: Places
    set_of: Places
    """Each decision's set."""


def distinct_sets(starts: Places, cited: Places, columns: Places) -> DistinctSets:
    """Each citation set once, by size and then by the last of its articles' `columns`.

    Neighbours in that order take the same branches in the rank kernel, and read the same rows.
    """
    return DistinctSets(*_gather(starts, cited, np.argsort(_keys(starts, cited, columns))))


@njit(cache=True, nogil=True)
def _keys(starts: Places, cited: Places, columns: Places) -> NDArray[np.uint64]:
    keys = np.empty(len(starts) - 1, np.uint64)
    for decision in range(len(keys)):
        mixed, last = np.uint64(1), 0
        for position in range(starts[decision], starts[decision + 1]):
            mixed = (mixed ^ (mixed >> np.uint64(29)) ^ np.uint64(cited[position])) * np.uint64(0x9E3779B97F4A7C15)
            last = max(last, columns[cited[position]])
        size = min(starts[decision + 1] - starts[decision], 255)
        keys[decision] = np.uint64(size << 16 | last) << np.uint64(40) | mixed >> np.uint64(24)
    return keys


@njit(cache=True, nogil=True)
def _gather(starts: Places, cited: Places, order: NDArray[np.int64]) -> tuple[Places, Places, Places]:
    """Equal keys stand together in `order`; only an equal list of articles makes a duplicate."""
    set_starts, set_cited, set_of = np.zeros_like(starts), np.empty_like(cited), np.empty(len(order), np.int32)
    sets = 0
    for decision in order:
        first, size = starts[decision], starts[decision + 1] - starts[decision]
        end = set_starts[sets]
        duplicate = sets > 0 and end - set_starts[sets - 1] == size
        for position in range(size):
            set_cited[end + position] = cited[first + position]
            duplicate = duplicate and set_cited[end + position - size] == cited[first + position]
        if not duplicate:
            sets += 1
            set_starts[sets] = end + size
        set_of[decision] = sets - 1
    return set_starts[: sets + 1], set_cited[: set_starts[sets]], set_of


@njit(cache=True, nogil=True)
def spread_to_duplicates(values: NDArray[Any], set_starts: Places, set_of: Places, starts: Places) -> NDArray[Any]:
    """From a column for each citation of the distinct sets to one for each citation of the decisions."""
    spread = np.empty((len(values), starts[-1]), values.dtype)
    for decision in range(len(set_of)):
        shift = set_starts[set_of[decision]] - starts[decision]
        for row in range(len(values)):
            for position in range(starts[decision], starts[decision + 1]):
                spread[row, position] = values[row, position + shift]
    return spread
