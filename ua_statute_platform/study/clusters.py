"""Kinds of case found from citations alone: clusters of the citation sets of all years, at several grains."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from ..graph.graph import Graph

FITTED_DECISIONS = 30_000
DECISIONS_PER_CLUSTER = 60
GRAINS = (2, 4, 8, 16, 32, 128)
ITERATIONS = 10
DECISIONS_PER_PRODUCT = 50_000


def cluster_decisions(decisions: Graph, lasting: NDArray[np.bool_]) -> dict[int, NDArray[np.int64]]:
    """Each decision's cluster at each grain that the number of decisions allows, by spherical k-means on TF-IDF.

    An article that is not `lasting` stands only for its code, or a renumbering would give each era its own clusters.
    """
    fitted = np.argsort(decisions.cases, kind="stable")[:FITTED_DECISIONS]
    vectors = _vectors(decisions, lasting, fitted)
    sample, rng = vectors[fitted], np.random.default_rng(0)
    grains = [clusters for clusters in GRAINS if clusters * DECISIONS_PER_CLUSTER <= len(fitted)]
    return {clusters: _nearest(vectors, _centroids(sample, clusters, rng)) for clusters in grains}


def _vectors(decisions: Graph, lasting: NDArray[np.bool_], fitted: NDArray[np.int64]) -> csr_array:
    _, code_of = np.unique([article.code for article in decisions.articles], return_inverse=True)
    articles, matrix = len(code_of), decisions.matrix(np.float32)
    # An article that one decision cites says nothing of its kind, but its code does.
    own = np.flatnonzero(lasting & (matrix[fitted].sum(0) > 2))
    rows, columns = np.r_[np.arange(articles), own], np.r_[code_of, code_of.max() + 1 + np.arange(len(own))]
    features = matrix @ csr_array((np.ones(len(rows), np.float32), (rows, columns)))
    features.data[:] = 1
    rarity = np.log((len(fitted) + 1) / (features[fitted].sum(0) + 1)) + 0.1
    return _unit_rows(features @ diags_array(rarity.astype(np.float32)))


def _centroids(vectors: csr_array, clusters: int, rng: np.random.Generator) -> csr_array:
    centroids = vectors[_spread_seeds(vectors, clusters, rng)]
    count = vectors.shape[0]
    for _ in range(ITERATIONS):
        members = csr_array((np.ones(count, np.float32), (_nearest(vectors, centroids), np.arange(count))))
        centroids = _unit_rows(members @ vectors)
    return centroids


def _spread_seeds(vectors: csr_array, clusters: int, rng: np.random.Generator) -> Sequence[int]:
    """As in k-means++: the less like the seeds so far, the likelier to be the next."""
    seeds, distances = [], np.ones(vectors.shape[0])
    for _ in range(clusters):
        seeds.append(int(np.searchsorted(np.cumsum(distances), rng.random() * distances.sum())))
        distances = np.clip(1 - vectors @ vectors[seeds[-1:]].toarray()[0], 0, distances)
    return seeds


def _nearest(vectors: csr_array, centroids: csr_array) -> NDArray[np.int64]:
    dense, starts = centroids.T.toarray("C"), range(0, vectors.shape[0], DECISIONS_PER_PRODUCT)
    return np.concatenate([(vectors[start : start + DECISIONS_PER_PRODUCT] @ dense).argmax(1) for start in starts])


def _unit_rows(matrix: csr_array) -> csr_array:
    lengths = np.sqrt(matrix.power(2).sum(1))
    return csr_array(diags_array(1 / np.maximum(lengths, 1e-12)) @ matrix)
