"""The shortlist of candidates for each context, and what the re-ranker is told about each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...graph.graph import Graph
from .statistics import ArticlePositions, CitationStatistics, Floats, WeightedCounts

SHORTLIST = 40


@dataclass(frozen=True)
class Shortlist:
    first_scores: Floats
    """Context × article: the plain sum that picks the candidates; -inf for what cannot be one."""
    candidates: NDArray[np.int64]
    """Context × place."""
    features: Floats
    """Context × place × feature."""


class _Pairs:
    """Values for each (context article, candidate) pair, and their reduction over each context's articles."""

    def __init__(self, contexts: Graph, candidates: NDArray[np.int64]) -> None:
        self.candidates = candidates
        self.sizes = contexts.sizes.astype(np.float32)[:, None]
        self._starts = contexts.starts[:-1]
        self._owners = np.repeat(np.arange(len(contexts)), contexts.sizes)[:, None]
        self._adder = csr_array((np.ones(len(self._owners), np.float32), np.arange(len(self._owners)), contexts.starts))
        self.voter, self.voted = contexts.cited[:, None], candidates[self._owners[:, 0]]
        self.forth = self.voter * len(contexts.articles) + self.voted
        self.back = self.voted * len(contexts.articles) + self.voter

    def of_candidates(self, scores: Floats) -> Floats:
        return np.take_along_axis(scores, self.candidates, axis=-1)

    def of_voters(self, scores: Floats) -> Floats:
        return scores[self._owners, self.voter]

    def sum(self, values: NDArray[np.generic]) -> Floats:
        return np.asarray(self._adder @ values, np.float32)

    def mean(self, values: NDArray[np.generic]) -> Floats:
        return self.sum(values) / self.sizes

    def max(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self._starts)

    def min(self, values: Floats) -> Floats:
        return np.minimum.reduceat(values, self._starts)


def shortlist(
    statistics: CitationStatistics,
    positions: ArticlePositions,
    contexts: Graph,
    barred: NDArray[np.bool_] | None = None,
    by_text: Floats | None = None,
) -> Shortlist:
    """Pick each context's candidates, none of them `barred`, and compute their features. No context may be empty.

    `by_text` is context × article: the scores of `similar_decisions`.
    """
    matrix = contexts.matrix(np.float32)
    own = matrix.nonzero()
    eases = [matrix @ view.ease for view in statistics.views]
    nearness = matrix @ positions.nearness
    votes = statistics.neighbours.votes(contexts)
    votes[:, *own] = 0
    turnouts = votes.sum(axis=2, keepdims=True)

    weighted = statistics.views[1]
    first = eases[0] + eases[1] + 0.1 * nearness + 0.3 * weighted.degrees / weighted.decisions
    first += votes[0] / (turnouts[0] + 1) + 2 * votes[1] / (turnouts[1] + 1)
    if by_text is not None:
        first += _text_chances(by_text, own)
    first[own] = -np.inf
    if barred is not None:
        first[:, barred] = -np.inf
    places = min(SHORTLIST, first.shape[1])
    pairs = _Pairs(contexts, np.sort(np.argpartition(first, -places, axis=1)[:, -places:]))

    columns = [_signed(np.maximum(pairs.of_candidates(first), -1)), np.log(pairs.sizes)]
    for view, ease in zip(statistics.views, eases, strict=True):
        columns += _count_features(pairs, view, ease)
    for weighting, turnout in zip(votes, turnouts, strict=True):
        columns += [_log(pairs.of_candidates(weighting), 0.003), _log(turnout)]
    columns += _position_features(pairs, positions, nearness, pairs.of_voters(eases[0]), statistics.views[0].degrees)
    columns += _age_features(pairs, statistics.traits)
    if by_text is not None:
        columns += _text_features(pairs, by_text, _text_chances(by_text, own), positions)
    features = np.stack(np.broadcast_arrays(*columns, pairs.candidates)[:-1], dtype=np.float32)
    return Shortlist(first, pairs.candidates, np.moveaxis(features, 0, -1))


def _count_features(pairs: _Pairs, view: WeightedCounts, ease: Floats) -> Iterator[Floats]:
    scores, degrees = pairs.of_candidates(ease), view.degrees
    yield from (_signed(scores), _signed(scores.max(axis=1, keepdims=True)))
    yield from (_log(degrees[pairs.candidates], 0.5), _log(degrees[pairs.candidates] / view.decisions, 1e-4))

    together = view.cocitations.take(pairs.forth)
    voter, voted = degrees[pairs.voter], degrees[pairs.voted]
    for conditional in (together / (voter + 2), together / (voted + 2)):
        yield from (_log(pairs.max(conditional), 0.003), _log(pairs.mean(conditional), 0.003))
    yield pairs.mean(np.log((together + 5 * (voted + 0.5) / view.decisions) / (voter + 5)))
    yield from (_log(pairs.max(together), 0.5), _log(pairs.min(together), 0.5))
    weights = view.ease.take(pairs.forth)
    yield from (_signed(pairs.max(weights)), _signed(pairs.min(weights)))

    # The missing article should also explain the context's articles that the others do not.
    support = pairs.of_voters(ease)
    explained = _log(support + view.ease.take(pairs.back), 0.02) - _log(support, 0.02)
    yield from (np.arcsinh(pairs.sum(explained)), pairs.max(explained))
    for trait in (_log(support, 0.02), _log(voter, 0.5)):
        yield from (pairs.mean(trait), pairs.min(trait))


def _position_features(
    pairs: _Pairs, positions: ArticlePositions, nearness: Floats, support: Floats, degrees: Floats
) -> Iterator[Floats]:
    same_code = positions.codes[pairs.voter] == positions.codes[pairs.voted]
    distance = positions.numbers[pairs.voted] - positions.numbers[pairs.voter]
    after, before = (
        np.log1p(pairs.min(np.where(same_code & (steps >= 0), steps, np.float32(999))))
        for steps in (distance, -distance)
    )
    yield from (after, before, np.minimum(after, before), pairs.mean(same_code))
    near = positions.nearness.take(pairs.forth)
    yield _log(pairs.of_candidates(nearness), 0.02)
    yield _log(pairs.sum(near / (pairs.of_voters(nearness) - 0.8)), 0.02)

    # Where a code's cited articles make no sense together, or are new, it may have been renumbered.
    for strange in (1 / (1 + 30 * np.maximum(support, 0)), 1 / (1 + degrees[pairs.voter])):
        yield _log(pairs.sum(near * strange), 0.02)
        yield pairs.mean(same_code * strange)
        yield (pairs.sum(same_code * strange) + 0.1) / (pairs.sum(same_code) + 0.5)


def _age_features(pairs: _Pairs, traits: Floats) -> Iterator[Floats]:
    last, first, usual, size = traits[:, pairs.candidates]
    context_ages = traits[2, pairs.voter]
    yield from (_log(last, 0.005), _log(first, 0.02), usual, size)
    yield from (pairs.mean(context_ages), pairs.min(context_ages), np.abs(usual - pairs.mean(context_ages)))


def _text_chances(by_text: Floats, own: tuple[NDArray[np.int32], ...]) -> Floats:
    chances = np.exp(by_text - by_text.max(axis=1, keepdims=True))
    chances[own] = 0
    return np.asarray(chances / (chances.sum(axis=1, keepdims=True) + np.float32(1e-9)))


def _text_features(pairs: _Pairs, by_text: Floats, chances: Floats, positions: ArticlePositions) -> Iterator[Floats]:
    best = by_text.max(axis=1, keepdims=True)
    scores, own = pairs.of_candidates(by_text), pairs.of_candidates(chances)
    yield from (scores, scores - best, own, _log(own, 0.001), chances.max(axis=1, keepdims=True))
    # A text that foretells the context's own articles can be trusted with the missing one.
    foretold = pairs.of_voters(by_text)
    yield from (pairs.mean(foretold), pairs.max(foretold) - best)
    same_code = positions.codes[pairs.voter] == positions.codes[pairs.voted]
    yield pairs.sum(same_code * foretold) / (pairs.sum(same_code) + 0.5)


def _log(values: Floats, floor: float = 0.01) -> Floats:
    return np.log(np.maximum(values, 0) + np.float32(floor))


def _signed(scores: Floats) -> Floats:
    """Like a logarithm, for scores of either sign."""
    return np.arcsinh(30 * scores)
