"""Which of a year's decisions to download.

Decisions are put in the order of the MD5 of their ids, which is as good as random and the same for everyone. A sample
is the start of that order, so a larger one contains a smaller, and a renewed dump changes only what it must.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pyarrow as pa

from ..intake.holdings import LISTED
from ..store.engine import scan
from ..store.files import write_parquet

LAST_CUTOFF = "f" * 32


@dataclass(frozen=True)
class Draw:
    listed: int
    chosen: int
    cutoff: str | None
    """The MD5 of the last decision in the sample; None if no decision is left out of it."""
    queue: Path
    """The chosen decisions that need a text, in that order, so that a download cut short is a random sample too."""
    queued: int


def draw(sql: duckdb.DuckDBPyConnection, listed: Iterable[pa.Table], size: int | None, queue: Path) -> Draw:
    """The first `size` decisions, or all, among those whose text is held or has an address."""
    everything = queue.with_suffix(".listed")
    total = write_parquet(everything, LISTED, listed)
    available = scan(sql, [everything]).filter("doc_url IS NOT NULL OR NOT needs_text")
    chosen = available.project("*, md5(doc_id) AS place")
    if size is not None:
        chosen = chosen.order("place").limit(size)
    [(count, last)] = chosen.aggregate("count(*), max(place)").fetchall()
    queued = write_parquet(queue, LISTED, chosen.filter("needs_text").order("place").to_arrow_reader(100_000))
    everything.unlink()
    return Draw(total, count, last if count == size and count < total else None, queue, queued)
