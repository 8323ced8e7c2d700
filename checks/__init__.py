"""Great Expectations suites, run as Dagster asset checks."""

from collections.abc import Sequence

from ua_statute_platform.orchestration.suites import Suite
from ua_statute_platform.reporting.exports import metric_tables
from ua_statute_platform.store.schema import Table

from . import decisions, drift, graph, housing, statutes, years
from .metrics import metrics_suite
from .schemas import schema_suite

SUITES = [suite for module in (decisions, drift, graph, housing, statutes, years) for suite in module.SUITES]


def suites_for(tables: Sequence[Table]) -> list[Suite]:
    """The checks of the asset that writes these tables."""
    return [
        *([schema_suite(tables)] if tables else []),
        *(metrics_suite(table) for table in tables if table in metric_tables()),
        *(suite for suite in SUITES if suite.table in tables),
    ]
