"""A stage as a Dagster asset: built aside, checked, published, and described by its receipt."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

import dagster as dg
from dagster_duckdb import DuckDBResource

from ..errors import InputError
from ..reporting.marks import Marks
from ..settings import Settings
from ..stages.building import build_partition
from ..stages.planning import with_needs
from ..stages.stage import Build, Stage
from ..store.catalog import write_catalog
from ..store.engine import engine_config
from ..store.home import Home
from ..store.outcomes import Outcome
from ..store.store import Receipt, Summary
from .checking import check_result, renew_verdicts, run_suites
from .partitions import partitions
from .resources import HomeResource
from .suites import Partition, Suite

Event = dg.MaterializeResult[Any] | dg.AssetCheckResult


@dataclass(frozen=True)
class StageAsset:
    """An asset, less its partitions: those follow a home's settings, and so are not known at import."""

    stage: Stage
    group: str
    kinds: Set[str]
    figures: Callable[[Home], Mapping[str, str]] = lambda home: {}
    """Markdown by name, for the metadata: too large for a receipt."""

    def define(self, settings: Settings, suites: Sequence[Suite]) -> dg.AssetsDefinition:
        stage = self.stage
        own_suites = [suite for suite in suites if suite.stage is stage]
        partitions_def = partitions(stage.partitioning, settings)

        @dg.asset(
            name=stage.name,
            description=inspect.getdoc(stage.build),
            deps=[need.name for need in _drawn_needs(stage)],
            partitions_def=partitions_def,
            group_name=self.group,
            kinds=set(self.kinds),
            code_version=str(stage.version),
            metadata=_column_schema(stage),
            output_required=False,
            check_specs=[
                dg.AssetCheckSpec(
                    suite.name,
                    asset=stage.name,
                    description=inspect.getdoc(suite.profile),
                    blocking=suite.blocking,
                    partitions_def=partitions_def,
                )
                for suite in own_suites
            ],
        )
        def asset(context: dg.AssetExecutionContext, home: HomeResource, duckdb: DuckDBResource) -> Iterator[Event]:
            store, settings = home.store, home.settings
            key = stage.partitioning.parse(context.partition_key) if stage.partitioning else None
            with duckdb.get_connection() as sql:
                for name, value in engine_config(store.home.scratch, settings).items():
                    sql.execute(f"SET {name} = ?", [value])
                published = Partition(store, settings, key, sql, lambda table: store.files(table, key))
                try:
                    yield from _materialise(self, own_suites, published, context)
                except (InputError, OSError) as error:
                    raise dg.Failure(str(error), allow_retries=False) from error

        return asset


def _drawn_needs(stage: Stage) -> list[Stage]:
    """A roll-up reads nearly everything before it; edges that others imply would only tangle the UI's graph."""
    implied = [] if stage.partitioning else with_needs(further for need in stage.needs for further in need.needs)
    return [need for need in stage.needs if need not in implied]


def _materialise(
    asset: StageAsset, suites: Sequence[Suite], partition: Partition, context: dg.AssetExecutionContext
) -> Iterator[Event]:
    stage, store, key = asset.stage, partition.store, partition.key
    blocking = [suite for suite in suites if suite.blocking]
    outcomes: list[Outcome] = []

    def validate(build: Build) -> None:
        outcomes[:] = run_suites(blocking, replace(partition, files=build.draft.files))
        if problems := [problem for outcome in outcomes for problem in outcome.problems]:
            build.draft.discard()
            raise InputError(f"not published, since {'; '.join(problems)}")

    before = store.receipt(stage.name, key)
    first_of_its_kind = not all(store.keys(table) for table in stage.tables)
    try:
        receipt = build_partition(stage, store, partition.settings, key, partition.sql, validate)
    except InputError:
        yield from map(check_result, outcomes)
        raise
    if first_of_its_kind:
        write_catalog(store)
    marks = Marks.of(store).of_partition(stage.name, key)
    figures = {name: dg.MetadataValue.md(text) for name, text in asset.figures(store.home).items()}
    yield _materialisation(receipt, {**marks, **figures, "unchanged": receipt == before})
    yield from map(check_result, outcomes or run_suites(blocking, partition))
    for suite in (suite for suite in suites if not suite.blocking):
        (outcome,) = run_suites([suite], partition)
        yield check_result(outcome)
        if suite.compares_years:
            renew_verdicts(suite, outcome, partition, context)


def _materialisation(receipt: Receipt, marks: Summary) -> dg.MaterializeResult[Any]:
    facts = {
        name: dg.MetadataValue.json(value) if isinstance(value, dict | list) else value
        for name, value in receipt.summary.items()
    }
    metadata = {**facts, **marks, "settings": dg.MetadataValue.json(receipt.settings)}
    return dg.MaterializeResult(metadata=metadata, data_version=dg.DataVersion(receipt.fingerprint))


def _column_schema(stage: Stage) -> dict[str, Any]:
    return {
        "dagster/column_schema" if position == 0 else table.name: dg.TableSchema(
            [
                dg.TableColumn(field.name, str(field.type), field.metadata[b"description"].decode())
                for field in table.columns
            ]
        )
        for position, table in enumerate(stage.tables)
    }
