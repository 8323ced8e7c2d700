"""The decisions of a year, as the ledger has them."""

from ..intake.manifest import Manifest
from ..settings import Settings
from ..store.engine import scan
from ..store.schema import BY_YEAR, Key
from ..store.store import Store, Summary
from ..store.tables.decisions import RAW_DECISIONS
from .stage import Build, Stage

_ROW_GROUP = 250_000


def ingested_state(store: Store, settings: Settings, year: Key) -> object:
    assert isinstance(year, int)
    return Manifest.load(store.home).state(year)


def _build(build: Build) -> Summary:
    """The current version of each decision adjudicated in the year. Texts stay where they were ingested."""
    from ..intake.holdings import year_decisions

    manifest = Manifest.load(build.store.home)
    rows = year_decisions(build.sql, build.store.home, manifest, build.year).select(*RAW_DECISIONS.schema.names)
    build.draft.write(RAW_DECISIONS, rows.order("length(doc_id), doc_id").to_arrow_reader(_ROW_GROUP))
    facts = "count(content), count(*) FILTER (content = 'text'), median(receipt_date - adjudication_date)"
    decisions, texts, lag = scan(build.sql, build.draft.files(RAW_DECISIONS)).aggregate(facts).fetchall()[0]
    listed = manifest.holdings(build.year).listed
    summary = {
        "decisions": decisions,
        "texts": texts,
        "listed": listed,
        "synthetic": bool(manifest.synthetic),
        "sampling_rate": decisions / listed if decisions and str(build.year) in manifest.samples else 1.0,
        "median_lag_days": lag,
    }
    if not decisions:
        summary["note"] = f"none of the {listed:,} listed decisions has its text yet" if listed else "no decisions"
    return summary


RAW_DECISIONS_STAGE = Stage("raw_decisions", _build, [RAW_DECISIONS], BY_YEAR, source=ingested_state)
