"""The statute texts."""

from ua_statute_platform.intake.manifest import Manifest
from ua_statute_platform.intake.tables import STATUTE_ARTICLES
from ua_statute_platform.orchestration.expectations import Expected, none_of
from ua_statute_platform.orchestration.suites import CheckedPartition, Suite
from ua_statute_platform.sources.statute_rows import STALE_YEARS, is_stale


def one_wording_a_day(partition: CheckedPartition) -> Expected:
    """The days of an article's wordings do not overlap."""
    (overlapping,) = partition.query(
        """SELECT count_if(valid_from <= ended) FROM (
            SELECT *, lag(valid_to) OVER (PARTITION BY code, edition, article ORDER BY valid_from) AS ended FROM rows
        )""",
        rows=STATUTE_ARTICLES,
    )
    return [none_of("overlapping wordings", overlapping)]


def texts_are_recent(partition: CheckedPartition) -> Expected:
    """No code in force has only texts that are years old, which would then serve for all the later years."""
    (newest,) = partition.query(
        "SELECT list((code, day)) FROM (SELECT code, max(valid_from) AS day FROM rows GROUP BY code ORDER BY code)",
        rows=STATUTE_ARTICLES,
    )
    is_real = not Manifest.load(partition.store.home).synthetic
    stale = [f"{code} ({day})" for code, day in newest or () if day and is_real and is_stale(code, day)]
    problem = f"The newest wording is over {STALE_YEARS} years old in {', '.join(stale)}: fetch or ingest a later text."
    return [none_of("codes with only old texts", len(stale), problem)]


SUITES = [Suite(STATUTE_ARTICLES, one_wording_a_day), Suite(STATUTE_ARTICLES, texts_are_recent, blocking=False)]
