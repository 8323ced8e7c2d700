"""The benchmark's filters: which articles, then which decisions."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from .articles import Article
from .graph import Graph
from .hashing import stable_hashes
from .settings import SnapshotSettings

SAMPLE_SEED = 2


def take_snapshot(graph: Graph, filters: SnapshotSettings, only: Collection[Article] | None = None) -> Graph:
    """Filter a graph to its vocabulary, narrowed to `only` if given, and to the decisions that cite enough of it."""
    narrowed = graph.with_vocabulary(vocabulary(graph, filters, only))
    return narrowed.take(filters.admits(narrowed.sizes))


def vocabulary(graph: Graph, filters: SnapshotSettings, only: Collection[Article] | None = None) -> list[Article]:
    """The most cited articles that reach `min_citations`, ties by name; returned in the order of their names."""
    frequent = [
        (-citations, article)
        for article, citations in zip(graph.articles, graph.degrees.tolist(), strict=True)
        if citations >= filters.min_citations
    ]
    chosen = {article for _, article in sorted(frequent)[: filters.max_articles]}
    return sorted(chosen if only is None else chosen.intersection(only))


def sample_mask(graph: Graph, size: int | None, among: NDArray[np.bool_] | None = None) -> NDArray[np.bool_]:
    """At most `size` decisions, picked by a hash of their ids, so that a smaller sample lies inside a larger."""
    among = np.ones(len(graph), bool) if among is None else among
    rows = np.flatnonzero(among)
    if size is None or len(rows) <= size:
        return among
    picked = np.zeros(len(graph), bool)
    picked[rows[np.argpartition(stable_hashes(graph.ids, SAMPLE_SEED)[rows], size)[:size]]] = True
    return picked


def training_sample(graph: Graph, size: int, latest: bool, among: NDArray[np.bool_] | None = None) -> NDArray[np.bool_]:
    """At most `size` decisions to learn from: the latest, or else those of `sample_mask`."""
    if not latest:
        return sample_mask(graph, size, among)
    picked = np.ones(len(graph), bool) if among is None else among.copy()
    picked[picked] = ~graph.take(picked).earliest(max(int(picked.sum()) - size, 0))
    return picked
