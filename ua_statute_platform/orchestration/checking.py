"""Running a stage's suites and telling Dagster what they found."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import dagster as dg

from ..store.outcomes import Outcome, save_outcome, saved_outcome
from .suites import Measure, Partition, Suite


def run_suites(suites: Iterable[Suite], partition: Partition) -> list[Outcome]:
    return [_run(suite, partition, suite.profile(partition)) for suite in suites]


def renew_verdicts(suite: Suite, told: Outcome, partition: Partition, context: dg.AssetExecutionContext) -> None:
    """One year's change can alter the verdict on another, whose own run is long over: this run reports those.

    Under the lock, whichever year comes last has the last word, and it has seen all the others.
    """
    store, stage = partition.store, suite.stage
    with store.home.lock("verdicts"):
        for key in filter(partial(store.receipt, stage.name), stage.keys(partition.settings)):
            year = replace(partition, key=key)
            measures = suite.profile(year)
            before = saved_outcome(store.home, stage.name, key, suite.name)
            if key == partition.key:
                before = told
            elif not before or (before.passed and not any(each.out_of_bounds for each in measures)):
                continue
            outcome = _run(suite, year, measures)
            if before.problems != outcome.problems:
                evaluation = _evaluation(outcome, context.instance)
                kind = dg.DagsterEventType.ASSET_CHECK_EVALUATION.value
                # Not as a runless event: Dagster's storage takes only one of those for each check and partition.
                event = dg.DagsterEvent(kind, context.job_name, event_specific_data=evaluation)
                context.instance.report_dagster_event(event, context.run.run_id)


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
