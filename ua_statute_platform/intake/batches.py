"""Batches: the files that hold each decision's text or edges, once. A batch is rewritten only to erase from it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from ..store.files import replacing
from ..store.home import Home

BATCH_BYTES = 64 << 20
BATCH_ROWS = 100_000
_GROUP_BYTES = 2 << 20
"""The least that is read to get at one text."""

BATCH = pa.schema({"doc_id": pa.string(), "digest": pa.uint64(), "body": pa.string()})


def batch_folder(home: Home) -> Path:
    return home.intake / "batches"


def batch_file(home: Home, number: int) -> Path:
    return batch_folder(home) / f"{number:08d}.parquet"


def digests(doc_ids: pa.ChunkedArray, bodies: pa.ChunkedArray) -> NDArray[np.uint64]:
    """A number that names this content of this decision."""
    seeds = map(xxh3_64_intdigest, _utf8(doc_ids))
    return np.fromiter(map(xxh3_64_intdigest, _utf8(bodies), seeds), np.uint64, len(bodies))


def write_batch(path: Path, rows: pa.Table) -> None:
    group_rows = max(1, rows.num_rows * _GROUP_BYTES // rows.nbytes)
    with replacing(path) as aside, aside.open("wb") as file:
        pq.write_table(
            rows.select(BATCH.names), file, group_rows, compression="zstd", use_dictionary=False, write_statistics=False
        )


def read_batch(path: Path, wanted: NDArray[np.uint64]) -> pa.Table:
    """The rows with these digests, reading only the row groups that hold them."""
    with pq.ParquetFile(path, pre_buffer=False) as file:
        kept = np.isin(file.read(["digest"], use_threads=False)["digest"].to_numpy(), wanted)
        parts, start = [BATCH.empty_table()], 0
        for group in range(file.num_row_groups):
            here = kept[start : (start := start + file.metadata.row_group(group).num_rows)]
            if here.any():
                rows = file.read_row_group(group, use_threads=False)
                parts.append(rows if here.all() else rows.filter(here))
    return pa.concat_tables(parts)


def erase(path: Path, unwanted: NDArray[np.uint64]) -> None:
    """Safe to repeat after a crash."""
    if not path.exists():
        return
    with pq.ParquetFile(path) as file:
        held = file.read(["digest"])["digest"].to_numpy()
    kept = held[~np.isin(held, unwanted)]
    if not len(kept):
        path.unlink()
    elif len(kept) < len(held):
        write_batch(path, read_batch(path, kept))


def _utf8(strings: pa.ChunkedArray) -> Iterator[memoryview]:
    for chunk in strings.chunks:
        _, offsets, data = chunk.buffers()
        ends = np.frombuffer(offsets, np.int32, len(chunk) + 1, 4 * chunk.offset).tolist() if len(chunk) else []
        yield from map(memoryview(data or b"").__getitem__, map(slice, ends, ends[1:]))
