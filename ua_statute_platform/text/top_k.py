"""The best k of each row of scores, with ties settled by position."""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

STRIPE = 32


class Hits(NamedTuple):
    """One row per query, best first."""

    positions: NDArray[np.int64]
    scores: NDArray[np.float32]


def top_k(scores: NDArray[np.floating], k: int) -> Hits:
    """The k best scores of each row, with their positions. Of equal scores, the earlier position comes first."""
    rows = np.ascontiguousarray(scores, np.float32)
    k = min(k, rows.shape[1])
    positions = _best(rows, _floors(rows, k), k)
    return Hits(positions, np.take_along_axis(rows, positions, axis=1))


def _floors(rows: NDArray[np.float32], k: int) -> NDArray[np.float32]:
    """For each row a score that at least k reach: the k-th of the maxima of its disjoint parts."""
    if k == 0:
        return np.full(len(rows), np.inf, np.float32)
    depth = min(STRIPE, max(rows.shape[1] // (4 * k), 1))
    parts = rows.shape[1] // depth
    maxima = rows[:, : parts * depth].reshape(len(rows), depth, parts).max(axis=1)
    return np.ascontiguousarray(np.partition(maxima, parts - k, axis=1)[:, parts - k])


@numba.njit(cache=True, nogil=True)
def _best(rows: NDArray[np.float32], floors: NDArray[np.float32], k: int) -> NDArray[np.int64]:
    best = np.empty((len(rows), k), np.int64)
    kept, negated = np.empty(rows.shape[1], np.int64), np.empty(rows.shape[1], np.float32)
    for query in range(len(rows)):
        row, floor = rows[query], floors[query]
        count = 0
        for position in range(len(row)):
            if row[position] >= floor and (row[position] > floor or count < k):
                kept[count], negated[count] = position, -row[position]
                count += 1
        order = np.argsort(negated[:count], kind="mergesort")
        for rank in range(k):
            best[query, rank] = kept[order[rank]]
    return best
