"""`transfer`: search with what answered similar questions in other states. Uses their labels, and no neural model.

The constants were chosen on other states than the stand-in's (`benchmarks/housing_development.py`).
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from ..errors import InputError
from ..text.bm25 import Bm25, weighted_sums
from ..text.english import ENGLISH
from ..text.terms import tabulate_terms
from ..text.top_k import top_k
from .scoring import Scores, relative, steps, unit_tfidf
from .topic import Topic

QUESTION_SHARPNESS = 8
"""An example counts as its cosine with the question to this power, so the closest wordings decide."""
LEAST_WEIGHT = 0.01
EXPANSION_TERMS = 100
VOTE_SHARPNESS = 3
"""An excerpt votes for a passage with their cosine to this power, so a near copy outweighs many faint likenesses."""
TOPICAL_SHARE = 0.5


def other_states_examples(examples: pa.Table, state: str) -> pa.Table:
    """The labelled examples of all other states, which are all that `transfer` may read for this one."""
    return examples.filter((pc.field("state") != state) & (pc.list_value_length(pc.field("excerpts")) > 0))


def require_examples(examples: pa.Table, state: str) -> pa.Table:
    if not len(foreign := other_states_examples(examples, state)):
        raise InputError(f"transfer needs gold excerpts from other states than {state}: give --examples FILE")
    return foreign


class Transfer:
    def __init__(self, topic: Topic, examples: pa.Table, state: str) -> None:
        foreign = require_examples(examples, state)
        cited = sorted(zip(foreign["question"].to_pylist(), foreign["excerpts"].to_pylist(), strict=True))
        wordings = tabulate_terms([question] for question, _ in cited)
        excerpts = tabulate_terms(quoted for _, quoted in cited)
        index = topic.index
        self._topic = topic
        self._wordings = Bm25.index(list(wordings.vocabulary), ENGLISH, k1=1, b=0)
        # Each example has one vote, which its excerpts share.
        self._cites = wordings.matrix.T @ (excerpts.matrix / excerpts.matrix.sum(axis=1)[:, None]).tocsr()
        self._excerpts = _vectors(index, index.queries(list(excerpts.vocabulary)))
        self._passages = _vectors(index, index.counts.matrix).tocsc()

    def scores(self, questions: Sequence[str]) -> Scores:
        weights = self._excerpt_weights(questions)
        expanded, votes = self._expanded(weights), np.zeros((len(questions), self._passages.shape[0]), np.float32)
        for some in steps(np.flatnonzero(weights.any(axis=0)).tolist()):
            votes += weights[:, some] @ weighted_sums(self._excerpts[some], self._passages) ** VOTE_SHARPNESS
        return relative(expanded) + relative(votes) + np.float32(TOPICAL_SHARE) * self._topic.scores(questions)

    def _excerpt_weights(self, questions: Sequence[str]) -> Scores:
        known = self._wordings
        cosines = _vectors(known, known.queries(questions)) @ _vectors(known, known.counts.matrix).T
        closeness = relative(cosines.toarray()) ** QUESTION_SHARPNESS
        return np.asarray(np.where(closeness >= LEAST_WEIGHT, closeness, 0) @ self._cites, np.float32)

    def _expanded(self, weights: Scores) -> Scores:
        """BM25 with the heaviest terms of the weighted excerpts as the query."""
        centroids = weights @ self._excerpts
        heaviest = top_k(centroids, EXPANSION_TERMS)
        queries = np.zeros(centroids.shape, np.float32)
        np.put_along_axis(queries, heaviest.positions, heaviest.scores, axis=1)
        return self._topic.index.scores(sparse.csr_array(queries))


def _vectors(index: Bm25, counts: sparse.csr_array) -> sparse.csr_array:
    return unit_tfidf(counts.log1p(), index.idf)
