"""The provisions that a synthetic corpus cites, and the real article numbers that they bear from day to day."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from ..codes.catalogue import CODES, Edition, article_order
from ..codes.provisions import most_cited
from .corpus import FIRST_YEAR, Corpus

RUN = 4
"""Provisions come in runs of this many neighbouring articles."""
MOST_CITED_BEFORE_REFORM = {"ЦПК": ["88"]}


@dataclass(frozen=True)
class Part:
    """A code, or a stretch of one, that gives at most `size` provisions."""

    code: str
    size: int
    stand_in: str | None = None
    """For a code that was renumbered: one that was not."""
    numbers: range = range(1, 10_000)


@dataclass(frozen=True)
class Branch:
    share: float
    substance: tuple[Part, ...]
    procedure: tuple[Part]


_CIVIL_CODE = Part("ЦК", 1240)
BRANCHES = (
    Branch(0.36, (_CIVIL_CODE, Part("СК", 260), Part("ЖК", 188)), (Part("ЦПК", 340, "КТМ"),)),
    Branch(0.18, (Part("КК", 440),), (Part("КПК", 160, "КВК"),)),
    Branch(0.12, (_CIVIL_CODE,), (Part("ГПК", 108, "ЛК"),)),
    Branch(0.16, (Part("ЗК", 208), Part("КЗпП", 260)), (Part("КАС", 108, "ВК"),)),
    Branch(0.18, (Part("КУпАП", 508, numbers=range(1, 245)),), (Part("КУпАП", 80, numbers=range(245, 331)),)),
)
"""In the order of the register's `justice_kind`, from 1."""


class Law:
    """Provisions are numbered from 0. A period is the time between two reforms."""

    def __init__(self, corpus: Corpus) -> None:
        rng = np.random.default_rng([corpus.seed, 0])
        sizes = _shared_out(corpus.articles)
        codes = {part: part.code if corpus.renumberings else part.stand_in or part.code for part in sizes}
        first_day = date(FIRST_YEAR, 1, 1)
        editions = {
            part: [each for each in CODES[code].editions if each.end is None or each.end > first_day]
            for part, code in codes.items()
        }
        self.starts = sorted({max(each.start, first_day) for listed in editions.values() for each in listed})
        """The first day of each period."""
        self._parts = [part for part, size in sizes.items() for _ in range(size)]
        self.codes = [codes[part] for part in self._parts]
        procedure = {branch.procedure[0] for branch in BRANCHES}
        self.procedural = [part in procedure for part in self._parts]
        self.editions: list[list[str]] = [[] for _ in self.starts]
        self.numbers: list[list[str]] = [[] for _ in self.starts]
        """Like `editions`, by period and provision."""
        for part, size in sizes.items():
            numbers = _chosen_numbers(part, editions[part], size, rng)
            for period, day in enumerate(self.starts):
                edition = CODES[codes[part]].edition_on(day)
                # A reform keeps the numbers in use, and gives each to an unrelated provision.
                moved = editions[part].index(edition) * RUN * (size // (2 * RUN))
                self.editions[period] += [edition.name] * size
                self.numbers[period] += numbers[moved:] + numbers[:moved]

    def period(self, days: NDArray[np.datetime64]) -> NDArray[np.int64]:
        return np.searchsorted(np.array(self.starts, "datetime64[D]"), days, side="right") - 1

    def provisions_of(self, parts: Sequence[Part]) -> NDArray[np.int64]:
        return np.flatnonzero([part in parts for part in self._parts])


def _shared_out(articles: int) -> dict[Part, int]:
    """How many provisions each part gives: whole runs, by the root of its size until it is used up."""
    parts = list(dict.fromkeys(part for branch in BRANCHES for part in (*branch.substance, *branch.procedure)))
    turns = sorted((run / part.size**0.5, place) for place, part in enumerate(parts) for run in range(part.size // RUN))
    taken = np.bincount([place for _, place in turns[: articles // RUN]])
    return dict(zip(parts, (taken * RUN).tolist(), strict=True))


def _chosen_numbers(part: Part, editions: Sequence[Edition], size: int, rng: np.random.Generator) -> list[str]:
    """Runs of numbers that every edition has, less inserted ones that would read as a range.

    Runs start at the articles that real courts cite most, and chance picks the rest.
    """
    common = set.intersection(*(set(edition.articles) for edition in editions))
    orders = sorted(map(article_order, common))
    usable = [order for order in orders if order[0] in part.numbers and max(order[1:], default=0) < order[0]]
    free = numbers = ["-".join(map(str, order)) for order in usable]
    runs: list[list[str]] = []
    for first in [*MOST_CITED_BEFORE_REFORM.get(editions[0].code, ()), *most_cited().get(editions[0].code, ())]:
        run = numbers[numbers.index(first) :][:RUN] if first in free else []
        if len(set(run) & set(free)) == RUN and len(runs) < size // RUN:
            runs.append(run)
            free = [number for number in free if number not in run]
    starts = rng.choice(len(free) // RUN, size // RUN - len(runs), replace=False) * RUN
    runs += [free[start : start + RUN] for start in starts]
    return [number for run in sorted(runs, key=lambda run: article_order(run[0])) for number in run]
