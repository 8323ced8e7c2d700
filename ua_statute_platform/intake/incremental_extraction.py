"""A year's citations, a batch at a time, so that a refresh extracts only the decisions that are new or changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from ..cores import CORES
from ..extraction.parallel import parallel_map
from ..extraction.tables import CASE_CITATIONS, CITATIONS, EXTRACTION_QUALITY, LAW_CITATIONS
from ..progress import progress
from ..store.building import Build
from ..store.files import write_parquet
from .batches import read_batch
from .holdings import year_decisions
from .manifest import Manifest
from .paths import IntakePaths
from .tables import EXTRACTED_VERSIONS, UNRESOLVED_BY_DECISION

_TABLES = {
    "text": (EXTRACTED_VERSIONS, CITATIONS, EXTRACTION_QUALITY, UNRESOLVED_BY_DECISION, LAW_CITATIONS, CASE_CITATIONS),
    "edges": (EXTRACTED_VERSIONS, CITATIONS),
}
_CITED_FROM = """
    if(edges_batch IS NULL, content, 'edges') AS content, coalesce(edges_batch, batch) AS batch,
    coalesce(edges_digest, digest) AS digest, adjudication_date
"""
"""Edges that the user gave stand for those that the extractor would find in the text."""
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
    earlier: Sequence[Path]
    """The published files for this batch, if some of its decisions have since been withdrawn, replaced or redated."""


def extract_year(build: Build) -> int:
    """Fill the draft from the ledger's rows for the year, and return how many decisions had to be read."""
    home, year = build.store.home, build.year
    decisions = year_decisions(build.sql, home, Manifest.load(home), year).select(_CITED_FROM)
    read = 0
    for content in _TABLES:
        parts = list(_missing_parts(build, decisions, content))
        unread = sum(len(part.digests) for part in parts if not part.earlier) if content == "text" else 0
        with progress(f"Citations of {year}", sum(len(part.digests) for part in parts)) as advance:
            counts = parallel_map(_write_part, parts, CORES if unread >= _TEXTS_WORTH_WORKERS else 1)
            for count, part in zip(counts, parts, strict=True):
                read += count
                advance(len(part.digests))
    return read


def _missing_parts(build: Build, decisions: duckdb.DuckDBPyRelation, content: str) -> Iterator[_Part]:
    tables, draft = _TABLES[content], build.draft
    published = {part.rpartition("-")[0]: part for part in draft.published_parts(EXTRACTED_VERSIONS)}
    rows = decisions.filter(f"content = '{content}'").select("batch, digest, adjudication_date - DATE '1970-01-01'")
    batches, digests, days = rows.order("batch, digest").fetchnumpy().values()
    numbers, starts = np.unique(batches, return_index=True)
    for number, start, end in zip(numbers.tolist(), starts, [*starts[1:], len(batches)], strict=False):
        members = digests[start:end], days[start:end].astype(np.int32)
        family = f"{number:08d}-{content}-{build.code}"
        name = f"{family}-{xxh3_64_hexdigest(b''.join(map(bytes, members)))}"
        reused = [draft.reuse(table, name) for table in tables]
        if not all(reused):
            earlier = [draft.published(table, published[family]) for table in tables if family in published]
            targets = [draft.path(table, name) for table in tables]
            whole = list(filter(None, earlier)) if all(earlier) else []
            yield _Part(IntakePaths(build.store.home).batch(number), content, *members, targets, whole)


def _write_part(part: _Part) -> int:
    results = [_still_current(part)] if part.earlier else []
    unread = np.setdiff1d(part.digests, results[0][0]["digest"].to_numpy()) if results else part.digests
    if len(unread):
        results.append(_read(part, unread))
    for table, target, *rows in zip(_TABLES[part.content], part.targets, *results, strict=True):
        write_parquet(target, table.schema, rows)
    return len(unread)


def _still_current(part: _Part) -> list[pa.Table]:
    """The earlier rows of the decisions whose content and day are the same as then."""
    tables = [pq.ParquetFile(file).read() for file in part.earlier]
    digests, days = tables[0]["digest"].to_numpy(), tables[0]["adjudication_date"].cast(pa.int32()).to_numpy()
    places = np.searchsorted(part.digests, digests).clip(max=len(part.digests) - 1)
    same = tables[0]["doc_id"].filter((part.digests[places] == digests) & (part.days[places] == days))
    return [table.filter(pc.is_in(table["doc_id"], same)) for table in tables]


def _read(part: _Part, digests: NDArray[np.uint64]) -> list[pa.Table]:
    stored = read_batch(part.batch, digests)
    days = pa.array(part.days[np.searchsorted(part.digests, stored["digest"].to_numpy())], pa.date32())
    versions = stored.drop_columns("body").append_column("adjudication_date", days)
    decisions = versions.drop_columns("digest").append_column("text", stored["body"])
    # Each kind has heavy imports that the other does not need.
    if part.content == "text":
        from ..extraction.batches import extract_batch

        return [versions, *extract_batch(decisions)]
    from .edge_lists import edge_citations

    return [versions, edge_citations(decisions)]
