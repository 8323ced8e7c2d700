"""`ui`: Dagster's UI with its daemon, MLflow's, and the report, all on loopback."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from filelock import Timeout

from ..errors import InputError
from ..reporting.tracking_store import MLFLOW_ENVIRONMENT, artifact_folder, tracking_uri
from ..reporting.tracking_view import runs_page
from ..store.home import HOME_VARIABLE, Home, HomePath
from .definitions import OVERRIDES_VARIABLE, REPORT_URL_VARIABLE, build_definitions
from .instance import daemon_lock, fail_abandoned_runs, instance_folder, open_instance
from .servers import LOOPBACK, Server, free_port, is_free, start_server


@contextmanager
def serve(
    home: HomePath = None,
    port: int | None = None,
    mlflow_port: int | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Iterator[list[Server]]:
    """Run the three servers while the block runs; it is entered once all answer.

    Unless given, Dagster's port is 3000 and MLflow's 5000, or any free one if that is held. The report takes any.

    Example:
        >>> with ua.serve("my-home") as servers:
        ...     print([server.url for server in servers])
    """
    opened = Home.create(home)
    opened.settings(settings)  # a wrong setting is told here, not in a log
    for taken, option in ((port, "--port"), (mlflow_port, "--mlflow-port")):
        if taken and not is_free(taken):
            raise InputError(f"port {taken} is in use: choose another with {option}")
    with open_instance(opened) as instance:
        fail_abandoned_runs(instance, opened)
        # A switch that sensors have replaced. Left alone, it shows as "Auto-materialize off" above every job.
        instance.daemon_cursor_storage.set_cursor_values({"ASSET_DAEMON_PAUSED": "false"})
    port, mlflow_port, report_port = port or free_port(3000), mlflow_port or free_port(5000), free_port()
    environment = os.environ | MLFLOW_ENVIRONMENT
    environment |= {
        HOME_VARIABLE: str(opened.root),
        OVERRIDES_VARIABLE: json.dumps(dict(settings or {}), default=str),
        REPORT_URL_VARIABLE: f"http://{LOOPBACK}:{report_port}",
    }
    dagster = ["dagster", "dev", "--module-name", build_definitions.__module__]
    with ExitStack() as stack:
        environment["DAGSTER_HOME"] = str(stack.enter_context(instance_folder(opened)))
        with suppress(Timeout):
            stack.enter_context(daemon_lock(opened))
        # Dagster starts while MLflow's store is opened.
        servers = [stack.enter_context(start_server("Dagster", dagster, opened, environment, port, "/asset-groups"))]
        mlflow = ["mlflow", "server", "--workers", "1", "--backend-store-uri", tracking_uri(opened)]
        mlflow += ["--artifacts-destination", artifact_folder(opened).as_uri()]
        runs = runs_page(opened)
        servers.append(stack.enter_context(start_server("MLflow", mlflow, opened, environment, mlflow_port, runs)))
        report = [f"{__package__}.report_server", str(opened.report.parent), servers[-1].url]
        servers.append(stack.enter_context(start_server("Report", report, opened, environment, report_port, "/")))
        for server in servers:
            server.wait_until_listening()
        yield servers
