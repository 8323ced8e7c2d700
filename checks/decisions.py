"""A year's decisions."""

from ua_statute_platform.intake.tables import RAW_DECISIONS
from ua_statute_platform.orchestration.expectations import Expected, Measure
from ua_statute_platform.orchestration.suites import CheckedPartition, Suite


def dates_inside_year(partition: CheckedPartition) -> Expected:
    """Every decision was adjudicated in the partition's year."""
    years = "SELECT min(year(adjudication_date)), max(year(adjudication_date)) FROM rows"
    earliest, latest = partition.query(years, rows=RAW_DECISIONS)
    year = partition.year
    return [Measure("earliest year", earliest, year, year), Measure("latest year", latest, year, year)]


SUITES = [Suite(RAW_DECISIONS, dates_inside_year)]
