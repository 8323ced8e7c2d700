"""Every stage's files against the declared schemas."""

from collections.abc import Sequence

import pyarrow.parquet as pq

from ua_statute_platform.orchestration.suites import Measure, Partition, Suite, none_of
from ua_statute_platform.stages.stage import Stage


def schema_suite(stage: Stage) -> Suite:
    def schema(partition: Partition) -> Sequence[Measure]:
        """Every file has the declared columns, types and nullability."""
        return [
            none_of(
                f"{table.name} files of another schema",
                sum(not pq.read_schema(file).equals(table.schema) for file in partition.files(table)),
            )
            for table in stage.tables
        ]

    return Suite(stage, schema)
