"""The statute texts that decisions are matched with: which wording each article has on each day."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..codes.catalogue import CODES
from ..graph.articles import Article
from ..intake.article_texts import ArticleTexts

COVERAGE = ("in_force", "nearest", "none")
NO_TEXT = -1

Days = NDArray[np.datetime64]


@dataclass(frozen=True, eq=False)
class Wordings:
    """Each article's text over time, in periods within which none changes. The matrices are period × article."""

    articles: Sequence[Article]
    texts: Sequence[str]
    period_starts: Days
    rows: NDArray[np.int32]
    """The article's place among `texts`, or `NO_TEXT`."""
    coverage: NDArray[np.int16]
    """A place in `COVERAGE`."""

    @classmethod
    def during(cls, held: ArticleTexts, articles: Sequence[Article], first: date, last: date) -> Self:
        histories = [held.during(*article, first, last) for article in articles]
        starts = sorted({first, *(day for history in histories for day, _ in history)})
        period_of = {day: period for period, day in enumerate(starts)}
        rows = np.full((len(starts), len(articles)), NO_TEXT, np.int32)
        coverage = np.full(rows.shape, COVERAGE.index("none"), np.int16)
        places: dict[tuple[int, str], int] = {}
        for article, history in enumerate(histories):
            for day, wording in history:
                text = f"{wording.title}\n{wording.text}"
                rows[period_of[day] :, article] = places.setdefault((article, text), len(places))
                coverage[period_of[day] :, article] = COVERAGE.index("in_force" if wording.in_force else "nearest")
        return cls(articles, [text for _, text in places], np.array(starts, "datetime64[D]"), rows, coverage)

    def periods(self, days: Days) -> NDArray[np.intp]:
        """The period of each day. A day before the first period counts into it."""
        return np.maximum(np.searchsorted(self.period_starts, days, side="right") - 1, 0)

    def by_article(self, scores: NDArray[Any], days: Days, missing: float = 0) -> NDArray[np.float32]:
        """Turn scores of texts into scores of articles, each by its wording on the decision's day."""
        padded = np.pad(scores.astype(np.float32, copy=False), [(0, 0), (0, 1)], constant_values=missing)
        return np.take_along_axis(padded, self.rows[self.periods(days)], axis=1)


@dataclass(frozen=True, eq=False)
class Statutes:
    """The statute texts of a vocabulary between two days."""

    held: ArticleTexts
    articles: Sequence[Article]
    first: date
    last: date

    @cached_property
    def wordings(self) -> Wordings:
        return Wordings.during(self.held, self.articles, self.first, self.last)

    def with_all_in_force(self) -> Self:
        """Widened to every article that has a text and was in force, in the vocabulary or not."""
        return replace(self, articles=sorted({*self.articles, *articles_in_force(self.held, self.first, self.last)}))


def articles_in_force(held: ArticleTexts, first: date, last: date) -> list[Article]:
    """The articles that have a text, of the editions that were in force at some time between the two days."""
    editions = {
        (edition.code, edition.name)
        for code in CODES.values()
        for edition in code.editions
        if edition.start <= last and (edition.end is None or first < edition.end)
    }
    return sorted(Article(*key) for key in held.keys if key[:2] in editions)
