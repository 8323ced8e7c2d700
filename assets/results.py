"""The results as people read them. Both are made even when some asset has failed, from what is current."""

import dagster as dg
import pyarrow as pa

from ua_statute_platform import reporting
from ua_statute_platform.orchestration.publishing import publishes
from ua_statute_platform.reporting.tables import MLFLOW_RUNS
from ua_statute_platform.reporting.tracking_store import LOGGED, database_state
from ua_statute_platform.store.building import Build
from ua_statute_platform.store.receipts import Summary
from ua_statute_platform.store.variants import variant_results
from ua_statute_platform.study.settings import StudySettings

from .graph import evaluation_metrics
from .housing import housing_answers, housing_metrics
from .study import decay_trends, fixed_metrics, staleness, text_trends
from .text import embedding_drift, text_metrics


@dg.asset(
    deps=[evaluation_metrics, fixed_metrics, text_metrics, housing_metrics, housing_answers],
    group_name="results",
    kinds={"mlflow"},
)
@publishes(
    MLFLOW_RUNS,
    files=[f"{LOGGED}/mlflow_runs.txt"],
    source=lambda store, settings, key: [database_state(store.home), variant_results(store, settings, key)],
    shows_what_is_current=True,
)
def mlflow_runs(build: Build) -> Summary:
    """An MLflow run for each protocol, ranker and set of settings, with the year as the step."""
    runs = [*reporting.yearly_runs(build.store), *reporting.housing_runs(build.store)]
    runs += (run for name, store in build.variants().items() for run in reporting.yearly_runs(store, name))
    rows = reporting.log_runs(build, "mlflow_runs", runs)
    return {"runs": build.write(MLFLOW_RUNS, pa.Table.from_pylist(rows, MLFLOW_RUNS.schema))}


@dg.asset(
    deps=[decay_trends, staleness, text_trends, embedding_drift, housing_metrics, housing_answers],
    group_name="results",
    kinds={"matplotlib"},
)
@publishes(
    files=["report/index.html", "report/figures", "report/data_docs", f"{LOGGED}/report.txt"],
    source=variant_results,
    shows_what_is_current=True,
)
def report(build: Build, settings: StudySettings) -> Summary:
    """One page that opens offline: the findings, every figure, the checks and a searchable table of articles."""
    return reporting.write_report(build, settings)
