"""`fusion`: EASE on a decision's other citations, plus what its text says."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ..graph.snapshot import sample_mask
from .ease import Ease
from .lexical import PhraseBm25
from .ranker import Ranker
from .ranks import Ranks, batch_rows, rank_in_context
from .similar_decisions import SimilarDecisions
from .text_ranker import DecisionTexts, Scores, TextRanker, TextTraining

TUNING_DECISIONS = 200
TEXT_WEIGHTS = (0, 0.1, 0.3, 1, 3)
"""Tried for each text signal. A weight of 1 gives it the spread of EASE's scores."""


class Fusion(TextRanker):
    """EASE + a · `similar_decisions` + b · √`bm25`, with a and b tuned on decisions whose cases EASE does not see."""

    learns = reads_citations = True

    def fit(self, training: TextTraining) -> None:
        candidates, citations = training.validation.graph, training.citations()
        tuning = training.validation.take(sample_mask(candidates, TUNING_DECISIONS, candidates.inner_folds == 0))
        assert citations.decisions is not None
        citations = citations.without(np.isin(citations.decisions.cases, tuning.graph.cases))
        self._ease = Ease()
        self._ease.fit(citations)
        self._similar = training.fitted(SimilarDecisions)
        self._lexical = training.fitted(PhraseBm25) if training.statutes.wordings.texts else None
        self._weights = self._tune(tuning) if len(tuning) else [1.0] * (2 if self._lexical else 1)

    def score(self, queries: DecisionTexts) -> Scores:
        return next(self._score_with_each(queries, [self._weights]))

    def baselines(self) -> Mapping[str, Ranker]:
        return {"ease": self._ease}

    def _text_signals(self, decisions: DecisionTexts) -> list[Scores]:
        return [self._similar.score(decisions), *([np.sqrt(self._lexical.score(decisions))] if self._lexical else [])]

    def _score_with_each(
        self, queries: DecisionTexts, grid: Sequence[Sequence[float]]
    ) -> Iterator[NDArray[np.float64]]:
        _, firsts, decision_of = np.unique(queries.rows, return_index=True, return_inverse=True)
        signals = np.array(self._text_signals(queries.take(firsts)), np.float64)
        by_citations = self._ease.score(queries.graph)
        for weights in grid:
            scores = np.einsum("s,sda->da", weights, signals)[decision_of]
            scores += by_citations
            yield scores

    def _tune(self, tuning: DecisionTexts) -> Sequence[float]:
        spread = float(self._ease.score(tuning.graph).std()) or 1.0
        deviations = [float(signal.std()) or 1.0 for signal in self._text_signals(tuning)]
        grid = list(product(*([weight * spread / deviation for weight in TEXT_WEIGHTS] for deviation in deviations)))
        by_batch = [
            [rank_in_context(scores, batch.graph) for scores in self._score_with_each(batch.leave_one_out(), grid)]
            for batch in map(tuning.take, batch_rows(tuning.graph))
        ]
        return grid[int(np.argmax([Ranks.joined(parts).reciprocal().sum() for parts in zip(*by_batch, strict=True)]))]
