"""JSON Lines, and the JSON array that people often save in its place."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic_core import from_json

from ..errors import InputError
from .chunks import CHUNK_BYTES, Chunk, Rejection
from .columns import ID_NAMES, OTHER_TEXT_NAMES, TEXT_NAMES, ColumnChoice, column_name
from .files import MEGABYTE, InputFile
from .values import plain_id

LARGEST_ARRAY_MB = 512
_OPENS_A_DOCUMENT = re.compile(rb"\s*(\[\s*(\{|\]\s*$)|\{[ \t]*\r?\n\s*\")")
_STRAY_ID = re.compile(rb'"(?:doc|decision)_id"\s*:\s*"?([^",}\s]+)')

Entry = tuple[int, int, dict[str, Any] | Rejection]
"""A line's number, its size, and what it holds."""


def read_json_lines(file: InputFile, choice: ColumnChoice, longest_row: int) -> Iterator[Chunk]:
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
            yield _chunk(file, records, lines, rejected, keys, choice)
            records, lines, rejected, filled = [], [], [], 0
        elif filled > CHUNK_BYTES:
            break
        filled += size
        if isinstance(entry, dict):
            records.append(entry)
            lines.append(line)
        else:
            rejected.append(entry)
    yield _chunk(file, records, lines, rejected, keys, choice)


def _lines(file: InputFile, longest_row: int) -> Iterator[Entry]:
    with file.open() as stream:
        physical = iter(partial(stream.readline, longest_row), b"")
        first = next(physical, b"").removeprefix(BOM_UTF8)
        doc_id = None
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
                doc_id = None
                yield number, len(line), record
            elif line.strip():
                # A record with a raw line break in its text goes on in lines that have no id.
                doc_id = plain_id(stray[1].decode(errors="replace")) if (stray := _STRAY_ID.search(line)) else doc_id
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
    choice: ColumnChoice,
) -> Chunk:
    keys.update(*records)
    names = dict(zip(sorted(keys), choice.names(sorted(keys)), strict=True))
    columns: dict[str, list[Any]] = {}
    for key, name in names.items():
        if name:
            values = [record.get(key) for record in records]
            if other_spelling := columns.get(name):
                values = [other if own is None else own for own, other in zip(values, other_spelling, strict=True)]
            columns[name] = values
    nested: dict[int, str] = {}
    rows = pa.table({name: _column(name, values, nested) for name, values in columns.items()})
    numbers = np.array(lines, np.int64)
    ids = next((columns[name] for name in ID_NAMES if name in columns), [None] * len(records))
    for index, reason in nested.items():
        doc_id = None if ids[index] is None else plain_id(str(ids[index]))
        rejected.append(
            Rejection(file.name, lines[index], reason, json.dumps(records[index], ensure_ascii=False), doc_id)
        )
    if nested:
        flat = np.delete(np.arange(len(records)), list(nested))
        rows, numbers = rows.take(flat), numbers[flat]
    return Chunk(file.name, rows, numbers, rejected, _unread(file.name, records, names, choice))


def _unread(
    file: str, records: list[dict[str, Any]], names: dict[str, str | None], choice: ColumnChoice
) -> dict[str, pa.Array | None]:
    """The keys that are not read, with their values in the records that have no text, if they may be the texts."""
    text_keys = {key for key, name in names.items() if name in TEXT_NAMES}
    unread = [key for key, name in names.items() if not name]
    textless = [record for record in records if text_keys.isdisjoint(record)] if unread else []
    others = {name: key for key, name in names.items() if name and key not in text_keys}
    inspected = choice.layout(file, [*others.values(), *unread]).inspected if textless else {}
    values = {key: _column(key, [each.get(key) for each in textless], {}) for key in unread if key in inspected}
    for key in unread:
        if choice.expects_texts and column_name(key) in OTHER_TEXT_NAMES:
            values[key] = _column(key, [each.get(key) for each in records if not any(map(each.get, text_keys))], {})
    return dict.fromkeys(unread) | values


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
