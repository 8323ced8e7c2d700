"""An article's title and text on a day."""

from collections import defaultdict
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple, Self

import pyarrow as pa

from ..store.store import Store
from .tables import STATUTE_ARTICLES

_UNDATED = date.max.toordinal()


class ArticleText(NamedTuple):
    title: str
    text: str
    in_force: bool
    """False where no text for that day is held, and this is the nearest in time."""


class _Wording(NamedTuple):
    edition: str
    first_day: date | None
    last_day: date | None
    row: int

    def days_from(self, day: date) -> int:
        if self.first_day is None or self.last_day is None:
            return _UNDATED
        return max((self.first_day - day).days, (day - self.last_day).days, 0)


class ArticleTexts:
    def __init__(self, table: pa.Table) -> None:
        """`table` has the rows of `statute_articles`."""
        self._titles, self._texts = table["title"], table["text"]
        self._wordings: dict[tuple[str, str], list[_Wording]] = defaultdict(list)
        columns = (table[name].to_pylist() for name in ("code", "article", "edition", "valid_from", "valid_to"))
        for row, (code, article, edition, first_day, last_day) in enumerate(zip(*columns, strict=True)):
            self._wordings[code, article].append(_Wording(edition, first_day, last_day, row))

    @classmethod
    def stored(cls, store: Store) -> Self:
        """The published `statute_articles`; empty if there are none."""
        return cls(store.read(STATUTE_ARTICLES))

    @cached_property
    def keys(self) -> set[tuple[str, str, str]]:
        """The (code, edition, article) of every article that has a text."""
        return {(code, each.edition, article) for (code, article), held in self._wordings.items() for each in held}

    def find(self, code: str, edition: str | None, article: str, day: date) -> ArticleText | None:
        """The text in force on the day, else the nearest one of that edition. With no edition, of any."""
        held = self._held(code, edition, article)
        return self._nearest(held, day) if held else None

    def amendments(self, code: str, edition: str | None, article: str) -> list[date]:
        """The days of the texts in which the article reads otherwise than in the one before."""
        return sorted(each.first_day for each in self._held(code, edition, article) if each.first_day)[1:]

    def last_held(self, code: str, edition: str, article: str) -> date | None:
        """The last day of an article that a later text of its code no longer has; None for any other."""
        ends = [each.last_day or date.max for each in self._held(code, edition, article)]
        return max(ends) if ends and max(ends) < self._ends_of_editions[code, edition] else None

    @cached_property
    def _ends_of_editions(self) -> dict[tuple[str, str], date]:
        """The last day that most of an edition's articles reach, so that a few which came later end no others."""
        ends = defaultdict(list)
        for code, edition, article in self.keys:
            ends[code, edition].append(max(each.last_day or date.min for each in self._held(code, edition, article)))
        return defaultdict(lambda: date.min, {edition: median_low(own) for edition, own in ends.items()})

    def during(
        self, code: str, edition: str | None, article: str, first: date, last: date
    ) -> list[tuple[date, ArticleText]]:
        """Each answer that `find` gives from `first` to `last`, with the day from which it does."""
        held = self._held(code, edition, article)
        spans = sorted((each.first_day, each.last_day) for each in held if each.first_day and each.last_day)
        edges = [day for span in spans for day in span]
        edges += [ended + (begun - ended) // 2 for (_, ended), (begun, _) in pairwise(spans)]
        turns = {edge + timedelta(days=step) for edge in edges if edge < last for step in (0, 1)} | {*edges, first}
        answers: list[tuple[date, ArticleText]] = []
        for day in sorted(turns) if held else ():
            if first <= day <= last and (answer := self._nearest(held, day)) != (answers[-1][1] if answers else None):
                answers.append((day, answer))
        return answers

    def _held(self, code: str, edition: str | None, article: str) -> list[_Wording]:
        return [each for each in self._wordings.get((code, article), ()) if not edition or each.edition == edition]

    def _nearest(self, held: list[_Wording], day: date) -> ArticleText:
        nearest = min(held, key=lambda each: each.days_from(day))
        title, text = self._titles[nearest.row].as_py(), self._texts[nearest.row].as_py()
        return ArticleText(title, text, in_force=nearest.days_from(day) == 0)
