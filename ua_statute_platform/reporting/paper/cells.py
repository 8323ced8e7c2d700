"""A table of a paper, before it is set in any format."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from ..report.blocks import Block, Listing
from ..report.wording import NOTHING, number

LEVELS = (0.05, 0.01, 0.001)
STARS_NOTE = "*, ** and *** mark p < 0.05, 0.01 and 0.001."


class Cell(NamedTuple):
    value: float | None
    low: float | None = None
    high: float | None = None
    spec: str = ".3f"
    marks: str = ""
    bold: bool = False

    @property
    def has_interval(self) -> bool:
        return not (pd.isna(self.value) or pd.isna(self.low) or pd.isna(self.high))

    def __str__(self) -> str:
        interval = f" [{number(self.low, self.spec)}, {number(self.high, self.spec)}]" * self.has_interval
        return NOTHING if pd.isna(self.value) else f"{number(self.value, self.spec)}{self.marks}{interval}"


@dataclass(frozen=True)
class PaperTable:
    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    notes: Sequence[str] = ()

    @property
    def numeric(self) -> list[int]:
        return [place for place in range(len(self.header)) if any(isinstance(row[place], Cell) for row in self.rows)]

    def as_blocks(self) -> list[Block]:
        """The table in the report."""
        return [
            Listing(self.caption, self.header, [list(map(_stacked, row)) for row in self.rows], self.numeric),
            *self.notes,
        ]


def _stacked(cell: str | Cell) -> str:
    """With its interval on a second line."""
    return cell if isinstance(cell, str) else str(cell).replace(" [", "\n[")


def stars(p_value: float | None) -> str:
    return "" if p_value is None else "*" * sum(p_value < level for level in LEVELS)
