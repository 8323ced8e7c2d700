"""Storing statute texts. Of two texts of an article with the same date, the later ingest wins."""

from collections import Counter, defaultdict
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..sources.statute_rows import STATUTE_ROWS
from ..store.home import Home
from .damage import read_verified
from .paths import IntakePaths
from .statute_files import key_of, text_key, write_reference_file


def merge_statutes(home: Home, listed: dict[str, str], rows: pa.Table) -> tuple[dict[str, str], Counter[str]]:
    """Write the files that these STATUTE_ROWS call for, beside the listed ones. No file is deleted.

    Returns the new list, and how many articles were `added`, `replaced` and `unchanged`.
    """
    texts: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for row in rows.select(STATUTE_ROWS.names).to_pylist():
        texts[text_key(row["code"], row["edition"], row["valid_from"])].append(row)
    folder, files = IntakePaths(home).statutes, {key_of(name): (name, digest) for name, digest in listed.items()}
    counts: Counter[str] = Counter()
    for key, articles in texts.items():
        before = {}
        if key in files:
            stored = pa.BufferReader(read_verified(folder / files[key][0], files[key][1]))
            before = {row["article"]: row for row in pq.ParquetFile(stored).read().to_pylist()}
        after = dict(before)
        for row in articles:
            held = after.get(row["article"])
            counts["added" if held is None else "unchanged" if held == row else "replaced"] += 1
            after[row["article"]] = row
        if after != before:
            merged = pa.Table.from_pylist([after[each] for each in sorted(after)], STATUTE_ROWS)
            files[key] = write_reference_file(folder, key, merged)
    return dict(sorted(files.values())), counts
