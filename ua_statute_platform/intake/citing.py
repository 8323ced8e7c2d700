"""A year's citations, a batch at a time, so that a refresh extracts only the batches that are new."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import xxhash
from numpy.typing import NDArray

from ..errors import InputError
from ..extraction.parallel import parallel_map
from ..progress import progress
from ..store.draft import Draft
from ..store.files import write_parquet
from ..store.home import Home
from ..store.tables.citations import CITATIONS, EXTRACTION_QUALITY
from ..store.tables.unresolved import UNRESOLVED_BY_DECISION
from .batches import batch_file, read_batch

_TABLES = {"text": (CITATIONS, EXTRACTION_QUALITY, UNRESOLVED_BY_DECISION), "edges": (CITATIONS,)}
_TEXTS_WORTH_WORKERS = 5000
"""Fewer take less time to extract than processes take to start."""


@dataclass(frozen=True)
class _Part:
    """The year's decisions in one batch, in the order of their digests."""

    batch: Path
    content: str
    digests: NDArray[np.uint64]
    days: NDArray[np.int32]
    targets: Sequence[Path]


def write_citations(home: Home, decisions: duckdb.DuckDBPyRelation, draft: Draft, version: str, year: int) -> int:
    """Fill the draft from the ledger's rows for a year, and return how many texts had to be extracted."""
    extracted = 0
    for content, tables in _TABLES.items():
        rows = decisions.filter(f"content = '{content}'").select("batch, digest, adjudication_date - DATE '1970-01-01'")
        batches, digests, days = rows.order("batch, digest").fetchnumpy().values()
        starts = np.unique(batches, return_index=True)[1]
        parts = []
        for start, end in zip(starts, [*starts[1:], len(batches)], strict=False):
            members = digests[start:end], days[start:end].astype(np.int32)
            identity = xxhash.xxh3_64_hexdigest(b"".join([version.encode(), *map(bytes, members)]))
            name = f"{batches[start]:08d}-{identity}"
            reused = [draft.reuse(table, name) for table in tables]
            if not all(reused):
                targets = [draft.path(table, name) for table in tables]
                parts.append(_Part(batch_file(home, int(batches[start])), content, *members, targets))
        count = sum(len(part.digests) for part in parts)
        texts = count if content == "text" else 0
        with progress(f"Citations of {year}", count) as advance:
            for done in parallel_map(_write_part, parts, None if texts >= _TEXTS_WORTH_WORKERS else 1):
                advance(done)
        extracted += texts
    return extracted


def _write_part(part: _Part) -> int:
    stored = read_batch(part.batch, part.digests)
    if stored.num_rows != len(part.digests):
        raise InputError(f"the batch {part.batch.name} lacks decisions that the ledger places in it")
    days = pa.array(part.days[np.searchsorted(part.digests, stored["digest"].to_numpy())], pa.date32())
    decisions = pa.table({"doc_id": stored["doc_id"], "adjudication_date": days, "text": stored["body"]})
    # Each kind has heavy imports that the other does not need.
    if part.content == "text":
        from ..extraction.batches import extract_batch

        results: Sequence[pa.Table] = extract_batch(decisions)
    else:
        from .edge_lists import edge_citations

        results = [edge_citations(decisions)]
    for table, target, rows in zip(_TABLES[part.content], part.targets, results, strict=True):
        write_parquet(target, table.schema, rows)
    return len(part.digests)
