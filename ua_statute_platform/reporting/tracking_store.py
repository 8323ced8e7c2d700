"""The home's MLflow store."""

import os
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from ..store.files import create_whole
from ..store.home import Home

if TYPE_CHECKING:
    from mlflow import MlflowClient

MLFLOW_ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
    "MLFLOW_SQLALCHEMYSTORE_POOLCLASS": "NullPool",  # a kept connection would outlive a home that is made anew
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # job workers that nothing here uses
}
ARTIFACT_SCHEME = "mlflow-artifacts:/"
"""Resolved by the server against `artifact_folder`, so that the store holds no path and the home can move."""


def tracking_uri(home: Home) -> str:
    """The store's address for `mlflow.set_tracking_uri`; the store is made on first use."""
    os.environ.update(MLFLOW_ENVIRONMENT)
    with home.lock("mlflow"):
        create_whole(home.mlflow, _set_up)
    return _uri(home.mlflow)


def artifact_folder(home: Home) -> Path:
    return home.mlflow / "artifacts"


def open_client(home: Home) -> "MlflowClient":
    uri = tracking_uri(home)
    from mlflow import MlflowClient

    return MlflowClient(uri)


def _uri(folder: Path) -> str:
    return f"sqlite:///{quote(str(folder / 'mlflow.db'))}"


def _set_up(folder: Path) -> None:
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    SqlAlchemyStore(_uri(folder), ARTIFACT_SCHEME).engine.dispose()
