"""The text rankers that learn from citations, fold by fold under `strict`: `similar_decisions` and `fusion`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..graph.graph import Graph
from ..graph.snapshot import sample_mask
from ..ranking.ease import Ease
from ..ranking.kernel import rank_by_scores
from ..ranking.ranker import Training
from ..ranking.similar import SimilarDecisions, votes
from ..text.bm25 import weighted_sums
from .ranks import Ranks
from .scoring import batches, rank_hidden

COSINES_PER_BATCH = 8_000_000
POPULARITY_WEIGHT = 1e-6
"""Enough to order the articles that no similar decision cites, and no more."""
TUNING_DECISIONS = 200
TEXT_WEIGHTS = (0, 0.1, 0.3, 1, 3)

Scores = NDArray[np.float32]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Read:
    """Decisions with their `count_lemmas`."""

    decisions: Graph
    counts: sparse.csr_array

    def take(self, which: Mask) -> "Read":
        return Read(self.decisions.take(which), self.counts[which])


class SimilarRanker:
    """The weighted share of the most similar training decisions, of other cases, that cite each article."""

    def __init__(self, training: Read) -> None:
        self._training, self._index = training.decisions, SimilarDecisions.fit(training.counts)

    def score(self, asked: Read) -> Scores:
        training, size = self._training, len(asked.decisions)
        scores = np.zeros((size, len(training.articles)), np.float32)
        if not len(training):
            return scores
        step, cited = max(COSINES_PER_BATCH // len(training), 1), training.matrix()
        popularity = POPULARITY_WEIGHT * training.degrees / len(training)
        for rows in (slice(start, start + step) for start in range(0, size, step)):
            cosines = weighted_sums(self._index.queries(asked.counts[rows]), self._index.vectors)
            cosines[asked.decisions.cases[rows, None] == training.cases] = 0
            scores[rows] = (votes(cosines) @ cited).toarray() + popularity
        return scores


def similar_and_fused(
    pool: Read, scored: Read, graph: Training | None, lexical: Scores | None
) -> tuple[Scores, Ranks, Ranks]:
    """The scores of `similar_decisions`; and, given the snapshot's `graph`, the ranks of `fusion` and of its EASE."""
    decisions = scored.decisions
    similar = np.empty((len(decisions), len(decisions.articles)), np.float32)
    fused, alone = (Ranks(*np.zeros((2, len(decisions.cited)), np.int16)) for _ in range(2))
    for fold in np.unique(decisions.folds):
        here = decisions.folds == fold
        ranker = SimilarRanker(pool.take(pool.decisions.folds != fold))
        similar[here] = ranker.score(scored.take(here))
        if graph is None or graph.decisions is None:
            continue
        tuned = sample_mask(decisions, TUNING_DECISIONS, ~here & (decisions.inner_folds == 0))
        ease, tuning = Ease(), scored.take(tuned)
        ease.fit(
            graph.without((graph.decisions.folds == fold) | np.isin(graph.decisions.cases, tuning.decisions.cases))
        )
        signals = [ranker.score(tuning), *([] if lexical is None else [np.sqrt(lexical[tuned])])]
        weights = _choose_weights(ease, tuning.decisions, signals)
        signals = [similar[here], *([] if lexical is None else [np.sqrt(lexical[here])])]
        tested, predictions = decisions.take(here), np.repeat(here, decisions.sizes)
        for ranks, found in (
            (fused, _rank_fused(ease, tested, signals, [weights])[0]),
            (alone, rank_hidden(ease, tested)),
        ):
            ranks.above[predictions], ranks.tied[predictions] = found.above, found.tied
    return similar, fused, alone


def _choose_weights(ease: Ease, tuning: Graph, signals: Sequence[Scores]) -> Sequence[float]:
    """The best of a grid, on which a weight of 1 gives a signal the spread of EASE's scores."""
    if not len(tuning):
        return [1.0] * len(signals)
    spread = float(ease.score(tuning).std()) or 1.0
    grid = list(product(*([w * spread / (float(signal.std()) or 1.0) for w in TEXT_WEIGHTS] for signal in signals)))
    return grid[int(np.argmax([ranks.reciprocal().sum() for ranks in _rank_fused(ease, tuning, signals, grid)]))]


def _rank_fused(
    ease: Ease, decisions: Graph, signals: Sequence[Scores], grid: Sequence[Sequence[float]]
) -> list[Ranks]:
    """For each set of weights: EASE on the other citations, plus the weighted signals of the text."""
    found: list[list[Ranks]] = [[] for _ in grid]
    done = 0
    for batch in batches(decisions):
        texts = np.array([signal[done : done + len(batch)] for signal in signals], np.float64)
        by_graph, rows = ease.score(batch.leave_one_out()), np.arange(len(batch.cited))
        for parts, weights in zip(found, grid, strict=True):
            scores = np.repeat(np.einsum("s,sda->da", weights, texts), batch.sizes, axis=0)
            scores += by_graph
            parts.append(Ranks(*rank_by_scores(scores, rows, scores[rows, batch.cited], batch.starts, batch.cited)))
        done += len(batch)
    return [Ranks.joined(parts) for parts in found]
