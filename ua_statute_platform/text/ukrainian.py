"""Ukrainian text as lemmas. No digit is ever part of one."""

import re
import unicodedata
import zlib
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

WORD = re.compile(r"[а-яіїєґёы]+(?:'[яюєї][а-яіїєґ]*)*")
# Typists have many apostrophes, and reach for Latin letters that look the same. Soft hyphens and stresses go.
SPELLING = str.maketrans('’ʼ`‘´"”′iïaeopcyx', "''''''''іїаеорсух", "\u00ad\u0301")
CYRILLIC = re.compile("[а-яіїєґ]")
STOP_WORDS = frozenset(
    "із зі та на до за про від по що або чи як для не при але яка який яке які якщо це цей його її їх".split()  # noqa: SIM905
)
LONGEST_WORD = 40


class Lemmas(NamedTuple):
    """The lemmas of several texts, in reading order."""

    hashes: NDArray[np.uint32]
    texts: NDArray[np.int32]
    """The text that each stands in."""
    size: int
    """How many texts there are."""


def words(text: str) -> list[str]:
    """In one spelling, without one-letter words and stop words."""
    parts = filter(CYRILLIC.search, unicodedata.normalize("NFC", text).lower().split())
    found = WORD.findall(" ".join(parts).translate(SPELLING))
    return [word for word in found if 1 < len(word) <= LONGEST_WORD and word not in STOP_WORDS]


def lemmas(text: str) -> list[str]:
    """The `words` in their dictionary forms."""
    return [_lemmatiser()(word, "uk").lower() for word in words(text)]


def read_lemmas(texts: Sequence[str], hashed: Callable[[str], Sequence[int]] | None = None) -> Lemmas:
    """`lemmas` of each text, hashed, or what `hashed` gives. Each distinct stretch between blanks is analysed once."""
    stretches = pc.ascii_split_whitespace(pa.array(texts, pa.large_string()))
    encoded = stretches.flatten().dictionary_encode()
    distinct = pa.array(map(hashed or _hashes, encoded.dictionary.to_pylist()), pa.list_(pa.uint32()))
    analysed = distinct.take(encoded.indices)
    owners = stretches.value_parent_indices().take(analysed.value_parent_indices())
    return Lemmas(analysed.flatten().to_numpy(), owners.to_numpy().astype(np.int32), len(texts))


def phrases(read: Lemmas, lengths: Sequence[int]) -> tuple[NDArray[np.uint64], NDArray[np.int32]]:
    """A hash of every run of so many lemmas, and the text that it stands in."""
    hashes, texts = [], []
    for length in lengths:
        count = max(len(read.hashes) - length + 1, 0)
        mixed = np.zeros(count, np.uint64)
        for step in range(length):
            mixed = (mixed + read.hashes[step : step + count]) * np.uint64(0x9E3779B97F4A7C15)
        inside = read.texts[:count] == read.texts[length - 1 :]
        hashes.append(mixed[inside])
        texts.append(read.texts[:count][inside])
    return np.concatenate(hashes), np.concatenate(texts)


@lru_cache(maxsize=1 << 18)
def _hashes(stretch: str) -> tuple[int, ...]:
    return tuple(zlib.crc32(lemma.encode()) for lemma in lemmas(stretch))


@cache
def _lemmatiser() -> Callable[[str, str], str]:
    from simplemma import Lemmatizer  # a tenth of a second, which the graph rankers need not wait for

    return Lemmatizer(cache_max_size=0).lemmatize
