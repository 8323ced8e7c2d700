"""The one set of Dagster definitions, for the UI, the command line and the tests."""

import importlib
import json
import os
import warnings
from collections.abc import Mapping
from typing import Any

import dagster as dg
from dagster_duckdb import DuckDBResource

from ..store.home import Home, HomePath
from .automation import ASSET_JOBS, daily_refresh, intake, sensors
from .resources import HomeResource

OVERRIDES_VARIABLE = "UA_STATUTE_SETTINGS"
"""How `ui --set` reaches the processes that Dagster starts."""


def build_definitions(home: HomePath = None, settings: Mapping[str, Any] | None = None) -> dg.Definitions:
    """The assets, checks, jobs, schedule and sensors of a home, whose settings decide the range of years."""
    warnings.filterwarnings("ignore", category=dg.PreviewWarning)  # partitioned checks
    located = Home.locate(home)
    # Loaded by name: in a checkout the two packages lie outside this one.
    declared = importlib.import_module("ua_statute_platform.assets").ASSETS
    suites = importlib.import_module("ua_statute_platform.checks").SUITES
    return dg.Definitions(
        assets=[asset.define(located.settings(settings), suites) for asset in declared],
        jobs=[intake, *ASSET_JOBS.values()],
        schedules=[daily_refresh],
        sensors=sensors(),
        resources={
            "home": HomeResource(path=str(located.root), overrides=json.dumps(dict(settings or {}), default=str)),
            "duckdb": DuckDBResource(database=":memory:"),
            "io_manager": dg.mem_io_manager,  # assets pass nothing to each other but through the store
        },
        executor=dg.in_process_executor,  # a process a step would cost more than most steps do
    )


@dg.definitions
def definitions() -> dg.Definitions:
    return build_definitions(settings=json.loads(os.environ.get(OVERRIDES_VARIABLE, "{}")))
