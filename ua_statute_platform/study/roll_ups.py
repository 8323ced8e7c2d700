"""The experiments across the stored years, written as tables."""

from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from ..evaluation.kept_results import KeptResults
from ..evaluation.protocols import PAPER_FIXED
from ..evaluation.tables import EVALUATION_METRICS, TEXT_METRICS
from ..extraction.tables import CITATIONS
from ..graph.storage import read_graph
from ..graph.tables import SNAPSHOT
from ..intake.sampling import sampling_rate
from ..lineage.identity import Lineage, stored_links
from ..ranking.catalogue import ranker_sources
from ..store.building import Build
from ..store.parts import kept_parts
from ..store.receipts import Summary
from ..store.settings import running_year
from ..store.store import Store
from . import tables
from .comparisons import compare_rankers
from .controls import control_curves
from .fixed_sets import evaluate_fixed_sets
from .like_for_like import RENUMBERED_FROM
from .retraining import model_ageing, retraining_advice, staleness_cliffs
from .settings import (
    ControlSettings,
    FixedSetSettings,
    StalenessSettings,
    StudySettings,
    TrendSettings,
    VerdictSettings,
)
from .staleness import measure_staleness
from .trends import curve_points, curve_trends, decay_survival, reform_steps
from .verdicts import decay_verdicts
from .year_flags import flagged_years
from .years import Year, between_reforms, evaluable_years, leading_editions, pooled_into_periods

TOO_FEW_YEARS: Summary = {"note": "fewer than two years have enough decisions and articles to be evaluated"}
TOO_FEW_CASES: Summary = {"note": "no year has enough cases to be split into folds"}


def write_fixed_metrics(build: Build, settings: FixedSetSettings) -> Summary:
    if len(evaluable_years(years := _stored_years(build.store, settings))) < 2:
        return TOO_FEW_YEARS
    sources = ranker_sources(settings.study_rankers)
    kept = KeptResults(build, [tables.FIXED_METRICS], settings, "rankers", lambda ranker: sources)
    of_paper = pc.field("protocol") == PAPER_FIXED.name
    known = kept.published(tables.FIXED_METRICS).filter(
        ~of_paper | pc.field("ranker").isin(pa.array(kept.kept, pa.string()))
    )
    missing = settings.model_copy(update={"rankers": kept.missing})
    with kept_parts(build, tables.FIXED_METRICS.name) as parts:
        results = evaluate_fixed_sets(years, missing, _lineage(build.store, years), known, parts)
    build.write(tables.FIXED_COVERAGE, pa.Table.from_pylist(results.coverage, tables.FIXED_COVERAGE.schema))
    if not results.metrics:
        return {"note": next(iter(results.notes.values()))}
    rows = pa.concat_tables(table.cast(tables.FIXED_METRICS.schema) for table in results.metrics)
    build.write(tables.FIXED_METRICS, rows.sort_by([(name, "ascending") for name in ("year", "protocol", "ranker")]))
    least = {row["protocol"]: row["coverage"] for row in sorted(results.coverage, key=lambda row: -row["coverage"])}
    return {
        "fixed_years": results.years,
        **{f"{protocol}/least_coverage": coverage for protocol, coverage in sorted(least.items())},
        **{f"{protocol}/note": note for protocol, note in results.notes.items()},
        **kept.versions(kept.order),
    }


def write_staleness(build: Build, settings: StalenessSettings) -> Summary:
    if len(evaluable_years(years := _stored_years(build.store, settings))) < 2:
        return TOO_FEW_YEARS
    with kept_parts(build, tables.STALENESS.name) as parts:
        measured = measure_staleness(years, settings, build.store.home.scratch, _lineage(build.store, years), parts)
    if not measured.matrix.num_rows:
        return TOO_FEW_CASES
    ageing = model_ageing(measured.matrix, years)
    build.write(tables.STALENESS_CLIFFS, staleness_cliffs(measured.matrix, years))
    build.write(tables.TRAINING_WINDOWS, measured.windows)
    build.write(tables.MODEL_AGEING, ageing)
    advice = retraining_advice(ageing, measured.windows, years, settings.tolerated_loss)
    return {
        "cells": build.write(tables.STALENESS, measured.matrix),
        "sample": settings.study_sample,
        **{f"{ranker}/advice": sentences for ranker, sentences in advice.items()},
    }


def write_controls(build: Build, settings: ControlSettings) -> Summary:
    periods = pooled_into_periods(years := _stored_years(build.store, settings), settings.period_years)
    if len(evaluable_years(periods)) < 2:
        return TOO_FEW_YEARS
    with kept_parts(build, tables.DECAY_CONTROLS.name) as parts:
        controlled = control_curves(periods, _lineage(build.store, years), parts)
    if controlled is None:
        return TOO_FEW_CASES
    build.write(tables.DECAY_CONTROLS, controlled.one_at_a_time)
    build.write(tables.LIKE_FOR_LIKE, controlled.all_at_once)
    return {
        "sample": settings.study_sample,
        "period_years": max(period.last_year - period.year + 1 for period in periods),
        "reform_years": [stretch[0].year for stretch in between_reforms(evaluable_years(years))[1:]],
        **controlled.levels,
    }


def write_trends(build: Build, settings: VerdictSettings) -> Summary:
    store, apart = build.store, _excluded_years(build.store)
    controls, steps = store.read(tables.DECAY_CONTROLS), store.read(tables.LIKE_FOR_LIKE)
    controlled = store.summary(tables.DECAY_CONTROLS.name)
    verdicts, parts = decay_verdicts(steps, settings.study_rankers, controlled)
    build.write(tables.DECAY_VERDICT, verdicts)
    build.write(tables.DECAY_PARTS, parts)
    metrics = pa.concat_tables([store.read_all(EVALUATION_METRICS), store.read(tables.FIXED_METRICS)])
    points = curve_points(metrics, controls, steps)
    if len(years := set(points["year"])) < 2:
        return TOO_FEW_YEARS
    reforms = {*controlled.get("reform_years", ()), *settings.reform_years}
    build.write(tables.DECAY_TRENDS, curve_trends(points, apart, settings.change_years))
    build.write(tables.DECAY_STEPS, reform_steps(points, apart, reforms))
    build.write(tables.DECAY_SURVIVAL, decay_survival(controls, apart))
    build.write(tables.RANKER_COMPARISONS, compare_rankers(metrics, apart))
    headlines = ("verdict", "raw_change", "adjusted_change")
    return {
        "years": len(years),
        "flagged_years": ", ".join(map(str, sorted(years & apart))),
        **{f"{row['ranker']}/{name}": row[name] for row in verdicts.to_pylist() for name in headlines if row[name]},
    }


def write_text_trends(build: Build, settings: TrendSettings) -> Summary:
    points = curve_points(build.store.read_all(TEXT_METRICS))
    trends = curve_trends(points, _excluded_years(build.store), settings.change_years)
    if not build.write(tables.TEXT_TRENDS, trends):
        return {"note": "fewer than two years have results of a text ranker"}
    return {"years": points["year"].nunique()}


def _lineage(store: Store, years: list[Year]) -> Lineage:
    """Across the reforms within the years. A stray citation of a long-repealed code is no reason to use it."""
    leading = {each for year in years for each in leading_editions(year, RENUMBERED_FROM).items()}
    return Lineage.of(stored_links(store)).within(leading)


def _excluded_years(store: Store) -> set[int]:
    """The flagged years, and the running year, which is not whole yet."""
    return flagged_years(store) | {running_year()}


def _stored_years(store: Store, settings: StudySettings) -> list[Year]:
    """The years with citations."""
    apart, years = _excluded_years(store), []
    for year in store.years(SNAPSHOT):
        if (receipt := store.receipt(SNAPSHOT.name, year)) and receipt.summary["citing_decisions"]:
            quality = store.summary(CITATIONS.name, year)
            resolved = quality["resolved"]
            years.append(
                Year.of(
                    year,
                    partial(read_graph, store, year),
                    settings,
                    sampling_rate=sampling_rate(store, year),
                    recall=resolved / (resolved + quality["unresolved"]) if resolved else None,
                    flagged=year in apart,
                    version=receipt.fingerprint,
                )
            )
    return years
