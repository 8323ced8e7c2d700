"""One spelling for what typists, fonts and the register's anonymiser spell in many ways, so that it is no drift."""

import re
import unicodedata

_SIGNS = str.maketrans(
    {
        **dict.fromkeys('\xad\u0301\u200b\u200c\u200d\u2060\ufeff\0«»„“”‟‹›"', ""),
        **dict.fromkeys("`´‘’ʼ′", "'"),
        **dict.fromkeys("‐‑‒–—―−", "-"),
    }
)
_LOOK_ALIKES = str.maketrans("abcehiïkmoptxy", "авсеніїкмортху")
_QUOTE_AS_APOSTROPHE = re.compile(r"(?<=[бпвмфр])[\"”](?=[яюєї])")
_MAY_BE_MISTYPED = re.compile(r"\b(?:(?=[\w']*[а-яіїєґ])[\w']*[a-zï][\w']*|[aiïy]x?)\b")
"""A word with both alphabets in it, or a Ukrainian word of look-alikes alone, such as «і» and «їх»."""
_SPACED_OUT = re.compile(r"\b(?:[^\W\d_] ){3,}[^\W\d_]\b")
_NUMBER = re.compile(r"_?\d+(?:[ .,:/-]\d+)*")
_BLANK_BY_A_SIGN = re.compile(r" (?=[,.;:)])|(?<=\() | ?(-) ?")


def normalised(text: str) -> str:
    """In lower case and one alphabet, with plain signs and blanks, no quotation marks, and 0 for any number."""
    text = _QUOTE_AS_APOSTROPHE.sub("'", unicodedata.normalize("NFKC", text.replace("´", "'")).lower())
    text = " ".join(text.translate(_SIGNS).split())
    if re.search("[а-я]", text):
        text = _SPACED_OUT.sub(lambda word: word[0].replace(" ", ""), text)
        text = _MAY_BE_MISTYPED.sub(lambda word: word[0].translate(_LOOK_ALIKES), text)
    return _NUMBER.sub(lambda number: "" if number[0][0] == "_" else "0", _BLANK_BY_A_SIGN.sub(r"\1", text))
