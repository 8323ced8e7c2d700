"""The jobs: the daily intake with its schedule, and one for the assets of each partitioning."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from ..errors import InputError
from ..intake.manifest import Manifest
from ..intake.withdrawals import erase_from_tables
from ..store.configuration import Settings
from ..store.freshness import Freshness
from ..store.recipes import Pipeline
from ..store.settings import COURT_TIMEZONE
from ..store.store import Store
from .intake_check import ASSET, intake_verdict
from .pipeline import load_pipeline
from .planned_runs import job_name


def asset_jobs(pipeline: Pipeline) -> list[Any]:
    descriptions = {
        "by_year": "All the assets of one year. The sensor `downstream_assets` then requests the roll-ups.",
        "whole_tables": "The roll-ups over the years built, the statutes, Housing Statute QA and the report.",
    }
    return [
        dg.define_asset_job(
            job, [name for name in pipeline if job_name(pipeline[name].partitioning) == job], description=text
        )
        for job, text in descriptions.items()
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
    from ..reporting.left_out import note_unreadable

    report = take_inbox(store.home, settings.given)
    note_unreadable(store.home, report.refused)
    counts = {name: getattr(report.ingested, name) for name in ("added", "replaced", "withdrawn")}
    context.log.info(f"Took in {len(report.taken)} files. Still arriving: {len(report.waiting)}.")
    for notice in report.ingested.notices:
        context.log.warning(notice)
    if any(counts.values()):
        context.log_event(dg.AssetObservation(ASSET, "Taken from the inbox", metadata=counts))


@dg.op(ins={"after": dg.In(dg.Nothing)})
def take_in_register(context: dg.OpExecutionContext, store: dg.ResourceParam[Store]) -> None:
    """Fetch the register's new dumps and texts, if this home has fetched from it before."""
    from ..fetching.refresh import refresh_register

    before = Manifest.load(store.home)
    try:
        context.log.info(
            str(refresh_register(store.home.root, context.log.info) or "This home does not follow the register.")
        )
    except InputError as error:
        raise dg.Failure(str(error)) from error
    finally:
        after = Manifest.load(store.home)
        if changed := [str(year) for year in after.years() if after.state(year) != before.state(year)]:
            years = {"changed_years": ", ".join(changed)}
            context.log_event(dg.AssetObservation(ASSET, "Taken from the register", metadata=years))


@dg.op(ins={"after": dg.In(dg.Nothing)})
def take_in_codes(context: dg.OpExecutionContext, store: dg.ResourceParam[Store]) -> None:
    """Go on with a `fetch codes` that the Rada's daily allowance, or a fault, cut short."""
    from ..fetching.refresh import finish_codes

    try:
        report = finish_codes(store.home.root, context.log.info)
    except InputError as error:
        raise dg.Failure(str(error)) from error
    if report is not None and (texts := int(report.downloaded.sum())):
        context.log_event(dg.AssetObservation(ASSET, "Taken from the Rada", metadata={"texts": texts}))


@dg.op(ins={"after": dg.In(dg.Nothing)}, out={})
def check_intake(store: dg.ResourceParam[Store], settings: dg.ResourceParam[Settings]) -> Iterator[Any]:
    """Report what is left out as the check of the asset `intake`. An unreadable file fails the run."""
    verdict = dg.AssetCheckEvaluation(**intake_verdict(store, settings))
    yield verdict
    if not verdict.passed and verdict.severity == dg.AssetCheckSeverity.ERROR:
        raise dg.Failure(verdict.description, allow_retries=False)


@dg.job(name="intake")
def intake() -> None:
    """Take in the inbox, the register's news and the codes' texts that are still to come."""
    erased = erase_withdrawn()
    check_intake(take_in_inbox(erased))
    take_in_register(erased)
    take_in_codes(erased)


daily_refresh = dg.ScheduleDefinition(
    name="daily_refresh",
    description="Takes in new decisions; the sensor `changed_sources` then requests what is out of date.",
    job=intake,
    cron_schedule="0 5 * * *",
    execution_timezone=COURT_TIMEZONE,
    default_status=dg.DefaultScheduleStatus.RUNNING,
)
