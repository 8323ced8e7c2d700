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
_WITHHELD = compile_folded("інформація +заборонена +для +оприлюднення")
_WITHHELD_CHARACTERS = 400
_CYRILLIC = re.compile("[а-яіїєґ]")
_SAMPLE = 2000
_LEAST_CYRILLIC = 0.3
"""Of all that is not a space, a digit or ASCII punctuation other than «?». Low, because decisions quote English."""
_COMMON_LETTERS = "оаніиет"
_LEAST_COMMON = 0.25
"""Of the Cyrillic. These are half of Ukrainian or Russian, and next to none of UTF-8 read as Windows-1251."""
_NO_EVIDENCE = re.compile(r"[\s!-\>@\[-`{-~]+")


def error_phrase(text: str) -> str | None:
    """The phrase that shows the text to be one of the register's error pages."""
    if len(text) > ERROR_PAGE_CHARACTERS:
        return None
    folded = fold(text)
    return next((phrase for phrase, pattern in _ERRORS.items() if pattern.search(folded)), None)


def readability(text: str) -> Readability:
    """Whether a text in which no code is cited is a decision at all. The stub of a withheld one is empty."""
    if error_phrase(text):
        return "error_page"
    if not text or text.isspace() or (len(text) < _WITHHELD_CHARACTERS and _WITHHELD.search(fold(text))):
        return "empty"
    letters = _NO_EVIDENCE.sub("", text[:: len(text) // _SAMPLE + 1]).lower()
    cyrillic = len(_CYRILLIC.findall(letters))
    common = sum(map(letters.count, _COMMON_LETTERS))
    return "readable" if cyrillic > _LEAST_CYRILLIC * len(letters) and common >= _LEAST_COMMON * cyrillic else "garbled"
