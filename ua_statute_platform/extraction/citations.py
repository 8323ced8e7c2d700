"""The citations of one text."""

import datetime
from typing import NamedTuple

from ..codes.catalogue import CODES, Edition
from ..errors import InputError
from .context import resolve_from_context
from .mentions import Mention, Reading
from .numbers import read_articles
from .scope import goes_by_date, resolve_in_scope

_STILL_CITED = datetime.timedelta(12 * 365)
"""Longer after a reform, a number that only the old edition has is likelier a slip."""


class Citation(NamedTuple):
    """One article that a text cites, and where."""

    code: str
    edition: str
    article: str
    start: int
    """`text[start:end]` runs from the marker («ст.») to the end of the act's name. A list's articles share it."""
    end: int
    implied: bool
    """The code is known only from context, as in «цього Кодексу»."""


def read(text: str, day: datetime.date | None) -> Reading:
    """Find a text's mentions and settle their acts."""
    reading = Reading(text, day)
    if reading.mentions:
        resolve_in_scope(reading)
        resolve_from_context(reading)
    return reading


def cited_articles(reading: Reading, mention: Mention, edition: Edition) -> tuple[Edition, list[str]]:
    """A mention's articles, and their edition: the one before, if only that has one of them."""
    articles = read_articles(reading.text, reading.folded, mention.numbers_start, mention.numbers_end, edition)
    if edition.known.issuperset(articles) or reading.day - edition.start > _STILL_CITED:
        return edition, articles
    if (former := CODES[edition.code].edition_before(edition)) and goes_by_date(reading, mention):
        theirs = read_articles(reading.text, reading.folded, mention.numbers_start, mention.numbers_end, former)
        if former.known.issuperset(theirs):
            return former, theirs
    return edition, articles


def extract_citations(text: str, date: datetime.date | str | None = None) -> list[Citation]:
    """Find every mention of an article of a code or of the Constitution.

    Args:
        text: A decision, or any part of one.
        date: The decision's day, a `date` or `YYYY-MM-DD`, which picks each code's edition unless the text names one.
            Without it the date in the text's header does, and failing that a code means its latest edition.

    Returns:
        A citation for each article of each mention, in the text's order.

    >>> [(each.code, each.edition, each.article) for each in extract_citations("ст. 88 ЦПК України", "2016-05-04")]
    [('ЦПК', '2004', '88')]
    """
    reading = read(text, _day(date))
    citations = []
    for mention in reading.mentions:
        if isinstance(mention.act, Edition):
            edition, articles = cited_articles(reading, mention, mention.act)
            for article in articles:
                # A named tuple's own constructor takes three times as long.
                cells = edition.code, edition.name, article, mention.start, mention.end, mention.implied
                citations.append(tuple.__new__(Citation, cells))
    return citations


def _day(date: datetime.date | str | None) -> datetime.date | None:
    try:
        return None if date is None else datetime.date.fromisoformat(str(date)[:10])
    except ValueError:
        raise InputError(f"{date!r} is not a date; write it as YYYY-MM-DD") from None
