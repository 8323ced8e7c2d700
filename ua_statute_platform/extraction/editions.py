"""The dates in a text that pick an edition: «1960 року», «в редакції, чинній до 15.12.2017», the decision's own."""

import re
from datetime import date, timedelta
from itertools import pairwise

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
    "(?P<before>до)|(?P<after>після|после|з|із|с)|(?P<on>на)(?: +(?:час|момент|день|дату)[^().;,0]{0,90}+(?=.?0))?"
    "|(?P<wording>ред[а-я]*+)|[ву]|від|от|що|як[а-я]{1,2}|тут|і|року|р|зі"
    "|(?:чинн|ді[юяї]|действ|бул|закон|україн|набра|внесен|змін|кодекс|цього|станом|момент|час)[а-я]*+"
    "|та|(?:на)?далі[^()]{0,40}?(?=[,)]| [ву] )|№ *+0++(?: *+- *+[а-я0]++)?"
)
_CLAUSE = compile_folded(f"[ ,(-]*+(?:(?:{_CLAUSE_WORD})(?![а-я])[ ,.()-]*+){{0,16}}{_DATE}")
_FORMER_OR_PRESENT = compile_folded(
    "[ ,(-]*+(?:тут і (?:на)?далі[ -]*+)?(?:[ву] +)?"
    "(?:(?:(?P<former>попередн|стар|колишн|раніше +[а-я]+)|нов|чинн|діюч|поточн)"
    "[а-я]{2,3} +ред(?![а-я]*+[ ,]*+(?:на|до|від|станом)(?![а-я]))"
    "|ред[а-я.]*+[ ,]*+(?:(?:що|яка|чинн[а-я]{2}|ді[а-я]{2,4}|була) +){1,4}"
    "(?:(?P<former_too>раніше)"
    "|(?P<at_hearing>на +(?:час|момент|день) +(?:ухвален|постановлен|винесен|прийнят|розгляд))))"
)
_RECENT = timedelta(5 * 365)
"""Longer after a reform, «попередня редакція» means an earlier wording of the present edition."""
_EARLIER_DECISION = compile_folded(f"(?:рішенн|постанов|ухвал|вирок)[а-я]*+[^.;]{{0,120}}?від +{_DATE}")
_HISTORY = 6000
_ANY_DATE = compile_folded(f'(?<![0/.-])(?=["0]){_DATE}(?(day)| *(?:р\\.|рок|роц))')
_HEADER = 1000
_WHOLE_DATE = compile_folded(f'(?<![0/.-])(?<!від )(?<!від)(?=.?00?[ ."]){_DATE}(?![/-])')


def date_in_header(text: str, folded: bytes) -> date | None:
    """The first whole date near the top, which is the decision's own unless «від» ties it to something else."""
    days = (_date(found, text) for found in _WHOLE_DATE.finditer(folded, 0, _HEADER) if found["day"])
    return next(filter(None, days), None)


def last_date(text: str, folded: bytes, start: int, end: int) -> tuple[date | None, int]:
    """The last date or year in a stretch, and where it ends."""
    found = [*_ANY_DATE.finditer(folded, start, end)]
    return (_date(found[-1], text), found[-1].end()) if found else (None, end)


def named_edition(code: Code, text: str, folded: bytes, position: int, decided: date) -> Edition | None:
    """None where the words name no edition, as in «в редакції, чинній на час події»."""
    clause = _CLAUSE.match(folded, position)
    day = clause and _date(clause, text)
    if clause and day and clause["day"] and not clause["wording"] and _was_restated(code, day):
        return named_edition(code, text, folded, clause.end(), decided) if not clause["before"] else None
    if clause and day:
        return _dated_edition(code, clause, day)
    if not (words := _FORMER_OR_PRESENT.match(folded, position)):
        return None
    present = code.edition_on(decided)
    if words["at_hearing"]:
        heard = (_date(found, text) for found in _EARLIER_DECISION.finditer(folded, 0, _HISTORY))
        return next((code.edition_on(each) for each in heard if each and each < decided), None)
    if words["former"] or words["former_too"]:
        return code.edition_before(present) if decided == date.max or decided - present.start < _RECENT else None
    return present


def _was_restated(code: Code, adopted: date) -> bool:
    """Whether the act of that day has a later edition too, so that its date names the act and not a numbering."""
    return any(old.adopted == adopted and old.rada_ids == new.rada_ids for old, new in pairwise(code.editions))


def _dated_edition(code: Code, clause: re.Match[bytes], day: date) -> Edition | None:
    if clause["before"]:
        return code.edition_on((day if clause["day"] else day.replace(month=1, day=1)) - timedelta(1))
    if clause["wording"] and (clause["after"] or clause["on"]):
        return code.edition_on(day + timedelta(bool(clause["after"])))
    if clause["wording"]:
        return next((edition for edition in reversed(code.editions) if edition.adopted <= day), code.editions[0])
    for edition in code.editions:
        birthdays = edition.adopted, edition.start, edition.restated or edition.adopted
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
