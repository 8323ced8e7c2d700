"""A home's `article_lineage`: for each reform, from the best evidence that the home has."""

from collections.abc import Iterator, Mapping
from datetime import date

import numpy as np
import pyarrow as pa

from ..codes.catalogue import Edition
from ..codes.lineage import Link, replacements, shipped_links
from ..errors import InputError
from ..graph.articles import articles_of
from ..graph.graph import Graph
from ..graph.storage import read_graph
from ..graph.tables import CITED_ARTICLES
from ..intake.article_texts import ArticleTexts
from ..intake.manifest import Manifest
from ..store.building import Build
from ..store.receipts import Summary
from ..store.store import Store
from .by_company import Numbering, align_by_company
from .identity import with_dated_editions
from .settings import LineageSettings
from .tables import ARTICLE_LINEAGE, BEFORE

ENOUGH_TEXTS = 0.6
"""Of an edition's numbers. With fewer, the true successor is too often not among the candidates."""
NEAR_YEARS, ENOUGH_DECISIONS = 15, 30_000
"""Company is read from the years nearest to a reform, until each side has so many decisions."""


def write_lineage(build: Build, settings: LineageSettings) -> Summary:
    store, rows = build.store, []
    cited = {
        year: {article[:2] for article in articles_of(store.read(CITED_ARTICLES, year))}
        for year in store.years(CITED_ARTICLES)
    }
    for basis, links in (*_catalogued(store, cited), *_declared(store, cited, settings.renumbered_on)):
        rows += [link._asdict() | {"basis": basis} for link in links]
    build.write(ARTICLE_LINEAGE, pa.Table.from_pylist(rows, ARTICLE_LINEAGE.schema))
    return {"links": len(rows), **{f"{row['code']} {row['edition']}": row["basis"] for row in rows}}


def _catalogued(store: Store, cited: Mapping[int, set[Numbering]]) -> Iterator[tuple[str, list[Link]]]:
    texts, synthetic = ArticleTexts.stored(store), Manifest.load(store.home).synthetic
    held: dict[Numbering, list[str]] = {}
    for code, edition, article in texts.keys:
        if article.replace("-", "").isdecimal():
            held.setdefault((code, edition), []).append(article)

    def has_texts(edition: Edition) -> bool:
        return len(held.get(_numbering(edition), ())) > (0 if synthetic else ENOUGH_TEXTS * edition.highest)

    for old, new in replacements():
        if has_texts(old) and has_texts(new):
            from .by_text import Wording, align_texts  # scikit-learn takes a second to import

            found = {
                edition: {each: texts.find(*_numbering(edition), each, new.start) for each in held[_numbering(edition)]}
                for edition in (old, new)
            }
            wordings = {
                edition: {each: Wording(text.title, text.text) for each, text in own.items() if text}
                for edition, own in found.items()
            }
            yield "texts", list(align_texts(old, new, wordings))
        elif synthetic:  # its numbers mean nothing in the real codes
            yield "company", _by_company(store, cited, _numbering(old), _numbering(new), new.start)
        elif any(_numbering(each) in own for own in (held, *cited.values()) for each in (old, new)):
            yield "shipped", [link for link in shipped_links() if link[:2] == _numbering(old)]


def _declared(
    store: Store, cited: Mapping[int, set[Numbering]], days: Mapping[str, date]
) -> Iterator[tuple[str, list[Link]]]:
    for code, day in days.items():
        if not any((code, "") in own for own in cited.values()):
            raise InputError(f"renumberings names {code!r}, but no decision cites a code of that name without editions")
        yield "company", _by_company(store, cited, (code, f"{BEFORE}{day}"), (code, ""), day)


def _by_company(
    store: Store, cited: Mapping[int, set[Numbering]], old: Numbering, new: Numbering, day: date
) -> list[Link]:
    undivided = old[1].startswith(BEFORE)
    sides = []
    for numbering, step in ((new if undivided else old, -1), (new, 1)):
        graphs: list[Graph] = []
        for year in range(day.year, day.year + step * NEAR_YEARS, step):
            if numbering in cited.get(year, ()) and sum(map(len, graphs)) < ENOUGH_DECISIONS:
                graph = read_graph(store, year)
                rows = np.flatnonzero((graph.dates >= np.datetime64(day)) == (step > 0))
                graphs.append(graph.take(rows[np.argsort(graph.cases[rows], kind="stable")[:ENOUGH_DECISIONS]]))
        if not graphs:
            return []
        sides.append(with_dated_editions(Graph.joined(graphs), {old[0]: day} if undivided else {}))
    return list(align_by_company(sides[0], sides[1], old, new))


def _numbering(edition: Edition) -> Numbering:
    return edition.code, edition.name
