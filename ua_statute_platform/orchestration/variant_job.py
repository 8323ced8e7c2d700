"""The job `variants`. It emits no materialisation of a variant's own tables: Dagster's assets are the home's."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import dagster as dg
from dagster_duckdb import DuckDBResource
from pydantic import Field

from ..errors import InputError
from ..store.building import Build, OutdatedInputError, build_partition
from ..store.configuration import Settings
from ..store.engine import engine_config
from ..store.freshness import Freshness, Sources
from ..store.removal import cover_years
from ..store.schema import Partition
from ..store.settings import MachineSettings
from ..store.store import Store
from ..store.variants import record_variant, started_variants, variant_freshness
from .pipeline import load_pipeline, suites_of
from .planned_runs import VARIANTS_JOB
from .suites import CheckedPartition
from .tags import FORCE_TAG, SOURCES_TAG


class VariantChoice(dg.Config):
    variant: str = Field(
        "", description="The NAME of a [variants.NAME] in settings.toml. Empty: all that have been run."
    )
    assets: list[str] = Field([], description="Only these assets, and what they need. Empty: all.")
    years: list[int] = Field([], description="Only these years. Empty: all.")


@dg.op
def build_variant(
    context: dg.OpExecutionContext,
    config: VariantChoice,
    store: dg.ResourceParam[Store],
    settings: dg.ResourceParam[Settings],
    duckdb: DuckDBResource,
) -> None:
    """Build what is out of date under a variant's settings."""
    as_of, errors = json.loads(context.run.tags.get(SOURCES_TAG, "{}")), []
    try:
        for name in [config.variant] if config.variant else started_variants(store.home, settings):
            freshness = start_variant(store, settings, name, as_of)
            errors += [f"variant {name}, {error}" for error in _build(context, config, freshness, duckdb, as_of)]
    except InputError as error:
        errors.append(str(error))
    if errors:
        raise dg.Failure(errors[0], allow_retries=False)


@dg.job(name=VARIANTS_JOB)
def variants() -> None:
    """Run an ablation: give `variant` in the launchpad. The sensor then renews the report and MLflow."""
    build_variant()


def start_variant(store: Store, settings: Settings, name: str, as_of: Sources | None = None) -> Freshness:
    freshness = variant_freshness(load_pipeline(), store.home, settings, name, as_of)
    record_variant(freshness.store, name)
    cover_years(freshness.pipeline, freshness.store, freshness.settings)
    return freshness


def _build(
    context: dg.OpExecutionContext, config: VariantChoice, freshness: Freshness, duckdb: DuckDBResource, as_of: Sources
) -> Iterator[str]:
    """Yields why a partition could not be built."""
    pipeline, store, settings = freshness.pipeline, freshness.store, freshness.settings
    if unknown := [name for name in config.assets if name not in pipeline]:
        raise InputError(f"a variant has no asset {unknown[0]}; there are {', '.join(pipeline)}")
    forced = set(context.run.tags.get(FORCE_TAG, "").split()).intersection(config.assets)
    plan = freshness.plan(config.assets or pipeline, config.years or None, bool(forced))
    with duckdb.get_connection() as sql:
        for option, value in engine_config(store.home.scratch, settings.of(MachineSettings)).items():
            sql.execute(f"SET {option} = ?", [value])
        for partition in plan.partitions:
            checked = CheckedPartition(store, settings, partition.key, sql, partial(store.files, key=partition.key))
            validate, force = partial(_validate, partition, checked), partition.asset in forced
            try:
                build_partition(pipeline, partition, store, settings, sql, validate, force=force, as_of=as_of)
                context.log.info(f"{partition} is current.")
            except OutdatedInputError as error:
                context.log.warning(str(error))
            except (InputError, OSError) as error:
                yield f"{partition}: {error}"


def _validate(partition: Partition, checked: CheckedPartition, build: Build) -> None:
    drafted, suites = replace(checked, files=build.draft.files), suites_of(load_pipeline()[partition.asset])
    if problems := [problem for suite in suites if suite.blocking for problem in suite.validate(drafted).problems]:
        build.draft.discard()
        raise InputError(f"not published, since {'; '.join(problems)}")
