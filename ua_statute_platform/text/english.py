"""English terms: lower case, Lucene's stop words left out, Porter's stems."""

import re

import Stemmer  # type: ignore[import-not-found]

from .terms import Analyser

WORD = re.compile(r"[^\W_]{2,}")
STOP_WORDS = frozenset(
    "a an and are as at be but by for if in into is it no not of on or such that the their then there these "  # noqa: SIM905
    "they this to was will with".split()
)

_stemmer = Stemmer.Stemmer("porter", maxCacheSize=0)


def english_terms(text: str) -> list[str]:
    stems: list[str] = _stemmer.stemWords([word for word in WORD.findall(text.lower()) if word not in STOP_WORDS])
    return stems


ENGLISH = Analyser(english_terms)
