"""Ways to take decisions or citations out of a year, before the snapshot's filters, so that years become alike."""

from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..graph.graph import Graph


def equal_parts(graph: Graph, decisions: int, most: int) -> list[Graph]:
    """Disjoint samples of that many decisions, as many as fit.

    Whole cases are taken, or a large year's sample would hold more cases than a small year of the same size.
    """
    by_case = np.argsort(graph.cases, kind="stable")
    parts = min(len(graph) // decisions, most)
    return [graph.take(np.sort(rows)) for rows in by_case[: parts * decisions].reshape(parts, decisions)]


def shortest_sizes(histograms: Sequence[NDArray[np.int64]]) -> NDArray[np.float64]:
    """The cumulative distribution of citations per decision that every one of the years can be thinned to."""
    longest = max(map(len, histograms))
    shares = [np.cumsum(np.pad(each, (0, longest - len(each)))) / each.sum() for each in histograms]
    return np.asarray(np.max(shares, axis=0))


def shortened(graph: Graph, cumulative: NDArray[np.float64], rng: np.random.Generator) -> Graph:
    """Each decision cut, at random, to the size that the distribution has at the decision's own quantile."""
    sizes = graph.sizes
    shuffled = rng.permutation(len(graph))
    wanted = np.empty_like(sizes)
    quantiles = (np.arange(len(graph)) + 0.5) / len(graph)
    wanted[shuffled[np.argsort(sizes[shuffled], kind="stable")]] = np.searchsorted(cumulative, quantiles)
    return graph.keep_citations(_choose(graph.starts, wanted, rng.random(len(graph.cited), np.float32)))


def with_recall(graph: Graph, share: float, rng: np.random.Generator) -> Graph:
    """Each citation kept with that chance."""
    thinned = graph.keep_citations(rng.random(len(graph.cited), np.float32) < share)
    return thinned.take(thinned.sizes > 0)


def distinct_sets(graph: Graph) -> Graph:
    """The first decision with each set of citations. A set is known by a sum of random 64-bit numbers."""
    tokens = np.random.default_rng(0).integers(2**64, size=len(graph.articles), dtype=np.uint64)
    kept = np.zeros(len(graph), bool)
    kept[np.unique(np.add.reduceat(tokens[graph.cited], graph.starts[:-1]), return_index=True)[1]] = True
    return graph.take(kept)


@njit(cache=True, nogil=True)
def _choose(starts: NDArray[np.int32], wanted: NDArray[np.int32], draws: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Selection sampling: every subset of the wanted size is as likely as any other."""
    kept = np.empty(len(draws), np.bool_)
    for decision in range(len(wanted)):
        missing, end = wanted[decision], starts[decision + 1]
        for citation in range(starts[decision], end):
            kept[citation] = draws[citation] * (end - citation) < missing
            missing -= kept[citation]
    return kept
