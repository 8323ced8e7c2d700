"""Great Expectations suites, run as Dagster asset checks."""

from ua_statute_platform.orchestration.pipeline import STAGES
from ua_statute_platform.reporting.exports import metric_tables

from . import decisions, drift, graph, housing, statutes, years
from .metrics import metrics_suite
from .schemas import schema_suite

SUITES = [
    *(schema_suite(stage) for stage in STAGES if stage.tables),
    *(metrics_suite(stage, table) for stage in STAGES for table in stage.tables if table in metric_tables()),
    *decisions.SUITES,
    *drift.SUITES,
    *graph.SUITES,
    *housing.SUITES,
    *statutes.SUITES,
    *years.SUITES,
]
