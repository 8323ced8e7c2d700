"""What happens by itself while the UI's daemon runs: the daily intake, and the runs that follow from it."""

from collections.abc import Callable, Collection, Iterator

import dagster as dg

from ..errors import InputError
from ..settings.platform import COURT_TIMEZONE
from ..stages.planning import plan
from ..stages.stage import Stage
from .instance import fail_abandoned_runs
from .pipeline import STAGES
from .resources import HomeResource
from .units import FOLLOWS_TAG, UNIT_TAG, job_name, units_of

RECENT_RUNS = 500
"""More than a refresh of every year and state makes, so that the run being followed stays in view."""

ASSET_JOBS = {
    name: dg.define_asset_job(name, [stage.name for stage in STAGES if job_name(stage.partitioning) == name])
    for name in sorted({job_name(stage.partitioning) for stage in STAGES})
}


@dg.op
def take_in_inbox(context: dg.OpExecutionContext, home: HomeResource) -> None:
    """Ingest the files in the home's inbox that have finished arriving."""
    from ..intake.inbox import take_inbox

    report = take_inbox(home.path)
    context.log.info(f"Took in {len(report.taken)} files: {report.ingested}. Still arriving: {len(report.waiting)}.")
    if report.refused:
        raise dg.Failure("; ".join(f"{name} stays in the inbox: {why}" for name, why in report.refused.items()))


@dg.op
def take_in_register(context: dg.OpExecutionContext, home: HomeResource) -> None:
    """Fetch the register's new dumps and texts, if this home has fetched from it before."""
    from ..fetching.refresh import refresh_register

    try:
        context.log.info(str(refresh_register(home.path) or "This home does not follow the register."))
    except InputError as error:
        raise dg.Failure(str(error)) from error


@dg.job
def intake() -> None:
    """Take in the inbox and the register's news."""
    take_in_inbox()
    take_in_register()


daily_refresh = dg.ScheduleDefinition(
    name="daily_refresh",
    description="Takes in new decisions; the sensor `changed_years` then requests what they put out of date.",
    job=intake,
    cron_schedule="0 5 * * *",
    execution_timezone=COURT_TIMEZONE,
    default_status=dg.DefaultScheduleStatus.RUNNING,
)


def sensors() -> list[dg.SensorDefinition]:
    """A schedule cannot wait for a download, nor a roll-up for its years, so sensors request each next step."""
    roll_ups = [stage for stage in STAGES if stage.needs and not stage.partitioning]
    return [
        _follower(
            "changed_years",
            "After an intake, requests the years that changed, old ones too, and then the roll-ups.",
            lambda run: run.job_name == intake.name,
            STAGES,
        ),
        _follower(
            "roll_ups",
            "After assets were materialised from the UI, requests the roll-ups that this put out of date.",
            lambda run: run.job_name != intake.name and UNIT_TAG not in run.tags,
            roll_ups,
        ),
    ]


def _follower(
    name: str, description: str, follows: Callable[[dg.DagsterRun], bool], stages: Collection[Stage]
) -> dg.SensorDefinition:
    jobs = list(ASSET_JOBS.values())

    @dg.sensor(name=name, description=description, jobs=jobs, default_status=dg.DefaultSensorStatus.RUNNING)
    def sensor(context: dg.SensorEvaluationContext, home: HomeResource) -> Iterator[dg.RunRequest | dg.SkipReason]:
        instance, store, settings = context.instance, home.store, home.settings
        fail_abandoned_runs(instance, store.home)
        followed = [run for run in instance.get_runs(limit=RECENT_RUNS) if follows(run)]
        if not followed or followed[0].run_id == context.cursor:
            yield dg.SkipReason("Nothing new has run.")
            return
        if not all(run.is_finished for run in followed):
            yield dg.SkipReason("Waiting for runs to end.")
            return
        cause = followed[0].run_id
        requested = {run.tags[UNIT_TAG]: run for run in instance.get_runs(dg.RunsFilter(tags={FOLLOWS_TAG: cause}))}
        ended = {name for name, run in requested.items() if run.is_finished}
        waiting = {
            unit: waits
            for unit, waits in units_of(plan(stages, store, settings), settings).items()
            if unit.name not in ended
        }
        if not waiting:
            context.update_cursor(cause)
        for unit, waits in waiting.items():
            if unit.name not in requested and waits.isdisjoint(waiting):
                yield dg.RunRequest(
                    run_key=f"{cause}/{unit.name}",
                    job_name=unit.job,
                    partition_key=unit.partition_key,
                    asset_selection=[dg.AssetKey(asset) for asset in unit.assets],
                    tags={UNIT_TAG: unit.name, FOLLOWS_TAG: cause},
                )

    return sensor
