"""The one set of Dagster definitions, for the UI, the command line and the tests."""

import json
import os
import warnings
from collections.abc import Mapping
from typing import Any

import dagster as dg
from dagster_duckdb import DuckDBResource

from ..store.configuration import Settings
from ..store.home import Home, HomePath
from ..store.recipes import Recipe
from ..store.settings import YearSettings
from .automation import automation_condition, changed_sources, downstream_assets
from .intake_check import intake_check
from .jobs import asset_jobs, daily_refresh, intake
from .pipeline import declared_assets, load_pipeline, step_of, suites_of
from .publishing import years_from
from .resources import settings_resource, store_resource
from .variant_job import variants

OVERRIDES_VARIABLE = "UA_STATUTE_SETTINGS"
"""How `ui --set` reaches the processes that Dagster starts."""
REPORT_URL_VARIABLE = "UA_STATUTE_REPORT_URL"
"""Where `ui` serves the report."""


def build_definitions(home: HomePath = None, settings: Mapping[str, Any] | None = None) -> dg.Definitions:
    """The assets, checks, jobs, schedule and sensors of a home, whose settings decide the range of years."""
    warnings.filterwarnings("ignore", category=dg.PreviewWarning)  # partitioned checks
    warnings.filterwarnings("ignore", "Parameter `owners`", dg.BetaWarning)  # which Dagster passes to itself
    located, overrides = Home.locate(home), dict(settings or {})
    current, jobs = located.settings(overrides), asset_jobs(load_pipeline())
    return dg.Definitions(
        assets=[
            _for_home(each, current) if isinstance(each, dg.AssetsDefinition) else each for each in declared_assets()
        ],
        asset_checks=[intake_check],
        jobs=[intake, variants, *jobs],
        schedules=[daily_refresh],
        sensors=[changed_sources.with_updated_jobs([*jobs, variants]), downstream_assets],
        resources={
            "store": store_resource(located),
            "settings": settings_resource(located, overrides),
            "duckdb": DuckDBResource(database=":memory:"),
            "io_manager": dg.mem_io_manager,  # assets pass nothing to each other but through the store
        },
        executor=dg.in_process_executor,  # a process a step would cost more than most steps do
    )


@dg.definitions
def definitions() -> dg.Definitions:
    return build_definitions(settings=json.loads(os.environ.get(OVERRIDES_VARIABLE, "{}")))


def _for_home(asset: dg.AssetsDefinition, settings: Settings) -> dg.AssetsDefinition:
    """The asset with the home's years, and with what follows from its tables and code: checks, columns, version."""
    recipe = load_pipeline()[asset.key.to_user_string()]
    partitions_def = years_from(settings.of(YearSettings).first_year) if asset.partitions_def else None
    spec = asset.get_asset_spec().replace_attributes(
        partitions_def=partitions_def,
        description=_with_links(asset.get_asset_spec().description),
        code_version=recipe.code_version,
        automation_condition=automation_condition(recipe),
        skippable=True,
    )
    checks = [
        dg.AssetCheckSpec(
            suite.name,
            asset=spec.key,
            description=_with_links(suite.description),
            blocking=suite.blocking,
            partitions_def=partitions_def,
        )
        for suite in suites_of(recipe)
    ]
    specs = [spec.merge_attributes(metadata=_columns(recipe))]
    return dg.multi_asset(name=recipe.name, specs=specs, check_specs=checks, can_subset=True)(step_of(asset))


def _with_links(description: str | None) -> str:
    """In the definitions and not in their events, since the addresses hold only while this `ui` runs."""
    pages = {"Report": "", "MLflow runs": "mlflow", "Data Docs": "data_docs/index.html"}
    base = os.environ.get(REPORT_URL_VARIABLE)
    links = " · ".join(f"[{name}]({base}/{page})" for name, page in pages.items() if base)
    return f"{description or ''}\n\n{links}".strip()


def _columns(recipe: Recipe) -> dict[str, Any]:
    return {
        "dagster/column_schema" if position == 0 else table.name: dg.TableSchema(
            [
                dg.TableColumn(field.name, str(field.type), field.metadata[b"description"].decode())
                for field in table.columns
            ]
        )
        for position, table in enumerate(recipe.tables)
    }
