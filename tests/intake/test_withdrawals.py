"""What a withdrawal erases besides the stored text, and what it must leave."""

import json
import random
import zipfile

import pytest

from tests.intake.homes import decision, files_holding, json_lines, table, withdrawal
from ua_statute_platform import ingest, take_inbox
from ua_statute_platform.store.vector_cache import VectorCache

AT_ONCE = {"inbox_quiet_seconds": 0}
BROKEN = {
    "a.csv": "doc_id,date,text\n101,2020-03-01,Позивач\nІваненко Петро\n102,soon,Сидоренко\n103,2020-03-01,ст. 1 ЦК\n",
    "b.csv": "doc_id,date,text\n101,2020-03-01,Позивач\nІваненко,Іваненко,x\n102,soon,Сидоренко\n103,2020-03-01,ст.\n",
    "c.jsonl": '{"doc_id": 101, "date": "2020-03-01", "text": "Позивач\nІваненко Петро"}\n'
    '{"doc_id": 102, "date": "soon", "text": "Сидоренко"}\n{"doc_id": 103, "date": "2020-03-01", "text": "ст. 1"}\n',
}


@pytest.mark.parametrize("through_inbox", [True, False])
@pytest.mark.parametrize("name", BROKEN)
def test_a_continuation_line_goes_with_its_decision_and_other_rejected_rows_stay(store, tmp_path, name, through_inbox):
    file = (store.home.inbox if through_inbox else tmp_path) / name
    file.write_text(BROKEN[name], "utf-8")
    take_inbox(store.home, AT_ONCE) if through_inbox else ingest(file, store.home)
    assert files_holding(store.home, "Іваненко")
    ingest(table(withdrawal(101)), store.home)
    assert not files_holding(store.home, "Іваненко")
    assert files_holding(store.home, "Сидоренко")


def test_a_row_with_no_id_is_erased_unless_it_is_the_only_copy(store, tmp_path):
    ingest(json_lines(tmp_path / "a.jsonl", decision(1), decision(None, text="Іваненко")), store.home)
    rows = decision(2), decision(None, text="Сидоренко"), decision(None, text="Рішення 86740284: Коваль")
    json_lines(store.home.inbox / "b.jsonl", *rows)
    take_inbox(store.home, AT_ONCE)
    ingest(table(withdrawal(86740284)), store.home)
    assert [bool(files_holding(store.home, name)) for name in ("Іваненко", "Сидоренко", "Коваль")] == [
        False,
        True,
        False,
    ]


def test_rows_and_vectors_that_were_kept_with_no_owner_are_erased(store):
    ingest(table(decision(1)), store.home)
    row = {"file": "a.csv", "line": 3, "reason": "date 'Іваненко' is no date", "row": "Іваненко", "doc_id": "Іваненко"}
    (store.home.intake / "rejected").mkdir()
    (store.home.intake / "rejected" / "0.jsonl").write_text(json.dumps(row, ensure_ascii=False) + "\n", "utf-8")
    VectorCache(store.home.cache / "embeddings" / "0-fast.sqlite").put({b"digest": "Іваненко".encode()})
    assert len(files_holding(store.home, "Іваненко")) == 2
    ingest(table(withdrawal(1)), store.home)
    assert not files_holding(store.home, "Іваненко")


def test_vectors_leave_the_bytes_of_the_cache_and_the_others_stay(store):
    noise, cache = random.Random(0), VectorCache(store.home.cache / "embeddings" / "0-cpu-int8.sqlite")
    vectors = {noise.randbytes(16): noise.randbytes(1536) for _ in range(300)}
    owners = [(str(place % 100), digest) for place, digest in enumerate(vectors)]
    cache.put(vectors, owners)
    for gone in (range(0, 100, 3), range(1, 100, 3)):
        ingest(table(*map(withdrawal, gone)), store.home)
    stored = cache.file.read_bytes()
    kept = {digest: vectors[digest] for doc_id, digest in owners if int(doc_id) % 3 == 2}
    assert cache.get(vectors) == kept
    assert not any(digest in stored or vectors[digest][:32] in stored for digest in vectors.keys() - kept.keys())


def test_refused_files_named_by_a_withdrawn_id_leave_the_inbox(store):
    inbox = store.home.inbox
    (inbox / "1.rtf").write_text(r"{\rtf1 Ivanenko")
    with zipfile.ZipFile(inbox / "texts.zip", "w") as archive:
        archive.writestr("1.rtf", r"{\rtf1 Ivanenko")
        archive.writestr("2.rtf", r"{\rtf1 Sydorenko")
    assert len(take_inbox(store.home, AT_ONCE).refused) == 2
    ingest(table(withdrawal(1)), store.home)
    assert not files_holding(store.home, "Ivanenko")
    assert files_holding(store.home, "Sydorenko") == [inbox / "texts.zip"]
