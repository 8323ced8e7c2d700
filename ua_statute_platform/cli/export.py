"""`ua-statute export`."""

import gzip
import sys
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import Annotated, BinaryIO, cast

import typer

from ..errors import InputError
from .options import HomeOption
from .output import say


class Format(StrEnum):
    CSV = "csv"
    TSV = "tsv"
    JSON = "json"
    JSONL = "jsonl"
    PARQUET = "parquet"
    XLSX = "xlsx"


def export(
    table: Annotated[str, typer.Argument(metavar="TABLE", help="A table's name, `metrics`, `drift` or `release`.")],
    file_format: Annotated[Format | None, typer.Option("--format", help="Else by the file's ending, else csv.")] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Else standard output. A further ending .gz compresses it.")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Write a table as last materialised, or a benchmark release to the folder that --output names."""
    if table == "release":
        _release(output, file_format, home)
        return
    from ..reporting.exports import stream_table
    from ..reporting.formats import writer
    from ..reporting.output_files import open_output

    name = output.name.lower() if output else ""
    ending = Path(name.removesuffix(".gz")).suffix[1:].replace("ndjson", "jsonl")
    if not file_format and ending and ending not in list(Format):
        raise InputError(f"no format ends in .{ending}: end the name in .{', .'.join(Format)}, or give --format")
    write = writer(file_format or ending or Format.CSV, for_excel=bool(ending))
    with ExitStack() as stack:
        batches = stack.enter_context(stream_table(table, home, say))
        sink = stack.enter_context(open_output(output)) if output else sys.stdout.buffer
        if name.endswith(".gz"):
            sink = cast(BinaryIO, stack.enter_context(gzip.GzipFile("", "wb", 6, sink, mtime=0)))
        write(batches, sink)


def _release(output: Path | None, file_format: Format | None, home: Path | None) -> None:
    from ..reporting.release import export_release

    if output is None or file_format:
        raise InputError("a release is a folder of several files: give --output FOLDER, and no --format")
    say(f"Wrote {len(export_release(output, home))} files and their checksums to {output}")
