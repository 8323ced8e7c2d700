"""`transfer`: search with what answered similar questions in other states. Uses their labels, and no neural model.

The constants were chosen on other states than the stand-in's (`benchmarks/housing_development.py`).
"""

from collections.abc import Iterator, Sequence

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

NEAR_SHARPNESS, LOOSE_SHARPNESS, EXCERPT_SHARPNESS = 8, 2, 4
"""An example counts as its likeness to the question to such a power, so that the closest decide."""
EXPANSION_TERMS = 100
VOTE_SHARPNESS, VOTED_PASSAGES = 3, 300
"""An excerpt votes for a passage with their cosine to this power, so a near copy outweighs many faint likenesses."""
TOPICAL_WEIGHT, PRIOR_WEIGHT, NEAR_WEIGHT, LOOSE_WEIGHT, HUB_WEIGHT = 2.4, 0.85, 2.2, 2.4, -3.5
EXCERPT_EXPANSION_WEIGHT, EXCERPT_VOTE_WEIGHT = 2.8, 1.5
"""Fitted by conditional logit on seen and unseen wordings together, with all the examples and with few."""
HALF_TRUSTED_WORDINGS = 40
"""Examples of few wordings pull every question to their own subject, so they count less unless one is near."""


def other_states_examples(examples: pa.Table, state: str) -> pa.Table:
    """The labelled examples of all other states, which are all that `transfer` may read for this one."""
    return examples.filter((pc.field("state") != state) & (pc.list_value_length(pc.field("excerpts")) > 0))


def require_examples(examples: pa.Table, state: str) -> pa.Table:
    if not len(foreign := other_states_examples(examples, state)):
        raise InputError(f"transfer needs gold excerpts from other states than {state}: give --examples FILE")
    return foreign


def origins(questions: pa.Table) -> dict[str, set[str]]:
    """For each wording, itself and the original questions from which it was made, which share their gold."""
    found: dict[str, set[str]] = {}
    for wording, cluster in zip(questions["question"].to_pylist(), questions["cluster"].to_pylist(), strict=True):
        spellings = (" ".join(each.lower().split()) for each in (wording, cluster.partition(": ")[2]))
        found.setdefault(wording, set()).update(spellings)
    return found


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
        self._asked = np.array(list(wordings.vocabulary), object)
        self._wording_vectors = _vectors(index, index.queries(list(wordings.vocabulary)))
        self._excerpt_index = Bm25.index(list(excerpts.vocabulary), ENGLISH, k1=1.2, b=0.75)
        self._votes = sparse.vstack(list(self._votes_of_excerpts()), "csr")
        self._origins = list(map(origins(foreign).__getitem__, wordings.vocabulary))

    def scores(self, questions: Sequence[str], withheld: Sequence[set[str]] | None = None) -> Scores:
        """`withheld` gives each question the wordings and original questions whose examples it may not use."""
        known, allowed = self._wordings, np.ones((len(questions), len(self._origins)), np.float32)
        if withheld:
            allowed[:] = [[own.isdisjoint(theirs) for theirs in self._origins] for own in withheld]
        cosines = (
            _vectors(known, known.queries(questions)) @ _vectors(known, known.counts.matrix).T
        ).toarray() * allowed
        usable = allowed @ self._cites
        by_excerpt = self._excerpt_index.scores(self._excerpt_index.queries(questions)) * (usable > 0)
        # Near wordings are trusted as far as there is one, by the code's own idf: among few examples, any seems near.
        index = self._topic.index
        likeness = (_vectors(index, index.queries(questions)) @ self._wording_vectors.T).toarray() * allowed
        likeness[(np.array(questions, object)[:, None] == self._asked) & (allowed > 0)] = 1
        trust = NEAR_WEIGHT * likeness.max(axis=1, keepdims=True) ** EXCERPT_SHARPNESS
        near, loose = (relative(cosines) ** power @ self._cites for power in (NEAR_SHARPNESS, LOOSE_SHARPNESS))
        matching = relative(by_excerpt) ** EXCERPT_SHARPNESS
        # A passage that resembles all the excerpts would win every vote.
        hubs = relative(np.sqrt(usable) @ self._votes) - 1
        drawn = PRIOR_WEIGHT * self._topic.prior + EXCERPT_EXPANSION_WEIGHT * relative(self._expanded(matching))
        drawn += LOOSE_WEIGHT * relative(loose @ self._votes) + EXCERPT_VOTE_WEIGHT * relative(matching @ self._votes)
        breadth = 1 - 1 / (1 + (allowed.sum(axis=1, keepdims=True) / HALF_TRUSTED_WORDINGS) ** 2)
        scores = TOPICAL_WEIGHT * self._topic.scores(questions) + breadth * drawn
        scores += trust * (relative(self._expanded(near)) + relative(near @ self._votes))
        return np.asarray(np.where(scores > 0, scores + breadth * HUB_WEIGHT * hubs, 0), np.float32)

    def _votes_of_excerpts(self) -> Iterator[sparse.csr_array]:
        passages = _vectors(self._topic.index, self._topic.index.counts.matrix).tocsc()
        for some in steps(range(self._excerpts.shape[0])):
            cosines = weighted_sums(self._excerpts[list(some)], passages)
            best = top_k(cosines, VOTED_PASSAGES)
            starts = np.arange(len(cosines) + 1) * best.scores.shape[1]
            yield sparse.csr_array(
                (best.scores.ravel() ** VOTE_SHARPNESS, best.positions.ravel(), starts), cosines.shape
            )

    def _expanded(self, weights: Scores) -> Scores:
        """BM25 with the heaviest terms of the weighted excerpts as the query."""
        centroids = weights @ self._excerpts
        heaviest = top_k(centroids, EXPANSION_TERMS)
        queries = np.zeros(centroids.shape, np.float32)
        np.put_along_axis(queries, heaviest.positions, heaviest.scores, axis=1)
        return self._topic.index.scores(sparse.csr_array(queries))


def _vectors(index: Bm25, counts: sparse.csr_array) -> sparse.csr_array:
    return unit_tfidf(counts.log1p(), index.idf)
