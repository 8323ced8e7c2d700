"""Keeping withdrawn decisions out of the tables that have not been built again since."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..store.draft import draft_folder
from ..store.freshness import Freshness
from ..store.home import Home
from .damage import read_verified
from .manifest import Manifest


def withdrawn_ids(home: Home) -> pa.Array:
    segments = Manifest.load(home).segments_of(None)
    contents = (pa.BufferReader(read_verified(each.path(home), each.digest)) for each in segments)
    tables = (pq.ParquetFile(content).read(["doc_id", "withdrawn"]) for content in contents)
    ids = (chunk for rows in tables for chunk in rows["doc_id"].filter(rows["withdrawn"]).cast(pa.string()).chunks)
    return pa.chunked_array(ids, pa.string()).combine_chunks()


def erase_from_tables(freshness: Freshness) -> None:
    """Delete the parts of out-of-date partitions that hold a withdrawn decision. A later run builds them again."""
    store = freshness.store
    if not len(withdrawn := withdrawn_ids(store.home)):
        return
    from .remnants import erase_withdrawn_vectors  # Polars is slow to import, and `export` has no use for it

    # A build that had read a text before its withdrawal may have cached its vectors since.
    erase_withdrawn_vectors(store.home)
    for partition in freshness.partitions():
        tables, drafts = freshness.pipeline[partition.asset].tables, draft_folder(store, *partition)
        if not any("doc_id" in table.schema.names for table in tables) or freshness.is_usable(partition):
            continue
        with store.home.lock(f"{partition.asset}-{partition.key}"):
            _erase([file for table in tables for file in store.files(table, partition.key)], withdrawn)
            _erase([file for file in drafts.rglob("*") if file.is_file()], withdrawn)
    for folder in {file.parent for file in store.home.variants.rglob("*.parquet*")}:
        _erase([file for file in folder.iterdir() if file.is_file()], withdrawn)


def _erase(files: list[Path], withdrawn: pa.Array) -> None:
    """Parts of the same name, in the asset's other tables, were made from the same decisions."""
    names = {file.name for file in files if _may_hold(file, withdrawn)}
    for file in (file for file in files if file.name in names):
        file.unlink()


def _may_hold(file: Path, withdrawn: pa.Array) -> bool:
    try:
        with pq.ParquetFile(file) as parquet:
            ids: Iterable[pa.RecordBatch] = parquet.iter_batches(1 << 20, columns=["doc_id"])
            has_ids = "doc_id" in parquet.schema_arrow.names
            return has_ids and any(pc.any(pc.is_in(batch["doc_id"], withdrawn)).as_py() for batch in ids)
    except (OSError, ValueError):
        return True
