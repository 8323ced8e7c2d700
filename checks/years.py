"""A year against the others. These only warn: a flagged year stays in every result, marked."""

from collections.abc import Mapping, Sequence

from ua_statute_platform.extraction.tables import CITATIONS
from ua_statute_platform.orchestration.suites import CheckedPartition, Measure, Suite
from ua_statute_platform.study.flags import YearMeasure
from ua_statute_platform.study.year_flags import steadiness, typicality


def year_is_typical(partition: CheckedPartition) -> Sequence[Measure]:
    """Volume, citations a decision and the lag from adjudication to receipt are in line with the neighbouring years."""
    return _of_year(typicality(partition.store), partition.year)


def extraction_is_steady(partition: CheckedPartition) -> Sequence[Measure]:
    """The shares of resolved mentions, unknown numbers and unreadable texts have not jumped since the years before."""
    return _of_year(steadiness(partition.store), partition.year)


def _of_year(judged: Mapping[str, Sequence[YearMeasure]], year: int) -> list[Measure]:
    return [
        Measure(measure, verdict.value, verdict.low, verdict.high)
        for measure, verdicts in judged.items()
        for verdict in verdicts
        if verdict.year == year
    ]


SUITES = [
    Suite(CITATIONS, profile, blocking=False, compares_years=True)
    for profile in (year_is_typical, extraction_is_steady)
]
