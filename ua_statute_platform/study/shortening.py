"""Cutting decisions down to one distribution of lengths."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..graph.graph import Graph


def shortest_sizes(sizes: Sequence[NDArray[np.int32]]) -> NDArray[np.float64]:
    """The cumulative distribution of citations a decision that each of these sets of decisions can be cut to."""
    longest = max(map(np.max, sizes))
    return np.asarray(np.max([np.cumsum(np.bincount(each, minlength=longest + 1)) / len(each) for each in sizes], 0))


def shortened(graph: Graph, cumulative: NDArray[np.float64]) -> Graph:
    """Each decision cut, at random, to the size that the distribution has at the decision's own quantile."""
    rng, citing = np.random.default_rng(0), graph.citing
    quantiles = (np.argsort(np.argsort(graph.sizes + rng.random(len(graph)))) + 0.5) / len(graph)
    turns = np.argsort(np.argsort(citing + rng.random(len(citing)))) - graph.starts[citing]
    return graph.keep_citations(turns < np.searchsorted(cumulative, quantiles)[citing])
