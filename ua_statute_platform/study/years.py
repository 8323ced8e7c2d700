"""A summary of each year for the study, and which years are ordinary enough to set the controls' targets."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..graph.articles import Article
from ..graph.graph import Graph
from ..graph.snapshot import vocabulary
from .settings import StudySettings

MUCH_CITED = 0.02
"""A new edition of a code with this share of a year's citations is a reform."""
SMALL_YEAR = 0.25
"""Of the median year's decisions."""


@dataclass(frozen=True, eq=False)
class Year:
    year: int
    graph: Callable[[], Graph]
    """Loads its citations as they are before the snapshot's filters."""
    settings: StudySettings
    """With `min_citations` scaled, if the year is a sample."""
    sampling_rate: float
    recall: float | None
    """The share of mentions that extraction resolved; unknown for an edge list."""
    flagged: bool
    sizes: NDArray[np.int64]
    """How many decisions cite 0, 1, 2 and more articles."""
    citations: dict[Article, int]
    evaluable: bool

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
    ) -> Self:
        graph, settings = load(), settings.for_sample(sampling_rate)
        frequent = set(vocabulary(graph, settings))
        cited = graph.matrix(np.int32) @ np.array([article in frequent for article in graph.articles], np.int32)
        passing = np.count_nonzero((cited >= settings.min_cited) & (cited <= settings.max_cited))
        citations = dict(zip(graph.articles, graph.degrees.tolist(), strict=True))
        evaluable = bool(passing >= settings.min_decisions)
        return cls(year, load, settings, sampling_rate, recall, flagged, np.bincount(graph.sizes), citations, evaluable)

    @property
    def decisions(self) -> int:
        return int(self.sizes.sum())

    @property
    def sampled(self) -> StudySettings:
        """The settings under which the study scores the year."""
        return self.settings.model_copy(update={"sample": self.settings.study_sample})


def evaluable_years(years: Iterable[Year]) -> list[Year]:
    return [year for year in years if year.evaluable]


def ordinary_years(years: Iterable[Year]) -> list[Year]:
    """The years that are neither flagged nor very small, if there are any such. They set the controls' targets."""
    candidates = evaluable_years(years)
    candidates = [year for year in candidates if not year.flagged] or candidates
    least = SMALL_YEAR * median(year.decisions for year in candidates) if candidates else 0
    return [year for year in candidates if year.decisions >= least]


def periods(years: Sequence[Year]) -> list[list[Year]]:
    """The years, cut wherever a much-cited code comes to be cited mostly in another edition."""
    found: list[list[Year]] = []
    in_use: dict[str, str] = {}
    for year in years:
        editions = _leading_editions(year)
        if not found or any(in_use.get(code, edition) != edition for code, edition in editions.items()):
            found.append([])
            in_use = {}
        found[-1].append(year)
        in_use |= editions
    return found


def _leading_editions(year: Year) -> dict[str, str]:
    by_edition: Counter[tuple[str, str]] = Counter()
    by_code: Counter[str] = Counter()
    for article, citations in year.citations.items():
        by_edition[article.code, article.edition] += citations
        by_code[article.code] += citations
    least = MUCH_CITED * by_code.total()
    return {code: edition for (code, edition), _ in reversed(by_edition.most_common()) if by_code[code] >= least}
