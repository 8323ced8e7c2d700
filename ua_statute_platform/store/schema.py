"""How a table is declared: once, for the writer, the checks, the catalogue and the docs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from .configuration import Settings
from .settings import YearSettings

Key = int | str | None
"""A partition's key: a year, a state, or None where there is one partition."""


class Partition(NamedTuple):
    asset: str
    key: Key = None

    def __str__(self) -> str:
        return self.asset if self.key is None else f"{self.asset} {self.key}"


@dataclass(frozen=True)
class Partitioning:
    column: str
    parse: Callable[[str], int | str]
    type: pa.DataType
    keys: Callable[[Settings], Sequence[int | str]]


BY_YEAR = Partitioning("year", int, pa.int32(), lambda settings: settings.of(YearSettings).years)


def column(name: str, kind: pa.DataType, description: str, *, nullable: bool = False) -> pa.Field:
    return pa.field(name, kind, nullable=nullable, metadata={"description": description})


@dataclass(frozen=True, eq=False)
class Table:
    """A table of the store. The partition's column is in the folder's name, not in `columns`."""

    name: str
    description: str
    columns: Sequence[pa.Field]
    partitioning: Partitioning | None = None
    written_by: str | None = None
    """The asset, unless it bears the table's own name."""

    @property
    def asset(self) -> str:
        return self.written_by or self.name

    @property
    def schema(self) -> pa.Schema:
        return pa.schema(self.columns)

    @property
    def whole_schema(self) -> pa.Schema:
        """The schema of all partitions read as one table."""
        by = self.partitioning
        return self.schema.insert(0, column(by.column, by.type, "The partition")) if by else self.schema

    def with_key(self, rows: pa.Table, key: Key) -> pa.Table:
        """One partition's rows in the shape of `whole_schema`."""
        if self.partitioning is None:
            return rows
        field = self.whole_schema.field(0)
        return rows.add_column(0, field, pa.repeat(pa.scalar(key, field.type), rows.num_rows))
