"""Raised digits as Unicode, since article 173² flattened to 1732 may be another article."""

import re

DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

_RAISE = str.maketrans("0123456789-‑–", DIGITS + "⁻⁻⁻")
_NUMBER = re.compile(r"[-‑–]?\d+|^[-‑–]$")


def raised(text: str) -> str:
    """Superscript text with its numbers raised; letters have no such form and stay."""
    return _NUMBER.sub(lambda number: number[0].translate(_RAISE), text)
