"""An article's number as tables spell it: «статті 625», «ч. 2 ст. 625», 173², or 1732 for 173-2."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ..codes.catalogue import Edition
from ..codes.spelling import fold
from ..extraction.numbers import read_articles
from .act_articles import NUMBER
from .superscripts import hyphenated
from .values import word

_MARKER = r"(?<![^\W\d])(?:[сc]т(?:ат[тьеі]\w{0,3}?)?|art(?:icle)?)\.?\s*(?:№\s*)?(?=\d)"
_AFTER_MARKER = re.compile(rf".*?{_MARKER}(.*)", re.IGNORECASE)
_NUMBER = re.compile(rf"({NUMBER})\.?")
_AS_WE_WRITE = re.compile(r"[0-9]{1,8}(?:-[0-9]{1,3}){0,2}")
_GROUPED = re.compile(r"(\d)[ ,.'](\d{3})")
_EXPONENT = re.compile(r"\d(?:[.,]\d+)?E\+0\d", re.IGNORECASE)
_SPREADSHEET_ERROR = re.compile(r"#[^\W\d].*[!?]|-?inf(?:inity)?", re.IGNORECASE)
_SEVERAL = re.compile(r"(?:ст\w*\.? ?)*\d[\d-]*(?: ?(?:[,;]|і|й|та) ?(?:ст\w*\.? ?)?\d[\d-]*)+", re.IGNORECASE)
_MONTH = (
    r"(?:(?:січ|лют|бер|кві|тра|чер|лип|сер|вер|жов|лис|гру"
    r"|янв|фев|мар|апр|ма[йя]|июн|июл|авг|сен|окт|ноя|дек)[а-яі]{0,6}"
    r"|jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)\.?"
)
"""No Latin ending may follow: Italy has articles 14-septies and 2-decies."""
_DATE = re.compile(
    rf"""
      \d\d?[-./\ ]{_MONTH}(?:[-./\ ]\d{{2,4}})?                # 12.січ, from 12-1
    | {_MONTH}[-./\ ]\d{{2,4}}                                 # Feb-73, from 73-2
    | (?:\d\d?[./]\d\d?[./](?:19|20)\d\d|(?:19|20)\d\d-\d\d-\d\d)(?:[\ T][\d:.]+)?   # 01.01.1940, from 40-1
    """,
    re.IGNORECASE | re.VERBOSE,
)


@lru_cache(maxsize=1 << 16, typed=True)
def written_article(value: object) -> str:
    """The cell as plain text. Raises ValueError where a spreadsheet has lost the number."""
    text = word(value)
    if _SPREADSHEET_ERROR.fullmatch(text):
        raise ValueError("is a spreadsheet's error, not a number")
    if _DATE.fullmatch(text):
        raise ValueError(
            "is a date: a spreadsheet made dates of article numbers such as 12-1; format the column as text"
        )
    return text


def lists_several(written: str) -> bool:
    """Whether a cell is a list of articles, such as «526, 625»."""
    return bool(_SEVERAL.fullmatch(written)) and not _GROUPED.fullmatch(written)


def needing_a_reading(written: Iterable[str], editions: Iterable[Edition]) -> list[bool]:
    """Which spellings `article_number` might change under one of these editions. In most tables few or none."""
    flattened = {number for edition in editions for number in edition.flattened.keys() - edition.known}
    return [each in flattened or not _AS_WE_WRITE.fullmatch(each) for each in written]


@lru_cache(maxsize=1 << 16)
def article_number(written: str, edition: Edition | None = None) -> str:
    """The number as the code has it, such as 173-2. What names no single article stays as written.

    Parts are dropped and a lost superscript is restored only for an edition of a Ukrainian code.

    >>> from ua_statute_platform.codes.catalogue import CODES
    >>> [article_number(each, CODES["КУпАП"].editions[0]) for each in ("ч. 1 ст. 130", "1732", "173²")]
    ['130', '173-2', '173-2']
    """
    written = word(written)
    marked = _AFTER_MARKER.fullmatch(written) if edition else re.fullmatch(f"{_MARKER}(.*)", written, re.IGNORECASE)
    rest = word(marked[1]) if marked else written
    if plain := _NUMBER.fullmatch(rest):
        number = hyphenated(plain[1])
        return edition.flattened.get(number, number) if edition and number not in edition.known else number
    if not edition:
        return written
    if _EXPONENT.fullmatch(rest) and (value := float(rest.replace(",", "."))).is_integer():
        return article_number(str(value), edition)
    if (grouped := _GROUPED.fullmatch(rest)) and grouped[1] + grouped[2] in edition.known:
        return grouped[1] + grouped[2]
    found = read_articles(rest, fold(rest), 0, len(rest), edition) if re.match(r"\d|[чп]\.", rest, re.I) else []
    return found[0] if len(found) == 1 else written
