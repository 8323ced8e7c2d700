"""Small inputs, and ways to look into a home."""

import json

import pyarrow as pa
import pyarrow.parquet as pq

from tests.driving import build
from ua_statute_platform.extraction.tables import CITATIONS
from ua_statute_platform.orchestration.pipeline import load_pipeline

DUMP_COLUMNS = ["doc_id", "cause_num", "adjudication_date", "receipt_date", "doc_url", "status", "date_publ"]


def decision(doc_id, day="2020-03-01", article=625, **more):
    text = f"Справа {doc_id}. Суд керується ст. {article} ЦК України."
    return {"doc_id": doc_id, "adjudication_date": day, "text": text, **more}


def listing(doc_id, day="2020-03-01", published="2020-03-05", **more):
    return {"doc_id": doc_id, "adjudication_date": day, "status": 1, "date_publ": published, **more}


def withdrawal(doc_id, published="2021-01-01"):
    return {"doc_id": doc_id, "status": 0, "date_publ": published}


def table(*rows):
    return pa.table(
        {name: [row.get(name) for row in rows] for name in dict.fromkeys(key for row in rows for key in row)}
    )


def json_lines(path, *rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
    return path


def dump_text(*rows):
    def cell(row, name):
        value = row.get(name, "")
        return f'"{value} 00:00:00+02"' if value and "date" in name else str(value)

    return "".join(
        "\t".join(cells) + "\n" for cells in [DUMP_COLUMNS, *([cell(r, n) for n in DUMP_COLUMNS] for r in rows)]
    )


def counts(report):
    names = ("added", "replaced", "unchanged", "withdrawn", "rejected")
    return {name: getattr(report, name) for name in names if getattr(report, name)}


def cited(store):
    build(store, "citations")
    return sorted((row["year"], row["doc_id"], row["article"]) for row in store.read_all(CITATIONS).to_pylist())


def every_table(store):
    tables = [*load_pipeline()["raw_decisions"].tables, *load_pipeline()["citations"].tables]
    return {each.name: sorted(map(str, store.read_all(each).to_pylist())) for each in tables}


def files_holding(home, words):
    """Looks inside Parquet files too, finished or not."""

    def content(file):
        data = file.read_bytes()
        whole_parquet = data.startswith(b"PAR1") and data.endswith(b"PAR1") and len(data) > 8
        return str(pq.read_table(pa.BufferReader(data)).to_pydict()) if whole_parquet else data.decode(errors="replace")

    return [file for file in home.root.rglob("*") if file.is_file() and words in content(file)]
