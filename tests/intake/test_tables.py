"""Files as people save them give the same rows as a clean one, or a reason."""

import csv
import gzip
import io
import json
from datetime import UTC, date, datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ua_statute_platform.errors import InputError
from ua_statute_platform.sources import delimited
from ua_statute_platform.sources.columns import ColumnChoice
from ua_statute_platform.sources.dates import DateReader
from ua_statute_platform.sources.files import InputFile
from ua_statute_platform.sources.reading import read_decisions, read_edges

EXPECTED = [("7", date(2024, 1, 31), 'а, "б"\nв'), ("8", date(2024, 2, 1), "г")]
CSV = 'doc_id,adjudication_date,text\n7,2024-01-31,"а, ""б""\nв"\n8,2024-02-01,г\n'
RECORDS = [{"doc_id": int(i), "adjudication_date": str(day), "text": text} for i, day, text in EXPECTED]
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)
FORMS = {
    "plain.csv": CSV,
    "marked.CSV": "\ufeff" + CSV,
    "semicolons.csv": 'doc_id;adjudication_date;text\r\n7;31.01.2024;"а, ""б""\nв"\r\n8;01.02.2024;г',
    "tabs.txt": 'Doc ID\tAdjudication Date\tFull Text\n7\t31/01/2024\t"а, ""б""\nв"\n8\t01/02/2024\tг\n',
    "titled.csv": "Export of doc_id\n\n" + CSV + ",,\n  \n",
    "padded.csv": 'doc_id, date, text,\n7.0, 1/31/2024, "а, ""б""\nв",\n\n8.0, 2/1/2024, г\n',
    "plain.jsonl": JSONL,
    "spaced.ndjson": "\ufeff\n" + JSONL.replace("}\n", "}\r\n \r\n"),
    "mixed.jsonl": json.dumps(RECORDS[0]) + '\n{"doc_id": "8", "Date": "1 Feb 2024", "full_text": "г", "x": [NaN]}',
    "array.json": json.dumps(RECORDS, indent=1),
    "no suffix": JSONL,
    "packed.csv.gz": CSV,
    "excel.csv": CSV.replace("2024-01-31", "31.01.24").encode("cp1251"),
    "excel.csv.gz": CSV.encode("cp1251"),
    "2024.txt": 'doc_id\tdate\ttext\r\n7,00\t31 січня 2024 р.\t"а, ""б""\nв"\r\n8\t1.2.24\tг\r\n'.encode("utf-16"),
    "powershell.jsonl": JSONL.encode("utf-16"),
    "packed.jsonl.gz": JSONL,
}


def read(source):
    rejected = []
    rows = [row for part in read_decisions(source, on_rejected=rejected.append) for row in part.to_pylist()]
    return [(row["doc_id"], row["adjudication_date"], row["text"]) for row in rows], rejected


def saved(path, content):
    data = content.encode() if isinstance(content, str) else content
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_rows(tmp_path, name):
    assert read(saved(tmp_path / name, FORMS[name])) == (EXPECTED, [])


def test_parquet_and_frames_give_the_same_rows(tmp_path):
    frame = pd.DataFrame(RECORDS).astype({"doc_id": float, "adjudication_date": "datetime64[ns]", "text": "category"})
    frame.to_parquet(tmp_path / "a [1].parquet")
    frame.to_json(tmp_path / "epoch.jsonl", orient="records", lines=True, date_format="iso")
    for source in (frame, frame.set_index("doc_id"), tmp_path / "a [1].parquet", tmp_path / "epoch.jsonl"):
        assert read(source) == (EXPECTED, [])


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("2019-12-24 00:00:00+02", date(2019, 12, 24)),
        ("0211-05-06 00:00:00+02:02:04", date(211, 5, 6)),
        ("2019-12-31T22:00:00.000Z", date(2020, 1, 1)),
        (datetime(2019, 12, 31, 22, tzinfo=UTC), date(2020, 1, 1)),
        ("2019-12-31T23:30:00Z", date(2019, 12, 31)),
        ("2019-12-31 17:00:00-05:00", date(2020, 1, 1)),
        ("2020-01-01 00:00:00+05", date(2020, 1, 1)),
        ("23.01.24", date(2024, 1, 23)),
        ("23.01.98 10:00", date(1998, 1, 23)),
        ("1/23/24", date(2024, 1, 23)),
        ("«05» травня 2021 року", date(2021, 5, 5)),
        (1706659200000, date(2024, 1, 31)),
        (20240131, date(2024, 1, 31)),
        (2024.0, date(2024, 1, 1)),
    ],
)
def test_dates(written, day):
    assert DateReader("file").day(written) == day


def test_bad_json_lines_cost_only_themselves(tmp_path):
    bad = ['{"doc_id": 1, "text": "cut', "[1]", '{"doc_id": 2, "date": "2024-02-30", "text": "а"}', '{"text": "а"}']
    bad += ['{"doc_id": 3, "date": "2024-02-03", "text": {"a": 1}}']
    bad += ['{"doc_id": 5, "date": "2024-02-03", "text": "Сервер перевантажений запитами"}']
    rows, rejected = read(saved(tmp_path / "a.jsonl", "\n".join(bad) + "\n" + JSONL))
    assert rows == EXPECTED
    reasons = ["not valid JSON", "not a JSON object", "is not a date", "no doc_id", "a list", "error page"]
    assert [each.line for each in rejected] == [1, 2, 3, 4, 5, 6]
    assert all(reason in each.reason for reason, each in zip(reasons, rejected, strict=True))


def test_bad_csv_rows_cost_only_themselves(tmp_path):
    header, rest = CSV.encode().split(b"\n", 1)
    bad = b'1,2024-01-01,"never closed\n2,2024-01-01\n3,2024-01-01,\xff\n1.2E+07,2024-01-01,x\n'
    rows, rejected = read(saved(tmp_path / "a.csv", header + b"\n" + bad + rest + b"9,soon,x\n"))
    assert rows == EXPECTED
    assert [(each.line, each.reason.split()[-1]) for each in rejected] == [
        (2, "closed"), (3, "3"), (4, "UTF-8"), (5, "spreadsheet"), (9, "2024-01-31"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "doc_id,date,text\n1,01/02/2024,а\n", "day or the month first"),
        ("a.csv", "doc_id,text,Text\n1,а,б\n", "two columns named text"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(500), "save it as CSV, XLSX"),
        ("a.xlsx", CSV, "not an Excel workbook"),
        (
            "a.csv",
            "name,size\n1,2\n",
            r"no column doc_id or text \(it has name, size\): name yours with --column doc_id=NAME",
        ),
        ("a.csv", "doc_id,date\n1,2024-01-31\n", "none of the 1 decisions has a text"),
        ("a.jsonl", "", "is empty"),
        ("a.parquet", "PAR1 and no more", "a.parquet cannot be read"),
        ("a.zip", "PK", "a.zip cannot be read"),
        ("a.csv", "decision_id,year,code,article\n1,2020,GG,1\n", "holds an edge list"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(saved(tmp_path / name, content))


def delimited_rows(data, block_bytes, at_once):
    file = InputFile("a.csv", len(data), lambda: io.BytesIO(data), True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "CHUNK_BYTES", block_bytes)
        if not at_once:
            patch.setattr(delimited._Blocks, "parse_at_once", lambda self, block: None)
        chunks = list(delimited.read_delimited(file, ColumnChoice({"doc_id", "year", "text"}), 1 << 20))
    rows = [pair for chunk in chunks for pair in zip(chunk.lines.tolist(), chunk.rows.to_pylist(), strict=True)]
    return rows, [(each.line, each.doc_id) for chunk in chunks for each in chunk.rejected]


@given(st.lists(st.tuples(st.text('я,"\n', min_size=1), st.text('я,"\n'))), st.integers(1, 60))
def test_well_formed_csv_comes_back_whatever_the_blocks(rows, block_bytes):
    written = io.StringIO()
    csv.writer(written).writerows([("doc_id", "text"), *(("x" + a, b) for a, b in rows)])
    found, rejected = delimited_rows(written.getvalue().encode(), block_bytes, at_once=True)
    assert [(row["doc_id"][1:], row["text"] or "") for _, row in found] == rows
    assert not rejected


PIECES = ["1,2024,y\n", '2,2024,"y\n', '"x\ny",,z\n', "x", ",", '"', '"\n', "\n", "\r\n", '""']


@given(st.lists(st.sampled_from(PIECES)), st.integers(1, 60))
def test_the_fast_csv_path_equals_the_plain_one(pieces, block_bytes):
    data = ("doc_id,year,text\n" + "".join(pieces)).encode()
    assert delimited_rows(data, block_bytes, at_once=True) == delimited_rows(data, 1 << 20, at_once=False)


def test_edges_get_ukrainian_names_and_editions_and_other_codes_stay(tmp_path):
    rows = [
        ("2017-12-14", "Цивільний процесуальний кодекс України", "ст. 88", ("ЦПК", "2004", "88")),
        ("2017-12-15", "цпк", "88.0", ("ЦПК", "2017", "88")),
        ("2020-01-01", "ЦК УРСР", "5", ("ЦК", "1963", "5")),
        ("2020-01-01", "КУпАП", "173²", ("КУпАП", "1984", "173-2")),
        ("2020-01-01", "KK", "173²", ("KK", "", "173²")),
        ("2020-01-01", "민법", "1.10", ("민법", "", "1.10")),
    ]
    text = "decision_id,date,code,article\n" + "".join(f"1,{day},{code},{article}\n" for day, code, article, _ in rows)
    edges = read_edges(saved(tmp_path / "edges.csv", text))
    assert [(each["code"], each["edition"], each["article"]) for each in edges.to_pylist()] == [r[3] for r in rows]
    assert edges["doc_id"].type == pa.int64()


def test_the_authors_files_take_their_year_from_the_name_or_a_column(tmp_path):
    saved(tmp_path / "map_year_2012.csv", "court_case_id,law_number,law_article\n007,Цивільний кодекс України,625\n")
    other = {"court_case_id": [5], "law_number": ["ГК"], "law_article": [193], "adj_year": [2013]}
    pq.write_table(pa.table(other), tmp_path / "map_year_2099.parquet")
    assert [tuple(each.values()) for each in read_edges(tmp_path).to_pylist()] == [
        ("007", date(2012, 1, 1), "ЦК", "625", "2003"),
        ("5", date(2013, 1, 1), "ГК", "193", "2003"),
    ]
