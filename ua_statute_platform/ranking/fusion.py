"""`fusion`: a decision's other citations and its text, under weights that are learnt inside the training data."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax, softmax

from ..graph.counts import weigh_cocitations
from ..graph.graph import Graph
from ..graph.snapshot import training_sample
from .blend.statistics import ArticlePositions
from .blend.with_text import BlendWithText
from .ease import Ease, choose_penalty, ease_weights
from .lexical import PhraseBm25
from .ranker import Ranker, Training
from .ranks import batch_rows
from .similar_decisions import SimilarDecisions
from .softmax import learn_weights
from .text_ranker import DecisionTexts, Scores, TextRanker, TextTraining

TUNING_DECISIONS, TUNING_SHARE = 400, 0.15
RIVALS = 100
"""The weights are learnt against so many of each hidden article's strongest rivals."""
HALF_LIFE = 0.1
NETWORK_SHARE, UNLISTED_SHARE = 0.7, 0.05
"""The constants were chosen on the first four fifths of the Korean graph."""

Floats = NDArray[np.float32]
Signals = Iterator[tuple[float, Floats]]
"""Each with the weight from which learning starts."""


class Fusion(TextRanker):
    """A weighted sum of signals. Where later decisions are scored, one fit serves them all, which affords a second
    opinion: that of `blend_text`, whose networks can tell when old counts mislead."""

    reads_citations = True

    def fit(self, training: TextTraining) -> None:
        known = training.examples.graph
        size = min(TUNING_DECISIONS, int(TUNING_SHARE * len(known)))
        tuning = training.examples.take(training_sample(known, size, training.looks_ahead))
        practice = training.without_cases(tuning.graph.cases)
        citations = practice.citations()
        penalty = choose_penalty(citations)
        self._nearness = ArticlePositions.of(known.articles).nearness
        self._lexical = training.fitted(PhraseBm25) if training.statutes.wordings.texts else None
        self._learn_citations(citations, penalty)
        self._similar = practice.fitted(SimilarDecisions)
        self._weights = self._tune(tuning, training.citations().degrees == 0) if len(tuning) else None
        self._similar = training.fitted(SimilarDecisions)
        # The latest decisions matter most. Others are too few to be worth another inversion.
        if training.looks_ahead:
            self._learn_citations(training.citations(), penalty)
        self._networks = training.fitted(BlendWithText) if training.looks_ahead else None

    def score(self, queries: DecisionTexts) -> Scores:
        _, firsts, decision_of = np.unique(queries.rows, return_index=True, return_inverse=True)
        by_text = list(self._text_signals(queries.take(firsts)))
        weights = iter(self._weights.tolist() if self._weights is not None else ())
        scores = sum(next(weights, start) * signal for start, signal in by_text)
        scores = np.asarray(scores)[decision_of]
        for start, signal in self._citation_signals(queries.graph):
            scores += next(weights, start) * signal
        if self._networks is None:
            return scores
        scores[queries.graph.matrix(bool).nonzero()] = -np.inf
        linear = log_softmax(scores, axis=1)
        # Outside their shortlist the networks give no chance at all, and there the weighted sum decides.
        learnt = np.logaddexp(self._networks.score(queries), linear + np.log(UNLISTED_SHARE))
        return np.asarray(NETWORK_SHARE * learnt + (1 - NETWORK_SHARE) * linear)

    def baselines(self) -> Mapping[str, Ranker]:
        return {"ease": self._ease}

    def _learn_citations(self, citations: Training, penalty: float) -> None:
        self._ease = Ease(lambda_=penalty)
        self._ease.fit(citations)
        self._views = [self._ease.weights.astype(np.float32)]
        self._degrees = [citations.degrees]
        if citations.looks_ahead and (decisions := citations.decisions):
            recency = 0.5 ** (decisions.ages / HALF_LIFE) / np.sqrt(HALF_LIFE * decisions.sizes / 3)
            counts = weigh_cocitations(decisions, recency)
            self._views.append(ease_weights(counts, penalty).astype(np.float32))
            self._degrees.append(counts.diagonal().copy())

    def _text_signals(self, decisions: DecisionTexts) -> Signals:
        similar = np.asarray(self._similar.score(decisions), np.float32)
        yield from ((0.3, similar), (0, softmax(similar, axis=1)))
        for degrees in self._degrees:
            yield 0, np.broadcast_to(np.log(degrees + 1, dtype=np.float32), similar.shape)
        if self._lexical:
            yield 1, np.sqrt(self._lexical.score(decisions), dtype=np.float32)

    def _citation_signals(self, contexts: Graph) -> Signals:
        matrix = contexts.matrix(np.float32)
        for weights in self._views:
            scores = matrix @ weights
            yield from ((0, scores), (1.5 / len(self._views), np.arcsinh(30 * scores)))
        yield 0, np.log(matrix @ self._nearness + np.float32(0.02))

    def _tune(self, tuning: DecisionTexts, barred: NDArray[np.bool_]) -> NDArray[np.float64] | None:
        lists = []
        for batch in map(tuning.take, batch_rows(tuning.graph)):
            graph = batch.graph
            by_text = [(start, signal[graph.citing]) for start, signal in self._text_signals(batch)]
            starts, signals = zip(*by_text, *self._citation_signals(graph.leave_one_out()), strict=True)
            first = np.tensordot(np.array(starts, np.float32), signals, 1)
            first[graph.take(graph.citing).matrix(bool).nonzero()] = -np.inf
            # What no training decision cites is in the vocabulary for the scored ones' sake, and teaches nothing.
            first[:, barred] = -np.inf
            count = max(min(RIVALS, int((~barred).sum() - tuning.graph.sizes.max())), 1)
            listed = np.column_stack([graph.cited, np.argpartition(first, -count, axis=1)[:, -count:]])
            lists.append(np.stack([np.take_along_axis(signal, listed, axis=1) for signal in signals], axis=-1))
        return learn_weights(np.concatenate(lists), np.array(starts, float))
