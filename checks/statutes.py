"""The statute texts."""

from collections.abc import Sequence

from ua_statute_platform.intake.tables import STATUTE_ARTICLES
from ua_statute_platform.orchestration.suites import CheckedPartition, Measure, Suite, none_of


def one_wording_a_day(partition: CheckedPartition) -> Sequence[Measure]:
    """The days of an article's wordings run forward and do not overlap."""
    backward, overlapping = partition.query(
        """SELECT count_if(valid_to < valid_from), count_if(valid_from <= ended) FROM (
            SELECT *, lag(valid_to) OVER (PARTITION BY code, edition, article ORDER BY valid_from) AS ended FROM rows
        )""",
        rows=STATUTE_ARTICLES,
    )
    return [none_of("wordings that end before they start", backward), none_of("overlapping wordings", overlapping)]


SUITES = [Suite(STATUTE_ARTICLES, one_wording_a_day)]
