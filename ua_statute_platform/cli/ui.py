"""`ua-statute ui`."""

import signal
import time
from contextlib import suppress
from typing import Annotated

import typer

from .options import HomeOption, SetOption, overrides
from .output import say


def ui(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Dagster's port; 3000 if that is free.")] = None,
    mlflow_port: Annotated[int | None, typer.Option(min=1, max=65535, help="MLflow's; 5000 if that is free.")] = None,
    home: HomeOption = None,
    assignments: SetOption = None,
) -> None:
    """Serve the Dagster UI with its daemon, MLflow and the report on loopback."""
    from ..orchestration.serving import serve

    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    say("Starting Dagster and MLflow...")
    with suppress(KeyboardInterrupt), serve(home, port, mlflow_port, overrides(assignments)) as servers:
        for server in servers:
            print(f"{server.name}: {server.url}", flush=True)
        say("The daily refresh runs while this does. Ctrl+C stops all.")
        while True:
            time.sleep(1)
            for server in servers:
                server.raise_if_ended()
