"""The header of a CSV or TSV file: where it is, its separator, and what a row under it looks like."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from ..errors import InputError
from .columns import DATE_NAMES, ID_NAMES, ColumnChoice, Layout
from .files import InputFile

HEADER_WITHIN_LINES = 30
_HEADER_WITHIN_BYTES = 1 << 16
_SEPARATORS = "\t,;|"


@dataclass(frozen=True)
class Header:
    line: int
    end: int
    """The offset of the first row."""
    separator: str
    cells: list[str]
    layout: Layout

    def fits(self, cells: list[str]) -> bool:
        """Whether a row has as many cells as the header. Empty ones at the end of either do not count."""
        return not any(map(str.strip, self.cells[len(cells) :] + cells[len(self.cells) :]))

    @cached_property
    def id_place(self) -> int | None:
        return self._place(ID_NAMES)

    @cached_property
    def date_place(self) -> int | None:
        return self._place(DATE_NAMES)

    @cached_property
    def row_start(self) -> re.Pattern[bytes]:
        """Matches a line that has an id, and a date if the table has dates, each in its place. Group 1 is the id."""
        if self.id_place is None:
            return re.compile(rb"(?!)")
        between = re.escape(self.separator)
        cell = rf"[^{between}\r\n]"
        fields = [f"{cell}*+"] * (max(self.id_place, self.date_place or 0) + 1)
        fields[self.id_place] = rf' *+"?(?=[^{between}\s]{{0,200}}?\d)([^{between}\s"]++)"? *+(?!{cell})'
        if self.date_place is not None:
            fields[self.date_place] = rf' *+"?\d[\d./-]{{3}}{cell}*+'
        return re.compile((r"[\r\n]*+" + between.join(fields)).encode())

    def _place(self, names: Sequence[str]) -> int | None:
        return next((self.layout.read[name] for name in names if name in self.layout.read), None)


def find_header(file: InputFile, choice: ColumnChoice) -> Header:
    """The first of the opening lines that names the most wanted columns, since a title may stand above it."""
    start = file.start(_HEADER_WITHIN_BYTES)
    candidates, end = [], 0
    for number, line in enumerate(start.splitlines(keepends=True)[:HEADER_WITHIN_LINES] or [b""], 1):
        end += len(line)
        candidates += [(number, end, each, split_line(line.removeprefix(BOM_UTF8), each)) for each in _SEPARATORS]
    number, end, separator, cells = max(candidates, key=lambda candidate: header_score(candidate[3], choice))
    layout = choice.layout(file.name, cells)
    if not layout.read and b"\0" in start:
        raise InputError(f"{file.name} is in no format that is read: save it as CSV, XLSX, JSON Lines or Parquet")
    return Header(number, end, separator, cells, layout)


def opens_as_table(file: InputFile, choice: ColumnChoice) -> bool:
    """Whether the file has a header: two wanted names, or bare words between tabs over rows with as many cells."""
    header = find_header(file, choice)
    if len(header.layout.read) > 1 or (header.id_place is not None and len(header.cells) > 1):
        return True
    text = file.start(_HEADER_WITHIN_BYTES).decode(errors="replace")
    try:
        first, *rows = list(islice(filter(any, csv.reader(io.StringIO(text, newline=""), delimiter="\t")), 4)) or [[]]
    except csv.Error:
        return False
    all_named = header_score(first, choice)[1] == len(first) > 1
    return all_named and bool(rows) and all(len(row) == len(first) and row[0].strip() for row in rows[:-1] or rows)


def header_score(cells: Sequence[str], choice: ColumnChoice) -> tuple[int, int]:
    """How likely these cells are a header: by the wanted columns that they name, else by how many are bare words."""
    named = len(set(choice.names(cells)) - {None})
    return named, 0 if named else sum(bool(re.fullmatch(r"\D{1,40}", cell.strip())) for cell in cells)


def split_line(line: bytes, separator: str) -> list[str]:
    """The cells of one line, leniently."""
    return next(csv.reader([line.decode(errors="surrogateescape")], delimiter=separator, skipinitialspace=True), [])
