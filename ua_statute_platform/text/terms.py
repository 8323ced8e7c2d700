"""Counting terms in many texts. A kernel finds the distinct words, so an analyser sees each word only once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import numba
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

Texts: TypeAlias = Sequence[str] | pa.Array | pa.ChunkedArray

BLOCK_BYTES = 4 << 20


@dataclass(frozen=True)
class Analyser:
    """Splits text into terms. No term may depend on anything past the nearest ASCII separator but `joiners`."""

    terms: Callable[[str], list[str]]
    joiners: str = ""


@dataclass(frozen=True)
class TermCounts:
    matrix: sparse.csr_array
    """Texts by terms."""
    vocabulary: Mapping[str, int]


def count_terms(texts: Texts, analyser: Analyser, vocabulary: Mapping[str, int] | None = None) -> TermCounts:
    """How often each text holds each term: those of `vocabulary`, or else all, numbered as they first appear."""
    in_word = np.array([byte > 127 or chr(byte).isalnum() or chr(byte) in analyser.joiners for byte in range(256)])
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        blocks = list(pool.map(lambda block: _count_words(block, in_word), _blocks(texts)))
        words = pa.concat_arrays([words for _, words in blocks]).dictionary_encode()
        by_word = tabulate_terms(map(analyser.terms, words.dictionary.to_pylist()), vocabulary)
        word_ids = np.split(words.indices.to_numpy(), np.cumsum([len(words) for _, words in blocks[:-1]], dtype=int))
        parts = list(pool.map(lambda block, ids: block[0] @ by_word.matrix[ids], blocks, word_ids))
    return TermCounts(sparse.vstack(parts, format="csr"), by_word.vocabulary)


def tabulate_terms(rows: Iterable[Iterable[str]], vocabulary: Mapping[str, int] | None = None) -> TermCounts:
    """`count_terms` for texts that are already analysed."""
    found: dict[str, int] = {}
    ids: list[int] = []
    ends = [0]
    for terms in rows:
        if vocabulary is None:
            ids += [found.setdefault(term, len(found)) for term in terms]
        else:
            ids += [vocabulary[term] for term in terms if term in vocabulary]
        ends.append(len(ids))
    vocabulary = found if vocabulary is None else vocabulary
    parts = (np.ones(len(ids), np.float32), np.array(ids, np.int32), np.array(ends, np.int32))
    matrix = sparse.csr_array(parts, shape=(len(ends) - 1, len(vocabulary)))
    matrix.sum_duplicates()
    return TermCounts(matrix, vocabulary)


def _blocks(texts: Texts) -> list[pa.Array]:
    column = texts if isinstance(texts, pa.Array | pa.ChunkedArray) else pa.array(texts, pa.large_string())
    blocks = []
    for chunk in column.chunks if isinstance(column, pa.ChunkedArray) else [column]:
        if len(chunk):
            whole = chunk.cast(pa.large_string())
            whole = whole.fill_null("") if whole.null_count else whole
            cuts = np.flatnonzero(np.diff(_offsets(whole)[:-1] // BLOCK_BYTES)) + 1
            blocks += [whole[start:end] for start, end in pairwise([0, *cuts, len(whole)])]
    return blocks or [pa.array([""], pa.large_string())[:0]]


def _offsets(block: pa.Array) -> NDArray[np.int64]:
    return np.frombuffer(block.buffers()[1], np.int64)[block.offset : block.offset + len(block) + 1].copy()


def _count_words(block: pa.Array, in_word: NDArray[np.bool_]) -> tuple[sparse.csr_array, pa.Array]:
    content = np.frombuffer(memoryview(block.buffers()[2] or b"").toreadonly(), np.uint8)
    counts, ids, ends, spellings, bounds = _scan(content, _offsets(block), in_word)
    words = pa.LargeStringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(spellings))
    return sparse.csr_array((counts, ids, ends), shape=(len(block), len(words))), words


@numba.njit(cache=True, nogil=True)
def _scan(
    content: NDArray[np.uint8], offsets: NDArray[np.int64], in_word: NDArray[np.bool_]
) -> tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.int32], NDArray[np.uint8], NDArray[np.int64]]:
    """A CSR matrix of texts by distinct words, and those words' bytes with their bounds."""
    size = offsets[-1] - offsets[0]
    most = size // 2 + len(offsets)
    counts, ids, ends = np.empty(most, np.float32), np.empty(most, np.int32), np.zeros(len(offsets), np.int32)
    spellings, bounds = np.empty(size, np.uint8), np.empty(most + 1, np.int64)
    hashes, last_entry = np.empty(most, np.uint64), np.empty(most, np.int32)
    slots = _hash_table(hashes[:0])
    bounds[0] = words = entries = 0
    for text in range(len(offsets) - 1):
        letters = content[offsets[text] : offsets[text + 1]]
        at = 0
        while at < len(letters):
            start, digest = at, np.uint64(0xCBF29CE484222325)  # FNV-1a
            while at < len(letters) and in_word[letters[np.uint64(at)]]:
                digest = (digest ^ np.uint64(letters[np.uint64(at)])) * np.uint64(0x100000001B3)
                at += 1
            length = at - start
            at += 1
            if length == 0:
                continue
            slot = _first_slot(digest, len(slots))
            word = np.int64(slots[slot])
            while word >= 0:
                if hashes[word] == digest and _same(spellings, bounds[word], bounds[word + 1], letters, start, length):
                    break
                slot = (slot + 1) & (len(slots) - 1)
                word = np.int64(slots[slot])
            if word < 0:
                word = slots[slot] = np.int64(words)
                words += 1
                hashes[word], last_entry[word], bounds[words] = digest, -1, bounds[word] + length
                spellings[bounds[word] : bounds[words]] = letters[start : start + length]
                if 2 * words > len(slots):
                    slots = _hash_table(hashes[:words])
            if last_entry[word] < ends[text]:
                last_entry[word], ids[entries], counts[entries] = entries, word, 0
                entries += 1
            counts[last_entry[word]] += 1
        ends[text + 1] = entries
    return (
        counts[:entries].copy(),
        ids[:entries].copy(),
        ends,
        spellings[: bounds[words]].copy(),
        bounds[: words + 1].copy(),
    )


@numba.njit(cache=True, forceinline=True)
def _first_slot(digest: np.uint64, slots: int) -> int:
    return int(np.int64((digest * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(33)) & (slots - 1))


@numba.njit(cache=True, forceinline=True)
def _same(known: NDArray[np.uint8], begin: int, end: int, letters: NDArray[np.uint8], start: int, length: int) -> bool:
    differences = (end - begin) ^ length
    for step in range(min(length, end - begin)):
        differences |= known[np.uint64(begin + step)] ^ letters[np.uint64(start + step)]
    return differences == 0


@numba.njit(cache=True)
def _hash_table(hashes: NDArray[np.uint64]) -> NDArray[np.int32]:
    """Open addressing, at most a quarter full; -1 marks a free slot."""
    size = 1 << 16
    while size < 4 * len(hashes):
        size *= 2
    slots = np.full(size, -1, np.int32)
    for word, digest in enumerate(hashes):
        slot = _first_slot(digest, size)
        while slots[slot] >= 0:
            slot = (slot + 1) & (size - 1)
        slots[slot] = word
    return slots
