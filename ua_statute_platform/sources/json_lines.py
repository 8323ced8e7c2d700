"""JSON Lines, and the JSON array that people often save in its place."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Collection, Iterator
from functools import lru_cache, partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic_core import from_json

from ..errors import InputError
from .chunks import CHUNK_BYTES, Chunk, Rejection, column_name
from .files import MEGABYTE, InputFile

LARGEST_ARRAY_MB = 512
_OPENS_A_DOCUMENT = re.compile(rb"\s*(\[\s*(\{|\]\s*$)|\{[ \t]*\r?\n\s*\")")
_STRAY_ID = re.compile(rb'"(?:doc|decision)_id"\s*:\s*"?([^",}\s]+)')
_plain_name = lru_cache(maxsize=1024)(column_name)

Entry = tuple[int, int, dict[str, Any] | Rejection]
"""A line's number, its size, and what it holds."""


def read_json_lines(file: InputFile, wanted: Collection[str], longest_row: int) -> Iterator[Chunk]:
    """A key is a column from the chunk in which it first occurs."""
    with file.open() as stream:
        whole = _OPENS_A_DOCUMENT.match(stream.read(4096).removeprefix(BOM_UTF8))
    keys: set[str] = set()
    records: list[dict[str, Any]] = []
    lines: list[int] = []
    rejected: list[Rejection] = []
    filled = 0
    for line, size, entry in _document(file) if whole else _lines(file, longest_row):
        if filled > CHUNK_BYTES and (records or keys):
            yield _chunk(file, records, lines, rejected, keys, wanted)
            records, lines, rejected, filled = [], [], [], 0
        elif filled > CHUNK_BYTES:
            break
        filled += size
        if isinstance(entry, dict):
            records.append(entry)
            lines.append(line)
        else:
            rejected.append(entry)
    yield _chunk(file, records, lines, rejected, keys, wanted)


def _lines(file: InputFile, longest_row: int) -> Iterator[Entry]:
    with file.open() as stream:
        physical = iter(partial(stream.readline, longest_row), b"")
        first = next(physical, b"").removeprefix(BOM_UTF8)
        # A file with old Mac line ends is all one line to `readline`.
        for number, line in enumerate(
            chain(first.splitlines() if len(first) < longest_row - 3 else [first], physical), 1
        ):
            if len(line) >= longest_row - 3:
                raise InputError(
                    f"{file.name}, line {number} is longer than {longest_row // MEGABYTE} MB (max_text_mb)"
                )
            try:
                record = from_json(line.rstrip(b", \t\r\n") if line.endswith((b",\n", b",\r\n", b",")) else line)
                reason = "not a JSON object"
            except ValueError as error:
                record, reason = None, "not valid JSON: " + str(error).replace("line 1 ", "")
            if isinstance(record, dict):
                yield number, len(line), record
            elif line.strip():
                doc_id = stray[1].decode(errors="replace") if (stray := _STRAY_ID.search(line)) else None
                row = line.decode(errors="backslashreplace").rstrip()
                yield number, len(line), Rejection(file.name, number, reason, row, doc_id)


def _document(file: InputFile) -> Iterator[Entry]:
    data = file.read(LARGEST_ARRAY_MB, "a JSON array is read whole: save it as JSON Lines")
    try:
        document = from_json(data.removeprefix(BOM_UTF8))
    except ValueError as error:
        raise InputError(f"{file.name} is not valid JSON: {error}") from error
    items = document if isinstance(document, list) else [document]
    for number, item in enumerate(items, 1):
        entry = item if isinstance(item, dict) else Rejection(file.name, number, "not a JSON object", json.dumps(item))
        yield number, len(data) // len(items), entry


def _chunk(
    file: InputFile,
    records: list[dict[str, Any]],
    lines: list[int],
    rejected: list[Rejection],
    keys: set[str],
    wanted: Collection[str],
) -> Chunk:
    keys.update(key for key in set().union(*records) if _plain_name(key) in wanted)
    columns: dict[str, list[Any]] = {}
    for key in sorted(keys):
        values = [record.get(key) for record in records]
        if other_spelling := columns.get(_plain_name(key)):
            values = [other if value is None else value for value, other in zip(values, other_spelling, strict=True)]
        columns[_plain_name(key)] = values
    nested: dict[int, str] = {}
    rows = pa.table({name: _column(name, values, nested) for name, values in columns.items()})
    numbers = np.array(lines, np.int64)
    if not nested:
        return Chunk(file.name, rows, numbers, rejected)
    for index, reason in nested.items():
        row = json.dumps(records[index], ensure_ascii=False)
        rejected.append(Rejection(file.name, lines[index], reason, row, str(records[index].get("doc_id"))))
    flat = np.delete(np.arange(len(records)), list(nested))
    return Chunk(file.name, rows.take(flat), numbers[flat], rejected)


def _column(name: str, values: list[Any], nested: dict[int, str]) -> pa.Array:
    """Values of one type as they are, and mixed ones as text."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        return pa.array(values, pa.string())
    if kinds == {int} and max(abs(value) for value in values if value is not None) < 2**63:
        return pa.array(values, pa.int64())
    for index, value in enumerate(values):
        if isinstance(value, list | dict):
            nested.setdefault(index, f"{name} is a list or an object, not one value")
    return pa.array([None if value is None or value != value else str(value) for value in values], pa.string())
