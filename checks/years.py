"""A year against the others. These only warn: a flagged year stays in every result, marked."""

from collections.abc import Mapping, Sequence

from ua_statute_platform.extraction.tables import CITATIONS
from ua_statute_platform.intake.manifest import MOST_DEAD, Manifest
from ua_statute_platform.intake.tables import RAW_DECISIONS
from ua_statute_platform.orchestration.expectations import Expectation, Expected, ExpectedRows, Measure
from ua_statute_platform.orchestration.suites import CheckedPartition, Suite
from ua_statute_platform.study.flag_words import flag_reasons, in_words
from ua_statute_platform.study.flags import YearMeasure
from ua_statute_platform.study.tables import YEAR_FLAGS
from ua_statute_platform.study.year_flags import steadiness, typicality


def year_is_typical(partition: CheckedPartition) -> Expected:
    """Volume, citations a decision and the lag from adjudication to receipt are in line with the neighbouring years."""
    return _of_year(typicality(partition.store), partition.year)


def extraction_is_steady(partition: CheckedPartition) -> Expected:
    """The shares of resolved mentions, unknown numbers and unreadable texts have not jumped since the years before."""
    return _of_year(steadiness(partition.store), partition.year)


def few_addresses_are_dead(partition: CheckedPartition) -> Expected:
    """Most addresses that `fetch texts` tried gave a decision. The dead ones may be of particular courts or months."""
    share = Manifest.load(partition.store.home).dead_shares.get(str(partition.year), 0)
    problem = f"{share:.0%} of the addresses tried in {partition.year} are dead, so its texts may be a biased sample."
    return [Measure("share of dead addresses", share, high=MOST_DEAD, problem=problem)]


def no_year_is_flagged(partition: CheckedPartition) -> Expected:
    """Every measure of every year lies within its bounds. A flagged year stays in every result, marked."""
    rows = partition.rows(YEAR_FLAGS)
    reasons = {reason: year for year, reason in flag_reasons(rows)}
    problem = " ".join([f"Flagged: {', '.join(map(str, dict.fromkeys(reasons.values())))}.", *reasons])
    expectations = [
        Expectation(
            "expect_column_pair_values_a_to_be_greater_than_b",
            {"column_A": greater, "column_B": less, "or_equal": True},
            f"{greater} should be at least {less}",
            problem,
        )
        for greater, less in (("value", "low"), ("high", "value"))
    ]
    return [ExpectedRows(rows, expectations)]


def _of_year(judged: Mapping[str, Sequence[YearMeasure]], year: int) -> list[Measure]:
    return [
        Measure(name, measure.value, measure.low, measure.high, in_words(name, measure))
        for name, measures in judged.items()
        for measure in measures
        if measure.year == year
    ]


SUITES = [
    Suite(RAW_DECISIONS, few_addresses_are_dead, blocking=False),
    Suite(CITATIONS, year_is_typical, blocking=False, compares_years=True),
    Suite(CITATIONS, extraction_is_steady, blocking=False, compares_years=True),
    Suite(YEAR_FLAGS, no_year_is_flagged, blocking=False),
]
