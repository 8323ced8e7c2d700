"""Carrying out a plan: each of its runs as a Dagster run, several side by side."""

import json
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from functools import cache, partial
from graphlib import TopologicalSorter
from typing import TYPE_CHECKING, Any

import dagster as dg

from ..errors import InputError
from ..intake.manifest import Manifest
from ..progress import progress
from ..store.home import Home
from ..store.settings import MachineSettings, YearSettings
from ..workers import process_pool
from .definitions import build_definitions
from .event_log import kept_connections
from .instance import StepFailure, fail_abandoned_runs, open_instance, step_failures
from .planned_runs import PlannedRun, RunDependencies, width

if TYPE_CHECKING:
    from .run_queue import RunQueue

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
MOST_SUBMITTED = 64
"""Runs in the queue at once; each has a thread here that waits for it."""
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
    as_json = json.dumps(overrides, default=str)
    with ExitStack() as stack:
        advance = stack.enter_context(progress("Materialising", len(runs)))
        if elsewhere:
            from .run_queue import run_queue

            queue = stack.enter_context(run_queue(home, as_json))
            threads = stack.enter_context(ThreadPoolExecutor(MOST_SUBMITTED))
            stack.callback(queue.stop_waiting)
            results = _side_by_side(partial(_execute_elsewhere, queue, home, tags), runs, threads)
        else:
            task, workers = (
                partial(_execute_here, home, as_json, tags),
                min(_parallel_years(home, overrides), width(runs)),
            )
            in_order = map(task, TopologicalSorter(runs).static_order())
            results = _side_by_side(task, runs, process_pool(workers)) if workers > 1 else in_order
        for failures in results:
            yield from failures
            advance(1)


def _parallel_years(home: Home, overrides: Mapping[str, Any]) -> int:
    large = any(held.decisions >= LARGE_YEAR for held in Manifest.load(home).years().values())
    return home.settings(overrides).of(MachineSettings).parallel_years or (1 if large else 2)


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


def _execute_here(home: Home, overrides: str, tags: dict[str, str], planned: PlannedRun) -> list[StepFailure]:
    years = home.settings(json.loads(overrides)).of(YearSettings).years
    job, selection = (
        _definitions(home, overrides, years).resolve_job_def(planned.job),
        list(map(dg.AssetKey, planned.selection)) if planned.selection else None,
    )
    with open_instance(home) as instance, kept_connections(instance):
        result = job.execute_in_process(
            QUIET | json.loads(planned.config),
            instance,
            planned.partition_key,
            raise_on_error=False,
            asset_selection=selection,
            tags=tags,
        )
        return _failures(instance, result.run_id, planned)


def _execute_elsewhere(queue: "RunQueue", home: Home, tags: dict[str, str], planned: PlannedRun) -> list[StepFailure]:
    run_id = queue.execute(planned, tags)
    with open_instance(home) as instance:
        return _failures(instance, run_id, planned)


@cache
def _definitions(home: Home, overrides: str, years: range) -> dg.Definitions:
    """`years` is in the key since settings.toml may change between two calls in one process."""
    return build_definitions(home.root, json.loads(overrides))


def _failures(instance: dg.DagsterInstance, run_id: str, planned: PlannedRun) -> list[StepFailure]:
    run = instance.get_run_by_id(run_id)
    if run and run.is_success:
        return []
    unfinished = StepFailure(planned.name, None, f"the run did not finish; see run {run_id} in the Dagster UI")
    return (step_failures(instance, run) if run else []) or [unfinished]
