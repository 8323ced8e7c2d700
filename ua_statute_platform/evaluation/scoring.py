"""Hiding each citation in turn and finding where a fitted ranker puts it."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..graph.graph import Graph
from ..ranking.baselines import Random
from ..ranking.choosing import ChosenRanker
from ..ranking.kernel import rank_by_prior, rank_by_weights
from ..ranking.ranker import LinearRanker, PriorRanker, Ranker, Training
from ..ranking.ranks import Ranks, batch_rows, rank_cited, rank_in_context
from ..ranking.text_ranker import DecisionTexts, TextRanker

TEXTS_PER_BATCH = 256

OnScores = Callable[[Graph, NDArray[np.float64]], None] | None
"""Is given each batch of decisions with its scores, a row for each of their citations as the hidden one."""


def fit_and_rank(
    chosen: ChosenRanker, training: Training, decisions: Graph, as_published: bool = False, on_scores: OnScores = None
) -> Ranks:
    """Make a graph ranker, fit it and rank the decisions' citations. A user's ranker that fails is named."""
    with chosen.running():
        ranker = chosen.made()
        ranker.fit(training)
        return rank_hidden(ranker, decisions, as_published, on_scores)


def rank_hidden(ranker: Ranker, decisions: Graph, as_published: bool = False, on_scores: OnScores = None) -> Ranks:
    """Hide each of `decisions.cited` in turn, and rank it. The ranker was fitted on the same vocabulary."""
    ranks = _rank_in_kernel(ranker, decisions, as_published)
    if ranks is None or on_scores:
        parts = []
        for batch in map(decisions.take, batch_rows(decisions)):
            scores = _scores(ranker, batch, as_published)
            parts.append(rank_in_context(scores, batch))
            if on_scores:
                on_scores(batch, scores)
        ranks = Ranks.joined(parts) if ranks is None else ranks
    return ranks.losing_ties() if as_published and not isinstance(ranker, Random) else ranks


def rank_from_texts(ranker: TextRanker, decisions: DecisionTexts, on_scores: OnScores = None) -> Ranks:
    """Rank each citation of the decisions with a text ranker, which is shown only the citations that it may read."""
    parts = []
    for batch in map(decisions.take, _text_batches(decisions.graph, ranker.reads_citations or bool(on_scores))):
        queries = batch.leave_one_out() if ranker.reads_citations else batch.without_citations()
        scores = _checked(ranker, ranker.score(queries), (len(queries), len(batch.graph.articles)))
        parts.append((rank_in_context if ranker.reads_citations else rank_cited)(scores, batch.graph))
        if on_scores:
            on_scores(batch.graph, scores if ranker.reads_citations else scores[batch.graph.citing])
    return Ranks.joined(parts)


def _text_batches(decisions: Graph, by_citation: bool) -> Iterator[NDArray[np.int64]]:
    return iter(batch_rows(decisions)) if by_citation else (rows for _, rows in decisions.in_batches(TEXTS_PER_BATCH))


def _rank_in_kernel(ranker: Ranker, decisions: Graph, as_published: bool) -> Ranks | None:
    if isinstance(ranker, LinearRanker) and type(ranker).score is LinearRanker.score:
        weights = _checked(ranker, ranker.weights, (len(decisions.articles),) * 2, finite=True)
        return Ranks(*rank_by_weights(weights, decisions.starts, decisions.cited, as_published))
    if isinstance(ranker, PriorRanker) and type(ranker).score is PriorRanker.score:
        prior = _checked(ranker, ranker.prior, (len(decisions.articles),))
        return Ranks(*rank_by_prior(prior, decisions.starts, decisions.cited))
    return None


def _scores(ranker: Ranker, decisions: Graph, as_published: bool) -> NDArray[np.float64]:
    def scored(contexts: Graph) -> NDArray[np.float64]:
        return _checked(ranker, ranker.score(contexts), (len(contexts), len(contexts.articles)))

    scores = scored(decisions.leave_one_out())
    if not as_published:
        return scores
    hidden = np.arange(len(scores)), decisions.cited
    with_hidden = scored(decisions)[decisions.citing]
    with_hidden[hidden] = scores[hidden]
    return with_hidden


def _checked(ranker: object, scores: Any, shape: tuple[int, ...], finite: bool = False) -> NDArray[np.float64]:
    name = type(ranker).__name__
    if np.shape(scores) != shape or hasattr(scores, "toarray"):
        raise InputError(
            f"{name} must give a dense array of shape {shape}, not {type(scores).__name__} {np.shape(scores)}"
        )
    numbers = np.ascontiguousarray(scores, np.float64)
    if not np.isfinite(numbers).all() if finite else np.isnan(numbers).any():
        raise InputError(f"{name} gave {'NaN or infinite weights' if finite else 'NaN scores'}, which cannot be ranked")
    return numbers
