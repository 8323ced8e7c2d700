"""`topical`: find the part of the code that is about the subject, then tell its sections apart. Uses no labels, and
reads no question but the one that it answers.

The constants were chosen on other states than the stand-in's (`benchmarks/housing_development.py`).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..text.bm25 import Bm25, inverse_frequency
from ..text.top_k import top_k
from .scoring import Scores, relative
from .state_index import StateIndex

REACH = 30
"""A section's evidence fades by 1/e over this many of its neighbours."""
CORE = 100
"""The sections of highest prior, among which a term's rarity is measured again."""
PRIOR_WEIGHT = 0.9


@dataclass(frozen=True)
class Topic:
    index: Bm25
    prior: Scores
    """From 0 to 1 for each passage: how well its neighbourhood matches the subject."""
    emphasis: Scores
    """For each term, what turns its idf into the geometric mean of that in the code and that in the topic."""

    @classmethod
    def of(cls, state_index: StateIndex, subject: Sequence[str]) -> Self:
        index, order = state_index.headed, state_index.reading_order
        evidence = (relative(index.scores(index.queries(subject))) ** 2).sum(axis=0, dtype=float)
        fading = np.exp(-np.abs(np.arange(-5 * REACH, 5 * REACH + 1)) / REACH)
        prior = np.empty(len(order), np.float32)
        prior[order] = np.convolve(evidence[order], fading)[5 * REACH : -5 * REACH]
        core = top_k(prior[None], CORE).positions[0] if prior.any() else order
        local_idf = inverse_frequency(index.counts.matrix[core].sign().sum(axis=0), len(core))
        return cls(index, relative(prior), np.sqrt(local_idf / index.idf))

    def scores(self, questions: Sequence[str]) -> Scores:
        queries = self.index.queries(questions)
        queries.data *= self.emphasis[queries.indices]
        return relative(self.index.scores(queries)) + np.float32(PRIOR_WEIGHT) * self.prior
