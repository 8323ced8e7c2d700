"""Running a stage's suites and telling Dagster what they found."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import dagster as dg

from ..store.outcomes import Outcome, save_outcome, saved_outcome
from .suites import Measure, Partition, Suite


def run_suites(suites: Iterable[Suite], partition: Partition) -> list[Outcome]:
    return [_run(suite, partition, suite.profile(partition)) for suite in suites]


def renew_other_years(suites: Iterable[Suite], partition: Partition, instance: dg.DagsterInstance) -> None:
    """One year's change can alter the verdict on another, whose run is long over: report those outside any run."""
    store = partition.store
    for suite in suites:
        for key in suite.stage.keys(partition.settings):
            if key == partition.key or not store.receipt(suite.stage.name, key):
                continue
            other = replace(partition, key=key)
            measures = suite.profile(other)
            before = saved_outcome(store.home, suite.stage.name, key, suite.name)
            if before and before.passed and not any(measure.out_of_bounds for measure in measures):
                continue
            outcome = _run(suite, other, measures)
            if not before or before.problems != outcome.problems:
                instance.report_runless_asset_event(_evaluation(outcome, instance))


def check_result(outcome: Outcome) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(**_reported(outcome))


def _run(suite: Suite, partition: Partition, measures: Sequence[Measure]) -> Outcome:
    outcome = suite.validate(partition.key, measures)
    save_outcome(partition.store.home, outcome)
    return outcome


def _reported(outcome: Outcome) -> dict[str, Any]:
    results = outcome.validation["results"]
    return {
        "asset_key": dg.AssetKey(outcome.asset),
        "check_name": outcome.check,
        "passed": outcome.passed,
        "severity": dg.AssetCheckSeverity.ERROR if outcome.blocking else dg.AssetCheckSeverity.WARN,
        "description": "; ".join(outcome.problems) or (f"{len(results)} met" if results else "Nothing to judge yet"),
        "metadata": {
            each["expectation_config"]["kwargs"]["column"]: each["result"]["observed_value"] for each in results
        },
    }


def _evaluation(outcome: Outcome, instance: dg.DagsterInstance) -> dg.AssetCheckEvaluation:
    from dagster._core.definitions.asset_checks import asset_check_evaluation as evaluations

    # Dagster shows a verdict only while it points at the partition's latest materialisation.
    of_partition = dg.AssetRecordsFilter(dg.AssetKey(outcome.asset), asset_partitions=[str(outcome.key)])
    targets = [
        evaluations.AssetCheckEvaluationTargetMaterializationData(
            storage_id=record.storage_id, run_id=record.run_id, timestamp=record.timestamp
        )
        for record in instance.fetch_materializations(of_partition, limit=1).records
    ]
    return dg.AssetCheckEvaluation(
        **_reported(outcome), partition=str(outcome.key), target_materialization_data=next(iter(targets), None)
    )
