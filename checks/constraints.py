"""The constraints declared beside the columns: as column expectations on a small table, on a profile of a large one."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ua_statute_platform.orchestration.expectations import (
    Expectation,
    Expected,
    ExpectedRows,
    Measure,
    bounds_in_words,
)
from ua_statute_platform.orchestration.suites import CheckedPartition, Suite
from ua_statute_platform.store.schema import Constraint, Table

DECIMALS = 9
"""Figures are rounded to these first, since a right share can come out as 1.0000000000000002."""

CHECK_NAMES = {
    "raw_decisions": "unique_ids",
    "citations": "well_formed",
    "evaluation_metrics": "metrics_are_shares",
    "text_metrics": "metrics_are_shares",
    "fixed_metrics": "metrics_are_shares",
    "embedding_drift": "drift_bounds",
}
"""The assets whose check is not simply called `constraints`."""


def constraints_suite(tables: Sequence[Table]) -> Suite:
    def constraints(partition: CheckedPartition) -> Expected:
        """The rows keep the constraints that are declared beside their columns."""
        return [each for table in tables for each in (_profile if table.large else _rows)(partition, table)]

    constraints.__name__ = CHECK_NAMES.get(tables[0].asset, constraints.__name__)
    return Suite(tables[0], constraints)


def _rows(partition: CheckedPartition, table: Table) -> Expected:
    floors = (floor for each in table.constraints.values() for floor, _, _ in _floors(each))
    rows = partition.rows(table, list(dict.fromkeys([*table.constraints, *floors, *table.unique])))
    rounded = [pc.round(each, DECIMALS) if pa.types.is_floating(each.type) else each for each in rows.columns]
    names = [f"{table.name}.{name}" for name in rows.column_names]
    return [ExpectedRows(pa.table(rounded, names), list(_column_expectations(table)))]


def _column_expectations(table: Table) -> Iterator[Expectation]:
    for name, constraint in table.constraints.items():
        column, field = f"{table.name}.{name}", table.schema.field(name)
        if (constraint.low, constraint.high) != (None, None):
            bounds = {"column": column, "min_value": constraint.low, "max_value": constraint.high}
            statement = f"{column} should be {bounds_in_words(constraint.low, constraint.high)}"
            yield Expectation("expect_column_values_to_be_between", bounds, statement)
            if pa.types.is_floating(field.type) and not field.nullable:  # bounds pass a NaN by
                statement = f"{column} should be a number"
                yield Expectation("expect_column_values_to_not_be_null", {"column": column}, statement)
        if constraint.one_of:
            statement = f"{column} should be one of {', '.join(constraint.one_of)}"
            allowed = {"column": column, "value_set": constraint.one_of}
            yield Expectation("expect_column_values_to_be_in_set", allowed, statement)
        if constraint.not_empty:
            shortest = {"column": column, "min_value": 1}
            yield Expectation("expect_column_value_lengths_to_be_between", shortest, f"{column} should not be empty")
        for floor, or_equal, relation in _floors(constraint):
            pair = {"column_A": column, "column_B": f"{table.name}.{floor}", "or_equal": or_equal}
            pair["ignore_row_if"] = "either_value_is_missing"
            statement = f"{column} should be {relation} {floor}"
            yield Expectation("expect_column_pair_values_a_to_be_greater_than_b", pair, statement)
    if table.unique:
        key = [f"{table.name}.{name}" for name in table.unique]
        statement = f"{table.name} should have one row for each {', '.join(table.unique)}"
        if len(key) == 1:
            yield Expectation("expect_column_values_to_be_unique", {"column": key[0]}, statement)
        else:
            yield Expectation("expect_compound_columns_to_be_unique", {"column_list": key}, statement)


def _profile(partition: CheckedPartition, table: Table) -> Expected:
    """One pass of DuckDB over the partition."""
    figures = list(_profile_figures(table))
    values = partition.query(f"SELECT {', '.join(sql for _, sql, _, _ in figures)} FROM rows", rows=table)
    return [Measure(name, value, low, high) for (name, _, low, high), value in zip(figures, values, strict=True)]


def _profile_figures(table: Table) -> Iterator[tuple[str, str, float | None, float | None]]:
    """Each figure's name, its SQL and its bounds. To DuckDB a NaN is the greatest number."""
    for name, constraint in table.constraints.items():
        column, quoted = f"{table.name}.{name}", f'"{name}"'
        if constraint.low is not None:
            yield f"least {column}", f"round(min({quoted}), {DECIMALS})", constraint.low, None
        if constraint.high is not None:
            yield f"greatest {column}", f"round(max({quoted}), {DECIMALS})", None, constraint.high
        if constraint.one_of:
            allowed = ", ".join("'" + each.replace("'", "''") + "'" for each in constraint.one_of)
            yield f"unknown values of {column}", f"count(*) FILTER ({quoted} NOT IN ({allowed}))", 0, 0
        if constraint.not_empty:
            yield f"least length of {column}", f"min(strlen({quoted}))", 1, None
        for floor, or_equal, relation in _floors(constraint):
            broken = f'{quoted} {"<" if or_equal else "<="} "{floor}"'
            yield f"rows where {column} is not {relation} {floor}", f"count(*) FILTER ({broken})", 0, 0
    if table.unique:
        key = ", ".join(f'"{name}"' for name in table.unique)
        yield f"repeats of {', '.join(table.unique)} in {table.name}", f"count(*) - count(DISTINCT ({key}))", 0, 0


def _floors(constraint: Constraint) -> Iterator[tuple[str, bool, str]]:
    """The columns that this one must reach, whether an equal value will do, and that in words."""
    if constraint.not_below:
        yield constraint.not_below, True, "at least"
    if constraint.above:
        yield constraint.above, False, "above"
