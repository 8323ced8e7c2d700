"""The home's Dagster instance, and the clearing of runs whose process died."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import as_file, files
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout
from sqlalchemy.exc import OperationalError

from ..errors import InputError
from ..store.files import create_whole
from ..store.home import Home

SILENCE_SECONDS = 20
"""A live run is without its lock only for a moment, just after one event or just before another."""


@contextmanager
def open_instance(home: Home) -> Iterator[dg.DagsterInstance]:
    try:
        with home.lock("dagster"):
            create_whole(home.dagster, _set_up)
        with dg.DagsterInstance.from_config(str(home.dagster)) as instance:
            yield instance
    except OperationalError as error:
        raise InputError(f"Dagster cannot keep its history: {error.orig}") from error


def run_lock(home: Home, run_id: str) -> FileLock:
    """Held by whichever process executes the run, on whichever machine."""
    return home.lock(f"runs/{run_id}")


def fail_abandoned_runs(instance: dg.DagsterInstance, home: Home) -> None:
    """A killed run stays "started" for ever, and would fill one of the queue's few places."""
    for run in instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED])):
        try:
            run_lock(home, run.run_id).acquire(blocking=False).lock.release()
        except Timeout:
            continue
        last_event = instance.get_records_for_run(run.run_id, limit=1, ascending=False).records[0]
        if time.time() - last_event.timestamp > SILENCE_SECONDS:
            instance.report_run_failed(run, "The process that executed this run has died.")


def _set_up(folder: Path) -> None:
    with as_file(files(__package__) / "dagster.yaml") as template:
        shutil.copyfile(template, folder / "dagster.yaml")
    with dg.DagsterInstance.from_config(str(folder)) as instance:
        # Each storage makes its tables when first used.
        _ = instance.run_storage, instance.event_log_storage, instance.schedule_storage
