"""`ui`: Dagster's UI with its daemon, and MLflow's, both on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from time import sleep
from typing import Any

from ..errors import InputError
from ..reporting.curves import EXPERIMENT
from ..reporting.tracking import experiment_id
from ..reporting.tracking_store import MLFLOW_ENVIRONMENT, artifact_folder, open_client, tracking_uri
from ..store.home import HOME_VARIABLE, Home, HomePath
from .definitions import OVERRIDES_VARIABLE, build_definitions
from .instance import fail_abandoned_runs, instance_folder, open_instance

LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Server:
    name: str
    port: int
    page: str
    process: subprocess.Popen[bytes]
    log: Path

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}{self.page}"

    def raise_if_ended(self) -> None:
        if self.process.poll() is not None:
            raise InputError(f"{self.name} has stopped; {self.log} says why")


@contextmanager
def serve(
    home: HomePath = None, port: int = 3000, mlflow_port: int = 5000, settings: Mapping[str, Any] | None = None
) -> Iterator[list[Server]]:
    """Run both UIs while the block runs; it is entered once both answer."""
    opened = Home.create(home)
    opened.settings(settings)  # a wrong setting is told here, not in a log
    for taken, option in ((port, "--port"), (mlflow_port, "--mlflow-port")):
        if _listening(taken):
            raise InputError(f"port {taken} is in use: choose another with {option}")
    with open_instance(opened) as instance:
        fail_abandoned_runs(instance, opened)
    environment = os.environ | MLFLOW_ENVIRONMENT
    environment |= {
        HOME_VARIABLE: str(opened.root),
        OVERRIDES_VARIABLE: json.dumps(dict(settings or {}), default=str),
    }
    dagster = ["dagster", "dev", "--module-name", build_definitions.__module__]
    with ExitStack() as stack:
        environment["DAGSTER_HOME"] = str(stack.enter_context(instance_folder(opened)))
        # Dagster starts while MLflow's store is opened.
        servers = [stack.enter_context(_server("Dagster", dagster, port, "/asset-groups", opened, environment))]
        mlflow = ["mlflow", "server", "--workers", "1", "--backend-store-uri", tracking_uri(opened)]
        mlflow += ["--artifacts-destination", artifact_folder(opened).as_uri()]
        # MLflow's own way to an experiment leads to its views of traces, which stay empty here.
        runs = f"/#/experiments/{experiment_id(open_client(opened), EXPERIMENT)}/runs"
        servers.append(stack.enter_context(_server("MLflow", mlflow, mlflow_port, runs, opened, environment)))
        for server in servers:
            while not _listening(server.port):
                server.raise_if_ended()
                sleep(0.2)
        yield servers


@contextmanager
def _server(
    name: str, module: list[str], port: int, page: str, home: Home, environment: Mapping[str, str]
) -> Iterator[Server]:
    log = home.root / "logs" / f"{name.lower()}.log"
    log.parent.mkdir(exist_ok=True)
    command = [sys.executable, "-m", *module, "--host", LOOPBACK, "--port", str(port)]
    with log.open("wb") as output:
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=output, start_new_session=True)
    try:
        yield Server(name, port, page, process, log)
    finally:
        # The whole group, since each server has children that outlive a signal to it alone.
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(20)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
