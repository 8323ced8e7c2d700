"""The parts of a page: findings, figures, tables and sections. In any sentence, `backticks` mark a name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from .canvas import Canvas


class Finding(NamedTuple):
    headline: str
    evidence: str


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    subtitle: str
    data: pd.DataFrame
    """Offered as CSV. Its years and protocols decide which labels the figure carries."""
    draw: Callable[[Canvas], object]
    notes: Sequence[str] = ()
    by_year: bool = True
    """It has an axis of all the years, so those that it lacks are named."""
    spans_years: bool = False
    """It rests on all the years between those that its data names."""
    quoted: pd.DataFrame | None = None
    """Figures of others that are drawn too. They follow ours in the CSV, without our marks."""
    of_decisions: bool = True
    """False for the other benchmark, to which the decisions' marks do not apply."""


@dataclass(frozen=True)
class Listing:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[int] = ()
    """The columns that are set flush right."""
    folded: bool = False


Block = str | Figure | Listing


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    blocks: Sequence[Block]
    findings: Sequence[Finding] = ()
    """Shown at the top of the page."""
