import math
from collections import Counter

import bm25s
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.stats import rankdata

from ua_statute_platform.text import terms
from ua_statute_platform.text.bm25 import Bm25
from ua_statute_platform.text.english import ENGLISH, english_terms
from ua_statute_platform.text.fusion import fuse_ranks
from ua_statute_platform.text.terms import Analyser, count_terms
from ua_statute_platform.text.top_k import top_k

TEXTS = st.lists(st.text("abЇї’' -_.\n1é\u00a0", max_size=30), max_size=12)
SCORES = st.integers(0, 300).flatmap(lambda n: st.lists(st.integers(-3, 9), min_size=n, max_size=n))


def counted(counts):
    names = list(counts.vocabulary)
    return [{names[term]: count for term, count in enumerate(row) if count} for row in counts.matrix.toarray()]


@given(TEXTS)
@example([])
def test_the_kernel_counts_what_the_analyser_finds(texts):
    assert counted(count_terms(texts, ENGLISH)) == [Counter(english_terms(text)) for text in texts]


def test_joiners_stay_inside_words():
    analyser = Analyser(lambda text: text.split(), joiners="'-")
    assert counted(count_terms(["об'єкт будь-який об'єкт"], analyser)) == [{"об'єкт": 2, "будь-який": 1}]


def test_blocks_slices_and_nulls_change_nothing(monkeypatch):
    texts = [f"rent{n % 7} due {n}" for n in range(100)]
    whole = count_terms([*texts[3:], ""], ENGLISH)
    monkeypatch.setattr(terms, "BLOCK_BYTES", 64)
    pieces = count_terms(pa.chunked_array([pa.array(texts)[3:50], [], [*texts[50:], None]], pa.string()), ENGLISH)
    assert list(pieces.vocabulary) == list(whole.vocabulary)
    assert counted(pieces) == counted(whole)


def test_more_words_than_the_first_hash_table_holds():
    text = " ".join(f"w{n}" for n in range(70_000))
    matrix = count_terms([f"{text} {text}"], Analyser(lambda word: [word])).matrix
    assert matrix.shape == (1, 70_000)
    assert set(matrix.data) == {2}


@given(TEXTS, TEXTS, st.floats(0.1, 2), st.floats(0, 1))
def test_scores_follow_the_formula(texts, queries, k1, b):
    documents = [english_terms(text) for text in texts]

    def weight(term, document):
        holders, count = sum(term in other for other in documents), document.count(term)
        relative_length = len(document) * len(documents) / sum(map(len, documents))
        idf = math.log(1 + (len(documents) - holders + 0.5) / (holders + 0.5))
        return idf * count / (count + k1 * (1 - b + b * relative_length))

    expected = [[sum(weight(t, d) for t in english_terms(q) if t in d) for d in documents] for q in queries]
    index = Bm25.index(texts, ENGLISH, k1=k1, b=b)
    assert index.scores(index.queries(queries)).ravel() == pytest.approx(np.ravel(expected), rel=1e-5)


def test_the_best_texts_are_those_of_bm25s():
    random = np.random.default_rng(0)
    texts, queries = ([" ".join(f"w{n}" for n in random.zipf(1.3, size)) for _ in range(400)] for size in (40, 5))
    theirs = bm25s.BM25(k1=1.2, b=0.75)
    theirs.index([text.split() for text in texts], show_progress=False)
    _, expected = theirs.retrieve([query.split() for query in queries], k=10, show_progress=False)
    index = Bm25.index(texts, ENGLISH, k1=1.2, b=0.75)
    assert index.top(index.queries(queries), 10).scores == pytest.approx(expected, rel=1e-5)


def test_a_repeated_term_can_count_once():
    index = Bm25.index(["rent due", "lease"], ENGLISH, k1=1.2, b=0.75)
    once = index.scores(index.queries(["rent rents unseen"], each_term_once=True))
    assert once.tolist() == index.scores(index.queries(["rent"])).tolist()


@given(SCORES, st.integers(0, 40))
def test_top_k_is_a_stable_sort(scores, k):
    rows = np.array([scores, scores[::-1]], np.float32)
    assert top_k(rows, k).positions.tolist() == np.argsort(-rows, kind="stable")[:, :k].tolist()


@given(SCORES)
def test_fusion_adds_reciprocal_mean_ranks(scores):
    rows = [np.array([scores], float), np.array([scores[::-1]], float) * 100]
    assert fuse_ranks(rows)[0] == pytest.approx(sum(1 / (60 + rankdata(-row[0])) for row in rows))
