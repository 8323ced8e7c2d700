"""`blend`: a shortlist from EASE and similar decisions, re-ranked by networks trained on rehearsals of the task."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..cores import on_all_cores, one_blas_thread
from ..errors import InputError
from ..graph.graph import Graph
from .ease import choose_penalty
from .features import shortlist
from .history import History, Layout
from .network import Network
from .ranker import Training
from .rehearsal import CONTEXTS_A_BATCH, rehearse

NETWORKS = 3
BELOW_SHORTLIST = 1000.0
"""Taken from the other articles' first scores, which puts them under any logarithm of a chance."""


class Blend:
    def fit(self, training: Training) -> None:
        decisions, looks_ahead = training.decisions, training.looks_ahead
        if decisions is None:
            raise InputError("blend learns from decisions, so it cannot be fitted from counts alone")
        penalty = choose_penalty(training)
        self.layout = Layout.of(training.articles)
        examples = rehearse(decisions, self.layout, penalty, looks_ahead)
        with one_blas_thread():
            self.networks = on_all_cores(partial(Network.trained, *examples), range(NETWORKS)) if examples else []
        del examples
        self.history = History.of(decisions, penalty, looks_ahead)

    def score(self, contexts: Graph) -> NDArray[np.float64]:
        scores = np.empty((len(contexts), len(contexts.articles)))
        has_context = contexts.sizes > 0
        scores[~has_context] = self.history.views[1].degrees
        batches = (batch for batch, _ in contexts.take(has_context).in_batches(CONTEXTS_A_BATCH))
        with one_blas_thread():
            scores[has_context] = np.concatenate([scores[:0], *on_all_cores(self._score, batches)])
        return scores

    def _score(self, contexts: Graph) -> NDArray[np.float64]:
        listed = shortlist(self.history, self.layout, contexts)
        scores = listed.first_scores.astype(np.float64) - BELOW_SHORTLIST
        if self.networks:
            verdict = np.mean([network.log_chances(listed.features) for network in self.networks], axis=0)
            np.put_along_axis(scores, listed.candidates, verdict, axis=1)
        return scores
