"""Handing runs to Dagster's run queue, whose daemon launches them on other machines.

Runs are submitted through a web server that lives for the call. Its definitions are a file in the home, which every
worker can read, and which holds the call's own settings.
"""

import json
import os
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import dagster as dg
import yaml
from dagster_graphql import DagsterGraphQLClient
from filelock import Timeout

from ..store.files import write_text
from ..store.fingerprint import fingerprint
from ..store.home import Home
from .definitions import build_definitions
from .instance import daemon_lock, fail_abandoned_runs, instance_folder, open_instance
from .planned_runs import PlannedRun
from .servers import LOOPBACK, Server, free_port, start_server

POLL_SECONDS = 0.5

_DEFINITIONS = """import json

import dagster as dg

from {module} import build_definitions

whole = build_definitions({root!r}, json.loads({overrides!r}))
# With no schedule and no sensor, so that the daemon starts nothing of its own.
definitions = dg.Definitions(whole.assets, jobs=whole.jobs, resources=whole.resources, executor=whole.executor)
del whole
"""


class RunQueue:
    def __init__(self, home: Home, overrides: str, stack: ExitStack) -> None:
        self._home, self._stack, self._mutex = home, stack, threading.Lock()
        self._workspace = ["--workspace", str(_write_workspace(home, overrides))]
        self._environment = os.environ | {"DAGSTER_HOME": str(stack.enter_context(instance_folder(home)))}
        self._daemon: Server | None = None
        self._port, self._closed = free_port(), threading.Event()
        self._instance = stack.enter_context(open_instance(home))
        server = self._start("Submissions", ["dagster_webserver"], self._port)
        self._keep_a_daemon()
        server.wait_until_listening()

    def execute(self, planned: PlannedRun, tags: dict[str, str]) -> str:
        """Submit the run and wait for its end; returns its id. Several threads may do so at once."""
        partition = {"dagster/partition": planned.partition_key} if planned.partition_key else {}
        with self._mutex:
            client = DagsterGraphQLClient(LOOPBACK, self._port)
            run_id = client.submit_job_execution(
                planned.job,
                run_config=json.loads(planned.config),
                tags=tags | partition,
                asset_selection=planned.selection,
            )
        while (run := self._instance.get_run_by_id(run_id)) and not run.is_finished and not self._closed.is_set():
            with self._mutex:
                self._keep_a_daemon()
                fail_abandoned_runs(self._instance, self._home)
            time.sleep(POLL_SECONDS)
        if run and run.status == dg.DagsterRunStatus.QUEUED:
            self._instance.report_run_canceled(run)
        return run_id

    def stop_waiting(self) -> None:
        self._closed.set()

    def _keep_a_daemon(self) -> None:
        """That of `ui` serves while there is one, since an instance must not have two."""
        if self._daemon:
            self._daemon.raise_if_ended()
            return
        with suppress(Timeout):
            self._stack.enter_context(daemon_lock(self._home))
            self._daemon = self._start("Run queue", ["dagster._daemon", "run"])

    def _start(self, name: str, module: list[str], port: int | None = None) -> Server:
        server = start_server(name, [*module, *self._workspace], self._home, self._environment, port)
        return self._stack.enter_context(server)


@contextmanager
def run_queue(home: Home, overrides: str) -> Iterator[RunQueue]:
    with ExitStack() as stack:
        yield RunQueue(home, overrides, stack)


def _write_workspace(home: Home, overrides: str) -> Path:
    module = build_definitions.__module__
    file = home.scratch / "locations" / f"definitions_{fingerprint(overrides)}.py"
    write_text(file, _DEFINITIONS.format(module=module, root=str(home.root), overrides=overrides))
    # Under the name that `ui` gives its own, so that the UI takes these runs for its own too.
    location = {"relative_path": file.name, "working_directory": "/", "location_name": module}
    write_text(file.with_suffix(".yaml"), yaml.safe_dump({"load_from": [{"python_file": location}]}))
    return file.with_suffix(".yaml")
