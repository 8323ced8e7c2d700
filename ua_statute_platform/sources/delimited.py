"""CSV and TSV. The header line gives the dialect; nothing is guessed from the data and no row is dropped unseen.

Arrow parses a block that is well formed throughout. Any other goes row by row, so one bad row costs only itself.
"""

import csv
from codecs import BOM_UTF8
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import count
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from ..errors import InputError
from .chunks import CHUNK_BYTES, Chunk, Rejection, column_name
from .files import MEGABYTE, InputFile

_SEPARATORS = "\t,;|"
_HEADER_WITHIN_BYTES, _HEADER_WITHIN_LINES = 1 << 16, 30
_QUOTE, _NEWLINE, _RETURN = b'"\n\r'


@dataclass(frozen=True)
class _Header:
    line: int
    end: int
    separator: str
    names: list[str]
    places: dict[str, int]
    """Of the wanted columns."""

    def fits(self, cells: list[str]) -> bool:
        """Empty columns at the end of the header, or of a row, do not count."""
        return not any(self.names[len(cells) :]) and not any(map(str.strip, cells[len(self.names) :]))


def read_delimited(file: InputFile, wanted: Collection[str], longest_row: int) -> Iterator[Chunk]:
    header = _find_header(file, wanted)
    if header is None:
        yield Chunk(file.name, pa.table({}), np.arange(0))
        return
    csv.field_size_limit(max(longest_row, csv.field_size_limit()))
    with file.open() as stream:
        stream.read(header.end)
        reader = _Blocks(file.name, stream, header, longest_row, header.line + 1)
        block = reader.next_block()
        while True:
            yield reader.parse_at_once(block) or reader.parse_by_row(block)
            if not (block := reader.next_block()):
                return


def _find_header(file: InputFile, wanted: Collection[str]) -> _Header | None:
    """The first of the opening lines that names the most wanted columns, since a title may stand above it."""
    with file.open() as stream:
        start = stream.read(_HEADER_WITHIN_BYTES)
    best, end = None, 0
    for number, line in enumerate(start.splitlines(keepends=True)[:_HEADER_WITHIN_LINES], 1):
        end += len(line)
        for separator in _SEPARATORS:
            names = [column_name(cell) for cell in _cells(line.removeprefix(BOM_UTF8), separator)]
            places = {name: place for place, name in enumerate(names) if name in wanted}
            if len(places) > (len(best.places) if best else 0):
                best = _Header(number, end, separator, names, places)
    if best and (twice := [name for name in best.places if best.names.count(name) > 1]):
        raise InputError(f"{file.name} has two columns named {twice[0]}")
    if not best and b"\0" in start:
        raise InputError(f"{file.name} is in no format that is read: save it as CSV in UTF-8, JSON Lines or Parquet")
    return best


@dataclass
class _Blocks:
    file: str
    stream: IO[bytes]
    header: _Header
    longest_row: int
    line: int
    """The number of the first line that is not parsed yet."""

    def next_block(self) -> bytes:
        """Whole lines, up to one that leaves no quote open if there is one near."""
        pieces = [self.stream.read(CHUNK_BYTES), self._next_line()]
        quotes, extra = sum(piece.count(_QUOTE) for piece in pieces), 0
        while quotes % 2 and extra < MEGABYTE and (line := self._next_line()):
            pieces.append(line)
            quotes, extra = quotes + line.count(_QUOTE), extra + len(line)
        return b"".join(pieces)

    def parse_at_once(self, block: bytes) -> Chunk | None:
        header = self.header
        letters = np.frombuffer(block if block.endswith(b"\n") else block + b"\n", np.uint8)
        quotes, newlines = np.flatnonzero(letters == _QUOTE), np.flatnonzero(letters == _NEWLINE)
        beside_a_field = np.zeros(256, bool)
        beside_a_field[[ord(header.separator), _QUOTE, _NEWLINE, _RETURN]] = True
        if len(quotes) % 2 or not beside_a_field[letters[np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])]].all():
            return None
        last_lines = np.flatnonzero(np.searchsorted(quotes, newlines) % 2 == 0)
        kept = [str(place) for place in header.places.values()]
        try:
            rows = arrow_csv.read_csv(
                pa.BufferReader(block),
                arrow_csv.ReadOptions(column_names=list(map(str, range(len(header.names)))), block_size=len(letters)),
                arrow_csv.ParseOptions(delimiter=header.separator, newlines_in_values=True),
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(kept, pa.string()),
                    include_columns=kept,
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            )
        except pa.ArrowInvalid:
            return None
        if rows.num_rows != len(last_lines) or pc.any(reduce(pc.and_, map(_is_blank, rows.columns))).as_py():
            return None
        first_lines = self.line + np.concatenate([[0], last_lines[:-1] + 1])
        self.line += len(newlines)
        return Chunk(self.file, rows.rename_columns(list(header.places)), first_lines)

    def parse_by_row(self, block: bytes) -> Chunk:
        header, lines = self.header, block.splitlines(keepends=True)
        rows, numbers, rejected = [], [], []
        at = 0
        while at < len(lines):
            cells, taken = self._row(lines, at)
            if cells is None or any(map(str.strip, cells)):
                if reason := self._fault(cells):
                    row = b"".join(lines[at : at + taken]).decode(errors="backslashreplace").rstrip("\r\n")
                    rejected.append(Rejection(self.file, self.line + at, reason, row, self._likely_id(lines[at])))
                elif cells:
                    rows.append(cells)
                    numbers.append(self.line + at)
            at += taken
        self.line += at
        columns = {
            name: pa.array([cells[place] or None for cells in rows], pa.string())
            for name, place in header.places.items()
        }
        return Chunk(self.file, pa.table(columns), np.array(numbers, np.int64), rejected)

    def _row(self, lines: list[bytes], at: int) -> tuple[list[str] | None, int]:
        """The row that starts at this line, and how many lines it takes. More are read into `lines` as needed."""

        def from_here() -> Iterator[str]:
            for index in count(at):
                if index == len(lines):
                    lines.extend(self._next_line().splitlines(keepends=True))
                if index == len(lines):
                    return
                yield lines[index].decode(errors="surrogateescape")

        reader = csv.reader(from_here(), delimiter=self.header.separator, skipinitialspace=True, strict=True)
        try:
            return next(reader), reader.line_num
        except csv.Error:
            # A field may begin with a quoted word, as in `"Нива" ТОВ`, and yet not be a quoted field.
            return (None if lines[at].count(_QUOTE) % 2 else _cells(lines[at], self.header.separator)), 1

    def _fault(self, cells: list[str] | None) -> str | None:
        if cells is None:
            return "a quote is not closed"
        if not self.header.fits(cells):
            return f"{len(cells)} fields where the header has {len(self.header.names)}"
        try:
            "".join(cells[place] for place in self.header.places.values()).encode()
        except UnicodeEncodeError:
            return "not UTF-8: save the file as CSV in UTF-8"
        return None

    def _likely_id(self, line: bytes) -> str | None:
        cells = _cells(line.decode(errors="replace").encode(), self.header.separator)
        place = self.header.places.get("doc_id", 0)
        return cells[place].strip()[:200] if place < len(cells) else None

    def _next_line(self) -> bytes:
        line = self.stream.readline(self.longest_row)
        if len(line) == self.longest_row:
            raise InputError(f"{self.file} has a line longer than {self.longest_row // MEGABYTE} MB (max_text_mb)")
        return line


def _cells(line: bytes, separator: str) -> list[str]:
    return next(csv.reader([line.decode(errors="surrogateescape")], delimiter=separator, skipinitialspace=True), [])


def _is_blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.fill_null(pc.ascii_is_space(column), True)
