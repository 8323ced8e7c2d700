"""From the way a code is written to the code."""

import difflib
from datetime import date

from .catalogue import CODES, CONSTITUTION, Code, Edition
from .spelling import compile_folded, fold

CODE_WORD = "ко?д[еи]?[кс]{1,3}(?:ом|[уаіе])?"
UKRAINE = "укр(?:аїн(?:ою|[иае])|[а-я]{0,5}+(?![а-я]))"
SOVIET = r"(?:у(?:кр[а-я]*+\.?)? *+(?:рср|сср|срср?|рс р)|української радянської соціалістичної республіки)"

_GAP = '[ ."-]*+'
_WORD_END = "у?(?:(?![а-я])|(?=укр|урср))"


def _spellings(code: Code) -> list[str]:
    written = [*(abbreviation + _WORD_END for abbreviation in code.abbreviations), *code.names]
    return [each.replace("кодекс", CODE_WORD).replace("~", "[а-я]{0,14}_").replace("_", _GAP) for each in written]


def _any_of(spellings: list[str]) -> str:
    """Alternatives grouped by their first letter, so that most are dismissed at once."""
    rests: dict[str, list[str]] = {}
    for spelling in spellings:
        rests.setdefault(spelling[0].lower(), []).append(spelling[1:])
    return "(?:" + "|".join(f"{first}(?:{'|'.join(rest)})" for first, rest in rests.items()) + ")"


# «КУ» comes last, since «КУ про АП» starts with it.
_BY_PRECEDENCE = sorted(CODES.values(), key=lambda code: code.abbreviation == CONSTITUTION)
CODE_NAME = _any_of([spelling for code in _BY_PRECEDENCE for spelling in _spellings(code)])
"""A pattern, for folded text, of any code's name or abbreviation."""

_NAMES = compile_folded("|".join(f"(?:{'|'.join(_spellings(code))})()" for code in _BY_PRECEDENCE))
_BY_GENITIVE = {fold(code.genitive.removesuffix(" України")): code for code in CODES.values()}
_NAME_ENDING = compile_folded(
    f'у?[ "]*(?:(?P<soviet>{SOVIET})|{UKRAINE})?[ (/-]*(?:(?P<year>0000)(?: *р[а-я]*)?)?[ .)]*'
)


def code_at(folded: bytes) -> tuple[Code, int] | None:
    """The code with whose name a folded text starts, and where the name ends."""
    found = _NAMES.match(folded)
    return (_BY_PRECEDENCE[found.lastindex - 1], found.end()) if found and found.lastindex else None


def code_misspelt(name: bytes) -> Code | None:
    """The code whose full name, in the genitive and without «України», a folded name misses by a letter or two."""
    close = difflib.get_close_matches(b" ".join(name.split()), _BY_GENITIVE, n=1, cutoff=0.92)
    return _BY_GENITIVE[close[0]] if close else None


def find_edition(name: str, day: date) -> Edition | None:
    """The edition meant by a name standing alone: «цпк», «Цивільного кодексу України», «ЦК УРСР», «КПК-1960».

    The day picks the edition unless the name does. A law or another country's code gives None.
    """
    name = name.strip()
    folded = fold(name)
    found = code_at(folded)
    ending = found and _NAME_ENDING.fullmatch(folded, found[1])
    if not found or not ending:
        return None
    code = found[0]
    if ending["year"]:
        return code.edition_named(name[slice(*ending.span("year"))])
    return code.editions[0] if ending["soviet"] else code.edition_on(day)


def find_code(name: str) -> Code | None:
    """The code meant by a name standing alone, in any spelling that `find_edition` takes."""
    edition = find_edition(name, date.max)
    return CODES[edition.code] if edition else None
