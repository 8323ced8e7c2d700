"""Asking Great Expectations for a verdict, on a small table's rows or on a large one's profile."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import pyarrow as pa

if TYPE_CHECKING:
    from great_expectations.core.batch_definition import BatchDefinition

Validation = dict[str, Any]
"""A result of Great Expectations, as JSON."""


@dataclass(frozen=True)
class Expectation:
    type: str
    """Its name in Great Expectations, as in `expect_column_values_to_be_between`."""
    kwargs: Mapping[str, Any]
    statement: str
    """What should hold, as in `value should be 0 to 1`."""
    problem: str | None = None
    """What to say if it does not; by default the statement, with what was found."""


@dataclass(frozen=True)
class ExpectedRows:
    """Rows that fit in memory, and what is expected of them."""

    rows: pa.Table
    expectations: Sequence[Expectation]


@dataclass(frozen=True)
class Measure:
    """One figure of a profile and the bounds that it is expected to keep. None stands for nothing to measure."""

    name: str
    value: float | None
    low: float | None = None
    high: float | None = None
    problem: str | None = None
    """As in `Expectation`."""

    @property
    def is_inside(self) -> bool:
        low, high = -math.inf if self.low is None else self.low, math.inf if self.high is None else self.high
        return self.value is None or low <= self.value <= high

    @property
    def expectation(self) -> Expectation:
        kwargs = {"column": self.name, "min_value": self.low, "max_value": self.high}
        statement = f"{self.name} should be {bounds_in_words(self.low, self.high)}"
        return Expectation("expect_column_max_to_be_between", kwargs, statement, self.problem)


Expected = Sequence[Measure | ExpectedRows]
"""What a check's function returns."""


def none_of(name: str, count: int | None, problem: str | None = None) -> Measure:
    return Measure(name, count or 0, 0, 0, problem)


def bounds_in_words(low: float | None, high: float | None) -> str:
    least, most = (None if bound is None else figure(bound) for bound in (low, high))
    if least == most:
        return str(least)
    return f"at least {least}" if most is None else f"at most {most}" if least is None else f"{least} to {most}"


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 and math.isfinite(value) else f"{value:.3g}"


def validate(suite_name: str, expected: Expected) -> tuple[Validation, list[str]]:
    """Great Expectations' result over all the rows and the profile, and each unmet expectation in words."""
    if all(isinstance(each, Measure) for each in expected):
        return deepcopy(_validate_profile(suite_name, tuple(expected)))
    return _validate(suite_name, expected)


@lru_cache(maxsize=256)
def _validate_profile(suite_name: str, measures: Expected) -> tuple[Validation, list[str]]:
    """Most years have the very same profile, such as no file of another schema."""
    return _validate(suite_name, measures)


def _validate(suite_name: str, expected: Expected) -> tuple[Validation, list[str]]:
    from great_expectations import ExpectationSuite
    from great_expectations.expectations.registry import get_expectation_impl

    validations, problems = [], []
    for batch in _batches(expected):
        expectations = [
            get_expectation_impl(each.type)(**each.kwargs, description=each.statement) for each in batch.expectations
        ]
        frame = _whole_frames().get_batch({"dataframe": batch.rows.to_pandas()})
        result = frame.validate(ExpectationSuite(suite_name, expectations=expectations), result_format="BASIC")
        validation = json.loads(json.dumps(result.to_json_dict()))  # leaves no NumPy scalar, which Dagster refuses
        outcomes = {each["expectation_config"]["description"]: each for each in validation["results"]}
        for expectation in batch.expectations:
            outcome = outcomes[expectation.statement]
            _raise_internal_error(outcome["exception_info"])
            if not outcome["success"]:
                problems.append(expectation.problem or f"{expectation.statement}, but {_found(outcome['result'])}")
        validations.append(validation)
    return _merged(validations), list(dict.fromkeys(problems))


def _batches(expected: Expected) -> Iterator[ExpectedRows]:
    """The measures make one row. Every column expectation passes on no rows, so those count as nothing to judge."""
    measures = [each for each in expected if isinstance(each, Measure) and each.value is not None]
    tables = [each for each in expected if isinstance(each, ExpectedRows) and each.rows.num_rows]
    yield from tables
    if measures or not tables:
        profile = pa.table({each.name: [each.value] for each in measures})
        yield ExpectedRows(profile, [each.expectation for each in measures])


def _merged(validations: Sequence[Validation]) -> Validation:
    results = [each for validation in validations for each in validation["results"]]
    met = sum(each["success"] for each in results)
    statistics = {
        "evaluated_expectations": len(results),
        "successful_expectations": met,
        "unsuccessful_expectations": len(results) - met,
        "success_percent": 100 * met / len(results) if results else None,
    }
    return validations[0] | {"results": results, "success": met == len(results), "statistics": statistics}


def _found(result: Mapping[str, Any]) -> str:
    if "observed_value" in result:
        value = result["observed_value"]
        return f"is {'not a number' if value is None else figure(value)}"
    count, examples = result["unexpected_count"], result["partial_unexpected_list"]
    return f"{count:,} of {result['element_count']:,} rows break that, as with {examples[0]}"


@cache
def _whole_frames() -> "BatchDefinition[Any]":
    """A context in memory, with no analytics and no progress bars."""
    from great_expectations import get_context
    from great_expectations.data_context.types import base

    project = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        analytics_enabled=False,
        progress_bars=base.ProgressBarsConfig(globally=False),
    )
    source = get_context(project, mode="ephemeral").data_sources.add_pandas("store")
    return source.add_dataframe_asset("table").add_batch_definition_whole_dataframe("partition")


def _raise_internal_error(info: Mapping[str, Any] | None) -> None:
    """Great Expectations reports its own errors as failed expectations, either flat or by metric."""
    for report in [info, *info.values()] if info else []:
        if hasattr(report, "get") and report.get("raised_exception"):
            raise RuntimeError(report["exception_traceback"])
