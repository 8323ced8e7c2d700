"""`export`: a table as last materialised, with the caveats that a reader of its figures must know."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..evaluation.tables import METRIC_COLUMNS, PREDICTION_RANKS, TEXT_RANKS
from ..intake.manifest import Manifest
from ..intake.withdrawals import withdrawn_ids
from ..ranking.names import plain_name
from ..store.catalog import declared_tables
from ..store.configuration import OWN_RESULTS, spell_settings
from ..store.engine import connect, scan
from ..store.home import Home, HomePath
from ..store.mixtures import BUILT_WITH, built_with
from ..store.receipts import Receipt
from ..store.schema import Key, Partition, Table
from ..store.settings import MachineSettings
from ..store.store import Store
from ..store.variants import stored_variant
from ..study.tables import DECAY_TRENDS, TEXT_TRENDS, YEAR_FLAGS
from .caveats import ResultCaveats

ALIASES = {"drift": "embedding_drift"}
METRICS, PREDICTIONS = "metrics", "predictions"
BATCH_ROWS = 100_000


class RowFilter(NamedTuple):
    """The rows that are wanted. An empty list wants all."""

    years: Collection[int] | None = None
    rankers: Collection[str] = ()
    protocols: Collection[str] = ()

    def by_column(self, table: Table) -> dict[str, list[Any]]:
        names = table.whole_schema.names
        wanted: dict[str, list[Any]] = {
            "year": list(self.years or ()),
            "retriever" if "retriever" in names else "ranker": list(map(plain_name, self.rankers)),
            "protocol": list(self.protocols),
        }
        if lacking := [name for name, values in wanted.items() if values and name not in names]:
            raise InputError(f"{table.name} has no column {lacking[0]} to filter by")
        return {name: values for name, values in wanted.items() if values}


def export(
    table: str,
    home: HomePath = None,
    *,
    years: Collection[int] | None = None,
    rankers: Collection[str] = (),
    protocols: Collection[str] = (),
    variant: str | None = None,
) -> pa.Table:
    """A table in memory, whole or only the rows of these years, rankers and protocols.

    `metrics` joins every ranker's results, `predictions` their ranks by query, and `drift` is `embedding_drift`. If the
    partitions were built under different settings or code, the column `built_with` tells them apart. A variant's rows
    have the column `variant`.

    Example:
        >>> ua.export("metrics", "my-home", rankers=["ease"]).to_pandas().query("metric == 'mrr' and group == 'all'")
    """
    with stream_table(table, home, wanted=RowFilter(years, rankers, protocols), variant=variant) as batches:
        return pa.Table.from_batches(batches, batches.schema)


def open_results(home: HomePath, variant: str | None) -> Store:
    opened = Home.existing(home)
    return stored_variant(opened, variant) if variant and variant != OWN_RESULTS else Store(opened)


@contextmanager
def stream_table(
    table: str,
    home: HomePath = None,
    warn: Callable[[str], None] = lambda message: None,
    wanted: RowFilter = RowFilter(),  # noqa: B008 - a tuple
    variant: str | None = None,
) -> Iterator[pa.RecordBatchReader]:
    """The same rows a batch at a time, for tables larger than memory."""
    store = open_results(home, variant)
    Manifest.load(store.home)  # refuses a damaged intake, whose withdrawals are unknown
    tables = _tables_named(table)
    if not any(store.keys(each) for each in tables):
        raise InputError(f"{table} has not been materialised: `ua-statute run` builds it from what was ingested")
    store.require_whole(*tables, YEAR_FLAGS)
    conditions = wanted.by_column(tables[0])
    caveats, labels = ResultCaveats.of(store), built_with(store, tables)
    if labels:
        warn(f"{table} holds results of different settings or code, which the column {BUILT_WITH} tells apart")

    def completed(rows: pa.Table, of: Table, key: Key) -> pa.Table:
        for name, values in conditions.items():
            rows = rows.filter(pc.field(name).isin(values))
        if table == PREDICTIONS:
            from ..evaluation.identifiers import query_ids_of  # loads numba

            rows = rows.append_column("query_id", query_ids_of(rows) if len(rows) else pa.array([], pa.string()))
        rows = caveats.added_to(rows, of)
        rows = rows.append_column("variant", pa.repeat(variant, len(rows))) if variant else rows
        label = labels.get(Partition(of.asset, key), "")
        return rows.append_column(BUILT_WITH, pa.repeat(label, len(rows))) if labels else rows

    with connect(store.home.scratch, store.home.settings().of(MachineSettings)) as sql:
        schema = completed(tables[0].whole_schema.empty_table(), tables[0], None).schema
        receipts = {(each, key): store.receipt(each.asset, key) for each in tables for key in store.keys(each)}
        chunks = (
            completed(rows, each, key)
            for (each, key), receipt in receipts.items()
            if not (isinstance(key, int) and wanted.years) or key in wanted.years
            for rows in _chunks(sql, store, each, key, receipt)
        )
        if conditions and not (first := list(islice(filter(len, chunks), 1))):
            raise InputError(f"no row of {table} has {spell_settings(conditions)}")
        yield pa.RecordBatchReader.from_batches(
            schema,
            (batch for rows in chain(first if conditions else [], chunks) for batch in rows.cast(schema).to_batches()),
        )


def metric_tables() -> list[Table]:
    """The tables in the shape of `evaluation_metrics`, which holds the graph rankers' results."""
    shape = ["year", *(field.name for field in METRIC_COLUMNS)]
    return [table for table in declared_tables().values() if table.whole_schema.names == shape]


def _tables_named(name: str) -> list[Table]:
    if name == METRICS:
        return metric_tables()
    if name == PREDICTIONS:
        return [PREDICTION_RANKS, TEXT_RANKS]
    if name == DECAY_TRENDS.name:
        return [DECAY_TRENDS, TEXT_TRENDS]
    tables = declared_tables()
    if (table := tables.get(ALIASES.get(name, name))) is None:
        raise InputError(
            f"no table is named {name!r}; there are {', '.join([METRICS, PREDICTIONS, *ALIASES, *tables])}"
        )
    return [table]


def _chunks(
    sql: duckdb.DuckDBPyConnection, store: Store, table: Table, key: Key, receipt: Receipt | None
) -> Iterator[pa.Table]:
    """A withdrawn decision is left out, though it stays in the partition until that is built again."""
    withdrawn = withdrawn_ids(store.home) if "doc_id" in table.schema.names else []
    for batch in _in_order(scan(sql, store.files(table, key))).to_arrow_reader(BATCH_ROWS):
        rows = table.with_key(table.completed(pa.table(batch)), key)
        yield rows.filter(~pc.field("doc_id").isin(withdrawn)) if len(withdrawn) else rows
    if store.receipt(table.asset, key) != receipt:
        raise InputError(f"a run replaced {Partition(table.asset, key)} while it was exported: export it again")


def _in_order(rows: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """Tables of decisions are stored batch by batch; sorting makes an export the same however they arrived."""
    names = rows.columns
    if names[0] != "doc_id":
        return rows
    order = ["doc_id", *(["start"] if "start" in names else []), *names[1:]]
    return rows.order(", ".join(["length(doc_id)", *(f'"{name}"' for name in order)]))
