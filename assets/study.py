"""The experiments across years."""

import dagster as dg

from ua_statute_platform import study
from ua_statute_platform.evaluation.settings import EvaluationSettings
from ua_statute_platform.orchestration.publishing import publishes
from ua_statute_platform.ranking.catalogue import ranker_sources
from ua_statute_platform.store.building import Build
from ua_statute_platform.store.configuration import Settings
from ua_statute_platform.store.receipts import Summary
from ua_statute_platform.study import tables
from ua_statute_platform.study.settings import FixedSetSettings, StalenessSettings, StudySettings, TrendSettings

from .decisions import year_flags
from .graph import evaluation_metrics, snapshot


def _study_rankers(settings: Settings) -> object:
    return ranker_sources(settings.of(StudySettings).study_rankers)


def _all_rankers(settings: Settings) -> object:
    return ranker_sources([*settings.of(StudySettings).study_rankers, *settings.of(EvaluationSettings).rankers])


@dg.asset(deps=[snapshot, year_flags], group_name="study", kinds={"numpy"})
@publishes(tables.FIXED_METRICS, tables.FIXED_COVERAGE, models=_all_rankers)
def fixed_metrics(build: Build, settings: FixedSetSettings) -> Summary:
    """Every year on one set of articles: as in the paper, under `strict`, and within each period between reforms."""
    return study.write_fixed_metrics(build, settings)


@dg.asset(deps=[snapshot, year_flags], group_name="study", kinds={"numpy"})
@publishes(
    tables.STALENESS, tables.STALENESS_CLIFFS, tables.TRAINING_WINDOWS, tables.MODEL_AGEING, models=_study_rankers
)
def staleness(build: Build, settings: StalenessSettings) -> Summary:
    """Fitted on one year and scored on another, windows and recency weights, and from them how often to retrain."""
    return study.write_staleness(build, settings)


@dg.asset(deps=[snapshot, year_flags], group_name="study", kinds={"numpy"})
@publishes(tables.DECAY_CONTROLS, models=_study_rankers)
def decay_controls(build: Build, settings: StudySettings) -> Summary:
    """The decay curve with volume, length of decisions, extraction quality, repetition and popularity each levelled."""
    return study.write_controls(build, settings)


@dg.asset(deps=[evaluation_metrics, fixed_metrics, decay_controls], group_name="study", kinds={"scipy"})
@publishes(tables.DECAY_TRENDS, tables.DECAY_SURVIVAL, tables.RANKER_COMPARISONS)
def decay_trends(build: Build, settings: TrendSettings) -> Summary:
    """Each curve's change, trend and change points, how much decay survives each control, and which ranker is ahead."""
    return study.write_trends(build, settings)
