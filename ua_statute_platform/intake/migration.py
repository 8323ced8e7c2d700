"""Bringing a home of store format 1 up to format 2, whose ledger also has the register's codes."""

import logging
from contextlib import suppress
from dataclasses import replace

import polars as pl

from ..progress import progress
from ..store.home import Home
from .batches import read_batch
from .damage import DamagedIntakeError
from .edge_lists import cite_foreign_law
from .garbage import collect_garbage
from .ledger import read_segment, write_segments
from .manifest import Manifest, Segment
from .paths import IntakePaths


def migrate(home: Home) -> None:
    with home.lock("intake"):
        migrated(home)


def migrated(home: Home) -> Manifest:
    """The manifest, once every segment has the new columns. The caller holds the intake's lock.

    The old segments stay until one commit replaces them all, so it is safe to interrupt. No text is touched.
    """
    manifest = collect_garbage(home)
    home.mark_format()
    if not manifest.needs_migration:
        return manifest
    logging.getLogger(__name__).warning(f"Migrating {home.root} to store format 2. {manifest.codes_notice or ''}")
    segments: list[Segment] = []
    with progress("Migrating the home", len(manifest.segments)) as advance:
        for segment in manifest.segments:
            segments += [segment] if segment.counts else write_segments(home, segment.year, _completed(home, segment))
            advance(1)
    replace(manifest, segments=segments).committed(home)
    return collect_garbage(home)


def _completed(home: Home, segment: Segment) -> pl.DataFrame:
    """The segment's rows, with `foreign` as an ingest of their edges would give it."""
    rows = read_segment(home, segment)
    own = pl.when(pl.col("content") == "edges")
    edges = rows.select(own.then(name).otherwise(f"edges_{name}").alias(name) for name in ("digest", "batch"))
    bodies = [pl.DataFrame(schema={"doc_id": pl.String, "foreign": pl.Boolean})]
    for (batch,), wanted in edges.drop_nulls().group_by("batch"):
        with suppress(DamagedIntakeError):  # which is named by whoever needs the edges
            stored = pl.DataFrame(read_batch(IntakePaths(home).batch(batch), wanted["digest"].to_numpy()))
            bodies.append(stored.select("doc_id", foreign=cite_foreign_law(stored["body"])))
    return rows.update(pl.concat(bodies), on="doc_id")
