"""A summary of each year for the study, which years are ordinary enough to set a standard, and thin years pooled."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import fmean, median
from typing import Self

import numpy as np

from ..codes.catalogue import mostly_ukrainian
from ..evaluation.running import why_too_small
from ..evaluation.settings import PAPER_YEARS
from ..graph.articles import Article
from ..graph.graph import Graph
from ..graph.snapshot import vocabulary
from .settings import StudySettings

MUCH_CITED = 0.02
"""A new edition of a code with this share of a year's citations is a reform."""
SMALL_YEAR, SMALL_PERIOD = 0.25, 0.5
"""Of the median's decisions. The smallest sets the size of all, and thin data has none to spare."""
FULL_YEAR = 0.75
PERIOD_LENGTHS = (1, 2, 3, 5, 10)
THIN_YEAR, THICK_PERIOD = 400, 1000
"""Usable decisions. If the median year has fewer than the first, years are pooled until a period has the second."""
FEWEST_PERIODS = 10


@dataclass(frozen=True, eq=False)
class Year:
    """A year, or a period of pooled years that goes by its first."""

    year: int
    last_year: int
    graph: Callable[[], Graph]
    """Loads its citations as they are before the snapshot's filters."""
    settings: StudySettings
    """With `min_citations` scaled, if the year is a sample."""
    sampling_rate: float
    recall: float | None
    """The share of mentions that extraction resolved; unknown for an edge list."""
    flagged: bool
    decisions: int
    usable: int
    """Those of the decisions that cite `min_cited` to `max_cited` articles, however rare."""
    citations: dict[Article, int]
    evaluable: bool
    version: str = ""
    """Changes whenever its decisions do; empty if that is not known."""

    @classmethod
    def of(
        cls,
        year: int,
        load: Callable[[], Graph],
        settings: StudySettings,
        *,
        sampling_rate: float = 1,
        recall: float | None = None,
        flagged: bool = False,
        version: str = "",
    ) -> Self:
        return cls(
            year,
            year,
            load,
            settings.for_sample(sampling_rate),
            sampling_rate,
            recall,
            flagged,
            0,
            0,
            {},
            False,
            version,
        )._counted()

    @property
    def sampled(self) -> StudySettings:
        """The settings under which the study scores the year."""
        return self.settings.model_copy(update={"sample": self.settings.study_sample})

    def _counted(self) -> Self:
        graph, settings = self.graph(), self.settings
        frequent = set(vocabulary(graph, settings))
        cited = graph.matrix(np.int32) @ np.array([article in frequent for article in graph.articles], np.int32)
        return replace(
            self,
            decisions=len(graph),
            usable=int(np.count_nonzero(settings.admits(graph.sizes))),
            citations=dict(zip(graph.articles, graph.degrees.tolist(), strict=True)),
            evaluable=why_too_small(cited, len(frequent), settings) is None,
        )


def evaluable_years(years: Iterable[Year]) -> list[Year]:
    return [year for year in years if year.evaluable]


def ordinary_years(years: Iterable[Year]) -> list[Year]:
    """The years that are neither flagged nor very small, if there are any such. They set the standard for all."""
    candidates = evaluable_years(years)
    candidates = [year for year in candidates if not year.flagged] or candidates
    share = SMALL_PERIOD if any(year.last_year > year.year for year in candidates) else SMALL_YEAR
    least = share * median(year.decisions for year in candidates) if candidates else 0
    return [year for year in candidates if year.decisions >= least]


def pooled_into_periods(years: Sequence[Year], length: int | None = None) -> Sequence[Year]:
    """The years in periods of that length, counted back from the last and without the flagged ones.

    Unless given, the length is the shortest that makes the median period thick enough, as far as the years allow.
    """
    kept = [year for year in years if not year.flagged]
    if kept and length is None and (usable := median(year.usable for year in kept)) < THIN_YEAR:
        span = kept[-1].year - kept[0].year + 1
        possible = [each for each in PERIOD_LENGTHS if each == 1 or span >= FEWEST_PERIODS * each]
        length = next((each for each in possible if each * usable >= THICK_PERIOD), possible[-1])
    if not kept or not length or length == 1:
        return years
    return [_pooled(list(own)) for _, own in groupby(kept, lambda year: (kept[-1].year - year.year) // length)]


def years_to_compare(ordinary: Sequence[Year]) -> tuple[int, int]:
    """The paper's two years if they are among these and cite Ukraine's codes, else the first and last full ones."""
    papers = [year for year in ordinary if year.year in PAPER_YEARS and mostly_ukrainian(_by_code(year))]
    full = [year.year for year in ordinary if year.usable >= FULL_YEAR * median(each.usable for each in ordinary)]
    return PAPER_YEARS if len(papers) == len(PAPER_YEARS) else (full[0], full[-1])


def between_reforms(years: Sequence[Year]) -> list[list[Year]]:
    """The years, cut wherever a much-cited code comes to be cited mostly in another edition."""
    found: list[list[Year]] = []
    in_use: dict[str, str] = {}
    for year in years:
        editions = leading_editions(year)
        if not found or any(in_use.get(code, edition) != edition for code, edition in editions.items()):
            found.append([])
            in_use = {}
        found[-1].append(year)
        in_use |= editions
    return found


def leading_editions(year: Year, least_share: float = MUCH_CITED) -> dict[str, str]:
    """The most cited edition of each code that has this share of the year's citations."""
    by_edition: Counter[tuple[str, str]] = Counter()
    by_code = _by_code(year)
    for article, citations in year.citations.items():
        by_edition[article.code, article.edition] += citations
    least = least_share * by_code.total()
    return {code: edition for (code, edition), _ in reversed(by_edition.most_common()) if by_code[code] > least}


def _by_code(year: Year) -> Counter[str]:
    by_code: Counter[str] = Counter()
    for article, citations in year.citations.items():
        by_code[article.code] += citations
    return by_code


def _pooled(years: Sequence[Year]) -> Year:
    recalls = {year: year.recall for year in years if year.recall}
    return replace(
        years[0],
        last_year=years[-1].year,
        version="",
        graph=lambda: Graph.joined([year.graph() for year in years]),
        recall=fmean(recalls.values(), [year.decisions for year in recalls]) if recalls else None,
    )._counted()
