"""A year against the others. These only warn: a flagged year stays in every result, marked."""

from collections.abc import Mapping, Sequence

from ua_statute_platform.orchestration.suites import Measure, Partition, Suite
from ua_statute_platform.stages.citations import CITATIONS_STAGE
from ua_statute_platform.stages.flags import steadiness, typicality
from ua_statute_platform.study.flags import Verdict


def year_is_typical(partition: Partition) -> Sequence[Measure]:
    """Volume, citations a decision and the lag from adjudication to receipt are in line with the neighbouring years."""
    return _of_year(typicality(partition.store, partition.settings), partition.year)


def extraction_is_steady(partition: Partition) -> Sequence[Measure]:
    """The shares of resolved mentions, unknown numbers and unreadable texts have not jumped since the years before."""
    return _of_year(steadiness(partition.store, partition.settings), partition.year)


def _of_year(judged: Mapping[str, Sequence[Verdict]], year: int) -> list[Measure]:
    return [
        Measure(measure, verdict.value, verdict.low, verdict.high)
        for measure, verdicts in judged.items()
        for verdict in verdicts
        if verdict.year == year
    ]


SUITES = [
    Suite(CITATIONS_STAGE, profile, blocking=False, compares_years=True)
    for profile in (year_is_typical, extraction_is_steady)
]
