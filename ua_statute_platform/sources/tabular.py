"""One streaming reader for every table: JSON Lines, CSV, XLSX, Parquet, or Arrow and pandas in memory."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from .chunks import CHUNK_BYTES, CHUNK_ROWS, Chunk
from .columns import ARTICLE_NAMES, CODE_NAMES, TEXT_NAMES, ColumnChoice, Layout
from .decoding import SAMPLE_BYTES, encoding_of
from .delimited import read_delimited
from .files import MEGABYTE, InputFile
from .headers import opens_as_table
from .json_lines import read_json_lines
from .settings import ReadingSettings
from .workbooks import read_workbook

_PARQUET, _JSON, _DELIMITED = {".parquet", ".pq"}, {".jsonl", ".ndjson", ".json"}, {".csv", ".tsv", ".tab"}
_WORKBOOKS = {".xlsx", ".xlsm"}
TABLE_SUFFIXES = _PARQUET | _JSON | _DELIMITED | _WORKBOOKS
_LONG_ROWS = 2048
_OPENING_BYTES = 4096
_MAY_BE_A_TABLE = re.compile(rb"[iI][dD]|rticle|RTICLE|\A[^\t\n]{1,80}\t[^\t\n]")
"""A column's name, or a first line of cells."""


def read_table(file: InputFile, choice: ColumnChoice, limits: ReadingSettings) -> Iterator[Chunk]:
    """The chosen columns that the file has, under our names, with values as they were written.

    There is at least one chunk, so that the columns of a table with no rows are known.
    """
    suffix = file.plain_name.suffix
    start = b"" if suffix in _PARQUET | _WORKBOOKS else file.start(SAMPLE_BYTES)
    try:
        if suffix in _PARQUET or start.startswith(b"PAR1"):
            yield from _read_parquet(file, choice)
        elif suffix in _WORKBOOKS:
            yield from read_workbook(file, choice, limits)
        else:
            file = _in_utf8(file, encoding_of(start))
            is_json = suffix in _JSON or _opens_as_json(file)
            # JSON spells a Cyrillic letter of two bytes in six.
            longest_row = 4 * limits.max_text_mb * MEGABYTE
            yield from (read_json_lines if is_json else read_delimited)(file, choice, longest_row)
    except (pa.ArrowException, UnicodeError) as error:
        raise InputError(f"{file.name} cannot be read: {str(error).splitlines()[0][:200]}") from error


def read_in_memory(table: Any, name: str, choice: ColumnChoice) -> Iterator[Chunk]:
    """The same for an Arrow table or batch, or a pandas frame."""
    if isinstance(table, pa.Table | pa.RecordBatch):
        layout = choice.layout(name, table.column_names)
        columns = {place: table.column(place) for place in layout.places}
    else:
        table = table.reset_index() if table.index.name and any(choice.names([table.index.name])) else table
        layout = choice.layout(name, list(table.columns))
        columns = {place: _from_pandas(table.iloc[:, place]) for place in layout.places}
    size = sum(column.nbytes for column in columns.values())
    step = max(1, min(CHUNK_ROWS, len(table) * CHUNK_BYTES // max(size, 1)))
    for start in range(0, max(len(table), 1), step):
        part = {place: column.slice(start, step) for place, column in columns.items()}
        yield Chunk.from_columns(name, layout, part, np.arange(start, min(start + step, len(table))) + 1)


def is_text_table(file: InputFile, choice: ColumnChoice) -> bool:
    """Whether a file named .txt is a table, as Excel's "Unicode Text" is, and no decision."""
    if file.plain_name.suffix != ".txt":
        return False
    try:
        start = file.start(_OPENING_BYTES)
        # A folder may hold millions of decisions, and nearly all show at a glance that they have no header.
        if not choice.renamed and not _MAY_BE_A_TABLE.search(start.replace(b"\0", b"")):
            return False
        file = _in_utf8(file, encoding_of(start))
        return _opens_as_json(file) or opens_as_table(file, choice)
    except (InputError, UnicodeError):
        return False


def _opens_as_json(file: InputFile) -> bool:
    return bool(re.match(rb'(?:\xef\xbb\xbf)?[\s\[]*\{\s*"', file.start(256)))


def _in_utf8(file: InputFile, encoding: str) -> InputFile:
    def transcoded() -> IO[bytes]:
        return io.BufferedReader(pa.transcoding_input_stream(pa.PythonFile(file.opener(), "r"), encoding, "utf-8"))

    return file if encoding.startswith("utf-8") else replace(file, opener=transcoded)


def _read_parquet(file: InputFile, choice: ColumnChoice) -> Iterator[Chunk]:
    with file.open() as stream:
        footer = pq.read_metadata(stream)
        header = footer.schema.to_arrow_schema().names
        layout = choice.layout(file.name, header)
        parquet = pq.ParquetFile(
            stream,
            metadata=footer,
            read_dictionary=[header[at] for name, at in layout.read.items() if name in CODE_NAMES + ARTICLE_NAMES],
            buffer_size=MEGABYTE,
            pre_buffer=False,
            coerce_int96_timestamp_unit="ms",
        )
        # Spark and Hive write instants as INT96, which is in UTC but does not say so.
        in_utc = {each.path for each in footer.schema if each.physical_type == "INT96"}
        batches = [parquet.schema_arrow.empty_table()]
        if footer.num_rows and layout.places:
            batches = parquet.iter_batches(
                _rows_at_a_time(footer, layout), columns=[header[at] for at in layout.places]
            )
        line = 1
        for batch in batches:
            columns = {place: batch[header[place]] for place in layout.places}
            columns |= {at: columns[at].cast(pa.timestamp("ms", "UTC")) for at in columns if header[at] in in_utc}
            chunk = Chunk.from_columns(file.name, layout, columns, np.arange(line, line + len(batch)))
            # Nothing makes a writer of Parquet check that its strings are UTF-8.
            chunk.rows.select([name for name in TEXT_NAMES if name in layout.read]).validate(full=True)
            yield chunk
            line += len(batch)


def _rows_at_a_time(footer: pq.FileMetaData, layout: Layout) -> int:
    if layout.read.keys().isdisjoint(TEXT_NAMES) and not layout.inspected:
        return CHUNK_ROWS
    groups = map(footer.row_group, range(footer.num_row_groups))
    row_bytes = max(group.total_byte_size // max(group.num_rows, 1) for group in groups)
    # Repeated texts take less room in the file than in memory, hence the cap.
    most = CHUNK_ROWS if layout.read.keys().isdisjoint(TEXT_NAMES) else _LONG_ROWS
    return int(max(1, min(most, CHUNK_BYTES // max(row_bytes, 1))))


def _from_pandas(series: Any) -> pa.Array:
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        return pa.array(series.astype("string"))
