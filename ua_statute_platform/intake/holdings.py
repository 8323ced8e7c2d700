"""Reading what was ingested. No lock is taken: if an ingest changes a year under a build, the build starts again."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack

import duckdb
import polars as pl
import pyarrow as pa

from ..store.engine import literal_path
from ..store.home import Home
from ..store.store import Store
from .batches import read_batch
from .damage import DamagedIntakeError, content_digest, read_verified
from .ledger import look_up, require_as_listed
from .manifest import Manifest, Segment
from .paths import IntakePaths
from .versions import LEDGER

_TEXTS = pa.schema({"doc_id": pa.string(), "text": pa.string()})
LISTED = pa.schema(
    {
        "doc_id": pa.string(),
        "doc_url": pa.string(),
        "adjudication_date": pa.date32(),
        "date_publ": pa.timestamp("ms"),
        "needs_text": pa.bool_(),
    }
)


def year_decisions(
    sql: duckdb.DuckDBPyConnection, home: Home, manifest: Manifest, year: int
) -> duckdb.DuckDBPyRelation:
    """The ledger's rows for the year; for a sampled year, those in the sample."""
    files = []
    for segment in manifest.segments_of(year):
        read_verified(segment.path(home), segment.digest)
        if not manifest.commit:
            require_as_listed(home, segment)
        files.append(literal_path(segment.path(home)))
    no_rows = sql.from_arrow(LEDGER.to_frame().to_arrow())
    rows = sql.read_parquet(files, hive_partitioning=False, union_by_name=True) if files else no_rows
    if lacking := [name for name in LEDGER if name not in rows.columns]:  # segments of store format 1
        types = dict(zip(no_rows.columns, no_rows.types, strict=True))
        rows = rows.select(", ".join(["*", *(f'NULL::{types[name]} AS "{name}"' for name in lacking)]))
    cutoff = manifest.samples.get(str(year))
    if cutoff is None:
        return rows
    digest = duckdb.FunctionExpression("md5", duckdb.ColumnExpression("doc_id"))
    return rows.filter(digest <= duckdb.ConstantExpression(cutoff))


def read_texts(store: Store, year: int | None, doc_ids: Iterable[str] | pa.Array | pa.ChunkedArray) -> pa.Table:
    """`doc_id` and `text` of those of the decisions that have a text in the year, in the order asked for."""
    asked = pl.Series(doc_ids if isinstance(doc_ids, pa.Array | pa.ChunkedArray) else list(doc_ids)).cast(pl.String)
    while True:
        segments = Manifest.load(store.home).segments_of(year)
        try:
            return _texts(store.home, segments, asked)
        except DamagedIntakeError:
            if segments == Manifest.load(store.home).segments_of(year):
                raise


def _texts(home: Home, segments: list[Segment], asked: pl.Series) -> pa.Table:
    held, _ = look_up(home, segments, asked)
    by_batch = held.filter(pl.col("content") == "text").group_by("batch").agg("digest")
    parts = [
        read_batch(IntakePaths(home).batch(batch), wanted.to_numpy())
        .select(["doc_id", "body"])
        .rename_columns(_TEXTS.names)
        for batch, wanted in zip(by_batch["batch"], by_batch["digest"], strict=True)
    ]
    texts = pa.concat_tables([_TEXTS.empty_table(), *parts])
    places = pl.DataFrame(texts.select(["doc_id"])).with_row_index()
    order = asked.to_frame("doc_id").join(places, on="doc_id", maintain_order="left")["index"]
    return texts.take(order.to_numpy())


def listed_decisions(home: Home, year: int) -> Iterator[pa.Table]:
    """All the year's decisions, sampled or not, as they stand when iteration starts. The caller may ingest meanwhile.

    `needs_text` is true for those that have no text, and for those republished since theirs came.
    """
    with ExitStack() as stack:
        with home.lock("intake"):
            segments = Manifest.load(home).segments_of(year)
            # An open file can still be read after an ingest has deleted it.
            files = [stack.enter_context(each.path(home).open("rb")) for each in segments]
        needs_text = pl.col("content").ne_missing("text") | pl.col("outdated")
        for segment, file in zip(segments, files, strict=True):
            if content_digest(content := file.read()) != segment.digest:
                raise DamagedIntakeError(segment.path(home))
            rows = pl.read_parquet(content).with_columns(needs_text=needs_text)
            yield rows.select(LISTED.names).to_arrow().cast(LISTED)
