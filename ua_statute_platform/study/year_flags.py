"""Each stored year's volume and extraction quality, set against the other years'."""

from collections.abc import Iterator
from dataclasses import asdict

import pyarrow as pa

from ..extraction.tables import CITATIONS
from ..intake.tables import RAW_DECISIONS
from ..store.receipts import Summary
from ..store.settings import running_year
from ..store.store import Store
from .flags import YearMeasure, jumps, outliers
from .tables import YEAR_FLAGS

FEWEST_DECISIONS = 30
"""An average over fewer says more about chance than about the year."""

QUALITY_SHARES = ("resolved_share", "other_act_share", "unresolved_share", "unknown_number_share", "unreadable_share")


def flagged_years(store: Store) -> set[int]:
    return {row["year"] for row in store.read(YEAR_FLAGS).to_pylist() if row["flagged"]}


def flag_rows(store: Store) -> pa.Table:
    """The rows of `year_flags`."""
    rows = [
        {"measure": name, "flagged": measure.flagged, **asdict(measure)}
        for name, measures in (typicality(store) | steadiness(store) | completeness(store)).items()
        for measure in measures
    ]
    return pa.Table.from_pylist(rows, YEAR_FLAGS.schema)


def typicality(store: Store) -> dict[str, list[YearMeasure]]:
    """Each year against its neighbours in volume, citations per decision, and the lag from adjudication to receipt."""
    years = dict(_summaries(store))
    volumes = {
        year: summary["listed"]
        for year, summary in years.items()
        if year < running_year() and not summary.get("only_stragglers")
    }
    return {
        # The offsets keep a handful of decisions, or of days, from counting as a multiple.
        "volume": outliers(volumes, least_ratio=2, offset=FEWEST_DECISIONS),
        "citations_per_decision": outliers(_averages(years, "citations_per_decision"), least_ratio=1.5, offset=0.5),
        "median_lag_days": outliers(_averages(years, "median_lag_days"), least_ratio=2, offset=30),
    }


def steadiness(store: Store) -> dict[str, list[YearMeasure]]:
    """Each year against those before it in extraction quality, since a change in recall looks just like decay."""
    years = dict(_summaries(store))
    decisions = {year: summary["decisions"] for year, summary in years.items()}
    return {share: jumps(_averages(years, share), decisions, least_jump=0.05) for share in QUALITY_SHARES}


def completeness(store: Store) -> dict[str, list[YearMeasure]]:
    """The years whose decisions are no fair sample of their own, since their dump was not fetched."""
    years = (year for year, summary in _summaries(store) if summary.get("only_stragglers"))
    return {"own_dump": [YearMeasure(year, 0, 1, 1, 1) for year in years]}


def _summaries(store: Store) -> Iterator[tuple[int, Summary]]:
    for year in store.years(RAW_DECISIONS):
        if (raw := store.summary(RAW_DECISIONS.name, year)).get("listed"):
            yield year, store.summary(CITATIONS.name, year) | raw


def _averages(years: dict[int, Summary], measure: str) -> dict[int, float]:
    return {
        year: max(summary[measure], 0)
        for year, summary in years.items()
        if summary["decisions"] >= FEWEST_DECISIONS and summary.get(measure) is not None
    }
