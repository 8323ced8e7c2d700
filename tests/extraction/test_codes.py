from datetime import date

import pyarrow.parquet as pq
import pytest

from ua_statute_platform.codes.catalogue import CODES
from ua_statute_platform.codes.names import find_code, find_edition
from ua_statute_platform.extraction.mentions import Act, Reading
from ua_statute_platform.extraction.numbers import read_articles

TODAY = date(2024, 1, 1)


@pytest.mark.parametrize("code", CODES.values(), ids=CODES)
def test_a_code_is_found_by_each_of_its_names(code):
    for name in (code.abbreviation, code.name, code.genitive, f" {code.name.upper()} "):
        assert find_code(name) is code


@pytest.mark.parametrize("name", ["BGB", "GG", "민법", "", "КК РФ", "Закон України «Про оренду»", "касація"])
def test_other_acts_are_not_codes(name):
    assert find_code(name) is None


@pytest.mark.parametrize(("name", "edition"), [("цпк", "2017"), ("КПК-1960", "1960"), ("ЦК УРСР", "1963")])
def test_the_name_picks_the_edition_before_the_day(name, edition):
    assert find_edition(name, TODAY).name == edition


def test_a_repealed_code_keeps_its_last_edition():
    edition = CODES["ГК"].edition_on(date(2026, 1, 1))
    assert edition.in_force(date(2025, 8, 27))
    assert not edition.in_force(date(2025, 8, 28))


def test_every_real_article_is_in_the_tables(reference_data):
    for row in pq.read_table(
        reference_data / "statutes/articles.parquet", columns=["code", "article", "rada_id"]
    ).to_pylist():
        edition = find_edition(row["code"], date.max)
        assert row["article"] in edition.known, row
        assert row["rada_id"] in edition.rada_ids, row


def test_cross_references_inside_the_codes_lead_to_articles_that_exist(reference_data):
    """A part or a point mistaken for an inserted article, or a superscript left flat, would show here."""
    exists = []
    for row in pq.read_table(reference_data / "statutes/articles.parquet", columns=["code", "text"]).to_pylist():
        edition, reading = find_edition(row["code"], date.max), Reading(row["text"], TODAY)
        for mention in reading.mentions:
            if mention.act is Act.THIS_CODE:
                articles = read_articles(
                    reading.text, reading.folded, mention.numbers_start, mention.numbers_end, edition
                )
                exists += [article in edition.known for article in articles]
    assert len(exists) > 8000
    assert sum(exists) > 0.998 * len(exists)
