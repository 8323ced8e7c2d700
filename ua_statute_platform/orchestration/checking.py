"""Running an asset's suites and telling Dagster what they found."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import dagster as dg

from ..store.check_results import CheckResult, save_result, saved_result
from .expectations import Expected, Measure
from .suites import CheckedPartition, Suite


def run_suites(suites: Iterable[Suite], partition: CheckedPartition) -> list[CheckResult]:
    return [_run(suite, partition) for suite in suites]


def renew_results(
    suite: Suite, told: CheckResult, partition: CheckedPartition, context: dg.AssetExecutionContext
) -> None:
    """One year's change can alter the verdict on another, whose own run is long over: this run reports those.

    A warning, and its lifting, are also observations of the year, which Dagster shows on the partition's own page.
    Under the lock, whichever year comes last has the last word, and it has seen all the others.
    """
    store, asset = partition.store, suite.table.asset
    with store.home.lock("verdicts"):
        for key in filter(partial(store.receipt, asset), store.keys(suite.table)):
            year, is_own = replace(partition, key=key), key == partition.key
            expected = suite.expect(year)
            before = told if is_own else saved_result(store.home, asset, key, suite.name)
            if not before or (not is_own and _would_pass_again(before, expected)):
                continue
            result = _run(suite, year, expected)
            if reported(before)["description"] != reported(result)["description"]:
                evaluation = _evaluation(result, context.instance)
                kind = dg.DagsterEventType.ASSET_CHECK_EVALUATION.value
                # Not as a runless event: Dagster's storage takes only one of those for each check and partition.
                event = dg.DagsterEvent(kind, context.job_name, event_specific_data=evaluation)
                context.instance.report_dagster_event(event, context.run.run_id)
            if before.problems != result.problems or (is_own and not result.passed):
                verdict = "No warning." if result.passed else f"Warning: {result.reason}"
                observation = dg.AssetObservation(asset, partition=str(key), metadata={suite.name: verdict})
                context.instance.report_runless_asset_event(observation)


def dagster_result(result: CheckResult) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(**reported(result))


def reported(result: CheckResult) -> dict[str, Any]:
    """The fields that Dagster's results and evaluations of a check share."""
    outcomes = result.validation["results"]
    measured = (each for each in outcomes if "observed_value" in each["result"])
    return {
        "asset_key": dg.AssetKey(result.asset),
        "check_name": result.check,
        "passed": result.passed,
        "severity": dg.AssetCheckSeverity.ERROR if result.blocking else dg.AssetCheckSeverity.WARN,
        "description": result.reason or (f"{len(outcomes)} met" if outcomes else "Nothing to judge yet"),
        "metadata": {
            each["expectation_config"]["kwargs"]["column"]: each["result"]["observed_value"] for each in measured
        },
    }


def _run(suite: Suite, partition: CheckedPartition, expected: Expected | None = None) -> CheckResult:
    result = suite.validate(partition, expected)
    save_result(partition.store.home, result)
    return result


def _would_pass_again(before: CheckResult, expected: Expected) -> bool:
    """Spares a year another validation: one for every year in each year's step would be slow."""
    inside = (isinstance(each, Measure) and each.is_inside for each in expected)
    return before.passed and len(before.validation["results"]) == len(expected) and all(inside)


def _evaluation(result: CheckResult, instance: dg.DagsterInstance) -> dg.AssetCheckEvaluation:
    # Dagster shows a result only while it points at the partition's latest materialisation, as that run's own do.
    of_partition = dg.AssetRecordsFilter(dg.AssetKey(result.asset), asset_partitions=[str(result.key)])
    earlier = (
        entry.get_dagster_event().asset_check_evaluation_data
        for record in instance.fetch_materializations(of_partition, limit=1).records
        for entry in instance.all_logs(record.run_id, of_type=dg.DagsterEventType.ASSET_CHECK_EVALUATION)
    )
    targets = (each.target_materialization_data for each in earlier if each.asset_key == of_partition.asset_key)
    return dg.AssetCheckEvaluation(
        **reported(result), partition=str(result.key), target_materialization_data=next(targets, None)
    )
