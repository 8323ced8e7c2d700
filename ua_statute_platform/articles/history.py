"""Articles over the years: how often each is cited, how well it is found, what it is cited with, and its drift."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..drift.tables import EMBEDDING_DRIFT
from ..evaluation.tables import ARTICLE_METRICS
from ..graph.articles import Article, articles_of
from ..graph.tables import CITED_ARTICLES, COCITATION_MATRIX, SNAPSHOT, VOCABULARY
from ..store.store import Store

COMPANIONS = 5
"""Of each of the two years."""
STEADY_CITATIONS = 20
LEAST_SHARE = 0.01
DRIFTED, STEADY, NOT_MEASURED = "drifted", "did not drift", "not measured"
SCORES = ("predictions", "mrr", "ci_low", "ci_high")

Row = dict[str, Any]


@dataclass(frozen=True)
class Companions:
    years: Sequence[int] = ()
    """The article's first and last ordinary year with enough citations; one, if it has no two."""
    shares: Sequence[tuple[Article, Sequence[float]]] = ()
    """In each of those years, the share of its decisions that cite the other too. 0 stands for under 1%."""


def yearly_rows(
    store: Store, protocol: str, ranker: str, only: Collection[Article] | None = None
) -> dict[Article, list[Row]]:
    """For each cited article and year, its `citations`, their `share` of the decisions, and the ranker's `SCORES`."""
    found = defaultdict(list)
    wanted = pc.scalar(True) if only is None else pc.field("article").isin([each.number for each in only])
    chosen = (pc.field("protocol") == protocol) & (pc.field("ranker") == ranker) & wanted
    for year in store.years(CITED_ARTICLES):
        cited, decisions = store.read(CITED_ARTICLES, year).filter(wanted), store.summary(SNAPSHOT.name, year)
        metrics = store.read(ARTICLE_METRICS, year).filter(chosen)
        scores = dict(zip(articles_of(metrics), metrics.select(SCORES).to_pylist(), strict=True))
        for article, degree in zip(articles_of(cited), cited["degree"].to_pylist(), strict=True):
            if only is None or article in only:
                # The paper's protocols merge a code's editions.
                own = scores.get(article) or scores.get(article._replace(edition="")) or dict.fromkeys(SCORES)
                found[article].append(
                    {"year": year, "citations": degree, "share": degree / decisions["citing_decisions"], **own}
                )
    return dict(found)


def companions(store: Store, articles: Collection[Article], atypical: Collection[int]) -> dict[Article, Companions]:
    vocabularies = {year: _vocabulary(store, year) for year in store.years(COCITATION_MATRIX)}
    ends: dict[Article, list[int]] = {}
    for article in articles:
        degrees = {year: own[article][1] for year, own in vocabularies.items() if article in own}
        steady = [year for year, degree in degrees.items() if degree >= STEADY_CITATIONS and year not in atypical]
        years = steady or nlargest(1, degrees, key=lambda year: (year not in atypical, degrees[year], year))
        ends[article] = sorted({*years[:1], *years[-1:]})
    shares = {
        (article, year): own
        for year, vocabulary in vocabularies.items()
        for article, own in _shares(store, year, vocabulary, [each for each in ends if year in ends[each]])
    }
    found = {}
    for article, years in ends.items():
        by_year = [shares.get((article, year), {}) for year in years]
        others = dict.fromkeys(
            other for own in reversed(by_year) for other in nlargest(COMPANIONS, own, own.__getitem__)
        )
        found[article] = Companions(years, [(other, [own.get(other, 0) for own in by_year]) for other in others])
    return found


def drift_rows(store: Store) -> dict[Article, Row]:
    """For the articles that were measured. Any other has the `status` NOT_MEASURED."""
    rows = store.read(EMBEDDING_DRIFT)
    shown = rows.select(["year_from", "year_to", "drift", "noise_floor"]).to_pylist()
    return defaultdict(
        lambda: {"status": NOT_MEASURED},
        {
            article: {"status": DRIFTED if drifted else STEADY, **row}
            for article, drifted, row in zip(articles_of(rows), rows["drifted"].to_pylist(), shown, strict=True)
        },
    )


def _vocabulary(store: Store, year: int) -> dict[Article, tuple[int, int]]:
    """Each article's id and degree."""
    rows = store.read(VOCABULARY, year).filter(pc.field("identity") == "edition")
    return dict(zip(articles_of(rows), enumerate(rows["degree"].to_pylist()), strict=True))


def _shares(
    store: Store, year: int, vocabulary: dict[Article, tuple[int, int]], wanted: Sequence[Article]
) -> Iterator[tuple[Article, dict[Article, float]]]:
    if not wanted:
        return
    names, degrees = list(vocabulary), np.array([degree for _, degree in vocabulary.values()])
    ids = pa.array([vocabulary[article][0] for article in wanted], pa.int32())
    chosen = (pc.field("identity") == "edition") & pc.field("article_id").isin(ids)
    pairs = pq.read_table(
        store.files(COCITATION_MATRIX, year), columns=COCITATION_MATRIX.schema.names[1:], filters=chosen
    )
    own, others, together = (column.to_numpy() for column in pairs.columns)
    kept = (shares := together / degrees[own]) >= LEAST_SHARE
    own, others, shares = own[kept], others[kept], shares[kept]
    for place in ids.to_pylist():
        rows = slice(*np.searchsorted(own, np.array([place, place + 1], own.dtype)))
        yield names[place], dict(zip(map(names.__getitem__, others[rows].tolist()), shares[rows].tolist(), strict=True))
