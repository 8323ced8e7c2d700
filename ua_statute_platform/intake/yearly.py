"""A year of the ledger as rows of `raw_decisions`, and the figures that describe its decisions and citations."""

import pyarrow as pa

from ..extraction.quality import quality_summary
from ..extraction.tables import CITATIONS, EXTRACTION_QUALITY
from ..store.building import Build
from ..store.receipts import Summary
from .dictionaries import with_names
from .holdings import year_decisions
from .manifest import Manifest
from .tables import RAW_DECISIONS

_ROW_GROUP = 250_000


def decision_rows(build: Build) -> pa.RecordBatchReader:
    home = build.store.home
    manifest = Manifest.load(home)
    rows = with_names(build.sql, year_decisions(build.sql, home, manifest, build.year), home, manifest, build.year)
    return rows.select(*RAW_DECISIONS.schema.names).order("length(doc_id), doc_id").to_arrow_reader(_ROW_GROUP)


def describe_decisions(build: Build) -> Summary:
    """The summary of a draft of `raw_decisions`."""
    manifest = Manifest.load(build.store.home)
    facts = "count(content), count(*) FILTER (content = 'text'), median(receipt_date - adjudication_date)"
    decisions, texts, lag = build.written(RAW_DECISIONS).aggregate(facts).fetchall()[0]
    listed = manifest.holdings(build.year).listed
    summary = {
        "decisions": decisions,
        "texts": texts,
        "listed": listed,
        "synthetic": bool(manifest.synthetic),
        "sampling_rate": decisions / listed if decisions and str(build.year) in manifest.samples else 1.0,
        "median_lag_days": lag,
        "dead_share": manifest.dead_shares.get(str(build.year), 0.0),
        "only_stragglers": manifest.only_stragglers(build.year),
    }
    if not decisions:
        summary["note"] = f"none of the {listed:,} listed decisions has its text yet"
        summary["note"] += ", and they are only stragglers from other years' dumps" * manifest.only_stragglers(
            build.year
        )
    return summary


def describe_citations(build: Build) -> Summary:
    """The summary of a draft of `citations`."""
    quality = quality_summary(build.written(EXTRACTION_QUALITY))
    (citations,) = build.written(CITATIONS).count("*").fetchall()[0]
    (decisions,) = build.scan(RAW_DECISIONS).aggregate("count(content)").fetchall()[0]
    with_edges = decisions - quality["texts"]
    readable = quality["readable"] + with_edges
    summary = {
        "citations": citations,
        "decisions": decisions,
        "citations_per_decision": citations / readable if readable else None,
        **quality,
    }
    if not readable:
        summary["note"] = "no decision has a readable text or edges"
    return summary
