"""The jobs: the daily intake with its schedule, and one for the assets of each partitioning."""

from typing import Any

import dagster as dg

from ..errors import InputError
from ..intake.withdrawals import erase_from_tables
from ..store.configuration import Settings
from ..store.freshness import Freshness
from ..store.recipes import Pipeline
from ..store.settings import COURT_TIMEZONE
from ..store.store import Store
from .pipeline import load_pipeline
from .planned_runs import job_name


def asset_jobs(pipeline: Pipeline) -> list[Any]:
    names = {recipe.name: job_name(recipe.partitioning) for recipe in pipeline.values()}
    return [
        dg.define_asset_job(job, [name for name in names if names[name] == job]) for job in sorted({*names.values()})
    ]


@dg.op
def erase_withdrawn(store: dg.ResourceParam[Store], settings: dg.ResourceParam[Settings]) -> None:
    """Delete what still holds a withdrawn decision because an earlier refresh failed to build it again."""
    erase_from_tables(Freshness(load_pipeline(), store, settings))


@dg.op(ins={"after": dg.In(dg.Nothing)})
def take_in_inbox(
    context: dg.OpExecutionContext, store: dg.ResourceParam[Store], settings: dg.ResourceParam[Settings]
) -> None:
    """Ingest the files in the home's inbox that have finished arriving."""
    from ..intake.inbox import take_inbox

    report = take_inbox(store.home, settings.given)
    context.log.info(f"Took in {len(report.taken)} files: {report.ingested}. Still arriving: {len(report.waiting)}.")
    if report.refused:
        raise dg.Failure("; ".join(f"{name} stays in the inbox: {why}" for name, why in report.refused.items()))


@dg.op(ins={"after": dg.In(dg.Nothing)})
def take_in_register(context: dg.OpExecutionContext, store: dg.ResourceParam[Store]) -> None:
    """Fetch the register's new dumps and texts, if this home has fetched from it before."""
    from ..fetching.refresh import refresh_register

    try:
        context.log.info(str(refresh_register(store.home.root) or "This home does not follow the register."))
    except InputError as error:
        raise dg.Failure(str(error)) from error


@dg.job(name="intake")
def intake() -> None:
    """Take in the inbox and the register's news."""
    erased = erase_withdrawn()
    take_in_inbox(erased)
    take_in_register(erased)


daily_refresh = dg.ScheduleDefinition(
    name="daily_refresh",
    description="Takes in new decisions; the sensor `changed_sources` then requests what is out of date.",
    job=intake,
    cron_schedule="0 5 * * *",
    execution_timezone=COURT_TIMEZONE,
    default_status=dg.DefaultScheduleStatus.RUNNING,
)
