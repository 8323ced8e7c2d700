import random
from collections import Counter

import duckdb
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from ua_statute_platform.drift import snippets
from ua_statute_platform.drift.settings import SnippetSettings
from ua_statute_platform.drift.snippets import cut_snippets, sample_citations, window

TEXT = "Ухвала\n\nБорг  стягується за ч. 2 ст. 625 ЦК України разом із пенею (ст. 549 ЦК України), прострочений."


def sample(mentions, cases, year=2024, **settings):
    """`mentions` are (doc_id, article, start); `cases` maps each doc_id to its case number."""
    rows = [
        {"doc_id": doc_id, "code": "ЦК", "edition": "2003", "article": article, "start": start}
        for doc_id, article, start in mentions
    ]
    decisions = pa.table({"doc_id": list(cases), "cause_num": pa.array(cases.values(), pa.string())})
    with duckdb.connect() as sql:
        relations = sql.from_arrow(pa.Table.from_pylist(rows)), sql.from_arrow(decisions)
        drawn = sample_citations(sql, *relations, year, SnippetSettings(**settings))
    return [(row["doc_id"], row["article"], row["start"]) for row in drawn.to_pylist()]


def cut(**settings):
    cited = pa.table({"doc_id": ["1", "gone"], "start": [TEXT.index("ст. 625"), 0]})
    return cut_snippets(cited, lambda ids: pa.table({"doc_id": ["1"], "text": [TEXT]}), SnippetSettings(**settings))


def test_a_window_has_no_citation_in_it():
    kept, gone = cut(snippet_characters=40)
    assert kept == "Борг стягується за разом із пенею ( ),"
    assert gone == ""


def test_the_papers_snippet_is_the_opening_as_it_stands():
    assert cut(snippet="opening", snippet_characters=50)[0] == TEXT[:50]
    assert SnippetSettings(snippet="opening").snippet_length == 500


@given(st.text("аб \n", max_size=150), st.text("вг \t", max_size=150), st.integers(20, 80))
def test_a_window_is_the_whole_words_that_fit(before, after, length):
    def fitting(words):
        return [word for count, word in enumerate(words, 1) if len(" ".join(words[:count])) < length // 2]

    expected = fitting(before.split()[::-1])[::-1] + fitting(after.split())
    assert window(f"{before}   {after}", len(before) + 1, length) == " ".join(expected)


def test_a_case_gives_one_snippet_at_a_first_mention():
    cases = {str(doc_id): f"case {doc_id // 4}" for doc_id in range(20)} | {"a": None, "b": "", "c": ""}
    drawn = sample([(doc_id, "1", start) for doc_id in cases for start in (90, 5)], cases)
    assert sorted(cases[doc_id] or doc_id for doc_id, _, _ in drawn) == [
        "a",
        "b",
        "c",
        *(f"case {n}" for n in range(5)),
    ]
    assert {start for _, _, start in drawn} == {5}


def test_articles_rank_by_the_decisions_with_text_that_cite_them():
    cases = dict.fromkeys("abcde")
    repeated = [("a", "1", start) for start in range(9)]
    edges = [(doc_id, "2", None) for doc_id in cases]
    drawn = sample([*repeated, *edges, ("a", "3", 0), ("b", "3", 0)], cases, drift_articles=1)
    assert sorted(drawn) == [("a", "3", 0), ("b", "3", 0)]


def test_the_sample_depends_on_the_year_and_not_on_order_or_thinning(monkeypatch):
    cases = {str(doc_id): str(doc_id // 2) for doc_id in range(3000)}
    mentions = [(doc_id, article, 0) for doc_id in cases for article in "12"]
    drawn = sample(mentions, cases, drift_snippets=10)
    assert Counter(article for _, article, _ in drawn) == {"1": 10, "2": 10}
    assert len(set(drawn) & set(sample(mentions, cases, 2023, drift_snippets=10))) < 3
    monkeypatch.setattr(snippets, "OVERSAMPLING", 10**6)
    assert sample(random.Random(0).sample(mentions, len(mentions)), cases, drift_snippets=10) == drawn
