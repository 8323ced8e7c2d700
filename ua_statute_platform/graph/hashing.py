"""A hash of ids and case numbers that is the same on every machine and in every release."""

import numpy as np
import pyarrow as pa
from numba import njit
from numpy.typing import NDArray


def stable_hashes(texts: pa.Array, seed: int = 0) -> NDArray[np.uint64]:
    """FNV-1a over each text's UTF-8, then SplitMix64's finaliser, so that consecutive numbers scatter."""
    texts = texts.cast(pa.large_string())
    _, offsets, letters = texts.buffers()
    ends = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    return _hashes(np.frombuffer(letters, np.uint8), ends, np.uint64(seed))


@njit(cache=True, nogil=True)
def _hashes(letters: NDArray[np.uint8], ends: NDArray[np.int64], seed: np.uint64) -> NDArray[np.uint64]:
    hashes = np.empty(len(ends) - 1, np.uint64)
    for text in range(len(hashes)):
        state = np.uint64(0xCBF29CE484222325)
        for position in range(ends[text], ends[text + 1]):
            state = (state ^ np.uint64(letters[position])) * np.uint64(0x100000001B3)
        state += seed * np.uint64(0x9E3779B97F4A7C15)
        state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        hashes[text] = state ^ (state >> np.uint64(31))
    return hashes
