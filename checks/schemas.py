"""Every asset's files against the declared schemas."""

from collections.abc import Sequence

import pyarrow.parquet as pq

from ua_statute_platform.orchestration.expectations import Expected, none_of
from ua_statute_platform.orchestration.suites import CheckedPartition, Suite
from ua_statute_platform.store.schema import Table


def schema_suite(tables: Sequence[Table]) -> Suite:
    def schema(partition: CheckedPartition) -> Expected:
        """Every file has the declared columns, types and nullability."""
        return [
            none_of(
                f"{table.name} files of another schema",
                sum(not pq.read_schema(file).equals(table.schema) for file in partition.files(table)),
            )
            for table in tables
        ]

    return Suite(tables[0], schema)
