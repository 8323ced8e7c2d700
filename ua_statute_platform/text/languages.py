"""Text in any language as terms: Ukrainian lemmas, and runs of letters for the rest. No digit is part of a term."""

import unicodedata
import zlib
from functools import lru_cache
from itertools import groupby

from .ukrainian import CYRILLIC, LONGEST_WORD, lemmas, words

SYLLABLE_RUNS, LETTER_RUNS = (1, 2, 3), (4,)
STEM_LETTERS = 5


def terms(stretch: str) -> list[str]:
    """The terms of what stands between two blanks. Runs need neither a stemmer nor blanks between words."""
    folded = unicodedata.normalize("NFKC", stretch).lower()
    if CYRILLIC.search(folded):
        return lemmas(stretch)
    found: list[str] = []
    for is_word, letters in groupby(folded, lambda letter: unicodedata.category(letter)[0] in "LM"):
        word = f" {''.join(letters)} "
        for length in _run_lengths(word[1]) if is_word else ():
            found += (word[start : start + length] for start in range(len(word) - length + 1))
    return [term for term in found if term != " "]


@lru_cache(maxsize=1 << 18)
def letter_hashes(stretch: str) -> tuple[int, ...]:
    """Runs of letters in Ukrainian too, where they join «шлюб» with «шлюбний» and need no dictionary."""
    if not CYRILLIC.search(stretch.lower()):
        return _hashes(stretch)
    (length,), padded = LETTER_RUNS, (f" {word} " for word in words(stretch) if len(word) > 2)
    return tuple(zlib.crc32(word[at : at + length].encode()) for word in padded for at in range(len(word) - length + 1))


@lru_cache(maxsize=1 << 18)
def stem_hashes(stretch: str) -> tuple[int, ...]:
    """Each Ukrainian word's first letters, which stand for it in a phrase."""
    return tuple(zlib.crc32(word[:STEM_LETTERS].encode()) for word in words(stretch))


def term_hashes(stretch: str) -> tuple[int, ...]:
    return (_remembered if len(stretch) <= LONGEST_WORD else _hashes)(stretch)


def _run_lengths(letter: str) -> tuple[int, ...]:
    """A wide character, as of Korean or Chinese, is a whole syllable."""
    return SYLLABLE_RUNS if unicodedata.east_asian_width(letter) == "W" else LETTER_RUNS


def _hashes(stretch: str) -> tuple[int, ...]:
    return tuple(zlib.crc32(term.encode()) for term in terms(stretch))


_remembered = lru_cache(maxsize=1 << 18)(_hashes)
