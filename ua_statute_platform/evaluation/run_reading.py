"""Reading any system's runs and relevance judgements: TREC's lines, BEIR's TSV, or nested JSON."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import InputError
from ..sources.decoding import encoding_of
from ..sources.files import InputFile, unpack
from ..sources.json_lines import LARGEST_ARRAY_MB
from ..sources.settings import ReadingSettings

BLOCK_BYTES = 16 << 20
SCHEMA = pa.schema({"query": pa.string(), "document": pa.string(), "value": pa.float64()})


class Layout(NamedTuple):
    words: str
    fields: dict[int, tuple[int, int]]
    """By the number of fields in a line, the places of the document and of its value. The query comes first."""


RUN = Layout("QUERY Q0 DOCUMENT RANK SCORE TAG", {6: (2, 4), 5: (2, 4)})
JUDGEMENTS = Layout("QUERY 0 DOCUMENT RELEVANCE", {4: (2, 3), 3: (1, 2)})


def read_rows(path: Path, layout: Layout) -> Iterator[pa.Table]:
    """Rows of `SCHEMA`, a few megabytes at a time."""
    for file in unpack(path, True, ReadingSettings()):
        yield from [_from_json(file)] if file.plain_name.suffix == ".json" else _from_lines(file, layout)


def _from_json(file: InputFile) -> pa.Table:
    try:
        nested = json.loads(file.read(LARGEST_ARRAY_MB, "JSON is read whole: write TREC's lines"))
        rows = [(query, document, value) for query, found in nested.items() for document, value in found.items()]
        return pa.table(list(zip(*rows, strict=True)), schema=SCHEMA) if rows else SCHEMA.empty_table()
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f'{file.name} is not JSON of the form {{"QUERY": {{"DOCUMENT": number}}}}') from error


def _from_lines(file: InputFile, layout: Layout) -> Iterator[pa.Table]:
    first_line, rest = 1, ""
    with file.open() as raw, io.TextIOWrapper(raw, encoding_of(file.start(1 << 16)), "replace") as stream:
        while text := (rest + (block := stream.read(BLOCK_BYTES))).removeprefix("\ufeff"):
            text, _, rest = text.rpartition("\n") if block else (text, "", "")
            if len(rest) > BLOCK_BYTES:
                raise InputError(f"{file.name}, line {first_line} is too long to be {layout.words}")
            lines = pc.ascii_trim_whitespace(pc.split_pattern(pa.array([text]), "\n").flatten())
            filled = np.flatnonzero(pc.binary_length(lines))
            if len(filled):
                yield _parsed(pc.ascii_split_whitespace(lines.take(filled)), filled + first_line, file.name, layout)
            first_line += len(lines)


def _parsed(fields: pa.ListArray, numbers: NDArray[np.int64], name: str, layout: Layout) -> pa.Table:
    if fields[0][0].as_py().lower() in ("query-id", "query_id", "qid"):
        fields, numbers = fields[1:], numbers[1:]
    if not len(fields):
        return SCHEMA.empty_table()
    sizes = pc.list_value_length(fields).to_numpy()
    if sizes[0] not in layout.fields or (sizes != sizes[0]).any():
        wrong = int(np.argmax(sizes != sizes[0])) if sizes[0] in layout.fields else 0
        raise InputError(f"{name}, line {numbers[wrong]} has {sizes[wrong]} fields, and should be {layout.words}")
    query, document, value = (pc.list_element(fields, place) for place in (0, *layout.fields[sizes[0]]))
    try:
        return pa.table([query, document, value.cast(pa.float64())], schema=SCHEMA)
    except pa.ArrowInvalid as error:
        raise InputError(f"{name} should hold lines of {layout.words}: {error}") from error
