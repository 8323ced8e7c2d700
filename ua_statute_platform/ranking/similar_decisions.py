"""`similar_decisions`: the citations of the decisions whose words are most like a text's, by TF-IDF cosine."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..text.bm25 import weighted_sums
from ..text.ukrainian import read_lemmas
from .text_ranker import DecisionTexts, Scores, TextRanker, TextTraining

BUCKETS = 1 << 22
TERMS_PER_DECISION = 128
RAREST_SHARE = 0.001
"""A word of fewer decisions than this share, or of only one, is left out: it is mostly a name or a slip."""
NEIGHBOURS = 30
SHARPNESS = 3
COSINES_PER_BATCH = 8_000_000
POPULARITY_WEIGHT = 1e-6
"""Enough to order the articles that no similar decision cites, and no more."""


class SimilarDecisions(TextRanker):
    """The weighted share of the most similar training decisions, of other cases, that cite each article."""

    learns = shared = True

    def fit(self, training: TextTraining) -> None:
        self._known, self._index = training.examples.graph, SimilarityIndex.fit(training.examples.lemma_counts)
        self._cited = self._known.matrix()

    def score(self, queries: DecisionTexts) -> Scores:
        known, counts = self._known, queries.lemma_counts
        scores = np.zeros((len(queries), len(known.articles)), np.float32)
        if not len(known):
            return scores
        step, popularity = max(COSINES_PER_BATCH // len(known), 1), POPULARITY_WEIGHT * known.degrees / len(known)
        for rows in (slice(start, start + step) for start in range(0, len(queries), step)):
            cosines = weighted_sums(self._index.queries(counts[rows]), self._index.vectors)
            cosines[queries.graph.cases[rows, None] == known.cases] = 0
            scores[rows] = (votes(cosines) @ self._cited).toarray() + popularity
        return scores


def count_lemmas(texts: Sequence[str]) -> sparse.csr_array:
    """How often each text holds each lemma, as a matrix of texts by hash buckets."""
    read = read_lemmas(texts)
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
        for start, end in pairwise(vectors.indptr.tolist()):
            weights = vectors.data[start:end]
            weights[np.argsort(weights, kind="stable")[:-TERMS_PER_DECISION]] = 0
            weights /= np.sqrt(weights @ weights)
        vectors.eliminate_zeros()
        return cls(buckets, idf, vectors.tocsc())

    def queries(self, counts: sparse.csr_array) -> sparse.csr_array:
        """The texts' TF-IDF vectors. Their products with `vectors` are the cosines, up to a factor for each text."""
        return _weighted(counts, self.buckets, self.idf)


def votes(cosines: NDArray[np.float32]) -> sparse.csr_array:
    """Each text's nearest decisions, weighted by the cube of the cosine. A row sums to 1, or to 0 if none is alike."""
    texts, decisions = cosines.shape
    kept = min(NEIGHBOURS, decisions)
    nearest = np.argpartition(-cosines, kept - 1, axis=1)[:, :kept]
    weights = np.take_along_axis(cosines, nearest, axis=1).astype(np.float64) ** SHARPNESS
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    return sparse.csr_array((weights.ravel(), nearest.ravel(), np.arange(texts + 1) * kept), shape=cosines.shape)


def _weighted(counts: sparse.csr_array, buckets: NDArray[np.int32], idf: NDArray[np.float32]) -> sparse.csr_array:
    """(1 + ln tf) · idf of the known terms."""
    known = np.isin(counts.indices, buckets)
    terms = np.searchsorted(buckets, counts.indices[known]).astype(np.int32)
    bounds = np.searchsorted(np.flatnonzero(known), counts.indptr).astype(np.int32)
    weights = (1 + np.log(counts.data[known])) * idf[terms]
    return sparse.csr_array((weights, terms, bounds), shape=(counts.shape[0], len(buckets)))
