"""`status`: a row a year, from the receipts."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from ..evaluation.tables import EVALUATION_METRICS
from ..extraction.tables import CITATIONS
from ..graph.tables import SNAPSHOT
from ..intake.manifest import Manifest
from ..reporting.caveats import ResultCaveats
from ..store.check_results import CheckResult, saved_results
from ..store.freshness import Freshness
from ..store.home import Home, HomePath
from ..store.schema import BY_YEAR, Partition
from ..store.settings import YearSettings
from ..store.store import Store
from .pipeline import load_pipeline

COUNTS = ("year", "listed", "decisions", "citations", "snapshot_decisions", "articles")
SCHEMA = pa.schema(
    dict.fromkeys(COUNTS, pa.int64())
    | {"sampling_rate": pa.float64(), "synthetic": pa.bool_(), "flagged": pa.bool_()}
    | dict.fromkeys(("checks", "freshness", "note", "problems"), pa.string())
)


def status(home: HomePath = None, settings: Mapping[str, Any] | None = None) -> pa.Table:
    """Counts, checks and freshness of every year that the settings cover or that has decisions."""
    store = Store(Home.existing(home))
    freshness = Freshness(load_pipeline(), store, store.home.settings(settings))
    manifest, checked = Manifest.load(store.home), saved_results(store.home)
    caveats = ResultCaveats.of(store)
    held = manifest.years()
    rows = []
    for year in sorted({*freshness.settings.of(YearSettings).years, *held}):
        snapshot = store.summary(SNAPSHOT.name, year)
        note = store.summary(EVALUATION_METRICS.name, year).get("note")
        results = [result for result in checked if result.key == year]
        rows.append(
            {
                "year": year,
                "listed": held[year].listed if year in held else 0,
                "decisions": held[year].decisions if year in held else 0,
                "citations": store.summary(CITATIONS.name, year).get("citations"),
                "snapshot_decisions": snapshot.get("decisions"),
                "articles": snapshot.get("articles"),
                "sampling_rate": caveats.sampling_rates.get(year),
                "synthetic": manifest.synthetic,
                "flagged": year in caveats.flagged,
                "checks": _checks(results),
                "freshness": _freshness(freshness, year),
                "note": note if year in held else "no decisions",
                "problems": " ".join(each.reason for each in results if not each.passed) or None,
            }
        )
    return pa.Table.from_pylist(rows, SCHEMA)


def _checks(results: Sequence[CheckResult]) -> str | None:
    unmet = [f"{'FAILED' if each.blocking else 'warning'}: {each.check}" for each in results if not each.passed]
    return ", ".join(unmet) or (f"{len(results)} passed" if results else None)


def _freshness(freshness: Freshness, year: int) -> str | None:
    """What keeps the year's first asset that is not current from being so."""
    covered = freshness.settings.of(YearSettings).years
    if year not in covered:
        return "before first_year" if year < covered.start else "in the future"
    yearly = (Partition(name, year) for name, recipe in freshness.pipeline.items() if recipe.partitioning is BY_YEAR)
    relevant = [each for each in yearly if freshness.has_data(each) or freshness.exists(each)]
    for partition in (each for each in relevant if not freshness.is_current(each)):
        reason = freshness.why_unusable(partition) or "is unfinished"
        return (
            reason.removeprefix("was ")
            if reason.startswith("was ")
            else f"{partition.asset} {reason.removeprefix('is ')}"
        )
    return "current" if relevant else None
