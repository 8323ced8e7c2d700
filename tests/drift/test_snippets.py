import random
import unicodedata
from collections import Counter

import duckdb
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ua_statute_platform.drift import snippets
from ua_statute_platform.drift.drawing import draw_snippets, like_for_like
from ua_statute_platform.drift.settings import SnippetSettings
from ua_statute_platform.drift.snippets import cut_snippets, sample_citations, window
from ua_statute_platform.drift.telling_words import telling_words
from ua_statute_platform.drift.typography import normalised

TEXT = "Ухвала\n\nБорг  стягується за ч. 2 ст. 625 ЦК України разом із пенею (ст. 549 ЦК України), прострочений."


def sample(mentions, cases, year=2024, courts=None, **settings):
    """`mentions` are (doc_id, article, start); `cases` maps each doc_id to its case number."""
    rows = [
        {"doc_id": doc_id, "code": "ЦК", "edition": "2003", "article": article, "start": start}
        for doc_id, article, start in mentions
    ]
    decisions = pa.table({"doc_id": list(cases), "cause_num": pa.array(cases.values(), pa.string())})
    for name in ("court_code", "justice_kind", "form", "instance"):
        values = courts if name == "court_code" and courts else [None] * len(cases)
        decisions = decisions.append_column(name, pa.array(values, pa.string()))
    with duckdb.connect() as sql:
        relations = sql.from_arrow(pa.Table.from_pylist(rows)), sql.from_arrow(decisions)
        drawn = sample_citations(sql, *relations, year, SnippetSettings(**settings))
    return [(row["doc_id"], row["article"], row["start"]) for row in drawn.to_pylist()]


def cut(**settings):
    cited = pa.table({"doc_id": ["1", "gone"], "start": [TEXT.index("ст. 625"), 0]})
    return cut_snippets(cited, lambda ids: pa.table({"doc_id": ["1"], "text": [TEXT]}), SnippetSettings(**settings))


def test_a_window_has_no_citation_in_it():
    kept, gone = cut(snippet_characters=40)
    assert kept == "борг стягується за разом із пенею (),"
    assert gone == ""


def test_the_papers_snippet_is_the_opening_as_it_stands():
    assert cut(snippet="opening", snippet_characters=50)[0] == TEXT[:50]
    assert SnippetSettings(snippet="opening").snippet_length == 500


@given(st.text("ab \n", max_size=150), st.text("vg \t", max_size=150), st.integers(20, 80))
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
    assert Counter(article for _, article, _ in drawn) == {"1": 50, "2": 50}
    assert len(set(drawn) & set(sample(mentions, cases, 2023, drift_snippets=10))) < 10
    monkeypatch.setattr(snippets, "OVERSAMPLING", 10**6)
    assert sample(random.Random(0).sample(mentions, len(mentions)), cases, drift_snippets=10) == drawn


def test_courts_take_turns():
    cases = {str(doc_id): str(doc_id) for doc_id in range(40)}
    courts = ["0814" if doc_id < 34 else str(doc_id) for doc_id in range(40)]
    drawn = sample([(doc_id, "1", 0) for doc_id in cases], cases, courts=courts, drift_snippets=10)
    assert len({courts[int(doc_id)] for doc_id, _, _ in drawn[:7]}) == 7


PLAIN = "суд встановив, що особа і її сім'я зобов'язані сплатити 0 грн за договором від 0-з пенею"


@pytest.mark.parametrize(
    "typed",
    [
        "Суд встановив, що ОСОБА_1 і її сім’я зобов’язані сплатити 1 200,50 грн за договором від 01.02.2012 — з пенею",
        'Cyд вcтaнoвив , щo OCOБA_12 i її ciм`я зoбoв"язaнi cплaтити 7 гpн зa дoгoвopoм вiд 2024-05-01 - з пeнeю',
        "СУД В С Т А Н О В И В, що особа і ïї сімʼя зобов´язані спла\xadтити\xa05 грн за «договором» від 3–з пенею",
    ],
)
def test_typography_leaves_no_trace(typed):
    assert normalised(typed) == PLAIN
    assert normalised(unicodedata.normalize("NFD", typed)) == PLAIN


def test_words_of_other_languages_and_negations_stay():
    assert normalised("Банк Sense bank не сплатив") == "банк sense bank не сплатив"
    assert normalised("I am a tenant") == "i am a tenant"


def drawn_from(texts, wanted=30):
    ids = list(map(str, range(len(texts))))
    names = {name: [value] * len(ids) for name, value in (("code", "ЦК"), ("edition", ""), ("article", "1"))}
    candidates = pa.table({**names, "doc_id": ids, "start": [0] * len(ids)})
    read = pa.table({"doc_id": ids, "text": texts})
    settings = SnippetSettings(drift_snippets=wanted)
    return draw_snippets(candidates, lambda asked: read.take([int(each) for each in asked]), settings)[1]


def test_a_template_gives_no_more_than_its_cap_however_common_it_is():
    rng = random.Random(0)

    def words(count):
        return " ".join("".join(rng.choices("абвгд", k=5)) for _ in range(count))

    template = words(25)
    texts = [f"{template} {row} {words(3)}" if row % 5 < 3 else words(28) for row in range(150)]
    drawn = drawn_from(texts)
    assert (len(drawn), sum(template in each for each in drawn)) == (30, 2)
    assert len(drawn_from([template] * 150)) == 10


def test_both_years_keep_as_many_of_each_kind_and_about_as_many_of_each_court():
    def year(kinds, courts):
        names = {name: ["x"] * len(kinds) for name in ("code", "edition", "article")}
        return pa.table({**names, "kind": list(kinds), "court": pa.array(courts, pa.string())})

    before, after = like_for_like(year("aaaab", [None] * 5), year("abbbc", list("12345")))
    assert before["kind"].to_pylist() == after["kind"].to_pylist() == ["a", "b"]
    before, after = like_for_like(year("a" * 9, ["1"] * 9), year("a" * 9, list("123456789")))
    assert (len(before), len(after)) == (3, 3)


def test_the_telling_words_are_common_to_several_cases():
    before, after = ["стягнення аліментів з петренка"] + ["стягнення аліментів"] * 5, ["стягнення боргу"] * 6
    assert (telling_words(before, after), telling_words(after, before)) == ("аліменти", "борг")
