"""The two BM25 rankers, which match a decision's words with the articles' texts. Neither learns from citations."""

import re
from collections.abc import Sequence
from itertools import groupby, islice
from typing import Annotated

import numba
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field, validate_call
from scipy import sparse

from ..codes.catalogue import article_order
from ..graph.articles import positions
from ..text.bm25 import Bm25, bm25_weights, weighted_sums
from ..text.terms import Analyser
from ..text.ukrainian import phrases, read_lemmas
from .text_ranker import DecisionTexts, TextRanker, TextTraining
from .wordings import NO_TEXT, Days, Wordings

K1, B = 1.2, 0.75
PAPER_TOKEN = re.compile(r"[^\W_]{2,}")
PAPER_QUERY_TOKENS = 500
PAPER_ANALYSER = Analyser(lambda text: PAPER_TOKEN.findall(text.lower()))

PHRASE_LENGTHS = (2, 3)
CODE_WITNESSES = 10
"""A code's strength is the sum of so many of its best scores."""
NEIGHBOUR_REACH, NEIGHBOUR_DECAY, NEIGHBOUR_SHARE = 12, 0.7, 0.15

Scores = NDArray[np.float32]


class PaperBm25(TextRanker):
    """As published: the decision's first 500 tokens, each once, in lower case and not stemmed."""

    needs_statutes = published = True
    learns = False

    @validate_call
    def __init__(
        self, k1: Annotated[float, Field(ge=0, le=100)] = K1, b: Annotated[float, Field(ge=0, le=1)] = B
    ) -> None:
        self._k1, self._b = k1, b

    def fit(self, training: TextTraining) -> None:
        self._wordings = training.statutes.wordings
        self._index = Bm25.index(self._wordings.texts, PAPER_ANALYSER, k1=self._k1, b=self._b)

    def score(self, queries: DecisionTexts) -> Scores:
        heads = (islice(PAPER_TOKEN.finditer(text), PAPER_QUERY_TOKENS) for text in queries.texts)
        terms = self._index.queries([" ".join(token[0] for token in head) for head in heads], each_term_once=True)
        return self._wordings.by_article(self._index.scores(terms), queries.graph.dates)


class PhraseBm25(TextRanker):
    """A `PhraseIndex` of all the articles in force, so that a score does not depend on the snapshot's filters."""

    needs_statutes = shared = True
    learns = False

    def fit(self, training: TextTraining) -> None:
        in_force = training.statutes.with_all_in_force()
        self._index = PhraseIndex(in_force.wordings)
        self._columns = positions(training.statutes.articles, in_force.articles)

    def score(self, queries: DecisionTexts) -> Scores:
        return self._index.score(queries.texts, queries.graph.dates)[:, self._columns]


class PhraseIndex:
    """BM25 over runs of two and three lemmas of the whole decision, since courts quote what they apply.

    The codes repeat one another, so each phrase's weight is then shared out among the articles that hold it, mostly
    to those that match best overall. Last, an article gains from its code's matches and from its neighbours'.
    """

    def __init__(self, wordings: Wordings) -> None:
        self._wordings = wordings
        hashes, texts = phrases(read_lemmas(wordings.texts), PHRASE_LENGTHS)
        terms, distinct = pd.factorize(hashes)
        self._phrases = pd.Index(distinct)
        self._weights, _ = bm25_weights(self._counted(texts, terms, len(wordings.texts)), k1=K1, b=B)
        self._codes = _codes_in_order(wordings)
        self._neighbours = _neighbours(wordings, self._codes)

    def queries(self, texts: Sequence[str]) -> sparse.csr_array:
        hashes, owners = phrases(read_lemmas(texts), PHRASE_LENGTHS)
        terms = self._phrases.get_indexer(hashes)
        return self._counted(owners[terms >= 0], terms[terms >= 0], len(texts)).sign()

    def plain(self, queries: sparse.csr_array, days: Days) -> Scores:
        """The BM25 scores before they are shared out and weighted."""
        return self._wordings.by_article(weighted_sums(queries, self._weights), days)

    def score(self, texts: Sequence[str], days: Days) -> Scores:
        queries, wordings, weights = self.queries(texts), self._wordings, self._weights
        claims = np.zeros((len(texts), len(wordings.texts) + 1), np.float32)  # the last column takes NO_TEXT
        strengths = self._with_code(self.plain(queries, days)) ** 2
        np.put_along_axis(claims, wordings.rows[wordings.periods(days)], strengths, axis=1)
        shared = _share_out(queries.indptr, queries.indices, weights.indptr, weights.indices, weights.data, claims)
        scores = self._with_code(wordings.by_article(shared[:, :-1], days))
        return np.asarray(scores + scores @ self._neighbours)

    def _counted(self, texts: NDArray[np.integer], terms: NDArray[np.integer], size: int) -> sparse.csr_array:
        places = texts.astype(np.int32), terms.astype(np.int32)
        return sparse.csr_array((np.ones(len(terms), np.float32), places), shape=(size, len(self._phrases)))

    def _with_code(self, scores: Scores) -> Scores:
        """Weight scores by the square of their code's strength, scaled so that each decision's best is 1."""
        weighted = np.zeros_like(scores)
        for members in self._codes:
            own = scores[:, members]
            weighted[:, members] = own * np.sort(own, axis=1)[:, -CODE_WITNESSES:].sum(axis=1, keepdims=True) ** 2
        return np.asarray(weighted / np.maximum(weighted.max(axis=1, keepdims=True), np.float32(1e-30)))


def _codes_in_order(wordings: Wordings) -> list[list[int]]:
    """For each edition of a code, its articles that have a text, by number."""
    articles = wordings.articles
    held = np.flatnonzero(wordings.rows[0] != NO_TEXT).tolist()
    held.sort(key=lambda place: (articles[place][:2], article_order(articles[place].number)))
    return [list(members) for _, members in groupby(held, lambda place: articles[place][:2])]


def _neighbours(wordings: Wordings, codes: list[list[int]]) -> sparse.csr_array:
    """The share of one article's score that goes to another, falling with their distance in the code."""
    size = len(wordings.articles)
    members = np.array([member for code in codes for member in code], np.int32)
    code_of = np.repeat(np.arange(len(codes)), [len(code) for code in codes])
    numbers = np.array([article_order(wordings.articles[member].number)[0] for member in members], np.float64)
    places = np.cumsum(np.maximum(np.diff(numbers, prepend=0), 1))
    shares = sparse.csr_array((size, size), dtype=np.float32)
    for step in range(1, NEIGHBOUR_REACH + 1):
        near = code_of[step:] == code_of[:-step]
        share = NEIGHBOUR_SHARE * NEIGHBOUR_DECAY ** (places[step:] - places[:-step])[near]
        pairs = members[step:][near], members[:-step][near]
        shares += sparse.csr_array((share.astype(np.float32), pairs), shape=(size, size))
    return shares + shares.T


@numba.njit(cache=True, nogil=True)
def _share_out(
    query_bounds: NDArray[np.int32],
    query_terms: NDArray[np.int32],
    posting_bounds: NDArray[np.int32],
    posting_texts: NDArray[np.int32],
    posting_weights: Scores,
    claims: Scores,
) -> Scores:
    """Σ weight[t, text] · claim[text] / (the claims of all texts that hold t), over a query's terms t."""
    shared = np.zeros_like(claims)
    for query in range(len(claims)):
        claim, row = claims[query], shared[query]
        for term in query_terms[query_bounds[query] : query_bounds[query + 1]]:
            total = 1e-30
            for posting in range(posting_bounds[term], posting_bounds[term + 1]):
                total += claim[np.uint32(posting_texts[posting])]
            for posting in range(posting_bounds[term], posting_bounds[term + 1]):
                text = np.uint32(posting_texts[posting])
                row[text] += posting_weights[posting] * claim[text] / total
    return shared
