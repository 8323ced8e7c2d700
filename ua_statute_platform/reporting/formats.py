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
    sink.write(pl.DataFrame(schema=batches.schema.names).write_csv().encode())
    for batch in batches:
        rows = pl.DataFrame(batch).with_columns(cs.list().cast(pl.List(pl.String)).list.join(" "))
        harmless = rows.with_columns(cs.string().str.replace(_FORMULA_START, "'$1"))
        sink.write(harmless.write_csv(include_header=False).encode())  # Polars would hide a closed pipe's errno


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
