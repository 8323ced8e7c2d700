"""One step of a run: a partition is built aside, checked, published, and described to Dagster by its receipt."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import dagster as dg
from dagster_duckdb import DuckDBResource

from ..errors import InputError
from ..reporting.caveats import ResultCaveats
from ..reporting.report_figures import figures_as_markdown
from ..store.building import Build, OutdatedInputError, build_partition
from ..store.check_results import CheckResult
from ..store.configuration import Settings
from ..store.engine import engine_config
from ..store.fingerprint import fingerprint
from ..store.freshness import Freshness
from ..store.receipts import Receipt
from ..store.recipes import Recipe
from ..store.schema import BY_YEAR, Key, Partition
from ..store.settings import MachineSettings
from ..store.store import Store
from .checking import dagster_result, renew_results, run_suites
from .metadata import summary_metadata
from .pipeline import load_pipeline, suites_of
from .suites import CheckedPartition
from .tags import FORCE_TAG, REFRESH_TAG, SOURCES_TAG

Event = dg.MaterializeResult[Any] | dg.AssetCheckResult


def materialise(
    name: str, context: dg.AssetExecutionContext, store: Store, settings: Settings, duckdb: DuckDBResource
) -> Iterator[Event]:
    """Bring the run's year of the asset up to date, or all its partitions if the run has no year for it."""
    recipe = load_pipeline()[name]
    keys = (
        [int(context.partition_key)]
        if recipe.partitioning is BY_YEAR and context.has_partition_key
        else recipe.keys(settings)
    )
    work = _build_and_check if context.selected_asset_keys else _check_only
    events: list[tuple[Key, Event]] = []
    errors: list[Exception] = []
    with duckdb.get_connection() as sql:
        for option, value in engine_config(store.home.scratch, settings.of(MachineSettings)).items():
            sql.execute(f"SET {option} = ?", [value])
        for key in keys:
            published = CheckedPartition(store, settings, key, sql, partial(store.files, key=key))
            try:
                for event in work(context, recipe, published):
                    if len(keys) > 1:
                        events.append((key, event))
                    elif _is_selected(event, context):
                        yield event
            except (InputError, OSError, MemoryError) as error:
                errors.append(error)
    yield from (event for event in _merged(events, whole=not errors) if _is_selected(event, context))
    if errors and isinstance(errors[0], OutdatedInputError) and REFRESH_TAG in context.run.tags:
        context.log.warning(f"Left until its inputs are current: {errors[0]}")
    elif errors:
        raise dg.Failure(str(errors[0]) or "out of memory", allow_retries=False) from errors[0]


def _is_selected(event: Event, context: dg.AssetExecutionContext) -> bool:
    checks = {key.name for key in context.selected_asset_check_keys}
    return not isinstance(event, dg.AssetCheckResult) or event.check_name in checks


def _merged(events: Sequence[tuple[Key, Event]], whole: bool) -> Iterator[Event]:
    """The events of several partitions as those of one. Each check has its first failure, if it has any."""
    built = {str(key): each for key, each in events if isinstance(each, dg.MaterializeResult)}
    if built and whole:
        versions = [each.data_version.value for each in built.values() if each.data_version]
        noted = [key for key, each in built.items() if "note" in (each.metadata or {})]
        metadata = {"with results": ", ".join(key for key in built if key not in noted) or "none"}
        yield dg.MaterializeResult(metadata=metadata, data_version=dg.DataVersion(fingerprint(versions)))
    checks = sorted(
        (each for _, each in events if isinstance(each, dg.AssetCheckResult)), key=lambda each: not each.passed
    )
    yield from {each.check_name: each for each in checks}.values()


def _check_only(context: dg.AssetExecutionContext, recipe: Recipe, published: CheckedPartition) -> Iterator[Event]:
    partition = Partition(recipe.name, published.key)
    freshness = Freshness(load_pipeline(), published.store, published.settings)
    if not freshness.has_data(partition):
        return
    if reason := freshness.why_unusable(partition):
        raise InputError(f"{partition} {reason}: materialise it, which also checks it")
    yield from map(dagster_result, run_suites(suites_of(recipe), published))


def _build_and_check(context: dg.AssetExecutionContext, recipe: Recipe, published: CheckedPartition) -> Iterator[Event]:
    store, partition = published.store, Partition(recipe.name, published.key)
    blocking = [suite for suite in suites_of(recipe) if suite.blocking]
    results: list[CheckResult] = []

    def validate(build: Build) -> None:
        results[:] = run_suites(blocking, replace(published, files=build.draft.files))
        if problems := [problem for result in results for problem in result.problems]:
            build.draft.discard()
            raise InputError(f"not published, since {'; '.join(problems)}")

    before = store.receipt(*partition)
    force = recipe.name in context.run.tags.get(FORCE_TAG, "").split()
    as_of = json.loads(context.run.tags.get(SOURCES_TAG, "{}"))
    try:
        receipt = build_partition(
            load_pipeline(), partition, store, published.settings, published.sql, validate, force=force, as_of=as_of
        )
    except InputError:
        yield from map(dagster_result, results)
        raise
    if receipt is None:
        # Left unmaterialised, it would stop the steps after it, such as the report, which has other things to show.
        yield dg.MaterializeResult(
            metadata={"note": "There is no data for this, so nothing was built."}, data_version=dg.DataVersion("none")
        )
        yield from (dg.AssetCheckResult(check_name=name, passed=True, description="No data") for name in recipe.checks)
        return
    yield _materialisation(store, partition, receipt, unchanged=receipt == before)
    yield from map(dagster_result, results or run_suites(blocking, published))
    for suite in (suite for suite in suites_of(recipe) if not suite.blocking):
        (result,) = run_suites([suite], published)
        yield dagster_result(result)
        if suite.compares_years:
            renew_results(suite, result, published, context)


def _materialisation(
    store: Store, partition: Partition, receipt: Receipt, unchanged: bool
) -> dg.MaterializeResult[Any]:
    facts = summary_metadata(receipt.summary | ResultCaveats.of_partition(store, partition))
    figures = {name: dg.MetadataValue.md(text) for name, text in figures_as_markdown(store.home, receipt).items()}
    metadata = {**facts, **figures, "unchanged": unchanged}
    metadata["settings"] = dg.MetadataValue.json(receipt.settings)
    return dg.MaterializeResult(metadata=metadata, data_version=dg.DataVersion(receipt.fingerprint))
