"""CSV and TSV. The header line gives the dialect; nothing is guessed from the data and no row is dropped unseen.

Arrow parses a block that is well formed throughout. Any other goes row by row, so one bad row costs only itself.
Neither Arrow's nor DuckDB's own handling of bad rows does that: after a quote that is not closed, Arrow takes the rest
of the file for one cell, and DuckDB rejects it all.
"""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import count
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from ..errors import InputError
from .chunks import CHUNK_BYTES, Chunk, Rejection
from .columns import ColumnChoice
from .files import MEGABYTE, InputFile
from .headers import Header, find_header, split_line
from .values import plain_id

_QUOTE, _NEWLINE, _RETURN = b'"\n\r'


def read_delimited(file: InputFile, choice: ColumnChoice, longest_row: int) -> Iterator[Chunk]:
    csv.field_size_limit(max(longest_row, csv.field_size_limit()))
    header = find_header(file, choice)
    if not header.layout.read:
        yield Chunk(file.name, pa.table({}), np.arange(0), unread=dict.fromkeys(header.layout.unread))
        return
    with file.open() as stream:
        stream.read(header.end)
        reader = _Blocks(file.name, stream, header, longest_row, header.line + 1)
        block = reader.next_block()
        while True:
            yield reader.parse_at_once(block) or reader.parse_by_row(block)
            if not (block := reader.next_block()):
                return


@dataclass
class _Blocks:
    file: str
    stream: IO[bytes]
    header: Header
    longest_row: int
    line: int
    """The number of the first line that is not parsed yet."""
    last_id: str | None = None
    """Of the last row, to which a stray line after it belongs."""

    def next_block(self) -> bytes:
        """Whole lines, up to one that leaves no quote open if there is one near."""
        pieces = [self.stream.read(CHUNK_BYTES), self._next_line()]
        quotes, extra = sum(piece.count(_QUOTE) for piece in pieces), 0
        while quotes % 2 and extra < MEGABYTE and (line := self._next_line()):
            pieces.append(line)
            quotes, extra = quotes + line.count(_QUOTE), extra + len(line)
        return b"".join(pieces)

    def parse_at_once(self, block: bytes) -> Chunk | None:
        """The block's rows, or None if any needs a closer look."""
        header = self.header
        letters = np.frombuffer(block if block.endswith(b"\n") else block + b"\n", np.uint8)
        quotes, newlines = np.flatnonzero(letters == _QUOTE), np.flatnonzero(letters == _NEWLINE)
        beside_a_field = np.zeros(256, bool)
        beside_a_field[[ord(header.separator), _QUOTE, _NEWLINE, _RETURN]] = True
        if len(quotes) % 2 or not beside_a_field[letters[np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])]].all():
            return None
        last_lines = np.flatnonzero(np.searchsorted(quotes, newlines) % 2 == 0)
        first_lines = np.concatenate([[0], last_lines[:-1] + 1])
        if any(header.row_start.match(block, end) for end in newlines[first_lines[first_lines < last_lines]].tolist()):
            return None
        kept = list(map(str, header.layout.places))
        try:
            rows = arrow_csv.read_csv(
                pa.BufferReader(block),
                arrow_csv.ReadOptions(column_names=list(map(str, range(len(header.cells)))), block_size=len(letters)),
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
        columns = dict(zip(header.layout.places, rows.columns, strict=True))
        if header.id_place is not None:
            self.last_id = columns[header.id_place][-1].as_py()
        chunk = Chunk.from_columns(self.file, header.layout, columns, self.line + first_lines)
        self.line += len(newlines)
        return chunk

    def parse_by_row(self, block: bytes) -> Chunk:
        header, lines = self.header, block.splitlines(keepends=True)
        rows, numbers, rejected = [], [], []
        at = 0
        while at < len(lines):
            cells, taken = self._row(lines, at)
            if cells is None or any(map(str.strip, cells)):
                if reason := self._fault(cells):
                    row = b"".join(lines[at : at + taken]).decode(errors="backslashreplace").rstrip("\r\n")
                    rejected.append(Rejection(self.file, self.line + at, reason, row, self._owner(lines[at])))
                elif cells:
                    rows.append(cells + [""] * (len(header.cells) - len(cells)))
                    numbers.append(self.line + at)
                    self.last_id = None if header.id_place is None else cells[header.id_place]
            at += taken
        self.line += at
        columns = {
            place: pa.array([cells[place] or None for cells in rows], pa.string()) for place in header.layout.places
        }
        return Chunk.from_columns(self.file, header.layout, columns, np.array(numbers, np.int64), rejected)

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
            cells = next(reader)
        except csv.Error:
            # A field may begin with a quoted word, as in `"Нива" ТОВ`, and yet not be a quoted field.
            return (None if lines[at].count(_QUOTE) % 2 else split_line(lines[at], self.header.separator)), 1
        if reader.line_num > 1 and self._are_rows(lines[at : at + reader.line_num], self.line + at):
            plain = lines[at].decode(errors="surrogateescape").rstrip("\r\n").split(self.header.separator)
            return [cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell for cell in plain], 1
        return cells, reader.line_num

    def _are_rows(self, lines: list[bytes], number: int) -> bool:
        """Whether lines that two quotes join are each a row, and the quotes stray ones. Without dates none can say."""
        starts = [self.header.row_start.match(line) for line in lines if line.strip(b"\r\n")]
        if self.header.date_place is not None:
            return all(starts[:2])
        id_lengths = [len(start[1]) for start in starts if start]
        if all(starts) and max(id_lengths) - min(id_lengths) <= 1:
            raise InputError(
                f"{self.file}, line {number}: a quote opens here and closes {len(lines) - 1} lines on, "
                "though each line looks like a row: put every text in quotes, and double the quotes inside it"
            )
        return False

    def _fault(self, cells: list[str] | None) -> str | None:
        if cells is None:
            return "a quote is not closed"
        if not self.header.fits(cells):
            return f"{len(cells)} fields where the header has {len(self.header.cells)}"
        try:
            "".join(cells[place] for place in self.header.layout.places if place < len(cells)).encode()
        except UnicodeEncodeError:
            return "holds a byte that is no part of a letter: save the file as CSV in UTF-8"
        return None

    def _owner(self, line: bytes) -> str | None:
        """The id of the row that this line starts, else of the row before, whose text it continues."""
        if start := self.header.row_start.match(line):
            self.last_id = start[1].decode(errors="replace")
        return self.last_id and plain_id(self.last_id)

    def _next_line(self) -> bytes:
        line = self.stream.readline(self.longest_row)
        if len(line) == self.longest_row:
            raise InputError(f"{self.file} has a line longer than {self.longest_row // MEGABYTE} MB (max_text_mb)")
        return line


def _is_blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.fill_null(pc.ascii_is_space(column), True)
