"""The places where a text names a law or a convention, and what each says of it."""

import re
from dataclasses import dataclass
from datetime import date
from difflib import SequenceMatcher
from functools import lru_cache

from ..codes.laws import CONVENTION, Law, TitleKey, laws_by_title, title_key
from ..codes.names import SOVIET, UKRAINE
from ..codes.spelling import compile_folded
from .editions import last_date
from .grammar import DETERMINER, ELSEWHERE, WORD_END
from .mentions import Reading

LONGEST_TITLE = 400
_SAME_TITLE = 0.92

_DAY = '(?:від|от)[ "]*+00?[ ."/-]++(?:00?|[а-я]{3,9})[ ./-]*+00(?:00)? *+(?:року|года|[рг]\\.?)?'
_NUMBER = "(?:за +)?(?:№|ъо?|(?=00))[ .]*+(?P<number>0{1,5}+(?![.,]0)(?:/00(?:-вр)?| ?- ?[іхъупш0]{1,6}+(?![а-я]))?)"
_TITLE = (
    f'" *+(?P<title>(?:про|об?) (?:[^"]|"(?=[яюєї])(?<=[бпвмфр]")){{2,{LONGEST_TITLE}}}+'
    f'(?P<nested>(?<= )"[^" ][^"]{{2,{LONGEST_TITLE}}}+"(?: +щодо[^".;]{{2,{LONGEST_TITLE}}}+(?="))?)?)(?P<closed>"?)'
    f'|(?P<unquoted>про [^".;:()]{{2,{LONGEST_TITLE}}}+)'
)
_LAW = compile_folded(
    f'[("]?(?P<pointer>(?:{DETERMINER} *+){{1,3}}+)?'
    f"(?:закон(?:ом|[уаіе])?|з-н[уа]|зак\\.|з\\.? ?у\\.?)(?:{WORD_END}|(?=укр))"
    f"(?: *+(?:{UKRAINE}|{SOVIET}|(?P<foreign>{ELSEWHERE})))?"
    f"(?:[ ,(]*+(?:(?P<day>{_DAY})|{_NUMBER}|{_TITLE})){{0,4}}"
)
_HUMAN_RIGHTS = '"?(?:про +захист|з|по|щодо +захисту|о +защите) +(?:прав +(?:людини|человека|(?:і|та) +осн)|основн)'
_CONVENTION = compile_folded(
    f'[("]?(?:(?:{DETERMINER}|європейськ[а-я]{{1,2}}) *+){{0,3}}+(?:(?P<european>єкпл|єкпч|кзпл|єкзпл){WORD_END}'
    f"|конвенці[а-я]{{1,2}}+(?: +ради європи)?(?: *+(?P<rights>{_HUMAN_RIGHTS}"
    '(?:[ а-я]{0,45}?свобод)?"?)|(?P<another> *+"?(?:про|оон|моп|щодо|проти|між|об?|№)(?![а-я])))?)'
)
_PROTOCOL = compile_folded(
    # A mention's numbers have taken the ordinal in.
    "(?:(?P<first>(?<=першого )|додаткового +)|(?P<seventh>(?<=сьомого ))|(?P<fourth>(?<=четвертого ))|)протоколу"
    "(?: +(?P<first_too>першого)| *+(?:№|ъ)? *+(?P<number>00?)(?![0./]))?"
    "(?: +від[ 0.]{8,12}(?:р[а-я.]{0,3})?)?(?: +(?:до|к))? *+"
)
_ROMAN = str.maketrans("ІХУ1L", "IXVII") | str.maketrans({"П": "II", "Ш": "III", " ": "", "–": "-", "—": "-", "‑": "-"})
_APOSTROPHE = re.compile('[`´’ʼ"”](?=[яюєї])')
_BEYOND_AN_UNQUOTED_TITLE = re.compile(r",|\s(?:від|№|\w+(?:ено|ано|ється|ються|ає|ено|є))\b")


@dataclass(slots=True)
class Naming:
    start: int
    end: int
    law: Law | None = None
    """By its title alone."""
    number: str | None = None
    adopted: date | None = None
    points_back: bool = False
    """As «цього Закону» does, unlike a bare «Закону»."""


def law_at(reading: Reading, position: int) -> Naming | None:
    """The law of Ukraine whose name starts here."""
    text, found = reading.text, _LAW.match(reading.folded, position)
    if not found or found["foreign"]:
        return None
    naming = Naming(position, found.end(), points_back=bool(found["pointer"]))
    if found["number"]:
        digits, dash, convocation = text[slice(*found.span("number"))].upper().partition("/")
        head, dash, convocation = (digits, dash, convocation) if dash else _with_roman(digits)
        naming.number = f"{head}{dash}{convocation}"
    if found["day"]:
        naming.adopted = last_date(text, reading.folded, *found.span("day"))[0]
    if found["closed"] or found["nested"]:
        naming.law = law_titled(text[slice(*found.span("title"))])
    elif group := "title" if found["title"] else "unquoted" if found["unquoted"] else None:
        naming.law, length = _law_opening(text[slice(*found.span(group))])
        naming.end = found.start(group) + length
    return naming


def convention_at(reading: Reading, position: int) -> Naming | None:
    """The European Convention, or one of its protocols. For a bare «Конвенції» the naming has no law."""
    protocol = _PROTOCOL.match(reading.folded, position)
    found = _CONVENTION.match(reading.folded, protocol.end() if protocol else position)
    if found and found["another"]:
        return None
    if protocol:
        ordinals = {"first": "1", "first_too": "1", "fourth": "4", "seventh": "7"}
        number = next((each for group, each in ordinals.items() if protocol[group] is not None), None)
        if not (number := reading.text[slice(*protocol.span("number"))] or number) or not (found or number == "1"):
            return None
        return Naming(position, (found or protocol).end(), Law(f"{CONVENTION} Протокол {int(number)}"))
    return found and Naming(position, found.end(), Law(CONVENTION) if found["european"] or found["rights"] else None)


def _with_roman(number: str) -> tuple[str, str, str]:
    digits = re.split(r"\D", number)[0]
    return digits, *number[len(digits) :].translate(_ROMAN).partition("-")[1:]


@lru_cache(maxsize=1024)
def law_titled(title: str) -> Law:
    """The known law with that title, but for a slip or two; else a law of its own."""
    key = title_key(title)
    if known := laws_by_title().get(key) or _nearly(key):
        return known
    plain = _APOSTROPHE.sub("'", " ".join(title.split())).rstrip(" .,")
    return Law(plain.capitalize() if plain.isupper() else plain[0].upper() + plain[1:])


def _nearly(key: TitleKey) -> Law | None:
    for known, law in laws_by_title().items():
        close = abs(len(known) - len(key)) <= 1 and 2 * len(set(known) & set(key)) > len(key)
        if close and SequenceMatcher(None, b" ".join(known), b" ".join(key)).ratio() >= _SAME_TITLE:
            return law
    return None


def _law_opening(words: str) -> tuple[Law, int]:
    """The law whose title opens these words, where no quotation mark shows its end, and the title's length."""
    found: tuple[Law, int] | None = None
    key: TitleKey = ()
    for word in re.finditer(r"\S*\w", words):
        if (stems := title_key(word[0])) and (known := laws_by_title().get(key := key + stems)):
            found = known, word.end()
    title = _BEYOND_AN_UNQUOTED_TITLE.split(words)[0]
    return found or (law_titled(title), len(title))
