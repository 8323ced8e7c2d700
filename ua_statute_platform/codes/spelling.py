"""Folding: one byte for each character, so that patterns need know nothing of case, look-alikes, dashes or spaces.

Offsets into a folded text are offsets into the original. Every digit folds to «0», which lets a search for any number
start from a literal, several times faster than from a class; a number's value is read from the original.
"""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np

_ENCODING = "cp1251"
_OTHER = "#"
_OTHER_LETTER = "ъ"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

# Letters that typists confuse, or that differ between the Ukrainian and the Russian form of a word, become one.
_LETTERS = dict(zip("іїйыєэёґ", "ииииееег", strict=True))
_LOOK_ALIKES = dict(zip("abcehikmoptxyï", "авсеникмортхуи", strict=True))
_SIGNS = {
    " ": "\t\n\v\f\r\x1c\x1d\x1f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u2060\u3000\ufeff"
    + "".join(map(chr, range(0x2000, 0x200E))),
    "-": "\x1e\xad‐‑‒–—―−⁃⁻﹘﹣─",
    '"': "«»„“”‟‹›",
    "'": "`´‘’ʼ′",
    "^": SUPERSCRIPTS,
    "0": "123456789",
    "№": "№",
    "§": "§",
}


def _folded_letter(letter: str) -> str:
    lower = letter.lower()
    lower = _LETTERS.get(lower) or _LOOK_ALIKES.get(lower, lower)
    return lower if "а" <= lower <= "я" else _OTHER_LETTER


def _table() -> np.ndarray[tuple[int], np.dtype[np.uint8]]:
    folded = {chr(point): chr(point) for point in range(0x20, 0x7F)}
    folded |= {char: _folded_letter(char) for char in map(chr, range(0x500)) if unicodedata.category(char)[0] == "L"}
    folded |= {char: sign for sign, chars in _SIGNS.items() for char in chars}
    table = np.full(1 << 16, ord(_OTHER), np.uint8)
    table[list(map(ord, folded))] = list("".join(folded.values()).encode(_ENCODING))
    return table


_TABLE = _table()
_MARK = r"(?:[\u0306\u0308]|(?<=[^\W\d])\xad++(?=[^\W\d]))"
_FROM_A_MARK = re.compile(rf"[\u0306\u0308\xad](?:(?<!\xad)|(?<=[^\W\d]\xad)\xad*+(?=[^\W\d]))(?:[^\W\d]|{_MARK})*+")
_LONGEST_STEM = 40


def fold(text: str) -> bytes:
    units = text.encode("utf-16-le", "surrogatepass")
    if len(units) != 2 * len(text):  # an emoji takes two units, and would shift every later offset
        return fold(re.sub("[\U00010000-\U0010ffff]", _OTHER, text))
    if "\u0306" in text or "\u0308" in text or "\xad" in text:
        units = _without_marks(text).encode("utf-16-le", "surrogatepass")
    return _TABLE.take(np.frombuffer(units, np.uint16), mode="wrap").tobytes()


def _without_marks(text: str) -> str:
    """«й» and «ї» typed as two characters, or a soft hyphen.

    The gap goes where no span begins or ends: after a marker, else before.
    """
    pieces, position = [], 0
    for found in _FROM_A_MARK.finditer(text):
        start, end = found.span()
        while start > max(position, found.start() - _LONGEST_STEM) and text[start - 1].isalpha():
            start -= 1
        letters = text[start:end].replace("\u0306", "").replace("\u0308", "").replace("\xad", "")
        pieces += [
            text[position:start],
            (str.ljust if letters.lower().startswith("ст") else str.rjust)(letters, end - start),
        ]
        position = end
    return "".join([*pieces, text[position:]])


def compile_folded(pattern: str) -> re.Pattern[bytes]:
    """Compile a pattern for folded text. Spell its Cyrillic naturally; `[а-я]` is any letter and «0» any digit."""
    return re.compile(re.sub("[Ѐ-ӿ]", lambda letter: _folded_letter(letter[0]), pattern).encode(_ENCODING))


def occurrences(word: bytes, folded: bytes) -> Iterator[int]:
    """Where a word stands. Several times as fast as a pattern's search."""
    position = folded.find(word)
    while position >= 0:
        yield position
        position = folded.find(word, position + 1)
