"""What happens by itself while the UI's daemon runs.

The sensor requests the partitions whose own source, settings or code have changed. Dagster's automation conditions
carry that change downstream.
"""

import json
import time
from typing import Any

import dagster as dg

from ..store.configuration import Settings
from ..store.freshness import Freshness
from ..store.recipes import Recipe
from ..store.removal import cover_years
from ..store.store import Store
from ..store.variants import started_variants, variant_freshness
from .instance import UNFINISHED, fail_abandoned_runs, step_failures
from .jobs import intake
from .pipeline import load_pipeline
from .planned_runs import VARIANTS_JOB, first_runs
from .tags import NOT_FOLLOWED_TAG, REFRESH_TAG

TICK_SECONDS = 10
RECENT_RUNS = 100
SETTLING_SECONDS = 6 * TICK_SECONDS
"""After this long with no run, the sensor looks again: a condition misses an update made in the tick of its request."""

Condition = dg.AutomationCondition


def automation_condition(recipe: Recipe) -> dg.AutomationCondition[Any] | None:
    """Follow a change of any upstream partition, of an old year too, which `eager` would not."""
    if not recipe.deps:
        return None
    updated: dg.AutomationCondition[Any] = Condition.data_version_changed()
    updated &= ~Condition.all_new_updates_have_run_tags(tag_keys={NOT_FOLLOWED_TAG})
    updated &= ~Condition.executed_with_root_target()
    busy = Condition.in_progress() | Condition.any_deps_in_progress()
    if recipe.shows_what_is_current:
        # In a run of its own, so that no failure before it can stop it.
        busy |= Condition.any_deps_match(Condition.will_be_requested())
    else:
        updated |= Condition.will_be_requested()
    return (Condition.any_deps_match(updated).since_last_handled() & ~busy).with_label("follows_its_inputs")


downstream_assets = dg.AutomationConditionSensorDefinition(
    "downstream_assets",
    description="Requests the assets after one that was materialised by the refresh or from the UI.",
    target=dg.AssetSelection.all(),
    run_tags={REFRESH_TAG: "true"},
    minimum_interval_seconds=TICK_SECONDS,
    default_status=dg.DefaultSensorStatus.RUNNING,
)


@dg.sensor(
    description="After an intake, a variant or an interrupted refresh, requests what is first out of date.",
    minimum_interval_seconds=TICK_SECONDS,
    default_status=dg.DefaultSensorStatus.RUNNING,
)
def changed_sources(
    context: dg.SensorEvaluationContext, store: dg.ResourceParam[Store], settings: dg.ResourceParam[Settings]
) -> dg.SensorResult | dg.SkipReason:
    instance, pipeline = context.instance, load_pipeline()
    fail_abandoned_runs(instance, store.home)
    if instance.get_runs(dg.RunsFilter(statuses=UNFINISHED), limit=1):
        return dg.SkipReason("Waiting for runs to end.")
    # The cursor lists the runs requested since the cause, and is None there once the refresh is over.
    cause, (handled, requested) = _latest_cause(instance), json.loads(context.cursor or "[null, null]")
    if cause != handled:
        requested = []
    elif requested is None:
        return dg.SkipReason("Nothing was taken in or interrupted since the last refresh.")
    elif any(
        time.time() - (each.end_time or 0) < SETTLING_SECONDS for each in instance.get_run_records(limit=RECENT_RUNS)
    ):
        return dg.SkipReason("The automation conditions carry the refresh on.")
    cover_years(pipeline, store, settings)
    planned = first_runs(Freshness(pipeline, store, settings).plan(pipeline), pipeline)
    runs = {name: run for run in planned if (name := f"{run.name} {run.assets[0]}") not in requested}
    requests = [
        dg.RunRequest(
            job_name=run.job,
            partition_key=run.partition_key,
            asset_selection=list(map(dg.AssetKey, run.assets)),
            tags={REFRESH_TAG: "true"},
        )
        for run in runs.values()
    ]
    named = list(runs)
    if not runs and VARIANTS_JOB not in requested and _a_variant_has_work(store, settings):
        requests, named = [dg.RunRequest(job_name=VARIANTS_JOB, tags={REFRESH_TAG: "true"})], [VARIANTS_JOB]
    return dg.SensorResult(requests, cursor=json.dumps([cause, [*requested, *named] if named else None]))


def _a_variant_has_work(store: Store, settings: Settings) -> bool:
    states = (
        variant_freshness(load_pipeline(), store.home, settings, name)
        for name in started_variants(store.home, settings)
    )
    return any(each.plan(each.pipeline).partitions for each in states)


def _latest_cause(instance: dg.DagsterInstance) -> str | None:
    """The id of the latest intake, variant that was built, or run of the refresh that ended with no step at fault."""
    failed = dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE], tags={REFRESH_TAG: "true"})
    interrupted = (
        each for each in instance.get_run_records(failed, RECENT_RUNS) if not step_failures(instance, each.dagster_run)
    )
    causes = [
        *instance.get_run_records(dg.RunsFilter(job_name=intake.name), 1),
        *instance.get_run_records(dg.RunsFilter(job_name=VARIANTS_JOB, statuses=[dg.DagsterRunStatus.SUCCESS]), 1),
        *filter(None, [next(interrupted, None)]),
    ]
    return max(causes, key=lambda each: each.storage_id).dagster_run.run_id if causes else None
