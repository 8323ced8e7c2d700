"""The dates in a text that pick an edition: «1960 року», «в редакції, чинній до 15.12.2017», the decision's own."""

import re
from datetime import date, timedelta

from ..codes.catalogue import Code, Edition
from ..codes.spelling import compile_folded

_MONTHS = [
    *("січ|янв", "лют|фев", "бер|мар", "кві|апр", "тра|мая", "чер|июн"),
    *("лип|июл", "сер|авг", "вер|сен", "жов|окт", "лис|ноя", "гру|дек"),
]
_MONTH = compile_folded("|".join(f"({month})" for month in _MONTHS))
_DATE = '(?:"?(?P<day>00?)[ ./"-]++(?P<month>00?|[а-я]{3,9})[ ./-]*+)?(?P<year>0000|(?<=\\.)00)(?!0)'
# Only such words may stand before the date, or it could be the date of anything else in the sentence.
_CLAUSE_WORD = (
    "(?P<before>до)|(?P<after>після|после|з|із|с)|(?P<on>на)|(?P<wording>ред[а-я]*+)|[ву]|від|от|що|як[а-я]{1,2}|тут|і"
    "|(?:чинн|ді[юяї]|действ|бул|закон|україн|набра|внесен|змін|кодекс|цього|станом|момент|час)[а-я]*+"
    "|далі[^()]{0,40}?(?=[,)]| [ву] )|№ *+0++(?: *+- *+[а-я0]++)?"
)
_CLAUSE = compile_folded(f"[ ,(-]*+(?:(?:{_CLAUSE_WORD})(?![а-я])[ ,.()-]*+){{0,16}}{_DATE}")
_HEADER = 1000
_WHOLE_DATE = compile_folded(f'(?<![0/.-])(?<!від )(?<!від)(?=.?00?[ ."]){_DATE}(?![/-])')


def date_in_header(text: str, folded: bytes) -> date | None:
    """The first whole date near the top, which is the decision's own unless «від» ties it to something else."""
    days = (_date(found, text) for found in _WHOLE_DATE.finditer(folded, 0, _HEADER) if found["day"])
    return next(filter(None, days), None)


def named_edition(code: Code, text: str, folded: bytes, position: int) -> Edition | None:
    """None where the words name no edition, as in «в редакції, чинній на час події»."""
    clause = _CLAUSE.match(folded, position)
    day = clause and _date(clause, text)
    if not clause or not day:
        return None
    if clause["before"]:
        return code.edition_on((day if clause["day"] else day.replace(month=1, day=1)) - timedelta(1))
    if clause["wording"] and (clause["after"] or clause["on"]):
        return code.edition_on(day + timedelta(bool(clause["after"])))
    if clause["wording"]:
        return next((edition for edition in reversed(code.editions) if edition.adopted <= day), code.editions[0])
    for edition in code.editions:
        birthdays = edition.adopted, edition.start
        if day in birthdays if clause["day"] else day.year in {birthday.year for birthday in birthdays}:
            return edition
    return None


def _date(clause: re.Match[bytes], text: str) -> date | None:
    """A year alone stands for its last day."""
    day, month, year = (text[slice(*clause.span(name))] for name in ("day", "month", "year"))
    named = _MONTH.match(clause["month"] or b"")
    full_year = int(year) if len(year) == 4 else int(year) + (1900 if int(year) > 50 else 2000)
    try:
        found = date(full_year, (named and named.lastindex) or int(month or 12), int(day or 31))
    except ValueError:
        return None
    return found if 1900 < found.year < 2200 else None
