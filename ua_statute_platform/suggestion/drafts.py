"""Reading drafts: a document is one, and a table or a folder holds many."""

import os
import sys
from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..sources.columns import KNOWN_NAMES, ColumnChoice
from ..sources.documents import decision_text
from ..sources.files import InputFile, files_under
from ..sources.inputs import Inputs, each_input
from ..sources.reading import read_decisions
from ..sources.settings import InputSettings
from ..sources.tabular import TABLE_SUFFIXES, is_text_table

MAX_DRAFT_BYTES = 50_000_000


class Draft(NamedTuple):
    doc_id: str
    text: str
    day: date | None = None


def holds_many(path: Path) -> bool:
    if not path.is_file():
        return path.is_dir()
    file = InputFile(path.name, path.stat().st_size, lambda: path.open("rb"), named=True)
    return file.plain_name.suffix in {*TABLE_SUFFIXES, ".zip"} or is_text_table(file, ColumnChoice(KNOWN_NAMES, {}))


def read_drafts(inputs: Inputs, warn: Callable[[str], None], settings: InputSettings | None = None) -> Iterator[Draft]:
    """A row, or a file of a folder, that cannot be read is warned of and passed over."""
    for given in each_input(inputs):
        path = Path(given) if isinstance(given, str | os.PathLike) else None
        if path and path.is_dir():
            for file in files_under(path):
                try:
                    yield from read_drafts(file, warn, settings)
                except InputError as error:
                    warn(f"skipped {error}")
        elif path and not holds_many(path):
            yield Draft(str(path), read_document(path))
        else:
            for rows in read_decisions(given, settings, lambda rejection: warn(f"skipped {rejection}")):
                yield from map(Draft, *rows.select(["doc_id", "text", "adjudication_date"]).to_pydict().values())


def read_document(path: Path) -> str:
    """`-` stands for standard input."""
    if str(path) != "-" and not path.exists():
        raise InputError(f"there is no file {path}; give articles with --article, or a text with --text")
    with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
        data = file.read(MAX_DRAFT_BYTES + 1)
    if len(data) > MAX_DRAFT_BYTES:
        raise InputError(f"{path}: a draft can have at most {MAX_DRAFT_BYTES:,} bytes")
    try:
        return decision_text(data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
