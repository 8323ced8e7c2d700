"""The home's Dagster instance, and what became of its runs."""

import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import dagster as dg
import yaml
from filelock import FileLock, Timeout
from sqlalchemy.exc import DatabaseError

from ..errors import InputError
from ..store.files import create_whole, write_text
from ..store.home import Home

SILENCE_SECONDS = 20
"""A live run is without its lock only for a moment, just after one event or just before another."""

_STATUS = dg.DagsterRunStatus
UNFINISHED = [_STATUS.QUEUED, _STATUS.STARTING, _STATUS.STARTED, _STATUS.CANCELING]

_MISREAD_BY_DAGSTER = re.compile(r"[][*?%#]")
"""It looks for `dagster.yaml` with a glob, and puts its databases' paths in URLs unquoted."""


class StepFailure(NamedTuple):
    asset: str
    partition: str | None
    cause: str


@contextmanager
def instance_folder(home: Home) -> Iterator[Path]:
    """The home's `dagster/` folder, set up if need be, by a path that Dagster reads as it stands."""
    with home.lock("dagster"):
        create_whole(home.dagster, _set_up)
        _configure(home.dagster)
    with _plain_path(home.dagster) as folder:
        yield folder


@contextmanager
def open_instance(home: Home) -> Iterator[dg.DagsterInstance]:
    try:
        with instance_folder(home) as folder, dg.DagsterInstance.from_config(str(folder)) as instance:
            yield instance
    except (DatabaseError, sqlite3.DatabaseError) as error:
        cause = getattr(error, "orig", error)
        is_damaged = re.search("malformed|not a database|no such", str(cause))
        remedy = f"; delete the folders inside {home.dagster}, which hold no result" if is_damaged else ""
        if "disk I/O error" in str(cause):  # what SQLite says when it has no room for its shared memory
            remedy = "; the disk is full, or failing"
        raise InputError(f"Dagster cannot keep its history: {cause}{remedy}") from error
    except dg.DagsterInvalidConfigError as error:
        raise InputError(
            f"{home.dagster / 'dagster.yaml'}: {error}\nMend it, or delete it to get the default"
        ) from error


def run_lock(home: Home, run_id: str) -> FileLock:
    """Held by whichever process executes the run, on whichever machine."""
    return home.lock(f"runs/{run_id}")


def daemon_lock(home: Home) -> FileLock:
    """Held by whichever command runs Dagster's daemon. Taking it raises `Timeout` if another does."""
    return FileLock(home.lock("daemon").lock_file, blocking=False, thread_local=False)


def fail_abandoned_runs(instance: dg.DagsterInstance, home: Home) -> None:
    """A killed run stays "started" for ever, and Dagster's monitoring cannot see a local process or a lost worker."""
    for run in instance.get_runs(dg.RunsFilter(statuses=[_STATUS.STARTED])):
        try:
            run_lock(home, run.run_id).acquire(blocking=False).lock.release()
        except Timeout:
            continue
        last_events = instance.get_records_for_run(run.run_id, limit=1, ascending=False).records
        if all(time.time() - event.timestamp > SILENCE_SECONDS for event in last_events):
            instance.report_run_failed(run, "The process that executed this run has died.")


def step_failures(instance: dg.DagsterInstance, run: dg.DagsterRun) -> list[StepFailure]:
    """The steps of a run that failed by themselves, and not by being interrupted."""
    failures = []
    for entry in instance.all_logs(run.run_id, of_type=dg.DagsterEventType.STEP_FAILURE):
        failure = entry.get_dagster_event().step_failure_data
        if failure.error and failure.error.cls_name == dg.DagsterExecutionInterruptedError.__name__:
            continue
        told = failure.user_failure_data.description if failure.user_failure_data else None
        error = failure.error.cause or failure.error if failure.error else None
        cause = told or (error.message.strip().splitlines()[0] if error else "failed")
        failures.append(StepFailure(str(entry.step_key), run.tags.get("dagster/partition"), cause))
    return failures


def _set_up(folder: Path) -> None:
    _configure(folder)
    with _plain_path(folder) as plain, dg.DagsterInstance.from_config(str(plain)) as instance:
        # Each storage makes its tables when first used.
        _ = instance.run_storage, instance.event_log_storage, instance.schedule_storage


def _configure(folder: Path) -> None:
    """Dagster's own default is to send telemetry, so a file that does not speak of it is never left as it is."""
    file = folder / "dagster.yaml"
    try:
        text = file.read_text("utf-8") if file.exists() else ""
        config = yaml.safe_load(text)
        if not config:
            write_text(file, (files(__package__) / "dagster.yaml").read_text("utf-8"))
        elif "telemetry" not in config.keys():  # noqa: SIM118 - what is no mapping must fail
            write_text(file, f"{text}\ntelemetry:\n  enabled: false\n")
        elif not isinstance(config["telemetry"]["enabled"], bool):
            raise TypeError("telemetry is neither on nor off")
    except (yaml.YAMLError, ValueError, AttributeError, TypeError, KeyError) as error:
        raise InputError(f"{file} is damaged: mend it, or delete it to get the default") from error


@contextmanager
def _plain_path(folder: Path) -> Iterator[Path]:
    if not _MISREAD_BY_DAGSTER.search(str(folder)):
        yield folder
        return
    with TemporaryDirectory(prefix="ua-statute-") as elsewhere:
        Path(elsewhere, "dagster").symlink_to(folder)
        yield Path(elsewhere, "dagster")
