"""The shape in which statute texts are handed on, and the days that a dated text stands for."""

from datetime import date, timedelta

import pyarrow as pa

from ..codes.catalogue import Edition

STATUTE_ROWS = pa.schema(
    {
        "code": pa.string(),
        "edition": pa.string(),
        "valid_from": pa.date32(),
        "valid_to": pa.date32(),
        "article": pa.string(),
        "title": pa.string(),
        "text": pa.string(),
    }
)
PRESUMED_LIFE = timedelta(days=365)
"""How long a text counts as in force when its source does not say when it was next amended."""


def last_day(edition: Edition | None) -> date:
    return edition.end - timedelta(days=1) if edition and edition.end else date.max


def validity(edition: Edition | None, day: date | None, until: date | None = None) -> tuple[date | None, date | None]:
    """The first and last day of a text, kept inside those of its edition."""
    if day is None:
        return None, None
    first = min(max(day, edition.start if edition else day), last_day(edition))
    last = until or min(first, date.max - PRESUMED_LIFE) + PRESUMED_LIFE
    return first, min(max(first, last), last_day(edition))
