"""The experiments across the stored years, written as tables. Each holds one year's citations in memory at a time."""

from functools import partial

import pyarrow as pa

from ..evaluation.tables import EVALUATION_METRICS
from ..extraction.tables import CITATIONS
from ..graph.storage import read_graph
from ..graph.tables import SNAPSHOT
from ..intake.sampling import sampling_rate
from ..store.building import Build
from ..store.receipts import Summary
from ..store.settings import running_year
from ..store.store import Store
from . import tables
from .controls import ControlTargets, control_curves
from .fixed_sets import evaluate_fixed_sets
from .retraining import model_ageing, retraining_advice, staleness_cliffs
from .settings import FixedSetSettings, StalenessSettings, StudySettings, TrendSettings
from .staleness import measure_staleness
from .trends import compare_rankers, curve_trends, decay_survival
from .year_flags import flagged_years
from .years import Year, evaluable_years

TOO_FEW_YEARS: Summary = {"note": "fewer than two years have enough decisions to be evaluated"}
TOO_FEW_CASES: Summary = {"note": "no year has enough cases to be split into folds"}


def write_fixed_metrics(build: Build, settings: FixedSetSettings) -> Summary:
    if not (years := _stored_years(build.store, settings)):
        return TOO_FEW_YEARS
    results = evaluate_fixed_sets(years, settings)
    build.write(tables.FIXED_COVERAGE, pa.Table.from_pylist(results.coverage, tables.FIXED_COVERAGE.schema))
    if not results.metrics:
        return {"note": next(iter(results.notes.values()))}
    build.write(tables.FIXED_METRICS, results.metrics)
    least = {row["protocol"]: row["coverage"] for row in sorted(results.coverage, key=lambda row: -row["coverage"])}
    return {
        **{f"{protocol}/least_coverage": coverage for protocol, coverage in sorted(least.items())},
        **{f"{protocol}/note": note for protocol, note in results.notes.items()},
    }


def write_staleness(build: Build, settings: StalenessSettings) -> Summary:
    if not (years := _stored_years(build.store, settings)):
        return TOO_FEW_YEARS
    measured = measure_staleness(years, settings, build.store.home.scratch)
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


def write_controls(build: Build, settings: StudySettings) -> Summary:
    if not (years := _stored_years(build.store, settings)):
        return TOO_FEW_YEARS
    levels = ControlTargets(years)
    if not build.write(tables.DECAY_CONTROLS, control_curves(years, levels)):
        return TOO_FEW_CASES
    unknown = {"equal_recall/note": "edge lists do not say how well their citations were extracted"}
    return {
        "sample": settings.study_sample,
        "equal_decisions/level": levels.smallest.decisions,
        "equal_citations/level": levels.citations,
        **({"equal_recall/level": levels.recall} if levels.recall else unknown),
    }


def write_trends(build: Build, settings: TrendSettings) -> Summary:
    store, apart = build.store, _excluded_years(build.store)
    metrics = pa.concat_tables([store.read_all(EVALUATION_METRICS), store.read(tables.FIXED_METRICS)])
    if len(years := set(metrics["year"].to_pylist())) < 2:
        return TOO_FEW_YEARS
    controls = store.read(tables.DECAY_CONTROLS)
    survival = decay_survival(controls, apart)
    build.write(tables.DECAY_TRENDS, curve_trends(metrics, controls, apart, settings.change_years))
    build.write(tables.DECAY_SURVIVAL, survival)
    build.write(tables.RANKER_COMPARISONS, compare_rankers(metrics, apart))
    verdicts = (row for row in survival.to_pylist() if not row["with_flagged"])
    return {
        "years": len(years),
        "flagged_years": ", ".join(map(str, sorted(years & apart))),
        **{f"{row['ranker']}/{row['control']}": row["verdict"] for row in verdicts},
    }


def _excluded_years(store: Store) -> set[int]:
    """The flagged years, and the running year, which is not whole yet."""
    return flagged_years(store) | {running_year()}


def _stored_years(store: Store, settings: StudySettings) -> list[Year]:
    """The years with citations; none unless at least two can be evaluated."""
    apart, years = _excluded_years(store), []
    for year in store.years(SNAPSHOT):
        if store.summary(SNAPSHOT.name, year)["citing_decisions"]:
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
                )
            )
    return years if len(evaluable_years(years)) > 1 else []
