"""Votes of the training decisions whose citations are most like a context."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ...graph.graph import Graph

NEAREST = 150
TIME_SCALE = 0.15
"""A neighbour's weight falls by e when this share of the known decisions lies between its date and the context's."""

WEIGHTINGS = ("similar", "timely", "close", "completing", "covering", "timely_covering", "same_time", "lone")
"""How a neighbour's vote is weighed, in the order of `_vote`."""

Floats = NDArray[np.float32]
Places = NDArray[np.int32]


@dataclass(frozen=True)
class Neighbours:
    decisions: Graph
    """In the order of their dates."""
    citing_starts: Places
    citing: Places
    rarities: Floats
    """Sharing a rare article says more than sharing a common one."""
    masses: Floats
    """The sum of each decision's rarities."""

    @classmethod
    def among(cls, decisions: Graph) -> Self:
        decisions = decisions.take(np.argsort(decisions.dates, kind="stable"))
        by_article = decisions.matrix(bool).tocsc()
        rarities = np.log((len(decisions) + 2) / (decisions.degrees + 1)).astype(np.float32)
        masses = np.maximum(decisions.matrix(np.float32) @ rarities, np.float32(1e-6))
        return cls(decisions, by_article.indptr, by_article.indices, rarities, masses)

    def votes(self, contexts: Graph) -> Floats:
        """The neighbours' votes, as weighting × context × article."""
        known = self.decisions
        days = known.dates.view(np.int64), contexts.dates.view(np.int64)
        moments = np.add(*(np.searchsorted(*days, side) for side in ("left", "right"))) // 2
        fading = np.exp(
            -np.abs(np.arange(-len(known), len(known) + 1)) / (TIME_SCALE * len(known) + 1), dtype=np.float32
        )
        votes = np.zeros((len(WEIGHTINGS), len(contexts), len(contexts.articles)), np.float32)
        index = (known.starts, known.cited, self.citing_starts, self.citing, self.rarities, self.masses)
        _vote(*index, fading, contexts.starts, contexts.cited, moments, votes)
        return votes


@njit(cache=True, nogil=True, error_model="numpy")
def _vote(
    known_starts: Places,
    known_cited: Places,
    citing_starts: Places,
    citing: Places,
    rarities: Floats,
    masses: Floats,
    fading: Floats,
    starts: Places,
    cited: Places,
    moments: NDArray[np.int64],
    votes: Floats,
) -> None:
    shared, likeness = np.empty_like(masses), np.empty_like(masses)
    for context in range(len(starts) - 1):
        shared[:] = 0
        mass = 0.0
        for article in cited[starts[context] : starts[context + 1]]:
            rarity = rarities[article]
            mass += rarity
            for position in range(citing_starts[article], citing_starts[article + 1]):
                shared[np.uint32(citing[position])] += rarity
        timeliness = fading[len(masses) - moments[context] :]
        for decision in range(len(masses)):
            likeness[decision] = shared[decision] ** 2 / masses[decision] * (np.float32(1) + timeliness[decision])
        for decision in _greatest(likeness):
            overlap, timely = shared[decision], timeliness[decision]
            cosine, covered = overlap / np.sqrt(mass * masses[decision]), overlap / mass
            for article in known_cited[known_starts[decision] : known_starts[decision + 1]]:
                rarity = rarities[article]
                completed = (overlap + rarity) / np.sqrt((mass + rarity) * masses[decision])
                share_of_rest = rarity / max(masses[decision] - overlap, rarity)
                votes[0, context, article] += cosine**2
                votes[1, context, article] += cosine**2 * timely
                votes[2, context, article] += cosine**6 * (timely + 0.1)
                votes[3, context, article] += completed**12 * (timely + 0.1)
                votes[4, context, article] += covered**4 * share_of_rest
                votes[5, context, article] += covered**4 * share_of_rest * timely
                votes[6, context, article] += cosine**3 * timely**6
                votes[7, context, article] += covered * share_of_rest**4


@njit(cache=True, nogil=True)
def _greatest(values: Floats) -> NDArray[np.int64]:
    """About `NEAREST` of the greatest positive values, by halving the range of a threshold: far cheaper than a sort."""
    low, high = np.float32(0), np.float32(0)
    for value in values:
        high = max(high, value)
    for _ in range(10):
        middle, passing = np.float32((low + high) / 2), 0
        for index in range(len(values)):
            passing += values[index] > middle
        low, high = (middle, high) if passing >= NEAREST else (low, middle)
    return np.flatnonzero(values > low)
