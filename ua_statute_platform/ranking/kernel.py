"""The rank kernel: how many rivals score above each hidden article, and how many tie with it.

Decision `i` cites `cited[starts[i] : starts[i + 1]]`. Each of those is hidden in turn, and its rivals are the articles
that the decision does not cite. Results are two rows, `above` and `tied`, with a column for each of `cited`.

For a matrix of weights, the rivals are cut into panels of columns. A decision's rows of a panel are summed once, and
the hidden article's row is taken away while counting. A panel is skipped where its row maxima cannot add up to the
hidden article's score. Many decisions pass over one panel before the next is read, so it stays in the cache.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..cores import CORES, on_all_cores
from ..graph.duplicate_sets import distinct_sets, spread_to_duplicates
from .simd import LANES, at_least, count_bits, greater_than, load_row, minus, plus, zeros

TIE = 1e-9
DECISIONS_PER_TASK = 65_536
CANCELLATION = 1e-5
"""A score this much smaller than a weight that is taken away could lose the digits that decide a tie."""

ONE, ALL = np.uint64(1), np.uint64(2**LANES - 1)

Floats = NDArray[np.float64]
Places = NDArray[np.int32]
Counts = NDArray[np.int16]


class Panels(NamedTuple):
    weights: Floats
    """Panel × voting article × lane."""
    maxima: Floats
    """Band × voting article × the band's panel; a band is as many panels as there are lanes."""
    magnitudes: Floats
    """Each article's greatest vote, whatever its sign."""
    columns: Places
    """Where each article's column went."""


def rank_by_weights(weights: Floats, starts: Places, cited: Places, hidden_votes: bool) -> Counts:
    """Rank under scores that sum the context's rows. With `hidden_votes`, rivals get the hidden article's row too."""
    panels = _panels(weights)
    counts = np.empty((2, len(cited)), np.int16)

    def rank_between(first: int, end: int) -> None:
        own, own_starts = slice(starts[first], starts[end]), starts[first : end + 1] - starts[first]
        sets = distinct_sets(own_starts, cited[own], panels.columns)
        found = np.zeros((2, len(sets.cited)), np.int16)
        _rank(*panels, sets.starts, sets.cited, hidden_votes, *found)
        counts[:, own] = spread_to_duplicates(found, sets.starts, sets.set_of, own_starts)

    tasks = CORES * (len(starts) // (CORES * DECISIONS_PER_TASK) + 1)
    bounds = np.linspace(0, len(starts) - 1, tasks + 1).astype(int)
    on_all_cores(rank_between, bounds[:-1], bounds[1:])
    return counts


def _panels(weights: Floats) -> Panels:
    size = len(weights)
    order = _column_order(weights)
    count = -(-size // LANES)
    panels = Panels(
        _aligned_zeros(count, size),
        _aligned_zeros(-(-count // LANES), size),
        np.zeros(size),
        np.argsort(order).astype(np.int32),
    )
    _cut(weights, order, *panels[:3])
    return panels


def _column_order(weights: Floats) -> NDArray[np.int64]:
    """Order the columns by strength, then by name, so that most panels can be skipped for any one decision."""
    places = np.argsort(np.argsort(-weights.max(axis=0), kind="stable"))
    return np.argsort(np.log2(np.maximum(places, LANES // 2)).astype(int), kind="stable")


def _aligned_zeros(layers: int, rows: int) -> Floats:
    """Zeros that start on a cache line, since a load that straddles two costs double."""
    size = layers * rows * LANES
    spare = np.zeros(size + 7)
    return spare[-spare.ctypes.data // 8 % 8 :][:size].reshape(layers, rows, LANES)


@njit(cache=True, nogil=True)
def _cut(weights: Floats, order: NDArray[np.int64], panels: Floats, maxima: Floats, magnitudes: Floats) -> None:
    for voter in range(len(weights)):
        for panel in range(len(panels)):
            greatest, least = -np.inf, np.inf
            for lane in range(min(LANES, len(weights) - panel * LANES)):
                weight = weights[voter, order[panel * LANES + lane]]
                panels[panel, voter, lane] = weight
                greatest, least = max(greatest, weight), min(least, weight)
            maxima[panel // LANES, voter, panel % LANES] = greatest
            magnitudes[voter] = max(magnitudes[voter], greatest, -least)


@njit(cache=True, nogil=True)
def _rank(  # noqa: C901 - calls between these loops would cost more than their bodies
    panels: Floats,
    maxima: Floats,
    magnitudes: Floats,
    columns: Places,
    starts: Places,
    cited: Places,
    hidden_votes: bool,
    above: Counts,
    tied: Counts,
) -> None:
    placed = columns[cited]
    lows, highs, fragile = _targets(panels, magnitudes, starts, cited, placed)
    if hidden_votes:
        fragile[:] = False
    open_to, any_open = np.empty(len(cited), np.uint64), np.empty(len(starts) - 1, np.uint64)
    for panel in range(len(panels)):
        if panel % LANES == 0:
            _open_panels(maxima[panel // LANES], starts, cited, hidden_votes, lows, fragile, open_to, any_open)
        weights, bit = panels[panel], ONE << np.uint64(panel % LANES)
        filled = ALL >> np.uint64(max((panel + 1) * LANES - len(columns), 0))
        for decision in range(len(starts) - 1):
            if not any_open[decision] & bit:
                continue
            first, end = np.uint32(starts[decision]), np.uint32(starts[decision + 1])
            totals, rivals = zeros(), filled
            for position in range(first, end):
                totals = plus(totals, load_row(weights, cited[position]))
                lane = np.uint64(placed[position] - panel * LANES)
                rivals &= ~(np.uint64(lane < LANES) << (lane % np.uint64(LANES)))
            for prediction in range(first, end):
                if not open_to[prediction] & bit:
                    continue
                if fragile[prediction]:
                    scores = zeros()
                    for other in range(first, end):
                        scores = plus(scores, load_row(weights, cited[other])) if other != prediction else scores
                else:
                    scores = totals if hidden_votes else minus(totals, load_row(weights, cited[prediction]))
                ahead = count_bits(greater_than(scores, highs[prediction]) & rivals)
                above[prediction] += ahead
                tied[prediction] += count_bits(at_least(scores, lows[prediction]) & rivals) - ahead


@njit(cache=True, nogil=True)
def _targets(
    panels: Floats, magnitudes: Floats, starts: Places, cited: Places, placed: Places
) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """The bounds of a tie with each hidden article, and whether its rivals must be summed afresh without it."""
    lows, highs = np.empty(len(cited)), np.empty(len(cited))
    fragile = np.zeros(len(cited), np.bool_)
    for decision in range(len(starts) - 1):
        first, end = np.uint32(starts[decision]), np.uint32(starts[decision + 1])
        for prediction in range(first, end):
            panel, lane = divmod(np.uint32(placed[prediction]), np.uint32(LANES))
            target = 0.0
            for other in range(first, end):
                target += panels[panel, np.uint32(cited[other]), lane] if other != prediction else 0.0
            lows[prediction], highs[prediction] = _tie_bounds(target)
            fragile[prediction] = abs(target) < CANCELLATION * magnitudes[cited[prediction]]
    return lows, highs, fragile


@njit(cache=True, nogil=True)
def _open_panels(
    maxima: Floats,
    starts: Places,
    cited: Places,
    hidden_votes: bool,
    lows: Floats,
    fragile: NDArray[np.bool_],
    open_to: NDArray[np.uint64],
    any_open: NDArray[np.uint64],
) -> None:
    """A bit for each panel of the band that could hold a rival as high as the hidden article."""
    for decision in range(len(starts) - 1):
        ceilings = zeros()
        for position in range(starts[decision], starts[decision + 1]):
            ceilings = plus(ceilings, load_row(maxima, cited[position]))
        any_open[decision] = 0
        for prediction in range(starts[decision], starts[decision + 1]):
            own = ceilings if hidden_votes else minus(ceilings, load_row(maxima, cited[prediction]))
            open_to[prediction] = ALL if fragile[prediction] else at_least(own, lows[prediction])
            any_open[decision] |= open_to[prediction]


@njit(cache=True, inline="always")
def _tie_bounds(target: float) -> tuple[float, float]:
    margin = TIE * abs(target) if np.isfinite(target) else 0.0
    return target - margin, target + margin


@njit(cache=True, nogil=True)
def rank_by_prior(prior: Floats, starts: Places, cited: Places) -> Counts:
    """Rank under scores that ignore the context: each article once among all, less the decision's own."""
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
    """Rank under any scores: prediction `p` scored `targets[p]`, and its rivals scored `scores[rows[p]]`."""
    counts = np.empty((2, len(cited)), np.int16)
    for decision in range(len(starts) - 1):
        own = cited[starts[decision] : starts[decision + 1]]
        for prediction in range(starts[decision], starts[decision + 1]):
            candidates, target = scores[rows[prediction]], targets[prediction]
            above, tied = _above_and_tied(candidates, target)
            cited_above, cited_tied = _above_and_tied_among(candidates, own, target)
            counts[0, prediction], counts[1, prediction] = above - cited_above, tied - cited_tied
    return counts


@njit(cache=True, inline="always")
def _above_and_tied(scores: Floats, target: float) -> tuple[int, int]:
    low, high = _tie_bounds(target)
    above = level = 0
    for article in range(len(scores)):
        above += scores[article] > high
        level += scores[article] >= low
    return above, level - above


@njit(cache=True, inline="always")
def _above_and_tied_among(scores: Floats, articles: Places, target: float) -> tuple[int, int]:
    low, high = _tie_bounds(target)
    above = level = 0
    for article in articles:
        above += scores[article] > high
        level += scores[article] >= low
    return above, level - above
