"""A check on an asset's partition, and what it looks at."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from ..store.check_results import CheckResult
from ..store.configuration import Settings
from ..store.engine import scan
from ..store.schema import Key, Table
from ..store.store import Store
from .expectations import Expected, validate


@dataclass(frozen=True)
class CheckedPartition:
    """What a suite looks at: a draft before it is published, or the published tables."""

    store: Store
    settings: Settings
    key: Key
    sql: duckdb.DuckDBPyConnection
    files: Callable[[Table], Sequence[Path]]

    @property
    def year(self) -> int:
        assert isinstance(self.key, int)
        return self.key

    def rows(self, table: Table, columns: Sequence[str] | None = None) -> pa.Table:
        """A small table's rows, with these columns or all."""
        return pa.concat_tables(pq.ParquetFile(file).read(columns) for file in self.files(table))

    def query(self, select: str, **tables: Table) -> tuple[Any, ...]:
        """The one row of a query, in which each table goes by its keyword's name."""
        with self.sql.cursor() as sql:  # apart from the build's temporary tables
            for name, table in tables.items():
                sql.register(name, scan(sql, self.files(table)))
            return sql.execute(select).fetchall()[0]


@dataclass(frozen=True)
class Suite:
    table: Table
    """The table that it is about, whose asset it checks."""
    expect: Callable[[CheckedPartition], Expected]
    """Says what is expected of a partition. Its name and docstring are the check's."""
    blocking: bool = True
    """A blocking suite sees the draft, and its failure keeps that draft from being published. The others warn."""
    compares_years: bool = False
    """It reads all years' summaries, so its verdicts are renewed when any year changes."""

    @property
    def name(self) -> str:
        return self.expect.__name__

    @property
    def description(self) -> str | None:
        return inspect.getdoc(self.expect)

    def validate(self, partition: CheckedPartition, expected: Expected | None = None) -> CheckResult:
        """The verdict on the partition; `expected` spares a second call of `expect`."""
        asset = self.table.asset
        validation, problems = validate(
            f"{asset}.{self.name}", self.expect(partition) if expected is None else expected
        )
        return CheckResult(asset, partition.key, self.name, self.blocking, problems, validation)
