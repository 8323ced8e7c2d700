"""The citations of one text."""

import datetime
from typing import NamedTuple

from ..codes.catalogue import Edition
from ..errors import InputError
from .context import resolve_from_context
from .mentions import Reading
from .numbers import read_articles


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
    resolve_from_context(reading)
    return reading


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
    folded = reading.folded
    return [
        Citation(act.code, act.name, article, mention.start, mention.end, mention.implied)
        for mention in reading.mentions
        if isinstance(act := mention.act, Edition)
        for article in read_articles(text, folded, mention.numbers_start, mention.numbers_end, act)
    ]


def _day(date: datetime.date | str | None) -> datetime.date | None:
    try:
        return None if date is None else datetime.date.fromisoformat(str(date)[:10])
    except ValueError:
        raise InputError(f"{date!r} is not a date; write it as YYYY-MM-DD") from None
