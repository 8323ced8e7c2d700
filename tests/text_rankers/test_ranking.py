import math
import random
import unicodedata
import zlib
from collections import Counter
from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.driving import build
from tests.graph.plain import graph_of
from ua_statute_platform.evaluation.queries import as_query
from ua_statute_platform.graph.articles import Article
from ua_statute_platform.intake.article_texts import ArticleTexts
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.ranking.dense import PASSAGE_WORDS, passages
from ua_statute_platform.ranking.lexical import PaperBm25, PhraseIndex
from ua_statute_platform.ranking.text_ranker import DecisionTexts
from ua_statute_platform.ranking.wordings import COVERAGE, Wordings
from ua_statute_platform.text.ukrainian import lemmas, read_lemmas

DAY = np.array(["2020-06-01"], "datetime64[D]")
WORDS = ["суд", "позов", "борг", "договір", "строк", "майно"]


def wordings(texts, articles=None):
    articles = articles or [Article("ЦК", "2003", str(100 * (place + 1))) for place in range(len(texts))]
    rows = np.arange(len(texts), dtype=np.int32)[None]
    return Wordings(articles, texts, DAY, rows, np.zeros_like(rows))


def paper_scores(held, texts, days):
    ranker = PaperBm25()
    ranker.fit(SimpleNamespace(statutes=SimpleNamespace(wordings=held)))
    return ranker.score(DecisionTexts.of(replace(graph_of([[0]] * len(texts), 1), dates=days), texts))


@pytest.mark.parametrize(
    "spelling",
    [
        "Об’єкта спільної",
        "ОБʼЄКТОМ спільною",
        "об`єкт спiльна",
        'об"єкти, 625 у спіль\u00adних',
        "об'єкта\u00a0спільної",
    ],
)
def test_spellings_and_forms_of_a_word_are_one_lemma(spelling):
    assert lemmas(spelling) == lemmas(unicodedata.normalize("NFD", spelling)) == ["об'єкт", "спільний"]


@given(st.lists(st.text("судмаійї'’ipe 1.,-\n\t\u00a0\u0306СД", max_size=40), max_size=5))
def test_many_texts_are_read_as_each_alone(texts):
    read = read_lemmas(texts)
    plain = [(row, zlib.crc32(lemma.encode())) for row, text in enumerate(texts) for lemma in lemmas(text)]
    assert list(zip(read.texts.tolist(), read.hashes.tolist(), strict=True)) == plain


@pytest.mark.parametrize(
    "citation",
    ["ст. 625 ЦК України", "ч. 2 статті 625 Цивільного кодексу України", "ст.ст. 610-612, 625 ЦК", "п. 625.1 ст. 625"],
)
def test_no_article_number_reaches_a_query(citation):
    query = as_query(f"Відповідно до {citation}, боржник сплачує борг.")
    assert query == "Відповідно до , боржник сплачує борг."


@pytest.mark.parametrize("seed", range(3))
def test_phrase_bm25_and_the_sharing_out_equal_plain_loops(seed):
    rng = random.Random(seed)
    *texts, query = (" ".join(rng.choices(WORDS, k=rng.randint(0, 30))) for _ in range(9))

    def runs(text):
        words = text.split()
        return Counter(tuple(words[at : at + n]) for n in (2, 3) for at in range(len(words) - n + 1))

    counts = list(map(runs, texts))
    mean = sum(each.total() for each in counts) / len(counts)
    weights = np.zeros((len(runs(query)), len(texts)))
    for row, run in zip(weights, runs(query), strict=True):
        holders = sum(run in each for each in counts)
        idf = math.log(1 + (len(texts) - holders + 0.5) / (holders + 0.5))
        row[:] = [idf * each[run] / (each[run] + 1.2 * (0.25 + 0.75 * each.total() / mean)) for each in counts]
    claims = (weights > 0) * weights.sum(axis=0) ** 2
    shared = (weights * claims / np.maximum(claims.sum(axis=1, keepdims=True), 1e-30)).sum(axis=0)

    ranker = PhraseIndex(wordings(texts))
    assert ranker.plain(ranker.queries([query]), DAY)[0] == pytest.approx(weights.sum(axis=0), rel=1e-4)
    assert ranker.score([query], DAY)[0] == pytest.approx(shared / (shared.max() or 1), abs=1e-5)


def test_of_twin_articles_the_one_whose_code_matches_wins_and_lifts_its_neighbour():
    twin, own = "судові витрати покладаються пропорційно", "розірвання шлюбу подружжя"
    numbers = [("ГПК", "129"), ("ЦПК", "141"), ("ЦПК", "300"), ("ЦПК", "301"), ("ЦПК", "400")]
    articles = [Article(code, "2017", number) for code, number in numbers]
    ranker = PhraseIndex(wordings([twin, twin, own, "інше", "інше"], articles))
    commercial, civil, _, neighbour, far = ranker.score([f"{twin}. {own}"], DAY)[0]
    assert civil > commercial > 0
    assert neighbour > far
    assert not ranker.score(["", "123 lorem"], DAY.repeat(2)).any()


def test_the_papers_query_is_its_first_500_tokens_each_once_and_unstemmed():
    held = wordings(["борг", "позов", "боргу"])
    once, repeated = paper_scores(held, ["Борг", "борг і " * 500 + "позов"], DAY.repeat(2))
    assert once.tolist() == repeated.tolist()
    assert (once > 0).tolist() == [True, False, False]


def test_a_decision_meets_the_wording_of_its_day(store):
    rows = {"code": ["ЦК"] * 2, "article": ["625"] * 2, "edition": ["2020-02-01", "2020-07-01"]}
    ingest(pa.table({**rows, "title": ["", ""], "text": ["старий", "новий"]}), store.home)
    build(store, "statute_articles")
    articles = [Article("ЦК", "2003", "625"), Article("ЦК", "2003", "626")]
    held = Wordings.during(ArticleTexts.stored(store), articles, date(2020, 1, 1), date(2020, 12, 31))
    days = np.array(["2020-01-31", "2020-06-30", "2020-07-01"], "datetime64[D]")
    assert (paper_scores(held, ["новий"] * 3, days) > 0).tolist() == [[False, False], [False, False], [True, False]]
    covered = [[COVERAGE[each] for each in row] for row in held.coverage[held.periods(days)]]
    assert covered == [["nearest", "none"], ["in_force", "none"], ["in_force", "none"]]


@given(st.integers(0, 2000), st.integers(1, 10))
def test_passages_are_bounded_and_reach_the_last_part_of_the_text(size, most):
    cut = [passage.split() for passage in passages(" ".join(map(str, range(size))), most)]
    assert 1 <= len(cut) <= most
    assert max(map(len, cut)) <= PASSAGE_WORDS
    assert not size or int(cut[-1][-1]) + 1 >= size * (len(cut) - 0.5) / len(cut)
