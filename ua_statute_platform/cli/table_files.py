"""Writing a table where an option says, in the format that it or the file's ending says."""

import gzip
import sys
from collections.abc import Callable
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from ..errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa


class Format(StrEnum):
    CSV = "csv"
    TSV = "tsv"
    JSON = "json"
    JSONL = "jsonl"
    PARQUET = "parquet"
    XLSX = "xlsx"


def table_writer(output: Path | None, file_format: Format | None = None) -> Callable[["pa.RecordBatchReader"], None]:
    """An unknown ending is refused now, before the work. With no `output`, the table goes to standard output."""
    from ..reporting.formats import writer
    from ..reporting.output_files import open_output

    name = output.name.lower() if output else ""
    ending = Path(name.removesuffix(".gz")).suffix[1:].replace("ndjson", "jsonl")
    if not file_format and ending and ending not in list(Format):
        raise InputError(f"no format ends in .{ending}: end the name in .{', .'.join(Format)}, or give --format")

    def write(batches: "pa.RecordBatchReader") -> None:
        with ExitStack() as stack:
            sink = stack.enter_context(open_output(output)) if output else sys.stdout.buffer
            if name.endswith(".gz"):
                sink = cast(BinaryIO, stack.enter_context(gzip.GzipFile("", "wb", 6, sink, mtime=0)))
            writer(file_format or ending or Format.CSV, for_excel=bool(ending))(batches, sink)

    return write
