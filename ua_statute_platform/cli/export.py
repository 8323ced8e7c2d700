"""`ua-statute export`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from .options import HomeOption
from .output import say


class Format(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"
    PARQUET = "parquet"


def export(
    table: Annotated[str, typer.Argument(metavar="TABLE", help="A table's name, `metrics`, `drift` or `release`.")],
    file_format: Annotated[Format | None, typer.Option("--format", help="Else by the file's ending, else csv.")] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Else standard output.")] = None,
    home: HomeOption = None,
) -> None:
    """Write a table as last materialised, or a benchmark release to the folder that --output names."""
    if table == "release":
        _release(output, file_format, home)
        return
    from ..reporting.exports import stream_table
    from ..reporting.formats import WRITERS
    from ..store.files import replacing

    ending = output.suffix[1:].lower() if output else ""
    write = WRITERS[file_format or (ending if ending in WRITERS else Format.CSV)]
    with stream_table(table, home, say) as batches:
        if output is None:
            write(batches, sys.stdout.buffer)
            return
        with replacing(output) as aside, aside.open("wb") as file:
            write(batches, file)


def _release(output: Path | None, file_format: Format | None, home: Path | None) -> None:
    from ..reporting.release import export_release

    if output is None or file_format:
        raise InputError("a release is a folder of several files: give --output FOLDER, and no --format")
    say(f"Wrote {len(export_release(output, home))} files and their checksums to {output}")
