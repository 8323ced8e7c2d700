"""`export`: a table as last materialised, with the marks that a reader of its figures must know."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import pyarrow as pa

from ..errors import InputError
from ..store.catalog import declared_tables
from ..store.engine import connect, scan
from ..store.home import Home, HomePath
from ..store.schema import Table
from ..store.store import Store
from ..store.tables.metrics import METRIC_COLUMNS
from .marks import Marks

ALIASES = {"drift": "embedding_drift"}
METRICS = "metrics"
BATCH_ROWS = 100_000


def export(table: str, home: HomePath = None) -> pa.Table:
    """A whole table in memory. `metrics` joins every ranker's results, and `drift` is `embedding_drift`."""
    with stream_table(table, home) as batches:
        return pa.Table.from_batches(batches, batches.schema)


@contextmanager
def stream_table(table: str, home: HomePath = None) -> Iterator[pa.RecordBatchReader]:
    """The same rows a batch at a time, for tables larger than memory."""
    store = Store(Home.existing(home))
    tables = _tables_named(table)
    if not any(store.keys(each) for each in tables):
        raise InputError(f"{table} has not been materialised: `ua-statute run` builds it from what was ingested")
    with connect(store.home.scratch, store.home.settings()) as sql:
        marks = Marks.of(store)
        schema = marks.added_to(tables[0].whole_schema.empty_table(), tables[0]).schema
        marked = (marks.added_to(rows, table) for table in tables for rows in _chunks(sql, store, table))
        batches = (batch for rows in marked for batch in rows.cast(schema).to_batches())
        yield pa.RecordBatchReader.from_batches(schema, batches)


def metric_tables() -> list[Table]:
    """The tables in the shape of `evaluation_metrics`, which holds the graph rankers' results."""
    shape = ["year", *(field.name for field in METRIC_COLUMNS)]
    return [table for table in declared_tables().values() if table.whole_schema.names == shape]


def _tables_named(name: str) -> list[Table]:
    if name == METRICS:
        return metric_tables()
    tables = declared_tables()
    if (table := tables.get(ALIASES.get(name, name))) is None:
        raise InputError(f"no table is named {name!r}; there are {', '.join([METRICS, *ALIASES, *tables])}")
    return [table]


def _chunks(sql: duckdb.DuckDBPyConnection, store: Store, table: Table) -> Iterator[pa.Table]:
    for key in store.keys(table):
        for batch in _in_order(scan(sql, store.files(table, key)), table).to_arrow_reader(BATCH_ROWS):
            yield table.with_key(pa.table(batch), key)


def _in_order(rows: duckdb.DuckDBPyRelation, table: Table) -> duckdb.DuckDBPyRelation:
    """Tables of decisions are stored batch by batch; sorting makes an export the same however they arrived."""
    names = table.schema.names
    if names[0] != "doc_id":
        return rows
    order = ["doc_id", *(["start"] if "start" in names else []), *names[1:]]
    return rows.order(", ".join(["length(doc_id)", *(f'"{name}"' for name in order)]))
