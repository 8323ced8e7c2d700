"""The ranker itself: fitting its networks, and re-ranking each context's shortlist."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeInt, validate_call

from ...cores import on_all_cores, one_blas_thread
from ...errors import InputError
from ...graph.graph import Graph
from ..ease import choose_penalty
from ..ranker import Training
from .features import shortlist
from .network import Network
from .statistics import ArticlePositions, CitationStatistics, Floats
from .training_examples import CONTEXTS_PER_BATCH, TextPractice, training_examples

NETWORKS = 3
BELOW_SHORTLIST = 1000.0
"""Taken from the other articles' first scores, which puts them under any logarithm of a chance."""


class Blend:
    @validate_call
    def __init__(self, seed: NonNegativeInt = 0) -> None:
        self._seed = seed

    def fit(self, training: Training, texts: TextPractice | None = None) -> None:
        decisions, looks_ahead = training.decisions, training.looks_ahead
        if decisions is None:
            raise InputError("blend learns from decisions, so it cannot be fitted from counts alone")
        penalty = choose_penalty(training)
        self.positions = ArticlePositions.of(training.articles)
        examples = training_examples(decisions, self.positions, penalty, looks_ahead, self._seed, texts)
        seeds = range(self._seed * NETWORKS, (self._seed + 1) * NETWORKS)
        with one_blas_thread():
            self.networks = on_all_cores(partial(Network.trained, *examples), seeds) if examples else []
        del examples
        self.statistics = CitationStatistics.of(decisions, penalty, looks_ahead)

    def score(self, contexts: Graph, by_text: Floats | None = None) -> NDArray[np.float64]:
        scores = np.empty((len(contexts), len(contexts.articles)))
        has_context = contexts.sizes > 0
        scores[~has_context] = self.statistics.views[1].degrees
        batches = list(contexts.take(has_context).in_batches(CONTEXTS_PER_BATCH))
        places = np.flatnonzero(has_context)
        texts = (None if by_text is None else by_text[places[rows]] for _, rows in batches)
        with one_blas_thread():
            parts = on_all_cores(self._score, (batch for batch, _ in batches), texts)
        scores[has_context] = np.concatenate([scores[:0], *parts])
        return scores

    def _score(self, contexts: Graph, by_text: Floats | None) -> NDArray[np.float64]:
        listed = shortlist(self.statistics, self.positions, contexts, by_text=by_text)
        scores = listed.first_scores.astype(np.float64) - BELOW_SHORTLIST
        if self.networks:
            log_chances = np.mean([network.log_chances(listed.features) for network in self.networks], axis=0)
            np.put_along_axis(scores, listed.candidates, log_chances, axis=1)
        return scores
