"""The Supreme Court's cases that a decision cites as authority."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..codes.spelling import compile_folded
from .grammar import SENTENCE_END, WORD_END, WORD_START
from .mentions import Reading

_REACH, _REACH_AHEAD, _HEADER = 1200, 250, 600

_NUMBER = (
    "(?P<number>0{1,4}+(?:-?[а-я]{1,2})?+(?:[/-]0{1,6}+){1,3}+(?<=00)(?:[а-я]{1,4}00(?!0)|-?[а-я]{1,2}(?![а-я]))?+"
    "|00?-0++[а-я]{1,4}00(?!0))"
)
_SIGN = "(?:№|ъо?)[ №.]*+"
_CASE = compile_folded(f"прав(?<=справ)[а-я]{{0,2}}+ *+(?:за +)?(?:{_SIGN})?{_NUMBER}")
_AFTER_A_DATE = compile_folded(f"№(?:(?<=року №)|(?<=р\\. №)|(?<=\\.0000 №)) *+{_NUMBER}")
_NEXT_IN_LIST = compile_folded(f" *+(?:\\([^()]{{0,60}}\\))?(?:[,;]| *(?:та|і)) *+(?:{_SIGN})?{_NUMBER}")
_HEADING = compile_folded(f"(?:справа|(?<![уво] )(?<!ій )справі) *+(?:{_SIGN})?$")
_SUPREME = compile_folded("х(?<=верх)овн")
_COURT = compile_folded(
    f"{WORD_START}(?:(?P<supreme>(?<!до )верховн[а-я]{{2,3}} +суд|велик[а-я]{{1,2}} +палат"
    f"|касаційн[а-я]{{2,3}} +[а-я]+ +суд|всу?{WORD_END})"
    "|(?:район|місь|окружн|апеляційн|господарськ|адміністративн|спеціалізован|конституційн|європейськ|місцев|третейськ)"
    f"[а-я]*+ +суд(?:ом|[уі])?{WORD_END}|(?:вгсу|васу|вссу|ксу|єспл){WORD_END})"
)
_AUTHORITY = compile_folded(
    "виснов|позиці|практик|постанов|виклад|зазнач|вказа|дійш|наголо|роз.ясн|зразков|аналогічн|подібн"
)
_DASHES = re.compile("[‐‑‒–—−]")
_CYRILLIC = str.maketrans("acekpx", "асекрх")


class Precedent(NamedTuple):
    case: str
    start: int
    end: int


def precedents(reading: Reading) -> list[Precedent]:
    """Each mention of a case that some sentence cites as the Supreme Court's, unless it is the decision's own."""
    if not _SUPREME.search(reading.folded) and "ВС" not in reading.text:
        return []
    numbered = sorted(set(_case_numbers(reading)), key=lambda each: each.start)
    own = {_without_suffix(each.case) for each in numbered[:1] if _is_in_header(reading, each)}
    cited = set()
    for each in numbered:
        if each.case not in cited and _without_suffix(each.case) not in own:
            supreme = _court(reading, each)
            if supreme:
                cited.add(each.case)
            elif supreme is False:
                own.add(_without_suffix(each.case))
    return [each for each in numbered if each.case in cited and _without_suffix(each.case) not in own]


def _case_numbers(reading: Reading) -> Iterator[Precedent]:
    for pattern in (_CASE, _AFTER_A_DATE):
        for first in pattern.finditer(reading.folded):
            found: re.Match[bytes] | None = first
            while found:
                start, end = found.span("number")
                written = _DASHES.sub("-", reading.text[start:end]).lower().translate(_CYRILLIC)
                if pattern is _CASE or written.count("/") == 2 or written[-3].isalpha():
                    yield Precedent(written, start, end)
                found = _NEXT_IN_LIST.match(reading.folded, end)


def _court(reading: Reading, number: Precedent) -> bool | None:
    """True if the sentence cites the case as the Supreme Court's, False if it is another court's, else None."""
    text, folded = reading.text, reading.folded
    start = max(0, number.start - _REACH)
    start = max((each.end() - 1 for each in SENTENCE_END.finditer(text, start, number.start)), default=start)
    ending = SENTENCE_END.search(text, number.end - 1, number.end + _REACH_AHEAD)
    end = ending.start() if ending else number.end + _REACH_AHEAD
    before = [*_COURT.finditer(folded, start, number.start)]
    court = before[-1] if before else _COURT.search(folded, number.end, end)
    if not court:
        return None
    return bool(court["supreme"]) and (bool(_AUTHORITY.search(folded, start, end)) or None)


def _is_in_header(reading: Reading, number: Precedent) -> bool:
    """«Справа № …» near the top, unlike «у справі № …» in a sentence."""
    return number.start < _HEADER and bool(_HEADING.search(reading.folded, max(0, number.start - 30), number.start))


def _without_suffix(case: str) -> str:
    return case.rstrip("-абвгдзкопсц")
