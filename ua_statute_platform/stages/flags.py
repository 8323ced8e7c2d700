"""The verdicts on which years stand out, drawn from the summaries of all years."""

from collections.abc import Iterator
from dataclasses import asdict

import pyarrow as pa

from ..settings import Settings
from ..settings.platform import YearSettings, running_year
from ..store.store import Store, Summary
from ..store.tables.flags import YEAR_FLAGS
from ..study.flags import Verdict, jumps, outliers
from .citations import CITATIONS_STAGE
from .decisions import RAW_DECISIONS_STAGE
from .stage import Build, Stage

FEWEST_DECISIONS = 30
"""An average over fewer says more about chance than about the year."""

QUALITY_SHARES = ("resolved_share", "other_act_share", "unresolved_share", "unknown_number_share", "unreadable_share")


def flagged_years(store: Store) -> set[int]:
    return {row["year"] for row in store.read(YEAR_FLAGS).to_pylist() if row["flagged"]}


def typicality(store: Store, settings: Settings) -> dict[str, list[Verdict]]:
    """By measure: volume, citations a decision, and the lag from adjudication to receipt."""
    volumes = {year: each["listed"] for year, each in _summaries(store, settings) if year < running_year()}
    return {
        # The offsets keep a handful of decisions, or of days, from counting as a multiple.
        "volume": outliers(volumes, least_ratio=2, offset=FEWEST_DECISIONS),
        "citations_per_decision": outliers(_averages(store, settings, "citations_per_decision"), 1.5, offset=0.5),
        "median_lag_days": outliers(_averages(store, settings, "median_lag_days"), least_ratio=2, offset=30),
    }


def steadiness(store: Store, settings: Settings) -> dict[str, list[Verdict]]:
    """By measure of extraction quality, since a change in recall looks just like decay."""
    decisions = {year: summary["decisions"] for year, summary in _summaries(store, settings)}
    return {share: jumps(_averages(store, settings, share), decisions, least_jump=0.05) for share in QUALITY_SHARES}


def _summaries(store: Store, settings: Settings) -> Iterator[tuple[int, Summary]]:
    for year in settings.years:
        if (raw := store.summary(RAW_DECISIONS_STAGE.name, year)).get("listed"):
            yield year, store.summary(CITATIONS_STAGE.name, year) | raw


def _averages(store: Store, settings: Settings, measure: str) -> dict[int, float]:
    return {
        year: max(summary[measure], 0)
        for year, summary in _summaries(store, settings)
        if summary["decisions"] >= FEWEST_DECISIONS and summary.get(measure) is not None
    }


def _year_flags(build: Build) -> Summary:
    """Which years stand out in volume, citations a decision, lag of receipt or extraction quality."""
    judged = typicality(build.store, build.settings) | steadiness(build.store, build.settings)
    rows = [
        {"measure": measure, "flagged": verdict.flagged, **asdict(verdict)}
        for measure, verdicts in judged.items()
        for verdict in verdicts
    ]
    build.draft.write(YEAR_FLAGS, pa.Table.from_pylist(rows, YEAR_FLAGS.schema))
    flagged = sorted({row["year"] for row in rows if row["flagged"]})
    return {"judged_years": len({row["year"] for row in rows}), "flagged_years": ", ".join(map(str, flagged))}


YEAR_FLAGS_STAGE = Stage(
    "year_flags",
    _year_flags,
    [YEAR_FLAGS],
    needs=[CITATIONS_STAGE, RAW_DECISIONS_STAGE],
    settings=[YearSettings],
    source=lambda store, settings, key: running_year(),
)
