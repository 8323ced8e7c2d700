"""Counting decisions that are written from one template as one."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..graph.graph import Graph

Places = NDArray[np.int32]
Integers = NDArray[np.int64]

OWN_ARTICLES = 2
"""How many articles each of two near-duplicates may cite that the other does not."""
LEAST_SHARED = 3


def first_of_their_kind(graph: Graph, most: int) -> tuple[NDArray[np.int64], int]:
    """The rows of up to `most` decisions of which none is a near-duplicate of another, and how many were read for them.

    Decisions are read in the order of their cases' hashes, so the first of the result do not depend on the volume.
    """
    order = np.argsort(graph.cases, kind="stable")
    rarest_first = graph.cited[np.lexsort([graph.degrees[graph.cited], graph.citing])]
    kept = order[_scan(graph.starts, rarest_first, np.cumsum(graph.degrees) - graph.degrees, order, most)]
    return kept, int(np.argmax(order == kept[-1])) + 1 if len(kept) == most > 0 else len(graph)


@njit(cache=True, nogil=True)
def _scan(starts: Places, cited: Places, firsts: Integers, order: Integers, most: int) -> NDArray[np.bool_]:
    """The kept decisions that cite an article are listed in `citing`, from its place in `firsts` to that in `ends`."""
    ends, citing = firsts.copy(), np.empty(len(cited), np.int64)
    kept, cited_by = np.zeros(len(order), np.bool_), np.full(len(firsts), -1)
    for turn, decision in enumerate(order):
        own = cited[starts[decision] : starts[decision + 1]]
        for article in own:
            cited_by[article] = decision
        if most and not _repeats(decision, starts, cited, cited_by, citing, firsts, ends):
            kept[turn], most = True, most - 1
            for article in own:
                citing[ends[article]] = decision
                ends[article] += 1
    return kept


@njit(cache=True, inline="always")
def _repeats(
    decision: int, starts: Places, cited: Places, cited_by: Integers, citing: Integers, firsts: Integers, ends: Integers
) -> bool:
    # A near-duplicate must cite one of any three of the articles, and the rarest have the shortest lists.
    for article in cited[starts[decision] : min(starts[decision] + OWN_ARTICLES + 1, starts[decision + 1])]:
        for other in citing[firsts[article] : ends[article]]:
            longer, shared = max(starts[decision + 1] - starts[decision], starts[other + 1] - starts[other]), 0
            for position in range(starts[other], starts[other + 1]):
                shared += cited_by[cited[position]] == decision
            if shared >= max(longer - OWN_ARTICLES, min(longer, LEAST_SHARED)):
                return True
    return False
