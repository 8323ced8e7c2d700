"""Each file in tests/faults gives its right result."""

from pathlib import Path

import pytest

import ua_statute_platform as ua
from tests.intake.homes import cited, counts
from ua_statute_platform import evaluate, extract, ingest
from ua_statute_platform.errors import InputError
from ua_statute_platform.extraction.citations import extract_citations
from ua_statute_platform.sources.documents import decision_text
from ua_statute_platform.sources.extracting import extract_in_batches
from ua_statute_platform.sources.reading import read_edges

FAULTS = Path(__file__).parents[1] / "faults"
TWO = [("1", "625"), ("2", "526")]


def citations(name, *columns, **settings):
    found = extract(FAULTS / name, settings).select(columns or ["doc_id", "article"])
    return [tuple(row.values()) for row in found.to_pylist()]


def test_texts_under_another_name_are_refused_until_the_column_is_named(store):
    with pytest.raises(InputError, match=r"has no column text, .* --column text=content"):
        ingest(FAULTS / "content_column.csv", store.home)
    assert counts(ingest(FAULTS / "content_column.csv", store.home, {"columns": {"text": "content"}})) == {"added": 2}
    assert cited(store) == [(2024, *each) for each in TWO]


@pytest.mark.parametrize("name", ["excel_unicode.txt", "excel_cp1251.csv"])
def test_excels_own_encodings(store, name):
    assert citations(name) == TWO
    ingest(FAULTS / name, store.home)
    assert cited(store) == [(2024, *each) for each in TWO]


@pytest.mark.parametrize("name", ["own_status.csv", "withdraw_edge.csv"])
def test_a_users_own_status_withdraws_nothing_and_says_how_to(store, name):
    ingest(FAULTS / "two.jsonl", store.home)
    report = ingest(FAULTS / name, store.home)
    assert not report.withdrawn and not report.rejected
    assert "a table of only doc_id and status" in report.notices[0]
    assert {doc_id for _, doc_id, _ in cited(store)} == {"1", "2"}


@pytest.mark.parametrize("name", ["edges_statti.csv", "edges_part.csv", "edges_625comma0.csv"])
def test_spellings_of_articles_give_the_clean_edges(name):
    assert read_edges(FAULTS / name).to_pylist() == read_edges(FAULTS / "edges_clean.csv").to_pylist()


def test_spellings_of_articles_give_the_clean_figure():
    rows = evaluate(FAULTS / "edges_part.csv", rankers=["adamic_adar"], settings={"min_citations": 5}).to_pylist()
    (mrr,) = (row for row in rows if row["metric"] == "mrr")
    assert (mrr["articles"], round(mrr["value"], 3)) == (12, 0.332)


def test_article_numbers_that_became_dates_are_refused():
    rejected = []
    edges = read_edges(FAULTS / "edges_excel_dates.csv", on_rejected=rejected.append)
    assert all(article.isdigit() for article in edges["article"].to_pylist())
    assert {each.reason.split("'")[1] for each in rejected} == {"12.січ", "01.01.1940", "Feb-73"}
    assert all("a spreadsheet made dates of article numbers" in each.reason for each in rejected)


def test_a_lost_superscript_is_restored():
    assert read_edges(FAULTS / "edge_numbers.csv")["article"].to_pylist() == ["173-2", "173-2"]


def test_stray_quotes_join_no_rows():
    assert citations("stray_quotes.tsv") == [*TWO, ("3", "15"), ("4", "16"), ("5", "22")]


@pytest.mark.parametrize(("name", "rows"), [("kyiv_midnight.csv", 4), ("int96.parquet", 1)])
def test_midnight_in_kyiv_keeps_its_day(name, rows):
    assert citations(name, "code", "edition", "article") == [("ЦПК", "2017", "141")] * rows


@pytest.mark.parametrize("name", ["one_bad_byte.html", "cut_in_a_letter.txt"])
def test_a_stray_byte_is_named(store, name):
    with pytest.raises(InputError, match=rf"{name}: is damaged.* byte \d+ is no part of a letter"):
        ingest(FAULTS / name, store.home)


def test_a_garbled_error_page_is_rejected(store):
    report = ingest(FAULTS / "garbled_error_page.jsonl", store.home)
    assert counts(report) == {"added": 1, "rejected": 1}
    assert (report.first_rejected[0].line, "error page" in report.first_rejected[0].reason) == (1, True)


def test_a_text_with_leaked_fallback_letters_is_garbled():
    ((_, quality),) = extract_in_batches(FAULTS / "fallback_letter_leak.jsonl")
    assert quality["readability"].to_pylist() == ["garbled", "readable"]


@pytest.mark.parametrize(
    ("name", "articles"),
    [
        *((f"{name}.rtf", ["625"]) for name in ("default_font", "font_cpg", "upr", "hidden_text", "deleted_text")),
        ("plain_resets_font.rtf", ["526", "625"]),
        ("footnote.rtf", ["625", "526"]),
        ("html_after_a_line.rtf", ["625"]),
        ("soft_hyphen.html", ["625"]),
    ],
)
def test_documents_as_word_processors_write_them(name, articles):
    text = decision_text((Path(__file__).parents[1] / "faults" / name).read_bytes())
    assert [(each.code, each.article) for each in extract_citations(text)] == [("ЦК", each) for each in articles]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (rb"a\v b\v0 c{\deleted d\v e\v0 f}g\v h\plain i", "acgi"),
        (rb"a{\*\footnote\pard\plain b{\v c}}d{\*\udx e}", "ad\nb"),
        (rb"{\upr{a{b}}{\*\ud{\u1089?}}}c", "сc"),
    ],
)
def test_hidden_text_footnotes_and_second_spellings_nest(body, text):
    assert decision_text(rb"{\rtf1 " + body + b"}") == text


def test_a_soft_hyphen_parts_numbers_but_not_words():
    text = "за стат\xadтею 173\xad2 Ко\xadдексу України про адміністра\xadтивні правопорушення"
    ((code, article, start),) = [(each.code, each.article, each.start) for each in extract_citations(text)]
    assert (code, article, start) == ("КУпАП", "173-2", 3)


@pytest.mark.parametrize("name", ["101476997.html", "13801766.html"])
def test_an_ordinary_page_of_the_register_gives_the_citations_of_its_print_view(reference_data, name):
    ordinary, printed = (
        ua.extract(reference_data / each / name).select(["code", "edition", "article"])
        for each in ("documents", "register")
    )
    assert ordinary == printed and len(printed) >= 3


def test_a_real_ruling_as_rtf(reference_data):
    found = ua.extract(reference_data / "documents" / "supreme_court_2018.rtf")
    assert set(found["article"].to_pylist()) == {"34", "388", "389", "401"}
