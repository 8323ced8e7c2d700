"""Writing a file so that a crash leaves the old one or the new one, never a part."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq

UNFINISHED = ".unfinished"

Rows: TypeAlias = pa.Table | Iterable[pa.Table | pa.RecordBatch]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path beside `path` to write to; it takes `path`'s place if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}{UNFINISHED}")
    try:
        yield aside
        with aside.open("r+b") as written:
            os.fsync(written.fileno())
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes | memoryview) -> None:
    with replacing(path) as aside:
        aside.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_parquet(path: Path, schema: pa.Schema, rows: Rows) -> int:
    """Write the schema's columns of a table, or of a stream of them, and return the number of rows."""
    written = 0
    with (
        replacing(path) as aside,
        pq.ParquetWriter(aside, schema, compression="zstd", write_page_checksum=True) as writer,
    ):
        for chunk in [rows] if isinstance(rows, pa.Table) else rows:
            if chunk.num_rows:
                writer.write(chunk.select(schema.names).cast(schema))
                written += chunk.num_rows
    return written


def create_whole(folder: Path, fill: Callable[[Path], None]) -> None:
    """Create a folder aside and rename it, for databases that a crash would leave half made. Hold a lock around it."""
    if not folder.exists():
        aside = folder.with_name(f".{folder.name}{UNFINISHED}")
        shutil.rmtree(aside, ignore_errors=True)
        aside.mkdir(parents=True)
        fill(aside)
        aside.rename(folder)
