"""Batches: the files that hold each decision's text or edges, once. A batch is rewritten only to erase from it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from ..cores import CORES
from ..store.files import replacing
from .damage import DamagedIntakeError, naming_damage
from .salvage import salvage_rows

BATCH_BYTES = 64 << 20
BATCH_ROWS = 100_000
BATCH_THREADS = min(4, CORES)
_GROUP_BYTES = 2 << 20
"""The least that is read to get at one text."""

BATCH = pa.schema({"doc_id": pa.string(), "digest": pa.uint64(), "body": pa.string()})


def digests(doc_ids: pa.ChunkedArray, bodies: pa.ChunkedArray) -> NDArray[np.uint64]:
    """A 64-bit hash of each decision's id and body."""
    seeds = map(xxh3_64_intdigest, _utf8(doc_ids))
    return np.fromiter(map(xxh3_64_intdigest, _utf8(bodies), seeds), np.uint64, len(bodies))


def write_batch(path: Path, rows: pa.Table) -> None:
    group_rows = max(1, rows.num_rows * _GROUP_BYTES // rows.nbytes)
    with replacing(path) as aside, aside.open("wb") as file:
        pq.write_table(
            rows.select(BATCH.names), file, group_rows, compression="zstd", use_dictionary=False, write_statistics=False
        )


def read_batch(path: Path, wanted: NDArray[np.uint64]) -> pa.Table:
    """The rows with these digests, each checked against its digest. Only the row groups that hold them are read."""
    with naming_damage(path), pq.ParquetFile(path, pre_buffer=False) as file:
        kept = np.isin(file.read(["digest"], use_threads=False)["digest"].to_numpy(), wanted)
        parts, start = [BATCH.empty_table()], 0
        for group in range(file.num_row_groups):
            here = kept[start : (start := start + file.metadata.row_group(group).num_rows)]
            if here.any():
                rows = file.read_row_group(group, use_threads=False)
                parts.append(rows if here.all() else rows.filter(here))
        rows = _verified(path, pa.concat_tables(parts))
    if not np.isin(wanted, rows["digest"].to_numpy()).all():
        raise DamagedIntakeError(path, "lacks texts that the ledger places in it")
    return rows


def sound_rows(path: Path) -> tuple[pa.Table, bool]:
    """Every row that can still be read, and whether the file is undamaged."""
    with suppress(DamagedIntakeError), naming_damage(path), pq.ParquetFile(path) as file:
        return _verified(path, file.read(use_threads=False)), True
    rows = salvage_rows(path.read_bytes() if path.exists() else b"")
    return pa.Table.from_pylist([dict(zip(BATCH.names, row, strict=True)) for row in rows], BATCH), False


def erase_from_batch(path: Path, unwanted: NDArray[np.uint64]) -> None:
    """Rewrite the batch without these rows. What is unreadable in a damaged one goes too, as it may be one of them."""
    with suppress(DamagedIntakeError), naming_damage(path), pq.ParquetFile(path) as file:
        held = file.read(["digest"])["digest"].to_numpy()
        if len(held) == len(unwanted) and np.array_equal(np.sort(held), np.sort(unwanted)):
            path.unlink()
    rows, undamaged = sound_rows(path)
    kept = rows.filter(~np.isin(rows["digest"].to_numpy(), unwanted))
    if not kept.num_rows:
        path.unlink(missing_ok=True)
    elif kept.num_rows < rows.num_rows or not undamaged:
        write_batch(path, kept)


def _verified(path: Path, rows: pa.Table) -> pa.Table:
    if rows.schema != BATCH or not np.array_equal(digests(rows["doc_id"], rows["body"]), rows["digest"].to_numpy()):
        raise DamagedIntakeError(path)
    return rows


def _utf8(strings: pa.ChunkedArray) -> Iterator[memoryview]:
    for chunk in strings.chunks:
        _, offsets, data = chunk.buffers()
        ends = np.frombuffer(offsets, np.int32, len(chunk) + 1, 4 * chunk.offset).tolist() if len(chunk) else []
        yield from map(memoryview(data or b"").__getitem__, map(slice, ends, ends[1:]))
