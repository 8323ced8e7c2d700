"""Any table of retrieval metrics."""

from collections.abc import Sequence

from ua_statute_platform.orchestration.suites import CheckedPartition, Measure, Suite, none_of
from ua_statute_platform.store.schema import Table


def metrics_suite(table: Table) -> Suite:
    def metrics_are_shares(partition: CheckedPartition) -> Sequence[Measure]:
        """Every metric lies between 0 and 1, and no interval is upside down."""
        least, greatest, upside_down = partition.query(
            "SELECT min(value), max(value), count(*) FILTER (ci_low > ci_high) FROM rows", rows=table
        )
        return [
            Measure("least value", least, low=0),
            Measure("greatest value", greatest, high=1),
            none_of("upside-down intervals", upside_down),
        ]

    return Suite(table, metrics_are_shares)
