"""The gold of Housing Statute QA against its statutes. Gold that cannot be found counts as not retrieved."""

from dataclasses import replace

from ua_statute_platform.orchestration.expectations import Expected, none_of
from ua_statute_platform.orchestration.suites import CheckedPartition, Suite
from ua_statute_platform.qa.tables import HOUSING_METRICS, HOUSING_QUESTIONS, HOUSING_STATUTES


def gold_exists(partition: CheckedPartition) -> Expected:
    """Every gold id names a passage."""
    return [none_of("gold ids that name no passage", _gold(partition, "statutes.state IS NULL"))]


def gold_is_in_state(partition: CheckedPartition) -> Expected:
    """Every gold passage lies in its question's state."""
    return [none_of("gold passages of another state", _gold(partition, "statutes.state != gold.state"))]


def _gold(partition: CheckedPartition, condition: str) -> int:
    (count,) = replace(partition, files=partition.store.files).query(
        f"""SELECT count(*) FROM (SELECT state, unnest(gold) AS statute_idx FROM questions) AS gold
        LEFT JOIN statutes USING (statute_idx) WHERE {condition}""",
        questions=HOUSING_QUESTIONS,
        statutes=HOUSING_STATUTES,
    )
    return int(count)


SUITES = [Suite(HOUSING_METRICS, expect, blocking=False) for expect in (gold_exists, gold_is_in_state)]
