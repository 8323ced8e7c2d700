"""One streaming reader for every table: JSON Lines, CSV, Parquet, or Arrow and pandas in memory."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from .chunks import CHUNK_BYTES, CHUNK_ROWS, Chunk, column_name
from .delimited import read_delimited
from .files import MEGABYTE, InputFile
from .json_lines import read_json_lines
from .settings import ReadingSettings

_PARQUET, _JSON, _DELIMITED = {".parquet", ".pq"}, {".jsonl", ".ndjson", ".json"}, {".csv", ".tsv", ".tab"}
TABLE_SUFFIXES = _PARQUET | _JSON | _DELIMITED
_LONG_COLUMNS = {"text", "full_text"}
_LONG_ROWS = 2048


def read_table(file: InputFile, wanted: Collection[str], limits: ReadingSettings) -> Iterator[Chunk]:
    """The wanted columns that the file has, under their plain names, with values as they were written.

    There is at least one chunk, so that the columns of a table with no rows are known.
    """
    suffix = file.plain_name.suffix
    if suffix not in _PARQUET | _JSON:
        with file.open() as stream:
            start = stream.read(256).lstrip(b"\xef\xbb\xbf \r\n\t")
        suffix = ".parquet" if start.startswith(b"PAR1") else ".json" if start.startswith((b"{", b"[{")) else suffix
    # JSON spells a Cyrillic letter of two bytes in six.
    longest_row = 4 * limits.max_text_mb * MEGABYTE
    try:
        if suffix in _PARQUET:
            yield from _read_parquet(file, wanted)
        else:
            yield from (read_json_lines if suffix in _JSON else read_delimited)(file, wanted, longest_row)
    except (pa.ArrowException, UnicodeError) as error:
        raise InputError(f"{file.name} cannot be read: {str(error).splitlines()[0][:200]}") from error


def read_in_memory(table: Any, name: str, wanted: Collection[str]) -> Iterator[Chunk]:
    """The same for an Arrow table or batch, or a pandas frame."""
    if not isinstance(table, pa.Table | pa.RecordBatch):
        table = table.reset_index() if column_name(table.index.name) in wanted else table
        table = pa.table({str(each): _from_pandas(table[each]) for each in table if column_name(each) in wanted})
    rows = _plainly_named(name, pa.table(table), wanted)
    step = max(1, min(CHUNK_ROWS, rows.num_rows * CHUNK_BYTES // max(rows.nbytes, 1)))
    for start in range(0, max(rows.num_rows, 1), step):
        part = rows.slice(start, step)
        yield Chunk(name, part, np.arange(start + 1, start + 1 + part.num_rows))


def _read_parquet(file: InputFile, wanted: Collection[str]) -> Iterator[Chunk]:
    with file.open() as stream:
        footer = pq.read_metadata(stream)
        names = [name for name in footer.schema.to_arrow_schema().names if column_name(name) in wanted]
        repetitive = [name for name in names if column_name(name) in ("code", "article", "law_number", "law_article")]
        parquet = pq.ParquetFile(
            stream, metadata=footer, read_dictionary=repetitive, buffer_size=MEGABYTE, pre_buffer=False
        )
        if not footer.num_rows or not names:
            yield Chunk(file.name, _plainly_named(file.name, parquet.schema_arrow.empty_table(), wanted), np.arange(0))
            return
        line = 1
        for batch in parquet.iter_batches(_rows_at_a_time(footer, names), columns=names):
            rows = _plainly_named(file.name, pa.Table.from_batches([batch]), wanted)
            # Nothing makes a writer of Parquet check that its strings are UTF-8.
            rows.select([name for name in rows.column_names if name in _LONG_COLUMNS]).validate(full=True)
            yield Chunk(file.name, rows, np.arange(line, line + rows.num_rows))
            line += rows.num_rows


def _rows_at_a_time(footer: pq.FileMetaData, names: Sequence[str]) -> int:
    if _LONG_COLUMNS.isdisjoint(map(column_name, names)):
        return CHUNK_ROWS
    groups = map(footer.row_group, range(footer.num_row_groups))
    row_bytes = max(group.total_byte_size // max(group.num_rows, 1) for group in groups)
    # Repeated texts take less room in the file than in memory, hence the cap.
    return int(max(1, min(_LONG_ROWS, CHUNK_BYTES // max(row_bytes, 1))))


def _plainly_named(name: str, rows: pa.Table, wanted: Collection[str]) -> pa.Table:
    kept = rows.select([index for index, written in enumerate(rows.column_names) if column_name(written) in wanted])
    names = [column_name(written) for written in kept.column_names]
    if twice := [each for each in names if names.count(each) > 1]:
        raise InputError(f"{name} has two columns named {twice[0]}")
    return kept.rename_columns(names)


def _from_pandas(series: Any) -> pa.Array:
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        return pa.array(series.astype("string"))
