"""`status`: a row a year, from receipts alone, so that it answers at once."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from ..intake.manifest import Manifest
from ..reporting.marks import Marks
from ..settings import Settings
from ..stages.citations import CITATIONS_STAGE
from ..stages.graph import EVALUATION_METRICS_STAGE, SNAPSHOT_STAGE
from ..stages.planning import Plan, plan
from ..store.home import Home, HomePath
from ..store.outcomes import Outcome, saved_outcomes
from ..store.schema import BY_YEAR
from ..store.store import Store
from .pipeline import STAGES

COUNTS = ("year", "listed", "decisions", "citations", "snapshot_decisions", "articles")
SCHEMA = pa.schema(
    dict.fromkeys(COUNTS, pa.int64())
    | {"sampling_rate": pa.float64(), "synthetic": pa.bool_(), "flagged": pa.bool_()}
    | dict.fromkeys(("checks", "freshness", "note"), pa.string())
)


def status(home: HomePath = None, settings: Mapping[str, Any] | None = None) -> pa.Table:
    """Counts, checks and freshness of every year that the settings cover or that has decisions."""
    store = Store(Home.existing(home))
    current = store.home.settings(settings)
    manifest, marks, outcomes = Manifest.load(store.home), Marks.of(store), saved_outcomes(store.home)
    outdated = plan([stage for stage in STAGES if stage.partitioning is BY_YEAR], store, current)
    held = manifest.years()
    rows = []
    for year in sorted({*current.years, *held}):
        snapshot = store.summary(SNAPSHOT_STAGE.name, year)
        note = store.summary(EVALUATION_METRICS_STAGE.name, year).get("note")
        rows.append(
            {
                "year": year,
                "listed": held[year].listed if year in held else 0,
                "decisions": held[year].decisions if year in held else 0,
                "citations": store.summary(CITATIONS_STAGE.name, year).get("citations"),
                "snapshot_decisions": snapshot.get("decisions"),
                "articles": snapshot.get("articles"),
                "sampling_rate": marks.sampling_rates.get(year),
                "synthetic": manifest.synthetic,
                "flagged": year in marks.flagged,
                "checks": _checks([outcome for outcome in outcomes if outcome.key == year]),
                "freshness": _freshness(store, current, outdated, year),
                "note": note if year in held else "no decisions",
            }
        )
    return pa.Table.from_pylist(rows, SCHEMA)


def _checks(outcomes: Sequence[Outcome]) -> str | None:
    unmet = [f"{'FAILED' if each.blocking else 'warning'}: {each.check}" for each in outcomes if not each.passed]
    return ", ".join(unmet) or (f"{len(outcomes)} passed" if outcomes else None)


def _freshness(store: Store, settings: Settings, outdated: Plan, year: int) -> str | None:
    if year not in settings.years:
        return "before first_year" if year < settings.first_year else "in the future"
    for stage in (stage for stage, keys in outdated.items() if year in keys):
        if (receipt := store.receipt(stage.name, year)) is None:
            return f"{stage.name} not built"
        wanted = settings.values(*stage.settings)
        if others := [
            f"{name}={value}" for name, value in receipt.settings.items() if wanted.get(name, value) != value
        ]:
            return f"built with {', '.join(others)}"
        return f"{stage.name} out of date"
    return "current" if store.receipt(CITATIONS_STAGE.name, year) else None
