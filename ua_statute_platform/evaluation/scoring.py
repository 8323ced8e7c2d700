"""Hiding each citation in turn and finding where a fitted ranker puts it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..graph.graph import Graph
from ..ranking.baselines import Random
from ..ranking.catalogue import running_ranker
from ..ranking.kernel import rank_by_prior, rank_by_scores, rank_by_weights
from ..ranking.ranker import LinearRanker, PriorRanker, Ranker, Training
from ..ranking.ranks import Ranks, batch_rows, rank_cited, rank_in_context
from ..ranking.text_ranker import DecisionTexts, TextRanker

TEXTS_PER_BATCH = 256


def fit_and_rank(
    name: str, kind: type[Ranker], training: Training, decisions: Graph, as_published: bool = False
) -> Ranks:
    """Make a graph ranker, fit it and rank the decisions' citations. A user's ranker that fails is named."""
    with running_ranker(name, kind):
        ranker = kind()
        ranker.fit(training)
        return rank_hidden(ranker, decisions, as_published)


def rank_hidden(ranker: Ranker, decisions: Graph, as_published: bool = False) -> Ranks:
    """Hide each of `decisions.cited` in turn, and rank it. The ranker was fitted on the same vocabulary."""
    if isinstance(ranker, LinearRanker) and type(ranker).score is LinearRanker.score:
        weights = _checked(ranker, ranker.weights, (len(decisions.articles),) * 2, finite=True)
        ranks = Ranks(*rank_by_weights(weights, decisions.starts, decisions.cited, as_published))
    elif isinstance(ranker, PriorRanker) and type(ranker).score is PriorRanker.score:
        prior = _checked(ranker, ranker.prior, (len(decisions.articles),))
        ranks = Ranks(*rank_by_prior(prior, decisions.starts, decisions.cited))
    else:
        ranks = Ranks.joined(_rank_batch(ranker, decisions.take(rows), as_published) for rows in batch_rows(decisions))
    return ranks.losing_ties() if as_published and not isinstance(ranker, Random) else ranks


def rank_from_texts(ranker: TextRanker, decisions: DecisionTexts) -> Ranks:
    """Rank each citation of the decisions with a text ranker, which is shown only the citations that it may read."""
    if ranker.reads_citations:
        batches = map(decisions.take, batch_rows(decisions.graph))
        return Ranks.joined(rank_in_context(ranker.score(batch.leave_one_out()), batch.graph) for batch in batches)
    batches = map(decisions.take, (rows for _, rows in decisions.graph.in_batches(TEXTS_PER_BATCH)))
    return Ranks.joined(rank_cited(ranker.score(batch.without_citations()), batch.graph) for batch in batches)


def _rank_batch(ranker: Ranker, decisions: Graph, as_published: bool) -> Ranks:
    def scored(contexts: Graph) -> NDArray[np.float64]:
        return _checked(ranker, ranker.score(contexts), (len(contexts), len(contexts.articles)))

    scores = scored(decisions.leave_one_out())
    if not as_published:
        return rank_in_context(scores, decisions)
    targets = scores[np.arange(len(scores)), decisions.cited]
    return Ranks(*rank_by_scores(scored(decisions), decisions.citing, targets, decisions.starts, decisions.cited))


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
