"""BM25 as Lucene scores it, with every weight computed at indexing time."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self

import numba
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from .terms import Analyser, TermCounts, Texts, count_terms
from .top_k import Hits, top_k

QUERIES_PER_TASK = 16


@dataclass(frozen=True)
class Bm25:
    """score(q, d) = Σ q[t] · idf[t] · tf / (tf + k1 · (1 - b + b · |d| / mean |d|)) over the terms t.

    idf = ln(1 + (N - df + ½) / (df + ½)). A query is a sparse row of term weights over `counts.vocabulary`.
    """

    analyser: Analyser
    counts: TermCounts
    idf: NDArray[np.float32]
    weights: sparse.csc_array
    """Texts by terms, a column a posting list."""

    @classmethod
    def index(cls, texts: Texts, analyser: Analyser, *, k1: float, b: float) -> Self:
        return cls.from_counts(count_terms(texts, analyser), analyser, k1=k1, b=b)

    @classmethod
    def from_counts(cls, counts: TermCounts, analyser: Analyser, *, k1: float, b: float) -> Self:
        weights, idf = bm25_weights(counts.matrix, k1=k1, b=b)
        return cls(analyser, counts, idf, weights)

    def queries(self, texts: Texts, *, each_term_once: bool = False) -> sparse.csr_array:
        matrix = count_terms(texts, self.analyser, self.counts.vocabulary).matrix
        return matrix.sign() if each_term_once else matrix

    def scores(self, queries: sparse.csr_array) -> NDArray[np.float32]:
        """Every text's score, one row per query."""
        return weighted_sums(queries, self.weights)

    def top(self, queries: sparse.csr_array, k: int) -> Hits:
        """The k best texts of each query, on all cores and without holding all scores."""
        starts = range(0, max(queries.shape[0], 1), QUERIES_PER_TASK)
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            parts = list(
                pool.map(lambda start: top_k(self.scores(queries[start : start + QUERIES_PER_TASK]), k), starts)
            )
        return Hits(np.vstack([part.positions for part in parts]), np.vstack([part.scores for part in parts]))


def bm25_weights(counts: sparse.csr_array, *, k1: float, b: float) -> tuple[sparse.csc_array, NDArray[np.float32]]:
    """The posting lists and the idf, from texts by terms."""
    weights = counts.tocsc()
    lengths = counts.sum(axis=1).astype(np.float64)
    saturation = k1 * (1 - b + b * lengths / (lengths.mean() if lengths.any() else 1))
    holders = np.diff(weights.indptr)
    idf = inverse_frequency(holders, len(lengths))
    weights.data /= weights.data + saturation.astype(np.float32)[weights.indices]
    weights.data *= np.repeat(idf, holders)
    return weights, idf


def inverse_frequency(holders: NDArray[np.number], texts: int) -> NDArray[np.float32]:
    return np.asarray(np.log1p((texts - holders + 0.5) / (holders + 0.5)), np.float32)


def weighted_sums(queries: sparse.csr_array, postings: sparse.csc_array) -> NDArray[np.float32]:
    """`queries @ postings.T`, dense."""
    queries = queries.astype(np.float32).sorted_indices()  # one order of addition, so equal queries tie exactly
    rows = np.zeros((queries.shape[0], postings.shape[0]), np.float32)
    _accumulate(queries.indptr, queries.indices, queries.data, postings.indptr, postings.indices, postings.data, rows)
    return rows


@numba.njit(cache=True, nogil=True)
def _accumulate(
    query_bounds: NDArray[np.int32],
    query_terms: NDArray[np.int32],
    query_weights: NDArray[np.float32],
    posting_bounds: NDArray[np.int32],
    posting_texts: NDArray[np.int32],
    posting_weights: NDArray[np.float32],
    rows: NDArray[np.float32],
) -> None:
    for query in range(len(rows)):
        row = rows[query]
        for entry in range(query_bounds[query], query_bounds[query + 1]):
            term, weight = query_terms[entry], query_weights[entry]
            # Unsigned indices spare numba its test for negative ones.
            for posting in range(np.uint64(posting_bounds[term]), np.uint64(posting_bounds[term + 1])):
                row[np.uint32(posting_texts[posting])] += weight * posting_weights[posting]
