"""The rank kernel: how many rivals score above each hidden article, and how many tie with it.

Decision `i` cites `cited[starts[i] : starts[i + 1]]`. Each of those is hidden in turn, and its rivals are the articles
that the decision does not cite.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

TIE = 1e-9

Floats = NDArray[np.float64]
Places = NDArray[np.int32]
Counts = NDArray[np.int16]


def rank_by_weights(weights: Floats, starts: Places, cited: Places, hidden_votes: bool) -> Counts:
    counts = np.zeros((2, len(cited)), np.int16)
    _by_weights(weights, starts, cited, hidden_votes, counts)
    return counts


@njit(cache=True, nogil=True)
def _by_weights(weights, starts, cited, hidden_votes, counts):
    total = np.empty(len(weights))
    for decision in range(len(starts) - 1):
        own = cited[starts[decision] : starts[decision + 1]]
        total[:] = 0
        for s in own:
            row = weights[s]
            for v in range(len(total)):
                total[v] += row[v]
        for s in own:
            total[s] = -np.inf
        vote = 0.0 if hidden_votes else 1.0
        for i in range(len(own)):
            target = 0.0
            for s in own:
                if s != own[i]:
                    target += weights[s, own[i]]
            low, high = _tie_bounds(target)
            row = weights[own[i]]
            above = reach = 0
            for v in range(len(total)):
                score = total[v] - vote * row[v]
                above += score > high
                reach += score >= low
            counts[0, starts[decision] + i] = above
            counts[1, starts[decision] + i] = reach - above


@njit(cache=True, inline="always")
def _tie_bounds(target: float) -> tuple[float, float]:
    margin = TIE * abs(target) if np.isfinite(target) else 0.0
    return target - margin, target + margin


@njit(cache=True, nogil=True)
def rank_by_prior(prior: Floats, starts: Places, cited: Places) -> Counts:
    """For scores that are the same in every context: rank each article once, then take away the cited."""
    among_all = np.zeros((2, len(prior)), np.int16)
    for article in range(len(prior)):
        among_all[0, article], among_all[1, article] = _above_and_tied(prior, prior[article])
    counts = np.empty((2, len(cited)), np.int16)
    for decision in range(len(starts) - 1):
        own = cited[starts[decision] : starts[decision + 1]]
        for prediction in range(starts[decision], starts[decision + 1]):
            hidden = cited[prediction]
            above, tied = _above_and_tied_among(prior, own, prior[hidden])
            counts[0, prediction], counts[1, prediction] = among_all[0, hidden] - above, among_all[1, hidden] - tied
    return counts


@njit(cache=True, nogil=True)
def rank_by_scores(scores: Floats, rows: NDArray[np.int64], targets: Floats, starts: Places, cited: Places) -> Counts:
    """For any ranker: prediction `p` scored `targets[p]`, and its rivals scored `scores[rows[p]]`."""
    counts = np.empty((2, len(cited)), np.int16)
    for decision in range(len(starts) - 1):
        own = cited[starts[decision] : starts[decision + 1]]
        for prediction in range(starts[decision], starts[decision + 1]):
            row, target = scores[rows[prediction]], targets[prediction]
            above, tied = _above_and_tied(row, target)
            cited_above, cited_tied = _above_and_tied_among(row, own, target)
            counts[0, prediction], counts[1, prediction] = above - cited_above, tied - cited_tied
    return counts


@njit(cache=True, inline="always")
def _above_and_tied(scores: Floats, target: float) -> tuple[int, int]:
    low, high = _tie_bounds(target)
    above = reaching = 0
    for article in range(len(scores)):
        above += scores[article] > high
        reaching += scores[article] >= low
    return above, reaching - above


@njit(cache=True, inline="always")
def _above_and_tied_among(scores: Floats, articles: Places, target: float) -> tuple[int, int]:
    low, high = _tie_bounds(target)
    above = reaching = 0
    for article in articles:
        above += scores[article] > high
        reaching += scores[article] >= low
    return above, reaching - above
