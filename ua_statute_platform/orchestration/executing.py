"""Carrying out a plan: each of its runs as a Dagster run, several side by side."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from functools import cache, partial
from graphlib import TopologicalSorter
from typing import Any

import dagster as dg
from dagster._core.launcher import LaunchRunContext

from ..errors import InputError
from ..intake.manifest import Manifest
from ..progress import progress
from ..store.home import Home
from ..store.settings import MachineSettings
from ..workers import process_pool
from .definitions import build_definitions
from .instance import StepFailure, fail_abandoned_runs, open_instance, step_failures
from .planned_runs import PlannedRun, RunDependencies, width

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
POLL_SECONDS = 0.5
MOST_LAUNCHED = 64
"""Runs handed to other machines at once; each has a thread here that waits for it."""
LARGE_YEAR = 1_000_000
"""Such a year keeps every core busy by itself, and two at once would double the memory."""

Task = Callable[[PlannedRun], list[StepFailure]]


def execute_plan(
    runs: RunDependencies, home: Home, overrides: Mapping[str, Any], tags: dict[str, str]
) -> Iterator[StepFailure]:
    """Execute every run, each after those that it depends on, whether or not they succeed. Yields what failed."""
    with open_instance(home) as instance:
        fail_abandoned_runs(instance, home)
        elsewhere = not isinstance(instance.run_launcher, dg.DefaultRunLauncher)
    task = partial(_execute, _launch if elsewhere else _execute_here, home, json.dumps(overrides, default=str), tags)
    large = any(held.decisions >= LARGE_YEAR for held in Manifest.load(home).years().values())
    workers = min(home.settings(overrides).of(MachineSettings).parallel_years or (1 if large else 2), width(runs))
    if elsewhere:
        results = _side_by_side(task, runs, ThreadPoolExecutor(MOST_LAUNCHED))
    elif workers > 1:
        results = _side_by_side(task, runs, process_pool(workers))
    else:
        results = map(task, TopologicalSorter(runs).static_order())
    with progress("Materialising", len(runs)) as advance:
        for failures in results:
            yield from failures
            advance(1)


def _side_by_side(task: Task, runs: RunDependencies, pool: Executor) -> Iterator[list[StepFailure]]:
    order = TopologicalSorter(runs)
    order.prepare()
    running: dict[Future[list[StepFailure]], PlannedRun] = {}
    try:
        while order.is_active():
            running |= {pool.submit(task, run): run for run in order.get_ready()}
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield future.result()
                order.done(running.pop(future))
    except BrokenProcessPool as error:
        raise InputError("a worker was killed, perhaps for memory: try --set parallel_years=1") from error
    finally:
        for future in running:
            future.cancel()
        pool.shutdown(wait=not running)


def _execute(
    start: Callable[..., str], home: Home, overrides: str, tags: dict[str, str], planned: PlannedRun
) -> list[StepFailure]:
    with open_instance(home) as instance:
        run_id = start(instance, home, overrides, planned, tags)
        run = instance.get_run_by_id(run_id)
        if run and run.is_success:
            return []
        unfinished = StepFailure(planned.name, None, f"the run did not finish; see run {run_id} in the Dagster UI")
        return (step_failures(instance, run) if run else []) or [unfinished]


def planned_job(root: str, overrides: str, job: str, assets: str) -> dg.JobDefinition:
    """Takes plain strings, since a worker on another machine calls it again with what the run recorded."""
    selection = {dg.AssetKey(asset) for asset in assets.split()}
    return _definitions(root, overrides).resolve_job_def(job).get_subset(asset_selection=selection)


@cache
def _definitions(root: str, overrides: str) -> dg.Definitions:
    return build_definitions(root, json.loads(overrides))


def _execute_here(
    instance: dg.DagsterInstance, home: Home, overrides: str, run: PlannedRun, tags: dict[str, str]
) -> str:
    job = planned_job(str(home.root), overrides, run.job, " ".join(run.assets))
    return job.execute_in_process(QUIET, instance, run.partition_key, raise_on_error=False, tags=tags).run_id


def _launch(instance: dg.DagsterInstance, home: Home, overrides: str, planned: PlannedRun, tags: dict[str, str]) -> str:
    arguments: Any = (str(home.root), overrides, planned.job, " ".join(planned.assets))
    recipe = dg.build_reconstructable_job(
        __name__, planned_job.__name__, arguments, reconstructor_working_directory="/"
    )
    tags = tags | ({"dagster/partition": planned.partition_key} if planned.partition_key else {})
    run = instance.create_run_for_job(planned_job(*arguments), tags=tags, job_code_origin=recipe.get_python_origin())
    instance.run_launcher.launch_run(LaunchRunContext(run, workspace=None))
    while not run.is_finished:
        time.sleep(POLL_SECONDS)
        fail_abandoned_runs(instance, home)
        run = instance.get_run_by_id(run.run_id) or run
    return run.run_id
