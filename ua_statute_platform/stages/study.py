"""The experiments across years. Each is a roll-up that holds one year's citations in memory at a time."""

from functools import partial
from typing import TYPE_CHECKING

from ..ranking.catalogue import ranker_sources
from ..settings import Settings
from ..settings.graph import EvaluationSettings, SnapshotSettings
from ..settings.platform import running_year
from ..settings.study import StalenessSettings, StudySettings, TrendSettings
from ..store.schema import Key
from ..store.store import Store, Summary
from ..store.tables.metrics import EVALUATION_METRICS
from ..store.tables.study import (
    DECAY_CONTROLS,
    DECAY_SURVIVAL,
    DECAY_TRENDS,
    FIXED_COVERAGE,
    FIXED_METRICS,
    MODEL_AGEING,
    RANKER_COMPARISONS,
    STALENESS,
    STALENESS_CLIFFS,
    TRAINING_WINDOWS,
)
from .citations import CITATIONS_STAGE
from .flags import YEAR_FLAGS_STAGE, flagged_years
from .graph import EVALUATION_METRICS_STAGE, SNAPSHOT_STAGE, sampling_rate
from .stage import Build, Stage

if TYPE_CHECKING:
    from ..study.years import Year

TOO_FEW_YEARS: Summary = {"note": "fewer than two years have enough decisions to be evaluated"}
TOO_FEW_CASES: Summary = {"note": "no year has enough cases to be split into folds"}


def _set_apart(store: Store) -> set[int]:
    """The flagged years, and the running year, which is not whole yet."""
    return flagged_years(store) | {running_year()}


def _years(build: Build) -> "list[Year]":
    """The years with citations; none unless at least two can be evaluated."""
    from ..graph.storage import read_graph
    from ..study.years import Year, evaluable

    store, apart = build.store, _set_apart(build.store)
    years = []
    for year in build.settings.years:
        if store.summary(SNAPSHOT_STAGE.name, year).get("citing_decisions"):
            quality = store.summary(CITATIONS_STAGE.name, year)
            resolved = quality.get("resolved")
            years.append(
                Year.of(
                    year,
                    partial(read_graph, store, year),
                    build.settings,
                    sampling_rate=sampling_rate(store, year),
                    recall=resolved / (resolved + quality["unresolved"]) if resolved else None,
                    flagged=year in apart,
                )
            )
    return years if len(evaluable(years)) > 1 else []


def _fixed_metrics(build: Build) -> Summary:
    """Every year on one set of articles: as in the paper, under `strict`, and within each period between reforms."""
    import pyarrow as pa

    from ..study.fixed_sets import evaluate_fixed_sets

    if not (years := _years(build)):
        return TOO_FEW_YEARS
    results = evaluate_fixed_sets(years, build.settings)
    build.draft.write(FIXED_COVERAGE, pa.Table.from_pylist(results.coverage, FIXED_COVERAGE.schema))
    if not results.metrics:
        return {"note": next(iter(results.notes.values()))}
    build.draft.write(FIXED_METRICS, pa.concat_tables(results.metrics))
    least = {row["protocol"]: row["coverage"] for row in sorted(results.coverage, key=lambda row: -row["coverage"])}
    return {
        **{f"{protocol}/least_coverage": coverage for protocol, coverage in sorted(least.items())},
        **{f"{protocol}/note": note for protocol, note in results.notes.items()},
    }


def _staleness(build: Build) -> Summary:
    """Fitted on one year and scored on another, windows and recency weights, and from them how often to retrain."""
    from ..study.retraining import model_ageing, retraining_advice, staleness_cliffs
    from ..study.staleness import measure_staleness

    if not (years := _years(build)):
        return TOO_FEW_YEARS
    measured = measure_staleness(years, build.settings, build.store.home.scratch)
    if not measured.matrix.num_rows:
        return TOO_FEW_CASES
    ageing = model_ageing(measured.matrix, years)
    build.draft.write(STALENESS_CLIFFS, staleness_cliffs(measured.matrix, years))
    build.draft.write(TRAINING_WINDOWS, measured.windows)
    build.draft.write(MODEL_AGEING, ageing)
    advice = retraining_advice(ageing, measured.windows, years, build.settings.tolerated_loss)
    return {
        "cells": build.draft.write(STALENESS, measured.matrix),
        "sample": build.settings.study_sample,
        **{f"{ranker}/advice": sentences for ranker, sentences in advice.items()},
    }


def _decay_controls(build: Build) -> Summary:
    """The decay curve with volume, length of decisions, extraction quality, repetition and popularity each levelled."""
    from ..study.controls import Levels, control_curves

    if not (years := _years(build)):
        return TOO_FEW_YEARS
    levels = Levels(years)
    if not build.draft.write(DECAY_CONTROLS, control_curves(years, levels)):
        return TOO_FEW_CASES
    unknown = {"equal_recall/note": "edge lists do not say how well their citations were extracted"}
    return {
        "sample": build.settings.study_sample,
        "equal_decisions/level": levels.smallest.decisions,
        "equal_citations/level": levels.citations,
        **({"equal_recall/level": levels.recall} if levels.recall else unknown),
    }


def _decay_trends(build: Build) -> Summary:
    """Each curve's change, trend and change points, how much decay survives each control, and which ranker is ahead."""
    import pyarrow as pa

    from ..study.trends import compare_rankers, curve_trends, decay_survival

    store, apart = build.store, _set_apart(build.store)
    yearly = store.read_all(EVALUATION_METRICS, build.built_keys(EVALUATION_METRICS_STAGE))
    metrics, controls = pa.concat_tables([yearly, store.read(FIXED_METRICS)]), store.read(DECAY_CONTROLS)
    if len(years := set(metrics["year"].to_pylist())) < 2:
        return TOO_FEW_YEARS
    survival = decay_survival(controls, apart)
    build.draft.write(DECAY_TRENDS, curve_trends(metrics, controls, apart, build.settings.change_years))
    build.draft.write(DECAY_SURVIVAL, survival)
    build.draft.write(RANKER_COMPARISONS, compare_rankers(metrics, apart))
    verdicts = (row for row in survival.to_pylist() if not row["with_flagged"])
    return {
        "years": len(years),
        "flagged_years": ", ".join(map(str, sorted(years & apart))),
        **{f"{row['ranker']}/{row['control']}": row["verdict"] for row in verdicts},
    }


def _study_inputs(store: Store, settings: Settings, key: Key) -> object:
    """Of the evaluation's settings only one matters, so choosing other headline rankers redoes nothing here."""
    return settings.min_decisions, ranker_sources(settings.study_rankers), running_year()


_NEEDS = (SNAPSHOT_STAGE, CITATIONS_STAGE, YEAR_FLAGS_STAGE)

FIXED_METRICS_STAGE = Stage(
    "fixed_metrics",
    _fixed_metrics,
    [FIXED_METRICS, FIXED_COVERAGE],
    needs=_NEEDS,
    settings=[SnapshotSettings, EvaluationSettings, StudySettings],
    source=lambda store, settings, key: (_study_inputs(store, settings, key), ranker_sources(settings.rankers)),
)
STALENESS_STAGE = Stage(
    "staleness",
    _staleness,
    [STALENESS, STALENESS_CLIFFS, TRAINING_WINDOWS, MODEL_AGEING],
    needs=_NEEDS,
    settings=[SnapshotSettings, StudySettings, StalenessSettings],
    source=_study_inputs,
)
DECAY_CONTROLS_STAGE = Stage(
    "decay_controls",
    _decay_controls,
    [DECAY_CONTROLS],
    needs=_NEEDS,
    settings=[SnapshotSettings, StudySettings],
    source=_study_inputs,
)
DECAY_TRENDS_STAGE = Stage(
    "decay_trends",
    _decay_trends,
    [DECAY_TRENDS, DECAY_SURVIVAL, RANKER_COMPARISONS],
    needs=[EVALUATION_METRICS_STAGE, FIXED_METRICS_STAGE, DECAY_CONTROLS_STAGE, YEAR_FLAGS_STAGE],
    settings=[TrendSettings],
)
