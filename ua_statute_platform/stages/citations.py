"""The citations of a year: extracted from texts, or taken from edge lists."""

from ..extraction.quality import merge_phrases, quality_summary
from ..extraction.version import EXTRACTOR_VERSION
from ..intake.manifest import Manifest
from ..store.engine import scan
from ..store.schema import BY_YEAR
from ..store.store import Summary
from ..store.tables.citations import CITATIONS, EXTRACTION_QUALITY, UNRESOLVED_PHRASES
from ..store.tables.refreshing import EXTRACTED_VERSIONS, UNRESOLVED_BY_DECISION
from .decisions import RAW_DECISIONS_STAGE, ingested_state
from .stage import Build, Stage

_VERSION = f"1-{EXTRACTOR_VERSION}"


def _build(build: Build) -> Summary:
    """Every mention of an article in the year's decisions. Only those that are new or changed are extracted."""
    from ..intake.citing import write_citations
    from ..intake.holdings import year_decisions

    home, draft, sql = build.store.home, build.draft, build.sql
    decisions = year_decisions(sql, home, Manifest.load(home), build.year)
    extracted = write_citations(build.store, build.year, decisions, draft, _VERSION)
    draft.write(UNRESOLVED_PHRASES, merge_phrases(scan(sql, draft.files(UNRESOLVED_BY_DECISION))).to_arrow_reader())
    quality = quality_summary(scan(sql, draft.files(EXTRACTION_QUALITY)))
    (citations,) = scan(sql, draft.files(CITATIONS)).count("*").fetchall()[0]
    (with_edges,) = decisions.filter("content = 'edges'").count("*").fetchall()[0]
    readable = quality["readable"] + with_edges
    summary = {
        "citations": citations,
        "decisions": quality["texts"] + with_edges,
        "citations_per_decision": citations / readable if readable else None,
        "newly_extracted": extracted,
        **quality,
    }
    if not readable:
        summary["note"] = "no decision has a readable text or edges"
    return summary


CITATIONS_STAGE = Stage(
    "citations",
    _build,
    [CITATIONS, EXTRACTION_QUALITY, UNRESOLVED_PHRASES, UNRESOLVED_BY_DECISION, EXTRACTED_VERSIONS],
    BY_YEAR,
    needs=[RAW_DECISIONS_STAGE],
    source=ingested_state,
    version=_VERSION,
)
