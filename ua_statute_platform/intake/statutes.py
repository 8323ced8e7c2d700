"""Keeping ingested statute texts. Of two texts of an article with the same date, the later ingest wins."""

from collections import Counter, defaultdict
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..sources.statute_rows import STATUTE_ROWS
from ..store.files import write_parquet
from ..store.home import Home
from .statute_files import statute_file


def store_statutes(home: Home, rows: pa.Table) -> Counter[str]:
    """Merge STATUTE_ROWS into the home, and count the articles `added`, `replaced` and `unchanged`."""
    texts: dict[tuple[Any, ...], list[dict[str, Any]]] = defaultdict(list)
    for row in rows.select(STATUTE_ROWS.names).to_pylist():
        texts[row["code"], row["edition"], row["valid_from"]].append(row)
    counts: Counter[str] = Counter()
    with home.lock("statutes"):
        for key, articles in texts.items():
            file = statute_file(home, *key)
            before = {row["article"]: row for row in pq.ParquetFile(file).read().to_pylist()} if file.exists() else {}
            after = dict(before)
            for row in articles:
                held = after.get(row["article"])
                counts["added" if held is None else "unchanged" if held == row else "replaced"] += 1
                after[row["article"]] = row
            if after != before:
                write_parquet(file, STATUTE_ROWS, pa.Table.from_pylist([after[each] for each in sorted(after)]))
    return counts
