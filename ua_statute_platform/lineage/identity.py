"""The identity `lineage`: an old article is its successor, where that is known."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import TYPE_CHECKING, Self

import numpy as np

from ..codes.catalogue import find_named_edition
from ..codes.lineage import Link, shipped_links
from ..graph.articles import Article
from ..store.store import Store
from .tables import ARTICLE_LINEAGE, BEFORE

if TYPE_CHECKING:  # `suggest` must start without SciPy
    from ..graph.graph import Graph

SURE = 0.5


@dataclass(frozen=True)
class Lineage:
    successors: Mapping[Article, Article] = field(default_factory=dict)

    @classmethod
    def of(cls, links: Iterable[Link], day: date = date.max, one_to_one: bool = False) -> Self:
        """Each article's best successor, if it is more likely than not, across the reforms up to that day.

        `one_to_one` keeps only the surest of the articles that merged into one.
        """
        successors: dict[Article, Article] = {}
        taken: set[Article] = set()
        for link in sorted(links, key=lambda link: -link.score):
            old, new = Article(*link[:3]), Article(*link[3:6])
            if link.score >= SURE and old not in successors and new not in taken and _replaced_on(old) <= day:
                successors[old] = new
                if one_to_one:
                    taken.add(new)
        return cls(successors)

    def __bool__(self) -> bool:
        return bool(self.successors)

    def within(self, numberings: Collection[tuple[str, str]]) -> Self:
        """Only across the reforms of which both sides are among these codes and editions."""
        return type(self)(
            {
                old: new
                for old, new in self.successors.items()
                if new[:2] in numberings and (old[:2] in numberings or old.edition.startswith(BEFORE))
            }
        )

    def latest(self, article: Article) -> Article:
        while article in self.successors:
            article = self.successors[article]
        return article

    def applied(self, graph: "Graph") -> "Graph":
        """The graph with each article's successor in its place."""
        if not self:
            return graph
        graph = with_dated_editions(graph, self._days)
        return graph.renamed([self.latest(article) for article in graph.articles])

    @property
    def _days(self) -> dict[str, date]:
        return {old.code: _replaced_on(old) for old in self.successors if old.edition.startswith(BEFORE)}


NO_LINEAGE = Lineage()


def stored_links(store: Store) -> list[Link]:
    return [Link(**row) for row in store.read(ARTICLE_LINEAGE, columns=Link._fields).to_pylist()]


def with_shipped_links(own: list[Link], synthetic: bool) -> list[Link]:
    """A home's links, and unless it is synthetic the shipped ones of the other editions."""
    aligned = {link[:2] for link in own}
    return own + [link for link in ([] if synthetic else shipped_links()) if link[:2] not in aligned]


def with_dated_editions(graph: "Graph", days: Mapping[str, date]) -> "Graph":
    """What decisions before a code's day cite of it is given an edition of its own."""
    for code, day in days.items():
        former = [each._replace(edition=f"{BEFORE}{day}") if each.code == code else each for each in graph.articles]
        early = np.repeat(graph.dates < np.datetime64(day), graph.sizes)
        both = replace(graph, articles=[*graph.articles, *former], cited=graph.cited + early * np.int32(len(former)))
        vocabulary = sorted({both.articles[place] for place in np.flatnonzero(both.degrees).tolist()})
        graph = both.with_vocabulary(vocabulary)
    return graph


def _replaced_on(article: Article) -> date:
    if article.edition.startswith(BEFORE):
        return date.fromisoformat(article.edition.removeprefix(BEFORE))
    edition = find_named_edition(article.code, article.edition)
    return (edition and edition.end) or date.min
