"""Excel workbooks (XLSX). Every sheet that has the table's columns is read."""

import io
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa

from ..errors import InputError
from .chunks import CHUNK_BYTES, Chunk, Rejection
from .columns import ID_NAMES, ColumnChoice, Layout
from .files import DAMAGE, FREE_EXPANSION, InputFile
from .headers import HEADER_WITHIN_LINES, header_score
from .settings import ReadingSettings

LARGEST_WORKBOOK_MB = 512
_FULL_CELL = 32_767
"""Excel cuts a longer text to this many characters."""

_Row = tuple[int, list[str]]
"""A row's number and its cells."""


def read_workbook(file: InputFile, choice: ColumnChoice, limits: ReadingSettings) -> Iterator[Chunk]:
    import openpyxl

    data = file.read(LARGEST_WORKBOOK_MB, "a workbook is read whole: save it as CSV")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            unpacked = sum(member.file_size for member in package.infolist())
        if unpacked > FREE_EXPANSION + len(data) * limits.max_expansion:
            raise InputError(f"{file.name} expands to over {limits.max_expansion} times its size (max_expansion)")
        # It warns of styles and extensions that it would lose on saving.
        warnings.filterwarnings("ignore", module="openpyxl")
        with closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as workbook:
            yield from _read_sheets(file.name, workbook.worksheets, choice)
    except InputError:
        raise
    except (*DAMAGE, OSError, KeyError, IndexError, TypeError, ValueError, SyntaxError) as error:
        raise InputError(f"{file.name} is not an Excel workbook that can be read: {error}") from error


def _read_sheets(file: str, sheets: Sequence[Any], choice: ColumnChoice) -> Iterator[Chunk]:
    """The table is on the sheet that names the most columns, and goes on in any other that has the same."""
    openings = [list(islice(_rows(sheet), HEADER_WITHIN_LINES + 1)) for sheet in sheets]
    headers = [max(rows, key=lambda row: header_score(row[1], choice), default=(0, [])) for rows in openings]
    layouts = [choice.layout(file, cells) for _, cells in headers]
    columns = max(layouts, key=lambda layout: len(layout.read)).read.keys()
    notices = []
    for sheet, opening, layout in zip(sheets, openings, layouts, strict=True):
        if opening and layout.read.keys() != columns:
            if len(layout.read) > 1 or len(opening) > HEADER_WITHIN_LINES:
                raise InputError(f"{file} holds another table on the sheet {sheet.title}: save each in its own file")
            notices.append(f"{file}: the sheet {sheet.title} was not read, since it lacks the table's columns")
    for sheet, (line, _), layout in zip(sheets, headers, layouts, strict=True):
        if layout.read.keys() == columns:
            for rows in _batches(row for row in _rows(sheet) if row[0] > line):
                yield replace(_chunk(file, layout, rows), notices=notices)


def _rows(sheet: Any) -> Iterator[_Row]:
    """The rows that are not empty, as text, which is how a CSV file would give them."""
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some programs state a sheet's size wrongly.
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = ["" if value is None else unescape(str(value)) for value in values]
        if any(map(str.strip, cells)):
            yield number, cells


def _batches(rows: Iterator[_Row]) -> Iterator[list[_Row]]:
    batch: list[_Row] = []
    filled = 0
    for row in rows:
        if filled > CHUNK_BYTES:
            yield batch
            batch, filled = [], 0
        batch.append(row)
        filled += sum(len(cell) + 64 for cell in row[1])
    yield batch


def _chunk(file: str, layout: Layout, rows: list[_Row]) -> Chunk:
    width = max(layout.places, default=0) + 1
    id_place = next((layout.read[name] for name in ID_NAMES if name in layout.read), None)
    whole, rejected = [], []
    for number, written in rows:
        cells = list(islice(chain(written, [""] * width), width))
        if any(len(cells[place]) == _FULL_CELL for place in layout.read.values()):
            reason = f"a cell has {_FULL_CELL:,} characters, so Excel has cut its text: use CSV or JSON Lines"
            row = "\t".join(cells[place] for place in layout.read.values())
            rejected.append(Rejection(file, number, reason, row, None if id_place is None else cells[id_place]))
        else:
            whole.append((number, cells))
    columns = {place: pa.array([cells[place] or None for _, cells in whole], pa.string()) for place in layout.places}
    return Chunk.from_columns(file, layout, columns, np.array([number for number, _ in whole], np.int64), rejected)
