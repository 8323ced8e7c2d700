"""Operations on scores that retrievers share. Scores have one row per question and one column per passage."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Item = TypeVar("Item")

Scores = NDArray[np.float32]
Scorer = Callable[[Sequence[str]], Scores]
"""Scores some questions. A passage at minus infinity is not retrieved at all."""

ROWS_PER_STEP = 64


def steps(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    """Split questions into small batches, since each gets a score for every passage."""
    return (items[start : start + ROWS_PER_STEP] for start in range(0, len(items), ROWS_PER_STEP))


def matched(scores: Scores) -> Scores:
    """Set scores of zero to -inf, so that an unmatched passage is not retrieved for its place in the file."""
    return np.where(scores > 0, scores, np.float32(-np.inf))


def relative(scores: Scores) -> Scores:
    """Each row as a share of its best."""
    best = scores.max(axis=-1, keepdims=True, initial=0)
    return np.asarray(scores / np.where(best > 0, best, 1), np.float32)


def unit_tfidf(frequencies: sparse.csr_array, idf: NDArray[np.floating]) -> sparse.csr_array:
    """Rows of length one, whose products are cosines."""
    rows = frequencies.astype(np.float32)
    rows.data *= idf[rows.indices]
    rows.data /= np.repeat(np.sqrt(rows.power(2).sum(axis=1)), np.diff(rows.indptr))
    return rows
