"""Co-citation counts as MᵀM: how many decisions cite both articles, with each article's degree on the diagonal."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .articles import Article, positions
from .graph import Graph

STRIP = 32
"""Columns mirrored at a time, so that their rows stay in the cache."""
MAX_DENSE_ARTICLES = 8000


def count_cocitations(graph: Graph) -> NDArray[np.int32]:
    """The dense matrix MᵀM. Its memory is the square of the vocabulary, so filter the graph first."""
    counts = np.zeros((len(graph.articles), len(graph.articles)), np.int32)
    _count(graph.starts, graph.cited, np.ones(len(graph), np.int32), counts)
    return counts


def weigh_cocitations(graph: Graph, weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Dense co-citation counts in which each decision counts for its weight."""
    counts = np.zeros((len(graph.articles), len(graph.articles)))
    _count(graph.starts, graph.cited, weights, counts)
    return counts


@njit(cache=True, nogil=True)
def _count(starts: NDArray[np.int32], cited: NDArray[np.int32], weights: NDArray[Any], counts: NDArray[Any]) -> None:
    for decision in range(len(starts) - 1):
        end, weight = starts[decision + 1], weights[decision]
        for first in range(starts[decision], end):
            row = counts[cited[first]]
            for second in range(first, end):
                row[cited[second]] += weight
    for strip in range(0, len(counts), STRIP):
        for article in range(strip, len(counts)):
            for other in range(strip, min(strip + STRIP, article)):
                counts[article, other] = counts[other, article]


@dataclass(frozen=True)
class YearCounts:
    """A year's counts from before the snapshot's filters, which add up across years once on one vocabulary."""

    articles: Sequence[Article]
    pairs: csr_array

    @classmethod
    def of(cls, graph: Graph, max_cited: int) -> Self:
        counted = graph.take(graph.sizes <= max_cited)
        if len(graph.articles) <= MAX_DENSE_ARTICLES:
            return cls(graph.articles, csr_array(count_cocitations(counted)))
        matrix = counted.matrix(np.int32)
        return cls(graph.articles, csr_array(matrix.T @ matrix))

    def with_vocabulary(self, vocabulary: Sequence[Article]) -> NDArray[np.int32]:
        """Dense counts over the vocabulary, with zeros for an article that the year never cited."""
        places = positions(vocabulary, self.articles)
        moved, counts = np.full(len(self.articles), -1, np.int32), np.zeros((len(places), len(places)), np.int32)
        moved[places[places >= 0]] = np.flatnonzero(places >= 0)
        _scatter(self.pairs.indptr, self.pairs.indices, self.pairs.data, moved, counts)
        return counts


@njit(cache=True, nogil=True)
def _scatter(
    starts: NDArray[Any],
    others: NDArray[Any],
    values: NDArray[Any],
    moved: NDArray[np.int32],
    counts: NDArray[np.int32],
) -> None:
    for article in np.flatnonzero(moved >= 0):
        row = counts[moved[article]]
        for pair in range(starts[article], starts[article + 1]):
            if moved[others[pair]] >= 0:
                row[moved[others[pair]]] = values[pair]
