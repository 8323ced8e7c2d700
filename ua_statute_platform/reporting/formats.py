"""Tables as CSV, JSON Lines and Parquet."""

from collections.abc import Callable
from typing import BinaryIO

import polars as pl
import polars.selectors as cs
import pyarrow as pa
import pyarrow.parquet as pq

from ..store.json_lines import write_json_lines

_FORMULA_START = r"^([=@\t\r]|[+-]\d*[^\d]|[+-]$)"
"""A spreadsheet would run such a cell; a signed whole number is harmless."""


def write_csv(batches: pa.RecordBatchReader, sink: BinaryIO) -> None:
    """Lists are joined by spaces. Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    pl.DataFrame(schema=batches.schema.names).write_csv(sink)
    for batch in batches:
        rows = pl.DataFrame(batch).with_columns(cs.list().cast(pl.List(pl.String)).list.join(" "))
        rows.with_columns(cs.string().str.replace(_FORMULA_START, "'$1")).write_csv(sink, include_header=False)


def _write_json_lines(batches: pa.RecordBatchReader, sink: BinaryIO) -> None:
    for batch in batches:
        write_json_lines(pa.table(batch), sink)


def _write_parquet(batches: pa.RecordBatchReader, sink: BinaryIO) -> None:
    with pq.ParquetWriter(sink, batches.schema, compression="zstd") as writer:
        for batch in batches:
            writer.write(batch)


WRITERS: dict[str, Callable[[pa.RecordBatchReader, BinaryIO], None]] = {
    "csv": write_csv,
    "jsonl": _write_json_lines,
    "parquet": _write_parquet,
}
