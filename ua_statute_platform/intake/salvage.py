"""Getting the sound texts out of a damaged batch.

A Parquet reader needs the file's footer, which is the first thing that a cut takes away. But a batch is only a run of
Zstandard frames, a page each: ids, digests and bodies for one row group after another. Each row proves itself by its
digest, so a wrong guess can lose a row but cannot invent one.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

import pyarrow as pa
from xxhash import xxh3_64_intdigest

_FRAME = re.compile(re.escape(b"\x28\xb5\x2f\xfd"))
_READ_BYTES = 1 << 16
_MOST_ROWS = 1 << 21


def salvage_rows(content: bytes) -> Iterator[tuple[str, int, str]]:
    """The id, digest and body of each row that has come through whole."""
    pages = (_values(_decompressed(memoryview(content)[frame.start() :])) for frame in _FRAME.finditer(content))
    runs = [
        [value for page in run for value in page]
        for _, run in groupby(filter(None, pages), lambda page: isinstance(page[0], int))
    ]
    for before, digests, after in zip(runs, runs[1:], runs[2:], strict=False):
        for doc_id, digest, body in zip(before[-len(digests) :], digests, after, strict=False):
            match doc_id, digest, body:
                case bytes(name), int(number), bytes(text) if (
                    xxh3_64_intdigest(text, xxh3_64_intdigest(name)) == number
                ):
                    yield name.decode(), number, text.decode()


def _decompressed(frame: memoryview) -> bytes:
    """As much of the frame as can be read. Its header gives its size (RFC 8878, 3.1.1.1); a read past that fails."""
    page = bytearray()
    with suppress(OSError, IndexError, pa.ArrowException):
        single_segment = frame[4] >> 5 & 1
        width, start = (single_segment, 2, 4, 8)[frame[4] >> 6], 6 - single_segment
        size = int.from_bytes(frame[start : start + width], "little") + (256 if width == 2 else 0)
        stream = pa.CompressedInputStream(pa.BufferReader(frame), "zstd")
        while len(page) < size and (piece := stream.read(min(size - len(page), _READ_BYTES))):
            page += piece
    return bytes(page)


def _values(page: bytes) -> list[bytes] | list[int]:
    """A page's strings, or its 64-bit numbers. It starts with one run of definition levels, which gives their count."""
    start = 4 + int.from_bytes(page[:4], "little")
    count = sum((byte & 127) << 7 * place for place, byte in enumerate(page[4 : min(start - 1, 8)])) >> 1
    if start > 9 or count > _MOST_ROWS:
        return []
    strings: list[bytes] = []
    end = start
    while len(strings) < count and end < len(page):
        first = end + 4
        end = first + int.from_bytes(page[end:first], "little")
        strings.append(page[first:end])
    if len(page) - start == 8 * count and (len(strings), end) != (count, len(page)):
        return [int.from_bytes(page[place : place + 8], "little") for place in range(start, len(page), 8)]
    return strings + [b""] * (count - len(strings))
