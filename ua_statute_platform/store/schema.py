"""How a table is declared: once, for the writer, the checks, the catalogue and the docs."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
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


class Constraint(NamedTuple):
    """What a column's values must keep; `column` says what the fields mean. A null keeps any."""

    low: float | None = None
    high: float | None = None
    one_of: Sequence[str] | None = None
    not_empty: bool = False
    not_below: str | None = None
    above: str | None = None


def column(
    name: str,
    kind: pa.DataType,
    description: str,
    *,
    nullable: bool = False,
    low: float | None = None,
    high: float | None = None,
    one_of: Sequence[str] | None = None,
    not_empty: bool = False,
    not_below: str | None = None,
    above: str | None = None,
) -> pa.Field:
    """Declare a column. A partition that breaks one of its constraints is not published.

    Args:
        low, high: The least and the greatest value allowed.
        one_of: The only texts allowed.
        not_empty: The text has a character at least.
        not_below: Another column, whose value in the same row is never greater.
        above: Another column, whose value in the same row is always less.

    Example:
        >>> column("mrr", pa.float64(), "The mean reciprocal rank", low=0, high=1).name
        'mrr'
    """
    constraint = json.dumps(Constraint(low, high, one_of, not_empty, not_below, above))
    return pa.field(name, kind, nullable=nullable, metadata={"description": description, "constraint": constraint})


@dataclass(frozen=True, eq=False)
class Table:
    """A table of the store. The partition's column is in the folder's name, not in `columns`."""

    name: str
    description: str
    columns: Sequence[pa.Field]
    partitioning: Partitioning | None = None
    written_by: str | None = None
    """The asset, unless it bears the table's own name."""
    unique: Sequence[str] = ()
    """Columns in which no two rows of a partition are alike."""
    large: bool = False
    """It grows with the decisions, so its constraints are checked on a profile and not row by row in memory."""

    @property
    def asset(self) -> str:
        return self.written_by or self.name

    @cached_property
    def schema(self) -> pa.Schema:
        """As the files have it: with the descriptions, and without the constraints."""
        return pa.schema(map(_described_only, self.columns))

    @cached_property
    def constraints(self) -> dict[str, Constraint]:
        """By name, for the columns that have any."""
        declared = {each.name: Constraint(*json.loads(each.metadata[b"constraint"])) for each in self.columns}
        return {name: constraint for name, constraint in declared.items() if constraint != Constraint()}

    @property
    def whole_schema(self) -> pa.Schema:
        """The schema of all partitions read as one table."""
        by = self.partitioning
        return (
            self.schema.insert(0, _described_only(column(by.column, by.type, "The partition"))) if by else self.schema
        )

    def completed(self, rows: pa.Table) -> pa.Table:
        """The rows with nulls in the columns that were added after an earlier release wrote them."""
        for field in self.schema:
            if field.nullable and field.name not in rows.column_names:
                rows = rows.append_column(field, pa.nulls(len(rows), field.type))
        return rows

    def with_key(self, rows: pa.Table, key: Key) -> pa.Table:
        """One partition's rows in the shape of `whole_schema`."""
        if self.partitioning is None:
            return rows
        field = self.whole_schema.field(0)
        return rows.add_column(0, field, pa.repeat(pa.scalar(key, field.type), rows.num_rows))


def _described_only(field: pa.Field) -> pa.Field:
    return field.with_metadata({"description": field.metadata[b"description"]})
