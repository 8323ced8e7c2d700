"""Great Expectations suites. It cannot query DuckDB, so a suite validates a one-row profile that DuckDB computes."""

import inspect
import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from ..reporting.data_docs import quiet_context
from ..store.check_results import CheckResult
from ..store.configuration import Settings
from ..store.engine import scan
from ..store.schema import Key, Table
from ..store.store import Store

if TYPE_CHECKING:
    from great_expectations.core.batch_definition import BatchDefinition


@dataclass(frozen=True)
class Measure:
    """One figure of a profile and the bounds that it is expected to keep. None stands for nothing to measure."""

    name: str
    value: float | None
    low: float | None = None
    high: float | None = None

    @property
    def out_of_bounds(self) -> bool:
        low, high = -math.inf if self.low is None else self.low, math.inf if self.high is None else self.high
        return self.value is not None and not low <= self.value <= high

    def __str__(self) -> str:
        low, high = (None if bound is None else _figure(bound) for bound in (self.low, self.high))
        bounds = f"at least {low}" if high is None else f"at most {high}" if low is None else f"{low} to {high}"
        return f"{self.name} should be {low if low == high else bounds}"


def none_of(name: str, count: int | None) -> Measure:
    return Measure(name, count or 0, 0, 0)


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
    profile: Callable[[CheckedPartition], Sequence[Measure]]
    """Its name and docstring are the check's."""
    blocking: bool = True
    """A blocking suite sees the draft, and its failure keeps that draft from being published. The others warn."""
    compares_years: bool = False
    """It reads all years' summaries, so its verdicts are renewed when any year changes."""

    @property
    def name(self) -> str:
        return self.profile.__name__

    @property
    def description(self) -> str | None:
        return inspect.getdoc(self.profile)

    def validate(self, key: Key, measures: Sequence[Measure]) -> CheckResult:
        import pandas as pd
        from great_expectations import ExpectationSuite
        from great_expectations.expectations.core.expect_column_max_to_be_between import ExpectColumnMaxToBeBetween

        measured = {measure.name: measure for measure in measures if measure.value is not None}
        expectations = [
            ExpectColumnMaxToBeBetween(column=name, min_value=each.low, max_value=each.high, description=str(each))
            for name, each in measured.items()
        ]
        profile = pd.DataFrame([{name: measure.value for name, measure in measured.items()}])
        batch = _profiles().get_batch({"dataframe": profile})
        result = batch.validate(ExpectationSuite(f"{self.table.asset}.{self.name}", expectations=expectations))
        failed = set()
        for each in result.results:
            _raise_internal_error(each.exception_info)
            if not each.success and each.expectation_config:
                failed.add(each.expectation_config.kwargs["column"])
        problems = [f"{each}, but is {_figure(each.value or 0)}" for name, each in measured.items() if name in failed]
        validation = json.loads(json.dumps(result.to_json_dict()))  # leaves no NumPy scalar, which Dagster refuses
        return CheckResult(self.table.asset, key, self.name, self.blocking, problems, validation)


@cache
def _profiles() -> "BatchDefinition[Any]":
    source = quiet_context().data_sources.add_pandas("duckdb")
    return source.add_dataframe_asset("profile").add_batch_definition_whole_dataframe("partition")


def _raise_internal_error(info: Mapping[str, Any] | None) -> None:
    """Great Expectations reports its own errors as failed expectations, either flat or by metric."""
    for report in [info, *info.values()] if info else []:
        if hasattr(report, "get") and report.get("raised_exception"):
            raise RuntimeError(report["exception_traceback"])


def _figure(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
