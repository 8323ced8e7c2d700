"""Which version of a decision stands, whatever the order and the batching."""

from itertools import permutations

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.driving import build
from tests.intake.homes import cited, counts, decision, files_holding, json_lines, listing, table, withdrawal
from ua_statute_platform.intake import ledger, transaction
from ua_statute_platform.intake.holdings import listed_decisions, read_texts
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.intake.manifest import Holdings, Manifest
from ua_statute_platform.intake.tables import RAW_DECISIONS
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store


def bare(doc_id, article, **more):
    return table({"doc_id": doc_id, "text": decision(doc_id, article=article)["text"], **more})


def needing_text(store, year=2020):
    return [
        row["doc_id"] for part in listed_decisions(store.home, year) for row in part.to_pylist() if row["needs_text"]
    ]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_metadata_and_text_come_in_any_order(store, order):
    parts = [table(listing(1, cause_num="1/20")), bare(1, 625), table(listing(1, doc_url="http://host/1.rtf"))]
    for place in order:
        ingest(parts[place], store.home)
    assert cited(store) == [(2020, "1", "625")]
    assert store.read(RAW_DECISIONS, 2020)["cause_num"].to_pylist() == ["1/20"]
    (listed,) = next(listed_decisions(store.home, 2020)).to_pylist()
    assert (listed["doc_url"], listed["needs_text"]) == ("http://host/1.rtf", False)


def test_a_republished_decision_moves_to_its_new_year_and_the_old_text_leaves_the_disk(store):
    old, new = decision(1, article=111, date_publ="2020-04-01"), decision(1, "2019-05-05", 222, date_publ="2020-06-01")
    ingest(table(old, decision(2)), store.home)
    assert cited(store) == [(2020, "1", "111"), (2020, "2", "625")]
    assert counts(ingest(table(new), store.home)) == {"replaced": 1}
    assert counts(ingest(table(old, decision(1, article=333)), store.home)) == {"unchanged": 2}
    assert cited(store) == [(2019, "1", "222"), (2020, "2", "625")]
    assert not files_holding(store.home, "ст. 111") + files_holding(store.home, "ст. 333")


def test_a_republished_listing_keeps_the_text_until_the_new_one_comes(store):
    ingest([table(listing(1)), bare(1, 111, date_publ="2020-03-05")], store.home)
    assert needing_text(store) == []
    ingest(table(listing(1, published="2020-09-09")), store.home)
    assert (needing_text(store), cited(store)) == (["1"], [(2020, "1", "111")])
    ingest(bare(1, 222), store.home)
    ingest(bare(1, 111, date_publ="2020-03-05"), store.home)
    assert (needing_text(store), cited(store)) == ([], [(2020, "1", "222")])


@pytest.mark.parametrize("published", ["2021-01-01", "2020-03-05", None])
def test_a_withdrawn_text_leaves_the_disk_at_once_and_for_good(store, tmp_path, published):
    old = json_lines(
        tmp_path / "old.jsonl", decision(1, date_publ="2020-03-05"), decision(1, "never"), decision(1), decision(2)
    )
    ingest(old, store.home)
    cited(store)
    assert len(files_holding(store.home, "Справа 1.")) == 2
    assert counts(ingest(table(withdrawal(1, published)), store.home)) == {"withdrawn": 1}
    assert not files_holding(store.home, "Справа 1.")
    assert counts(ingest([old, bare(1, 5), table(listing(1))], store.home)) == {"unchanged": 5, "rejected": 1}
    assert not files_holding(store.home, "Справа 1.")
    assert cited(store) == [(2020, "2", "625")]
    assert store.read(RAW_DECISIONS, 2020)["doc_id"].to_pylist() == ["2"]


def test_a_later_publication_ends_a_withdrawal_but_old_files_do_not_restore_the_old_text(store):
    ingest(table(decision(1), withdrawal(1), listing(1, published="2022-01-01")), store.home)
    assert counts(ingest(table(decision(1), withdrawal(1)), store.home)) == {"unchanged": 2}
    assert needing_text(store) == ["1"]
    ingest(bare(1, 222), store.home)
    assert cited(store) == [(2020, "1", "222")]


def test_the_same_file_again_changes_no_file_and_makes_no_year_stale(store, tmp_path):
    rows = [decision(1, article=5), decision(2, "0211-01-01"), decision(1), withdrawal(3), decision(4, "never")]
    file = json_lines(tmp_path / "a.jsonl", *rows)
    assert counts(ingest(file, store.home)) == {"added": 2, "replaced": 1, "withdrawn": 1, "rejected": 1}
    assert cited(store) == [(2020, "1", "625")]
    before = {each: each.read_bytes() for each in store.home.intake.rglob("*.*")}
    assert counts(ingest(file, store.home)) == {"unchanged": 4, "rejected": 1}
    assert {each: each.read_bytes() for each in store.home.intake.rglob("*.*")} == before
    assert build(store, "citations") == {}
    assert Manifest.load(store.home).years() == {211: Holdings(1, 1), 2020: Holdings(1, 1)}


def test_a_thousand_versions_of_one_id_end_in_the_last(store):
    ingest(table(*(decision(1, article=article) for article in range(1, 1001))), store.home)
    assert cited(store) == [(2020, "1", "1000")]


VERSIONS = st.lists(
    st.tuples(st.sampled_from([*"123456", "a", "b"]), st.integers(0, 3), st.sampled_from([2019, 2020, None])),
    min_size=1,
    max_size=25,
)


@settings(max_examples=15)
@given(VERSIONS, st.integers(1, 8))
def test_the_ledger_equals_a_plain_dictionary(tmp_path_factory, versions, step):
    """A version with no year is a withdrawal."""
    rows, plain = [], {}
    for number, (doc_id, day, year) in enumerate(versions):
        published = f"2021-01-0{day}" if day else None
        row = decision(doc_id, f"{year}-06-06", number, date_publ=published) if year else withdrawal(doc_id, published)
        rows.append({"adjudication_date": None, **row})
        held_day, held_year, _ = plain.get(doc_id, (-1, 0, None))
        day = day if day or year else max(held_day, 0)
        if day > held_day or (day == held_day and held_year is not None):
            plain[doc_id] = (day, year, row.get("text"))
    store = Store(Home.create(tmp_path_factory.mktemp("home")))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ledger, "SEGMENT_ROWS", 4)
        patch.setattr(transaction, "COMMIT_ROWS", step)
        ingest((table(*rows[start : start + step]) for start in range(0, len(rows), step)), store.home)
    for year in (2019, 2020):
        expected = {doc_id: text for doc_id, (_, held, text) in sorted(plain.items()) if held == year}
        assert list(pl.DataFrame(read_texts(store, year, sorted(plain))).iter_rows()) == list(expected.items())
        assert Manifest.load(store.home).holdings(year) == Holdings(len(expected), len(expected))
    stored = [text for file in store.home.intake.glob("batches/*") for text in pl.read_parquet(file)["body"]]
    assert sorted(stored) == sorted(text for _, _, text in plain.values() if text)
