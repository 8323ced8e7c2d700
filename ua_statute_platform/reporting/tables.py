"""Where the results went in MLflow."""

import pyarrow as pa

from ..store.schema import Table, column

MLFLOW_RUNS = Table(
    "mlflow_runs",
    "The MLflow runs that hold the current results.",
    [
        column("experiment", pa.string(), "The experiment's name"),
        column("name", pa.string(), "The run's name"),
        column("input_fingerprint", pa.string(), "A digest of the data behind it"),
        column("run_id", pa.string(), "MLflow's id of the run"),
    ],
)
