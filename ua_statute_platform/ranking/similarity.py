"""Finding the decisions whose words are most like a text's, by TF-IDF cosine."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..text.languages import term_hashes
from ..text.ukrainian import read_lemmas

BUCKETS = 1 << 22
TERMS_PER_DECISION = 256
RAREST_SHARE = 0.001
"""A word of fewer decisions than this share, or of only one, is left out: it is mostly a name or a slip."""
NEIGHBOURS = 100
SHARPNESS = 3


def count_hashed_terms(texts: Sequence[str]) -> sparse.csr_array:
    """How often each text holds each term, as a matrix of texts by hash buckets."""
    read = read_lemmas(texts, term_hashes)
    places = read.texts, (read.hashes % BUCKETS).astype(np.int32)
    return sparse.csr_array((np.ones(len(read.texts), np.float32), places), shape=(read.size, BUCKETS))


@dataclass(frozen=True, eq=False)
class SimilarityIndex:
    """The TF-IDF vectors of some decisions, each cut to its heaviest terms."""

    buckets: NDArray[np.int32]
    """The terms, in rising order."""
    idf: NDArray[np.float32]
    vectors: sparse.csc_array
    """Decisions by terms, a unit vector each."""

    @classmethod
    def fit(cls, counts: sparse.csr_array) -> Self:
        buckets, holders = np.unique(counts.indices, return_counts=True)
        common = holders >= max(RAREST_SHARE * counts.shape[0], 2)
        buckets, idf = buckets[common].astype(np.int32), np.log((counts.shape[0] + 1) / holders[common], dtype="f4")
        vectors = _weighted(counts, buckets, idf)
        keep_heaviest(vectors, TERMS_PER_DECISION)
        return cls(buckets, idf, vectors.tocsc())

    def queries(self, counts: sparse.csr_array) -> sparse.csr_array:
        """The texts' TF-IDF vectors, whose products with `vectors` are the cosines."""
        vectors = _weighted(counts, self.buckets, self.idf)
        vectors.data /= np.repeat(np.sqrt(vectors.power(2).sum(axis=1)), np.diff(vectors.indptr))
        return vectors


def keep_heaviest(vectors: sparse.csr_array, terms: int) -> None:
    """Cut each row to so many terms, and make it a unit vector."""
    for start, end in pairwise(vectors.indptr.tolist()):
        weights = vectors.data[start:end]
        weights[np.argsort(weights, kind="stable")[:-terms]] = 0
        weights /= np.sqrt(weights @ weights)
    vectors.eliminate_zeros()


def votes(
    cosines: NDArray[np.float32], neighbours: int = NEIGHBOURS, recency: NDArray[np.float32] | None = None
) -> sparse.csr_array:
    """Each text's nearest decisions, weighted by the cube of the cosine. A row sums to 1, or to 0 if none is alike."""
    texts, decisions = cosines.shape
    kept = min(neighbours, decisions)
    nearest = np.argpartition(-cosines, kept - 1, axis=1)[:, :kept]
    weights = np.take_along_axis(cosines, nearest, axis=1).astype(np.float64) ** SHARPNESS
    weights *= 1 if recency is None else recency[nearest]
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    return sparse.csr_array((weights.ravel(), nearest.ravel(), np.arange(texts + 1) * kept), shape=cosines.shape)


def _weighted(counts: sparse.csr_array, buckets: NDArray[np.int32], idf: NDArray[np.float32]) -> sparse.csr_array:
    """(1 + ln tf) · idf of the known terms."""
    known = np.isin(counts.indices, buckets)
    terms = np.searchsorted(buckets, counts.indices[known]).astype(np.int32)
    bounds = np.searchsorted(np.flatnonzero(known), counts.indptr).astype(np.int32)
    weights = (1 + np.log(counts.data[known])) * idf[terms]
    return sparse.csr_array((weights, terms, bounds), shape=(counts.shape[0], len(buckets)))
