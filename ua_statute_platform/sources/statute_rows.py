"""The shape in which statute texts are handed on, and the days that a dated text stands for."""

from datetime import date, timedelta

import pyarrow as pa

from ..codes.catalogue import CODES, CONSTITUTION, Edition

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
STALE_YEARS = 4


def is_stale(code: str, newest: date) -> bool:
    """Whether a code in force has gone too long unamended for this to be its newest text. The Constitution may."""
    in_force = code in CODES and code != CONSTITUTION and CODES[code].editions[-1].in_force(date.today())
    return in_force and date.today() - newest > STALE_YEARS * PRESUMED_LIFE


def last_day(edition: Edition | None) -> date:
    return edition.end - timedelta(days=1) if edition and edition.end else date.max


def validity(edition: Edition | None, day: date | None, until: date | None = None) -> tuple[date | None, date | None]:
    """The first and last day of a text, kept inside those of its edition."""
    if day is None:
        return None, None
    first = min(max(day, edition.start if edition else day), last_day(edition))
    last = until or min(first, date.max - PRESUMED_LIFE) + PRESUMED_LIFE
    return first, min(max(first, last), last_day(edition))
