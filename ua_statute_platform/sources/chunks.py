"""A run of rows from a table, with where each came from and those that could not be read."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .columns import TEXT_NAMES, Layout

CHUNK_BYTES = 16 << 20
CHUNK_ROWS = 1 << 19


@dataclass(frozen=True)
class Rejection:
    """A row, or a text file, that cannot be read."""

    file: str
    line: int | None
    """The line of a JSON Lines file; the row of other tables, as a spreadsheet numbers it; None for a text file."""
    reason: str
    row: str | None = None
    """What the row held in the columns that are read."""
    doc_id: str | None = None
    """The decision whose text the row may hold, where that can be known."""

    def __str__(self) -> str:
        return f"{self.file}{f', line {self.line}' if self.line else ''}: {self.reason}"


@dataclass(frozen=True)
class Chunk:
    """Consecutive rows of one file, under our names for its columns."""

    file: str
    rows: pa.Table
    lines: NDArray[np.int64]
    rejected: list[Rejection] = field(default_factory=list)
    unread: Mapping[str, pa.Array | pa.ChunkedArray | None] = field(default_factory=dict)
    """The file's other columns, with their values in the rows that have no text, if they may be the texts."""
    notices: Sequence[str] = ()
    """What the user should know of how the file was read."""

    @classmethod
    def from_columns(
        cls,
        file: str,
        layout: Layout,
        columns: Mapping[int, pa.Array | pa.ChunkedArray],
        lines: NDArray[np.int64],
        rejected: Sequence[Rejection] = (),
    ) -> "Chunk":
        """From the columns at `layout.places`."""
        rows = pa.table({name: columns[place] for name, place in layout.read.items()})
        inspected = {name: columns[place] for name, place in layout.inspected.items()}
        if inspected and (textless := [rows[name].is_null() for name in TEXT_NAMES if name in layout.read]):
            inspected = {name: values.filter(reduce(pc.and_, textless)) for name, values in inspected.items()}
        return cls(file, rows, lines, list(rejected), dict.fromkeys(layout.unread) | inspected)

    def with_cleaned(self, rows: pa.Table, problems: Mapping[int, str], notices: Sequence[str] = ()) -> "Chunk":
        """The chunk with cleaned rows, which have a `doc_id`, in place of its own, less those with a problem."""
        cleaned = Chunk(self.file, rows, self.lines, self.rejected, notices=[*self.notices, *notices])
        if not problems:
            return cleaned
        bad = sorted(problems)
        rejected = list(self.rejected)
        good = np.ones(rows.num_rows, bool)
        good[bad] = False
        last_good = np.maximum.accumulate(np.where(good, np.arange(len(good)), -1))
        for index, row in zip(bad, self.rows.take(bad).to_pylist(), strict=True):
            before = rows["doc_id"][last_good[index]].as_py() if last_good[index] >= 0 else None
            held, owner = (
                json.dumps(row, ensure_ascii=False, default=str),
                _owner(rows["doc_id"][index].as_py(), before),
            )
            rejected.append(Rejection(self.file, int(self.lines[index]), problems[index], held, owner))
        rejected.sort(key=lambda each: each.line or 0)
        return replace(cleaned, rows=rows.filter(good), lines=self.lines[good], rejected=rejected)


def _owner(doc_id: object, id_before: object) -> str | None:
    """Words where other rows have a number are a text's next line, which happens to have as many commas as a row."""
    if doc_id is None:
        return None
    continues = str(id_before).isdigit() and not re.fullmatch(r"\S*\d\S*", str(doc_id))
    return str(id_before if continues else doc_id)
