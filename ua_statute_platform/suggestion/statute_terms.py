"""A text as the terms by which it is matched with articles: runs of letters, and runs of words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..text.languages import letter_hashes, stem_hashes
from ..text.ukrainian import phrases, read_lemmas

LETTER_BUCKETS, PHRASE_BUCKETS = 1 << 20, 1 << 23
"""The phrases' columns follow the letters'."""
PHRASE_WORDS = (3,)


def count_letters(texts: Sequence[str]) -> sparse.csr_array:
    read = read_lemmas(texts, letter_hashes)
    return _counted(read.hashes, read.texts, len(texts), LETTER_BUCKETS)


def count_phrases(texts: Sequence[str]) -> sparse.csr_array:
    hashes, owners = phrases(read_lemmas(texts, stem_hashes), PHRASE_WORDS)
    return _counted(hashes >> np.uint64(32), owners, len(texts), PHRASE_BUCKETS)


def _counted(hashes: NDArray[np.integer], owners: NDArray[np.int32], texts: int, buckets: int) -> sparse.csr_array:
    places = owners, (hashes % buckets).astype(np.int32)
    return sparse.csr_array((np.ones(len(owners), np.float32), places), shape=(texts, buckets))
