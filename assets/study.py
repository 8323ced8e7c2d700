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
from ua_statute_platform.study.settings import (
    ControlSettings,
    FixedSetSettings,
    StalenessSettings,
    StudySettings,
    TrendSettings,
    VerdictSettings,
)

from .decisions import year_flags
from .graph import article_lineage, evaluation_metrics, snapshot
from .text import text_metrics


def _study_rankers(settings: Settings) -> object:
    return ranker_sources(settings.of(StudySettings).study_rankers)


def _all_rankers(settings: Settings) -> object:
    return ranker_sources([*settings.of(StudySettings).study_rankers, *settings.of(EvaluationSettings).rankers])


@dg.asset(deps=[article_lineage, snapshot, year_flags], group_name="study", kinds={"numpy"})
@publishes(tables.FIXED_METRICS, tables.FIXED_COVERAGE, models=_all_rankers)
def fixed_metrics(build: Build, settings: FixedSetSettings) -> Summary:
    """Every year on one set of articles: as in the paper, under `strict`, and within each period between reforms."""
    return study.write_fixed_metrics(build, settings)


@dg.asset(deps=[article_lineage, snapshot, year_flags], group_name="study", kinds={"numpy"})
@publishes(
    tables.STALENESS, tables.STALENESS_CLIFFS, tables.TRAINING_WINDOWS, tables.MODEL_AGEING, models=_study_rankers
)
def staleness(build: Build, settings: StalenessSettings) -> Summary:
    """Fitted on one year and scored on another, windows and recency weights, and from them how often to retrain."""
    return study.write_staleness(build, settings)


@dg.asset(deps=[article_lineage, snapshot, year_flags], group_name="study", kinds={"numpy"})
@publishes(tables.DECAY_CONTROLS, tables.LIKE_FOR_LIKE, models=_study_rankers)
def decay_controls(build: Build, settings: ControlSettings) -> Summary:
    """The decay curve with the years made alike: in one respect at a time, and in all at once."""
    return study.write_controls(build, settings)


@dg.asset(deps=[evaluation_metrics, fixed_metrics, decay_controls], group_name="study", kinds={"scipy"})
@publishes(
    tables.DECAY_TRENDS,
    tables.DECAY_VERDICT,
    tables.DECAY_PARTS,
    tables.DECAY_STEPS,
    tables.DECAY_SURVIVAL,
    tables.RANKER_COMPARISONS,
)
def decay_trends(build: Build, settings: VerdictSettings) -> Summary:
    """The verdict on decay and the parts of the raw change; each curve's trend and steps; which ranker is ahead."""
    return study.write_trends(build, settings)


@dg.asset(deps=[text_metrics, year_flags], group_name="study", kinds={"scipy"})
@publishes(tables.TEXT_TRENDS, shows_what_is_current=True)
def text_trends(build: Build, settings: TrendSettings) -> Summary:
    """The trend and verdict of each text ranker's curve. It stands apart, so that `decay_trends` needs no model."""
    return study.write_text_trends(build, settings)
