"""Tables as CSV, TSV, JSON, JSON Lines, Parquet and XLSX."""

import codecs
import io
from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO

import polars as pl
import polars.selectors as cs
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from ..store.json_lines import write_json_lines

SHEET_ROWS, CELL_CHARACTERS = 1_048_575, 32_767
_FORMULA_START = r"^([=@\t\r]|[+-]\d*[^\d]|[+-]$)"
"""A spreadsheet would run such a cell; a signed whole number is harmless."""

Writer = Callable[[pa.RecordBatchReader, BinaryIO], None]


def write_csv(batches: pa.RecordBatchReader, sink: BinaryIO, separator: str = ",", for_excel: bool = True) -> None:
    """Lists are joined by spaces. Text that a spreadsheet would take for a formula gets a leading apostrophe.

    `for_excel` starts the file with the byte order mark without which Excel does not read it as UTF-8.
    """
    header = pl.DataFrame(schema=batches.schema.names).write_csv(separator=separator)
    sink.write(codecs.BOM_UTF8 * for_excel + header.encode())
    for rows in _flat(batches):
        harmless = rows.with_columns(cs.string().str.replace(_FORMULA_START, "'$1"))
        # Through a string, since Polars would hide a closed pipe's errno.
        sink.write(harmless.write_csv(include_header=False, separator=separator).encode())


def _write_json_lines(batches: pa.RecordBatchReader, sink: BinaryIO) -> None:
    for batch in batches:
        write_json_lines(pa.table(batch), sink)


def _write_json(batches: pa.RecordBatchReader, sink: BinaryIO) -> None:
    """One array, with a row on each line."""
    before = b"\n"
    sink.write(b"[")
    for batch in filter(len, batches):
        write_json_lines(pa.table(batch), lines := io.BytesIO())
        sink.write(before + lines.getvalue().rstrip().replace(b"\n", b",\n"))
        before = b",\n"
    sink.write(b"\n]\n")


def _write_parquet(batches: pa.RecordBatchReader, sink: BinaryIO) -> None:
    with pq.ParquetWriter(sink, batches.schema, compression="zstd") as writer:
        for batch in batches:
            writer.write(batch)


def _write_xlsx(batches: pa.RecordBatchReader, sink: BinaryIO) -> None:
    """Text stays text, so that article 12-1 is no date. So do hashes, of which a number would keep 15 digits."""
    from xlsxwriter import Workbook

    frames: list[pl.DataFrame] = []
    for rows in _flat(batches):
        frames.append(rows.with_columns(cs.by_dtype(pl.UInt64).cast(pl.String), cs.float().fill_nan(None)))
        if sum(map(len, frames)) > SHEET_ROWS:
            raise InputError(f"a sheet holds at most {SHEET_ROWS:,} rows: export as .csv or .parquet")
        if any(column.str.len_chars().gt(CELL_CHARACTERS).any() for column in rows.select(cs.string())):
            raise InputError(f"a cell holds at most {CELL_CHARACTERS:,} characters: export as .csv or .parquet")
    as_written = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    with Workbook(sink, {"in_memory": True, "default_date_format": "yyyy-mm-dd", **as_written}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, batches.schema.names)
        for number, row in enumerate((row for rows in frames for row in rows.iter_rows()), 1):
            sheet.write_row(number, 0, row)


def _flat(batches: pa.RecordBatchReader) -> Iterator[pl.DataFrame]:
    for batch in batches:
        yield pl.DataFrame(batch).with_columns(cs.list().cast(pl.List(pl.String)).list.join(" "))


def writer(file_format: str, for_excel: bool) -> Writer:
    writers: dict[str, Writer] = {
        "csv": partial(write_csv, for_excel=for_excel),
        "tsv": partial(write_csv, separator="\t", for_excel=for_excel),
        "json": _write_json,
        "jsonl": _write_json_lines,
        "parquet": _write_parquet,
        "xlsx": _write_xlsx,
    }
    return writers[file_format]
