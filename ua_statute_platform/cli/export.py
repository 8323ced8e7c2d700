"""`ua-statute export`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from .options import HomeOption


class Format(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"
    PARQUET = "parquet"


def export(
    table: Annotated[str, typer.Argument(metavar="TABLE", help="A table's name, `metrics` or `drift`.")],
    file_format: Annotated[Format | None, typer.Option("--format", help="Else by the file's ending, else csv.")] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Else standard output.")] = None,
    home: HomeOption = None,
) -> None:
    """Write a table as last materialised."""
    from ..reporting.exports import stream_table
    from ..reporting.formats import WRITERS
    from ..store.files import replacing

    ending = output.suffix[1:].lower() if output else ""
    write = WRITERS[file_format or (ending if ending in WRITERS else Format.CSV)]
    with stream_table(table, home) as batches:
        if output is None:
            write(batches, sys.stdout.buffer)
            return
        with replacing(output) as aside, aside.open("wb") as file:
            write(batches, file)
