"""One step of a run: a partition is built aside, checked, published, and described to Dagster by its receipt."""

import json
from collections.abc import Iterator
from dataclasses import replace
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
from ..store.receipts import Receipt
from ..store.recipes import Recipe
from ..store.schema import Partition
from ..store.settings import MachineSettings
from ..store.store import Store
from .checking import dagster_result, renew_results, run_suites
from .metadata import summary_metadata
from .pipeline import load_pipeline, suites_of
from .suites import CheckedPartition
from .tags import FORCE_TAG, REFRESH_TAG, SOURCES_TAG

Event = dg.MaterializeResult[Any] | dg.AssetCheckResult


def materialise(
    context: dg.AssetExecutionContext, store: Store, settings: Settings, duckdb: DuckDBResource
) -> Iterator[Event]:
    recipe = load_pipeline()[context.asset_key.to_user_string()]
    key = recipe.partitioning.parse(context.partition_key) if recipe.partitioning else None
    with duckdb.get_connection() as sql:
        for name, value in engine_config(store.home.scratch, settings.of(MachineSettings)).items():
            sql.execute(f"SET {name} = ?", [value])
        published = CheckedPartition(store, settings, key, sql, lambda table: store.files(table, key))
        try:
            yield from _build_and_check(context, recipe, published)
        except (InputError, OSError, MemoryError) as error:
            if isinstance(error, OutdatedInputError) and REFRESH_TAG in context.run.tags:
                context.log.warning(f"Left until its inputs are current: {error}")
                return
            raise dg.Failure(str(error) or "out of memory", allow_retries=False) from error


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
        yield dg.MaterializeResult(metadata={"note": "There is no data for this, so nothing was built."})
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
