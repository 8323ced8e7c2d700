"""Hiding each citation in turn and finding where a fitted ranker puts it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..graph.graph import Graph
from ..ranking.baselines import Random
from ..ranking.kernel import rank_by_prior, rank_by_scores, rank_by_weights
from ..ranking.ranker import LinearRanker, PriorRanker, Ranker
from .ranks import Ranks

BATCH_SCORES = 4_000_000


def rank_hidden(ranker: Ranker, decisions: Graph, as_published: bool = False) -> Ranks:
    """A prediction for each citation, in the order of `decisions.cited`. The ranker shares their vocabulary."""
    if isinstance(ranker, LinearRanker) and type(ranker).score is LinearRanker.score:
        weights = _checked(ranker, ranker.weights, (len(decisions.articles),) * 2, finite=True)
        ranks = Ranks(*rank_by_weights(weights, decisions.starts, decisions.cited, as_published))
    elif isinstance(ranker, PriorRanker) and type(ranker).score is PriorRanker.score:
        prior = _checked(ranker, ranker.prior, (len(decisions.articles),))
        ranks = Ranks(*rank_by_prior(prior, decisions.starts, decisions.cited))
    else:
        ranks = Ranks.joined(_rank_batch(ranker, batch, as_published) for batch in batches(decisions))
    return ranks.losing_ties() if as_published and not isinstance(ranker, Random) else ranks


def rank_cited(scores: NDArray[Any], decisions: Graph) -> Ranks:
    """The same for a ranker that reads no citations: one row of scores for each decision, as from its text."""
    rows = _citing(decisions)
    scores = np.ascontiguousarray(scores, np.float64)
    return Ranks(*rank_by_scores(scores, rows, scores[rows, decisions.cited], decisions.starts, decisions.cited))


def _rank_batch(ranker: Ranker, decisions: Graph, as_published: bool) -> Ranks:
    def scored(contexts: Graph) -> NDArray[np.float64]:
        return _checked(ranker, ranker.score(contexts), (len(contexts), len(contexts.articles)))

    scores, rows = scored(decisions.leave_one_out()), np.arange(len(decisions.cited))
    targets = scores[rows, decisions.cited]
    if as_published:
        scores, rows = scored(decisions), _citing(decisions)
    return Ranks(*rank_by_scores(scores, rows, targets, decisions.starts, decisions.cited))


def _citing(decisions: Graph) -> NDArray[np.int64]:
    return np.repeat(np.arange(len(decisions)), decisions.sizes)


def batches(decisions: Graph) -> Iterator[Graph]:
    """Runs of decisions whose scores fit in a few dozen megabytes."""
    batch_of = decisions.starts[:-1] // (BATCH_SCORES // len(decisions.articles))
    for rows in np.split(np.arange(len(decisions)), np.flatnonzero(np.diff(batch_of)) + 1):
        yield decisions.take(rows)


def _checked(ranker: Ranker, scores: Any, shape: tuple[int, ...], finite: bool = False) -> NDArray[np.float64]:
    name = type(ranker).__name__
    if np.shape(scores) != shape or hasattr(scores, "toarray"):
        raise InputError(
            f"{name} must give a dense array of shape {shape}, not {type(scores).__name__} {np.shape(scores)}"
        )
    numbers = np.ascontiguousarray(scores, np.float64)
    if not np.isfinite(numbers).all() if finite else np.isnan(numbers).any():
        raise InputError(f"{name} gave {'NaN or infinite weights' if finite else 'NaN scores'}, which cannot be ranked")
    return numbers
