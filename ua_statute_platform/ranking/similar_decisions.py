"""`similar_decisions`: what the training decisions say about a text, by three readings of their likeness to it."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, validate_call
from scipy import sparse
from scipy.linalg.lapack import spotrf, spotrs

from ..cores import one_blas_thread
from ..graph.graph import Graph
from ..graph.snapshot import training_sample
from ..text.bm25 import weighted_sums
from .similarity import NEIGHBOURS, SimilarityIndex, votes
from .text_ranker import DecisionTexts, Scores, TextRanker, TextTraining

COSINES_PER_BATCH = 8_000_000
RIDGE_DECISIONS = 4000
"""The regression costs the cube of its decisions."""
HALF_LIFE, OLDEST_WEIGHT = 0.2, 0.1
"""When later decisions are scored, a known one loses half its weight over this share of them, down to the floor."""
VOTE_FLOOR = 0.003
LOG_VOTE_WEIGHT, VOTE_WEIGHT, CENTROID_WEIGHT, RIDGE_WEIGHT = 0.3, 2.0, 1.3, 1.0
"""Chosen on the first four fifths of the Korean graph."""
POPULARITY_WEIGHT = 1e-3
"""Enough to order the articles where no decision is alike, and no more."""

Floats = NDArray[np.float32]


class SimilarDecisions(TextRanker):
    shared = True

    @validate_call
    def __init__(self, neighbours: Annotated[int, Field(ge=1)] = NEIGHBOURS) -> None:
        self._neighbours = neighbours

    def fit(self, training: TextTraining) -> None:
        examples = training.examples
        self._model = TextModel(examples.graph, examples.term_counts, training.looks_ahead, self._neighbours)

    def score(self, queries: DecisionTexts) -> Scores:
        return self._model.scores(queries.term_counts)


class TextModel:
    """Scores that behave like logarithms of chances: the nearest decisions' votes, the text's cosine with the centroid
    of each article's decisions, and ridge regression from terms to citations."""

    def __init__(self, known: Graph, counts: sparse.csr_array, looks_ahead: bool, neighbours: int = NEIGHBOURS) -> None:
        self._index, self._cited, self._neighbours = SimilarityIndex.fit(counts), known.matrix(np.float32), neighbours
        recency = 0.5 ** (known.ages / HALF_LIFE) + OLDEST_WEIGHT if looks_ahead else np.ones(len(known))
        self._recency = recency.astype(np.float32)
        self._popularity = POPULARITY_WEIGHT * known.degrees / max(len(known), 1)
        vectors = self._index.vectors.tocsr()
        weighted = (self._cited * self._recency[:, None]).tocsr()
        lengths = np.sqrt((weighted.T @ vectors).power(2).sum(axis=1))
        self._to_centroids = (weighted / np.maximum(lengths, np.float32(1e-9))).tocsc()
        self._regressed = np.flatnonzero(training_sample(known, RIDGE_DECISIONS, looks_ahead))
        kernel = weighted_sums(vectors[self._regressed], vectors[self._regressed].tocsc())
        kernel.flat[:: len(kernel) + 1] += 1 / self._recency[self._regressed]
        with one_blas_thread():
            self._factor = spotrf(kernel.T, overwrite_a=True)[0] if len(known) else kernel

    def scores(self, counts: sparse.csr_array) -> Floats:
        known, articles = self._cited.shape
        scores = np.zeros((counts.shape[0], articles), np.float32)
        step = max(COSINES_PER_BATCH // max(known, 1), 1)
        for start in range(0, len(scores) if known else 0, step):
            scores[start : start + step] = self._batch(self._index.queries(counts[start : start + step]))
        return scores

    def _batch(self, queries: sparse.csr_array) -> Floats:
        cosines = weighted_sums(queries, self._index.vectors)
        voted = (votes(cosines, self._neighbours, self._recency) @ self._cited).toarray().astype(np.float32)
        centroids = cosines @ self._to_centroids
        centroids /= np.maximum(centroids.max(axis=1, keepdims=True), np.float32(1e-9))
        with one_blas_thread():
            duals = spotrs(self._factor, cosines[:, self._regressed].T)[0].T
        regressed = duals @ self._cited[self._regressed]
        scores = LOG_VOTE_WEIGHT * np.log(voted + VOTE_FLOOR) + VOTE_WEIGHT * voted + CENTROID_WEIGHT * centroids
        return np.asarray(scores + RIDGE_WEIGHT * np.arcsinh(30 * regressed) + self._popularity, np.float32)
