"""Telling a decision from what merely stands in its place."""

import re
from typing import Literal

from ..codes.spelling import compile_folded, fold

Readability = Literal["readable", "empty", "garbled", "error_page"]

OVERLOADED = "Сервер перевантажений запитами"
STALE_LINK = "Невірне або застаріле посилання"
CAPTCHA = "Введіть суму цифр"
ERROR_PHRASES = (OVERLOADED, STALE_LINK, CAPTCHA)
ERROR_PAGE_CHARACTERS = 3000
"""The register's error pages are about 2 KB. A longer text with one of their phrases is quoting it."""

_ERRORS = {phrase: compile_folded(phrase.replace(" ", " +")) for phrase in ERROR_PHRASES}
_MISDECODED_ERRORS = {
    phrase.encode(written).decode(read, "ignore"): phrase
    for phrase in ERROR_PHRASES
    for written, read in [("utf-8", "cp1251"), ("utf-8", "cp1252"), ("utf-8", "latin-1"), ("cp1251", "cp1252")]
}
_WITHHELD = compile_folded("інформація +заборонена +для +оприлюднення")
_WITHHELD_CHARACTERS = 400
_CYRILLIC = re.compile("[а-яіїєґ]")
_SAMPLE = 2000
_LEAST_CYRILLIC = 0.3
"""Of all that is not a space, a digit or ASCII punctuation other than «?». Low, because decisions quote English."""
_COMMON_LETTERS = "оаніиет"
_LEAST_COMMON = 0.25
"""Of the Cyrillic. These are half of Ukrainian or Russian, and next to none of UTF-8 read as Windows-1251."""
_LATER_BYTE = f"[{bytes(range(0x80, 0xC0)).decode('cp1251', 'replace')}]"
_UTF8_AS_CP1251 = re.compile(f"[В-Я]{_LATER_BYTE}|[а-п]{_LATER_BYTE}{{2}}")
_BESIDE_LATIN = re.compile("(?<=[A-Za-z?])[Ѐ-ӿ]|[Ѐ-ӿ](?=[A-Za-z?])")
_NOT_ASCII = re.compile("[^\0-\x7f]+")
_MOST_MISDECODED = 0.6
"""Of the characters beyond ASCII. Sound texts stay under 0.3, even those typed with a Latin «i»."""
_NO_EVIDENCE = re.compile(r"[\s!-\>@\[-`{-~]+")


def error_phrase(text: str) -> str | None:
    """The phrase that shows the text to be one of the register's error pages, in whatever encoding it was read."""
    if len(text) > ERROR_PAGE_CHARACTERS:
        return None
    if misdecoded := [phrase for spelling, phrase in _MISDECODED_ERRORS.items() if spelling in text]:
        return misdecoded[0]
    folded = fold(text)
    return next((phrase for phrase, pattern in _ERRORS.items() if pattern.search(folded)), None)


def is_misdecoded(text: str) -> bool:
    """Whether the Cyrillic is an artefact: UTF-8 read as Windows-1251 («РЎСѓРґ»), or letters amid Latin («СFуFдF»)."""
    first = _NOT_ASCII.search(text)
    sample = text[max(first.start() - 1, 0) :][:_SAMPLE] if first else ""
    limit = _MOST_MISDECODED * sum(map(len, _NOT_ASCII.findall(sample)))
    return any(sum(map(len, pattern.findall(sample))) > limit for pattern in (_UTF8_AS_CP1251, _BESIDE_LATIN))


def readability(text: str) -> Readability:
    """Whether a text in which no code is cited is a decision at all. The stub of a withheld one is empty."""
    if error_phrase(text):
        return "error_page"
    if not text or text.isspace() or (len(text) < _WITHHELD_CHARACTERS and _WITHHELD.search(fold(text))):
        return "empty"
    if is_misdecoded(text):
        return "garbled"
    letters = _NO_EVIDENCE.sub("", text[:: len(text) // _SAMPLE + 1]).lower()
    cyrillic = len(_CYRILLIC.findall(letters))
    common = sum(map(letters.count, _COMMON_LETTERS))
    return "readable" if cyrillic > _LEAST_CYRILLIC * len(letters) and common >= _LEAST_COMMON * cyrillic else "garbled"
