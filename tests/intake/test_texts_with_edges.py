"""A decision may have both a text and edges of the user's own, which then stand for the extractor's."""

from itertools import permutations

import polars as pl
import pytest

from tests.driving import build
from tests.intake.homes import cited, counts, decision, every_table, files_holding, listing, table, withdrawal
from ua_statute_platform import ingest, repair
from ua_statute_platform.evaluation.tables import TEXT_METRICS
from ua_statute_platform.intake import ledger
from ua_statute_platform.intake.holdings import read_texts
from ua_statute_platform.intake.tables import RAW_DECISIONS
from ua_statute_platform.intake.versions import EDGES_BESIDE
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store
from ua_statute_platform.suggestion.tables import SIMILAR_DECISIONS
from ua_statute_platform.synthetic import tables as synthetic
from ua_statute_platform.synthetic.corpus import Corpus


def edges(*articles, doc_id=1):
    return table(*({"decision_id": doc_id, "year": 2020, "code": "GG", "article": each} for each in articles))


TEXTS = table(decision(1), decision(2))
BOTH = [(2020, "1", "7"), (2020, "1", "8"), (2020, "2", "625")]


@pytest.mark.parametrize("calls", [[TEXTS, edges(7, 8)], [edges(7, 8), TEXTS], [[edges(7, 8), TEXTS]]])
def test_both_are_kept_in_any_order(store, calls):
    assert sum(ingest(each, store.home).added for each in calls) == 3
    assert cited(store) == BOTH
    assert read_texts(store, 2020, ["1"])["text"].to_pylist() == [decision(1)["text"]]
    assert {
        (row["content"], row["adjudication_date"].month) for row in store.read(RAW_DECISIONS, 2020).to_pylist()
    } == {("text", 3)}
    summary = store.summary("citations", 2020)
    assert (summary["decisions"], summary["citations_per_decision"]) == (2, 1.5)
    assert counts(ingest([edges(8, 7), TEXTS], store.home)) == {"unchanged": 3}
    assert repair(store.home).mended == []


def test_a_text_without_a_date_takes_that_of_its_edges(tmp_path):
    for number, calls in enumerate(permutations([table({"doc_id": 1, "text": "ст. 1 ЦК"}), edges(7)])):
        store = Store(Home.create(tmp_path / str(number)))
        for each in calls:
            ingest(each, store.home)
        assert (cited(store), read_texts(store, 2020, ["1"]).num_rows) == ([(2020, "1", "7")], 1)


def test_each_is_replaced_by_its_own_kind_and_a_withdrawal_erases_both(store, tmp_path):
    ingest(TEXTS, store.home)
    cited(store)
    ingest(edges(5555), store.home)
    cited(store)
    assert counts(ingest([edges(7, 8), table(decision(1, article=11))], store.home)) == {"replaced": 2}
    assert cited(store) == BOTH
    assert not files_holding(store.home, "t5555")
    rebuilt = Store(Home.create(tmp_path / "rebuilt"))
    ingest([table(decision(1, article=11), decision(2)), edges(7, 8)], rebuilt.home)
    cited(rebuilt)
    assert every_table(store) == every_table(rebuilt)
    ingest(table(withdrawal(1)), store.home)
    assert [body for file in store.home.intake.glob("batches/*") for body in pl.read_parquet(file)["doc_id"]] == ["2"]
    assert counts(ingest(edges(7, 8), store.home)) == {"unchanged": 1}


@pytest.mark.parametrize("lost", [0, 1])
@pytest.mark.parametrize("repaired", [True, False])
def test_the_loss_of_one_leaves_the_other(store, lost, repaired):
    sources = [TEXTS, edges(7, 8)]
    for source in sources:
        ingest(source, store.home)
    (store.home.intake / "batches" / f"0000000{lost}.parquet").unlink()
    assert not repaired or "1" in repair(store.home).lost_ids
    ingest(sources[lost], store.home)
    assert (cited(store), read_texts(store, 2020, ["1"]).num_rows) == (BOTH, 1)


def test_segments_without_the_columns_for_edges_are_read_beside_new_ones(store, monkeypatch):
    monkeypatch.setattr(ledger, "SEGMENT_ROWS", 2)
    with monkeypatch.context() as patch:
        write = ledger.write_segments
        patch.setattr(ledger, "write_segments", lambda home, year, rows: write(home, year, rows.drop(*EDGES_BESIDE)))
        ingest([TEXTS, table(listing(3))], store.home)
    assert cited(store) == [(2020, "1", "625"), (2020, "2", "625")]
    ingest(edges(7, 8), store.home)
    assert cited(store) == BOTH


def test_the_text_rankers_read_the_texts_of_such_decisions(store):
    corpus = Corpus.plain(decisions=200, articles=100)
    ingest([*synthetic.edges(corpus, [2020]), *synthetic.decisions(corpus, [2020])], store.home)
    small = {"min_citations": 5, "protocols": "strict", "rankers": "degree", "text_rankers": "similar_decisions"}
    build(store, "text_metrics", "similar_decisions", "drift_embeddings", **small)
    assert store.summary("citations", 2020)["texts"] == 0
    assert store.read(TEXT_METRICS, 2020).num_rows and store.read(SIMILAR_DECISIONS).num_rows
    assert "edges" in store.summary("drift_embeddings", 2020)["note"]
