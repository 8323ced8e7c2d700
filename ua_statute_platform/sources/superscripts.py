"""Raised digits as Unicode, since article 173² flattened to 1732 may be another article."""

import re

DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

_RAISE = str.maketrans("0123456789-‑–", DIGITS + "⁻⁻⁻")
_LOWER = str.maketrans(DIGITS, "0123456789")
_NUMBER = re.compile(r"[-‑–]?\d+|^[-‑–]$")


def raised(text: str) -> str:
    """Superscript text with its numbers raised; letters have no such form and stay."""
    return _NUMBER.sub(lambda number: number[0].translate(_RAISE), text)


def hyphenated(number: str) -> str:
    """An article's number as we write it, from 129¹, 129 - 1 or 172⁹⁻¹."""
    return "-".join(re.findall(f"[0-9]+|[{DIGITS}]+", number)).translate(_LOWER)
