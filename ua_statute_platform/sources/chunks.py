"""A run of rows from a table, with where each came from and those that could not be read."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

CHUNK_BYTES = 16 << 20
CHUNK_ROWS = 1 << 19


@dataclass(frozen=True)
class Rejection:
    file: str
    line: int | None
    """The line of a JSON Lines file; the row of other tables, as a spreadsheet numbers it; None for a text file."""
    reason: str
    row: str | None = None
    """What the row held in the columns that are read."""
    doc_id: str | None = None

    def __str__(self) -> str:
        return f"{self.file}{f', line {self.line}' if self.line else ''}: {self.reason}"


@dataclass(frozen=True)
class Chunk:
    file: str
    rows: pa.Table
    lines: NDArray[np.int64]
    rejected: list[Rejection] = field(default_factory=list)

    def refined(self, rows: pa.Table, problems: Mapping[int, str]) -> "Chunk":
        """The chunk with cleaned rows, which have a `doc_id`, in place of its own, less those that have a problem."""
        if not problems:
            return Chunk(self.file, rows, self.lines, self.rejected)
        bad = sorted(problems)
        rejected = list(self.rejected)
        for index, row, doc_id in zip(bad, self.rows.take(bad).to_pylist(), rows["doc_id"].take(bad), strict=True):
            held = json.dumps(row, ensure_ascii=False, default=str)
            held_id = str(doc_id) if doc_id.is_valid else None
            line = int(self.lines[index])
            rejected.append(Rejection(self.file, line, problems[index], held, held_id))
        good = np.ones(rows.num_rows, bool)
        good[bad] = False
        return Chunk(self.file, rows.filter(good), self.lines[good], sorted(rejected, key=lambda each: each.line or 0))


def column_name(written: object) -> str:
    """`Doc ID`, `docId` and `doc_id` are one name."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(written)).lower()
    return "_".join(re.findall(r"[^\W_]+", words))
