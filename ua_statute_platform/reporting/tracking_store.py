"""The home's MLflow store."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from ..errors import InputError
from ..store.files import replacing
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
LOGGED = "mlflow/logged"
"""An asset that logs publishes a file in this folder, so that it is out of date once the store is gone."""

_DAMAGE = re.compile(r"database disk image is malformed|malformed database schema|file is not a database|no such table")


def tracking_uri(home: Home) -> str:
    """The store's address for `mlflow.set_tracking_uri`; the store is made on first use."""
    os.environ.update(MLFLOW_ENVIRONMENT)
    with home.lock("mlflow"):
        if not _has_database(home):
            from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

            shutil.rmtree(home.root / LOGGED, ignore_errors=True)
            with replacing(_database(home)) as aside:
                SqlAlchemyStore(_uri(aside), ARTIFACT_SCHEME).engine.dispose()
    return _uri(_database(home))


def artifact_folder(home: Home) -> Path:
    return home.mlflow / "artifacts"


def open_client(home: Home) -> "MlflowClient":
    uri = tracking_uri(home)
    from mlflow import MlflowClient

    return MlflowClient(uri)


@contextmanager
def writing(home: Home) -> Iterator["MlflowClient"]:
    """A client that no other process writes beside. A damaged store is named with its remedy."""
    try:
        with home.lock("mlflow-runs"):
            yield open_client(home)
    except Exception as error:  # MLflow passes SQLite's errors on under several types
        if damage := _DAMAGE.search(str(error)):
            raise InputError(
                f"{_database(home)} is damaged ({damage[0]}): restore it from a backup, or delete it, "
                "and `ua-statute run` logs the current results again"
            ) from None
        raise


def database_state(home: Home) -> str:
    """`lost` if results were logged to a database that is no longer there."""
    return "lost" if any((home.root / LOGGED).glob("*")) and not _has_database(home) else "kept"


def _database(home: Home) -> Path:
    return home.mlflow / "mlflow.db"


def _has_database(home: Home) -> bool:
    return _database(home).exists() and _database(home).stat().st_size > 0


def _uri(database: Path) -> str:
    return f"sqlite:///{quote(str(database))}"
