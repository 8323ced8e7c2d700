"""One unit as one Dagster run: in this process, or through the instance's run launcher where it has another."""

import json
import time
from functools import cache
from typing import Any

import dagster as dg
from dagster._core.launcher import LaunchRunContext

from ..store.home import Home
from .definitions import build_definitions
from .instance import fail_abandoned_runs, open_instance
from .units import UNIT_TAG, Failure, Unit

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
POLL_SECONDS = 0.5


def launches_elsewhere(instance: dg.DagsterInstance) -> bool:
    return not isinstance(instance.run_launcher, dg.DefaultRunLauncher)


def execute(home: Home, overrides: str, unit: Unit) -> list[Failure]:
    """Carry the unit out and return what failed."""
    with open_instance(home) as instance:
        run_id = (_launch if launches_elsewhere(instance) else _execute_here)(instance, home, overrides, unit)
        return _failures(instance, run_id, unit)


def unit_job(root: str, overrides: str, job: str, assets: str) -> dg.JobDefinition:
    """Takes plain strings, since a worker on another machine calls it again with what the run recorded."""
    selection = {dg.AssetKey(asset) for asset in assets.split()}
    return _definitions(root, overrides).resolve_job_def(job).get_subset(asset_selection=selection)


@cache
def _definitions(root: str, overrides: str) -> dg.Definitions:
    return build_definitions(root, json.loads(overrides))


def _execute_here(instance: dg.DagsterInstance, home: Home, overrides: str, unit: Unit) -> str:
    job = unit_job(str(home.root), overrides, unit.job, " ".join(unit.assets))
    return job.execute_in_process(
        QUIET, instance, unit.partition_key, raise_on_error=False, tags={UNIT_TAG: unit.name}
    ).run_id


def _launch(instance: dg.DagsterInstance, home: Home, overrides: str, unit: Unit) -> str:
    arguments: Any = (str(home.root), overrides, unit.job, " ".join(unit.assets))
    recipe = dg.build_reconstructable_job(__name__, unit_job.__name__, arguments, reconstructor_working_directory="/")
    tags = {UNIT_TAG: unit.name} | ({"dagster/partition": unit.partition_key} if unit.partition_key else {})
    run = instance.create_run_for_job(unit_job(*arguments), tags=tags, job_code_origin=recipe.get_python_origin())
    instance.run_launcher.launch_run(LaunchRunContext(run, workspace=None))
    while not run.is_finished:
        time.sleep(POLL_SECONDS)
        fail_abandoned_runs(instance, home)
        run = instance.get_run_by_id(run.run_id) or run
    return run.run_id


def _failures(instance: dg.DagsterInstance, run_id: str, unit: Unit) -> list[Failure]:
    run = instance.get_run_by_id(run_id)
    if run and run.is_success:
        return []
    failures = []
    for entry in instance.all_logs(run_id, of_type=dg.DagsterEventType.STEP_FAILURE):
        failure = entry.get_dagster_event().step_failure_data
        told = failure.user_failure_data.description if failure.user_failure_data else None
        error = failure.error.cause or failure.error if failure.error else None
        cause = told or (error.message.strip().splitlines()[0] if error else "failed")
        failures.append(Failure(str(entry.step_key), unit.partition_key, cause))
    return failures or [Failure(unit.name, None, f"the run did not finish; see run {run_id} in the Dagster UI")]
