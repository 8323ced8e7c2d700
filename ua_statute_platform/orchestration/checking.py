"""Running an asset's suites and telling Dagster what they found."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import dagster as dg

from ..store.check_results import CheckResult, save_result, saved_result
from .suites import CheckedPartition, Measure, Suite


def run_suites(suites: Iterable[Suite], partition: CheckedPartition) -> list[CheckResult]:
    return [_run(suite, partition, suite.profile(partition)) for suite in suites]


def renew_results(
    suite: Suite, told: CheckResult, partition: CheckedPartition, context: dg.AssetExecutionContext
) -> None:
    """One year's change can alter the verdict on another, whose own run is long over: this run reports those.

    Under the lock, whichever year comes last has the last word, and it has seen all the others.
    """
    store, asset = partition.store, suite.table.asset
    with store.home.lock("verdicts"):
        for key in filter(partial(store.receipt, asset), store.keys(suite.table)):
            year = replace(partition, key=key)
            measures = suite.profile(year)
            before = saved_result(store.home, asset, key, suite.name)
            if key == partition.key:
                before = told
            elif not before or (before.passed and not any(each.out_of_bounds for each in measures)):
                continue
            result = _run(suite, year, measures)
            if before.problems != result.problems:
                evaluation = _evaluation(result, context.instance)
                kind = dg.DagsterEventType.ASSET_CHECK_EVALUATION.value
                # Not as a runless event: Dagster's storage takes only one of those for each check and partition.
                event = dg.DagsterEvent(kind, context.job_name, event_specific_data=evaluation)
                context.instance.report_dagster_event(event, context.run.run_id)


def dagster_result(result: CheckResult) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(**_reported(result))


def _run(suite: Suite, partition: CheckedPartition, measures: Sequence[Measure]) -> CheckResult:
    result = suite.validate(partition.key, measures)
    save_result(partition.store.home, result)
    return result


def _reported(result: CheckResult) -> dict[str, Any]:
    expectations = result.validation["results"]
    return {
        "asset_key": dg.AssetKey(result.asset),
        "check_name": result.check,
        "passed": result.passed,
        "severity": dg.AssetCheckSeverity.ERROR if result.blocking else dg.AssetCheckSeverity.WARN,
        "description": "; ".join(result.problems)
        or (f"{len(expectations)} met" if expectations else "Nothing to judge yet"),
        "metadata": {
            each["expectation_config"]["kwargs"]["column"]: each["result"]["observed_value"] for each in expectations
        },
    }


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
        **_reported(result), partition=str(result.key), target_materialization_data=next(targets, None)
    )
