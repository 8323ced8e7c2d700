import io
import json
import os
from datetime import date

import duckdb
import pyarrow as pa
import pytest

from tests.driving import ua_statute
from ua_statute_platform.extraction.batches import extract_batch
from ua_statute_platform.extraction.citations import extract_citations
from ua_statute_platform.extraction.parallel import parallel_map
from ua_statute_platform.extraction.quality import merge_phrases, quality_summary
from ua_statute_platform.extraction.readability import readability
from ua_statute_platform.sources.extracting import extract
from ua_statute_platform.store.json_lines import write_json_lines

PROSE = "Суд розглянув у відкритому засіданні справу за позовом ОСОБА_1 про стягнення боргу і відмовив у позові."


def decisions(*texts):
    days = pa.array([date(2024, 1, 1)] * len(texts), pa.date32())
    return pa.table({"doc_id": range(len(texts)), "adjudication_date": days, "text": pa.array(texts, pa.string())})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (PROSE, "readable"),
        (PROSE.upper() + "_" * 5000, "readable"),
        (" \n\u00a0", "empty"),
        ("Інформація заборонена для оприлюднення згідно з пунктом чотири частини першої статті 7 Закону", "empty"),
        ("<b>Сервер  перевантажений\nзапитами</b>", "error_page"),
        (PROSE.encode().decode("cp1251", "replace"), "garbled"),
        (PROSE.encode("cp1251").decode("latin-1"), "garbled"),
        (PROSE.encode("cp1251").decode("utf-8", "replace"), "garbled"),
        (PROSE.encode("ascii", "replace").decode(), "garbled"),
    ],
)
def test_readability(text, expected):
    assert readability(text) == expected


def test_quality_counts_articles_and_keeps_unreadable_texts_apart():
    batch = extract_batch(
        decisions(
            "за ст. 5-7, 2000 ЦК, ст. 9 цього Кодексу, ст. 1 і 2 Закону та ст. 11, 12 ЦЦК України",
            "далі див. ст. 3 ЦЦК України",
            "вона цитує ст. 4 Вказівок від 2001",
            None,
            "Введіть суму цифр",
        )
    )
    summary = quality_summary(duckdb.from_arrow(batch.quality))
    expected = {"resolved": 5, "implied": 1, "unknown_number": 1, "other_act": 2, "unresolved": 4, "mentions": 11}
    expected |= {"texts": 5, "readable": 3, "empty": 1, "error_pages": 1, "without_citations": 2}
    assert summary.items() >= (expected | {"unresolved_share": 4 / 11, "citations_per_readable_text": 5 / 3}).items()
    assert merge_phrases(duckdb.from_arrow(batch.unresolved)).fetchall() == [
        ("0", "ст. N ЦЦК України", 3),
        ("2", "ст. N Вказівок від N", 1),
    ]


def test_no_decisions_give_no_shares():
    summary = quality_summary(duckdb.from_arrow(extract_batch(decisions()).quality))
    assert (summary["texts"], summary["resolved_share"]) == (0, None)


def test_real_decisions(reference_data):
    folder = reference_data / "decisions"
    rows, labels = (
        [json.loads(line) for line in (folder / name).read_bytes().splitlines()]
        for name in ("decisions.jsonl", "citations.model-labelled.jsonl")
    )
    table = [tuple(row.values())[:7] for row in extract(folder / "decisions.jsonl").to_pylist()]
    assert table == [
        (str(row["doc_id"]), *each) for row in rows for each in extract_citations(row["text"], row["adjudication_date"])
    ]
    found = {(doc_id, f"{code} {article}") for doc_id, code, _, article, *_ in table}
    wanted = {(str(row["doc_id"]), each) for row in labels for each in row["explicit"] + row["implied"]}
    assert len(found & wanted) >= max(0.99 * len(found), 0.98 * len(wanted))
    for row in rows:
        assert readability(row["text"]) == "readable"
        assert extract_citations(row["text"]) == extract_citations(row["text"], row["adjudication_date"])


def test_parallel_map_keeps_order_shares_the_work_and_reads_little_ahead():
    taken = []
    items = (taken.append(number) or number for number in range(200))
    processes = set()
    for place, (number, process) in enumerate(parallel_map(lambda number: (number, os.getpid()), items, workers=2)):
        assert number == place
        assert len(taken) <= place + 35
        processes.add(process)
    assert (len(taken), len(processes)) == (200, 2)


def test_parallel_map_passes_an_error_on():
    with pytest.raises(ZeroDivisionError):
        list(parallel_map(lambda number: 1 / number, [0, 1, 2], workers=2))


def test_json_lines_round_trip():
    rows = [
        {"doc_id": "7", "name": 'а"\n\\', "value": 0.1, "flag": True, "day": date(2024, 1, 2), "list": [1]},
        {"doc_id": "007", "name": None, "value": float("nan"), "flag": None, "day": None, "list": None},
    ]
    stream = io.BytesIO()
    write_json_lines(pa.Table.from_pylist(rows), stream)
    assert [json.loads(line) for line in stream.getvalue().splitlines()] == [
        rows[0] | {"doc_id": 7, "day": "2024-01-02"},
        rows[1] | {"value": None},
    ]


def test_command_reads_tables_and_single_texts(tmp_path):
    rows = [{"doc_id": doc_id, "adjudication_date": "2024-01-01", "text": "ст. 141 ЦПК"} for doc_id in (7, "А-1")]
    (tmp_path / "рішення.jsonl").write_text("\n".join([*map(json.dumps, rows), "{broken"]))
    (tmp_path / "55.txt").write_bytes("26.04.2006 ст. 88 ЦПК".encode("cp1251"))
    done = ua_statute("extract", "рішення.jsonl", "55.txt", cwd=tmp_path)
    same = {"code": "ЦПК", "edition": "2017", "article": "141", "start": 0, "end": 11, "implied": False}
    same |= {"part": None, "kind": "code"}
    assert [json.loads(line) for line in done.stdout.splitlines()] == [
        {"doc_id": 7, **same},
        {"doc_id": "А-1", **same},
        {"doc_id": 55, **same, "edition": "2004", "article": "88", "start": 11, "end": 21},
    ]
    assert "line 3" in done.stderr
    assert len(list(tmp_path.iterdir())) == 2


def test_command_fails_when_no_row_can_be_read(tmp_path):
    (tmp_path / "bad.jsonl").write_text('{"doc_id": 1, "adjudication_date": "never", "text": "ст. 5 ЦК"}')
    done = ua_statute("extract", tmp_path / "bad.jsonl", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "Traceback" not in done.stderr


def test_a_table_of_several_chunks_comes_back_whole_and_in_order():
    table = decisions(*(f"{PROSE * 100} ст. {place % 1000 + 1} ЦК" for place in range(1500)))
    assert extract(table).drop_columns("kind").equals(extract_batch(table).citations)
