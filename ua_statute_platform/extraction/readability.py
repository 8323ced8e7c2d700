"""Telling a decision from what merely stands in its place."""

from typing import Literal

Readability = Literal["readable", "empty", "garbled", "error_page"]

OVERLOADED = "Сервер перевантажений запитами"
STALE_LINK = "Невірне або застаріле посилання"
CAPTCHA = "Введіть суму цифр"
ERROR_PHRASES = (OVERLOADED, STALE_LINK, CAPTCHA)
ERROR_PAGE_CHARACTERS = 3000
"""The register's error pages are about 2 KB. A longer text with one of their phrases is quoting it."""

_WITHHELD = "інформація заборонена для оприлюднення"
_WITHHELD_CHARACTERS = 400
_COMMON_LETTERS = "оаніиет"
_LEAST_COMMON_SHARE = 0.15
"""These letters are about 40% of a Ukrainian or Russian text, and under 10% of one read in a wrong encoding."""
_SAMPLE = 2000


def error_phrase(text: str) -> str | None:
    """The phrase that shows the text to be one of the register's error pages."""
    if len(text) > ERROR_PAGE_CHARACTERS:
        return None
    words = " ".join(text.split()).casefold()
    return next((phrase for phrase in ERROR_PHRASES if phrase.casefold() in words), None)


def readability(text: str) -> Readability:
    """Why a text in which no code is cited may say nothing of its decision."""
    if error_phrase(text):
        return "error_page"
    letters = "".join(text.split())
    if not letters or (len(letters) < _WITHHELD_CHARACTERS and _WITHHELD in " ".join(text.split()).casefold()):
        return "empty"
    sample = letters[:: len(letters) // _SAMPLE + 1].lower()
    return "readable" if sum(map(sample.count, _COMMON_LETTERS)) >= _LEAST_COMMON_SHARE * len(sample) else "garbled"
