"""A year's decisions and their citations."""

from collections.abc import Sequence

from ua_statute_platform.orchestration.suites import Measure, Partition, Suite, none_of
from ua_statute_platform.stages.citations import CITATIONS_STAGE
from ua_statute_platform.stages.decisions import RAW_DECISIONS_STAGE
from ua_statute_platform.store.tables.citations import CITATIONS
from ua_statute_platform.store.tables.decisions import RAW_DECISIONS


def unique_ids(partition: Partition) -> Sequence[Measure]:
    """No decision stands twice."""
    (repeats,) = partition.query("SELECT count(*) - count(DISTINCT doc_id) FROM rows", rows=RAW_DECISIONS)
    return [none_of("repeated ids", repeats)]


def dates_inside_year(partition: Partition) -> Sequence[Measure]:
    """Every decision was adjudicated in the partition's year."""
    years = "SELECT min(year(adjudication_date)), max(year(adjudication_date)) FROM rows"
    earliest, latest = partition.query(years, rows=RAW_DECISIONS)
    year = partition.year
    return [Measure("earliest year", earliest, year, year), Measure("latest year", latest, year, year)]


def well_formed(partition: Partition) -> Sequence[Measure]:
    """Every mention names a code and an article, and its span runs forward."""
    nameless, backward = partition.query(
        """SELECT count_if(code = '' OR article = ''), count_if(start < 0 OR "end" <= start) FROM rows""",
        rows=CITATIONS,
    )
    return [none_of("mentions without a code or number", nameless), none_of("empty or backward spans", backward)]


SUITES = [
    Suite(RAW_DECISIONS_STAGE, unique_ids),
    Suite(RAW_DECISIONS_STAGE, dates_inside_year),
    Suite(CITATIONS_STAGE, well_formed),
]
