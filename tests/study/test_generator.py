from dataclasses import replace
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ua_statute_platform.codes.catalogue import CODES
from ua_statute_platform.errors import InputError
from ua_statute_platform.extraction.batches import extract_batch
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import decisions, edges, reworded_articles, statute_articles, write_decisions

SMALL = Corpus(decisions=150)


def frame(batches):
    return pa.concat_tables(batches).to_pandas()


def rows(table, *names):
    return set(zip(*(table[name].to_pylist() for name in names), strict=True))


def extracted(corpus, years):
    texts = pa.concat_tables(decisions(corpus, years))
    return extract_batch(texts.set_column(0, "doc_id", texts["doc_id"].cast(pa.string())))


@pytest.mark.parametrize("corpus", [SMALL, replace(SMALL, seed=1, articles=3900, renumberings=False, text_bytes=6000)])
def test_the_extractor_reads_exactly_the_known_citations(corpus):
    years = [2007, 2012, 2017, 2026]
    known = pa.concat_tables(edges(corpus, years))
    known = known.append_column("doc_id", known["decision_id"].cast(pa.string()))
    names = ("doc_id", "code", "edition", "article")
    assert rows(extracted(corpus, years).citations, *names) == rows(known, *names)


def test_the_extractor_counts_each_garbled_citation_as_unresolved():
    unresolved = sum(extracted(SMALL, [2026]).quality["unresolved"].to_pylist())
    assert unresolved == len(frame(edges(SMALL, [2026], garbled=True))) > 0


def test_a_year_depends_on_the_seed_and_not_on_the_years_asked_for():
    alone = pa.concat_tables(decisions(SMALL, [2015]))
    assert alone == list(decisions(SMALL, [2014, 2015]))[1]
    assert alone["text"] != pa.concat_tables(decisions(replace(SMALL, seed=1), [2015]))["text"]


def test_ids_are_unique_across_batches_and_cases_hold_several_decisions():
    made = frame(edges(Corpus.plain(decisions=9000), [2020, 2021])).drop_duplicates(
        ["decision_id", "date", "cause_num"]
    )
    assert made["decision_id"].is_unique
    assert 1.5 < len(made) / made["cause_num"].nunique() < 2.2
    assert made.groupby("cause_num")["justice_kind"].nunique().max() == 1


@pytest.mark.parametrize("renumberings", [True, False])
def test_cited_articles_are_real_in_force_and_have_a_text(renumberings):
    corpus = replace(SMALL, renumberings=renumberings)
    cited = pa.concat_tables(edges(corpus))
    for code, edition, day in rows(cited, "code", "edition", "date"):
        assert CODES[code].edition_named(edition).in_force(day)
    articles = rows(cited, "code", "edition", "article")
    assert all(article in CODES[code].edition_named(edition).articles for code, edition, article in articles)
    texts = rows(statute_articles(corpus), "code", "edition", "article")
    assert articles <= {(code, CODES[code].edition_on(date.fromisoformat(day)).name, each) for code, day, each in texts}
    assert (len(rows(cited, "code", "edition")) > len(rows(cited, "code"))) == renumberings


def test_anomalies_and_growth_land_where_they_are_planted():
    corpus = Corpus.plain(decisions=200, import_year=2014, dip_year=2020, growth=2)
    made = frame(decisions(corpus))
    year = made["adjudication_date"].map(lambda day: day.year)
    volume = year.value_counts()
    assert (volume[2007], volume[2026], volume.idxmin()) == (200, 400, 2020)
    lag = (made["receipt_date"] - made["adjudication_date"]).map(lambda gap: gap.days).groupby(year).median()
    assert lag[2014] > 300 > 10 > lag.drop(2014).max()
    length = frame(edges(corpus))["date"].map(lambda day: day.year).value_counts() / volume
    assert length[2014] > 1.7 * length.drop(2014).max()


def test_rewording_and_restyling_change_texts_from_their_year_and_no_citation():
    never = Corpus.plain(decisions=200, reworded=3, reworded_from=2100)
    reworded, restyled = replace(never, reworded_from=2018), replace(never, restyled_from=2018)
    for corpus in (reworded, restyled):
        assert frame(decisions(corpus, [2017])).equals(frame(decisions(never, [2017])))
        assert not frame(decisions(corpus, [2018])).equals(frame(decisions(never, [2018])))
        assert frame(edges(corpus, [2018])).equals(frame(edges(never, [2018])))
    after, before, cited = (
        frame(decisions(reworded, [2018])),
        frame(decisions(never, [2018])),
        frame(edges(never, [2018])),
    )
    citing = cited[cited.set_index(["code", "edition", "article"]).index.isin(reworded_articles(reworded))]
    assert set(after["doc_id"][after["text"] != before["text"]]) == set(citing["decision_id"])


def test_texts_reach_the_length_asked_for(tmp_path):
    corpus = Corpus.plain(years=range(2024, 2025), decisions=200, text_bytes=12_000)
    assert write_decisions(corpus, tmp_path / "decisions.parquet") == 200
    written = pq.read_table(tmp_path / "decisions.parquet")
    assert np.mean([len(text.encode()) for text in written["text"].to_pylist()]) == pytest.approx(12_000, rel=0.05)
    assert rows(written, "synthetic") == {(True,)}


@pytest.mark.parametrize("wrong", [{"years": range(0)}, {"articles": 5000}, {"decisions": 0}, {"decay": 2}])
def test_an_impossible_corpus_is_refused(wrong):
    with pytest.raises(InputError):
        Corpus(**wrong)
