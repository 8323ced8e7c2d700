"""The statute texts."""

from ua_statute_platform.intake.tables import STATUTE_ARTICLES
from ua_statute_platform.orchestration.expectations import Expected, none_of
from ua_statute_platform.orchestration.suites import CheckedPartition, Suite


def one_wording_a_day(partition: CheckedPartition) -> Expected:
    """The days of an article's wordings do not overlap."""
    (overlapping,) = partition.query(
        """SELECT count_if(valid_from <= ended) FROM (
            SELECT *, lag(valid_to) OVER (PARTITION BY code, edition, article ORDER BY valid_from) AS ended FROM rows
        )""",
        rows=STATUTE_ARTICLES,
    )
    return [none_of("overlapping wordings", overlapping)]


SUITES = [Suite(STATUTE_ARTICLES, one_wording_a_day)]
