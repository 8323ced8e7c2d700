"""A year's decisions and their citations."""

from collections.abc import Sequence

from ua_statute_platform.extraction.tables import CITATIONS
from ua_statute_platform.intake.tables import RAW_DECISIONS
from ua_statute_platform.orchestration.suites import CheckedPartition, Measure, Suite, none_of


def unique_ids(partition: CheckedPartition) -> Sequence[Measure]:
    """No decision stands twice."""
    (repeats,) = partition.query("SELECT count(*) - count(DISTINCT doc_id) FROM rows", rows=RAW_DECISIONS)
    return [none_of("repeated ids", repeats)]


def dates_inside_year(partition: CheckedPartition) -> Sequence[Measure]:
    """Every decision was adjudicated in the partition's year."""
    years = "SELECT min(year(adjudication_date)), max(year(adjudication_date)) FROM rows"
    earliest, latest = partition.query(years, rows=RAW_DECISIONS)
    year = partition.year
    return [Measure("earliest year", earliest, year, year), Measure("latest year", latest, year, year)]


def well_formed(partition: CheckedPartition) -> Sequence[Measure]:
    """Every mention names a code and an article, and its span runs forward."""
    nameless, backward = partition.query(
        """SELECT count_if(code = '' OR article = ''), count_if(start < 0 OR "end" <= start) FROM rows""",
        rows=CITATIONS,
    )
    return [none_of("mentions without a code or number", nameless), none_of("empty or backward spans", backward)]


SUITES = [
    Suite(RAW_DECISIONS, unique_ids),
    Suite(RAW_DECISIONS, dates_inside_year),
    Suite(CITATIONS, well_formed),
]
