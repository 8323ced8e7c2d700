"""The stage that brings MLflow up to date."""

import pyarrow as pa

from ..stages.flags import YEAR_FLAGS_STAGE
from ..stages.graph import EVALUATION_METRICS_STAGE
from ..stages.housing import HOUSING_ANSWERS_STAGE, HOUSING_METRICS_STAGE
from ..stages.stage import Build, Stage
from ..stages.study import FIXED_METRICS_STAGE
from ..stages.text import TEXT_METRICS_STAGE
from ..store.store import Summary
from ..store.tables.tracking import MLFLOW_RUNS
from .curves import yearly_runs
from .housing_runs import housing_runs
from .tracking import log_runs

_YEARLY = [EVALUATION_METRICS_STAGE, FIXED_METRICS_STAGE, TEXT_METRICS_STAGE]


def _mlflow_runs(build: Build) -> Summary:
    """An MLflow run for each protocol, ranker and set of settings, with the year as the step."""
    store = build.store
    rows = log_runs(store.home, [*yearly_runs(store, build.settings, _YEARLY), *housing_runs(store)])
    return {"runs": build.draft.write(MLFLOW_RUNS, pa.Table.from_pylist(rows, MLFLOW_RUNS.schema))}


MLFLOW_RUNS_STAGE = Stage(
    "mlflow_runs",
    _mlflow_runs,
    [MLFLOW_RUNS],
    needs=[*_YEARLY, YEAR_FLAGS_STAGE, HOUSING_METRICS_STAGE, HOUSING_ANSWERS_STAGE],
    always=True,
)
