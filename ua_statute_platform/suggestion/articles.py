"""`article`: what came before an article, and what took its place."""

import datetime
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import pyarrow as pa

from ..codes.catalogue import CODES
from ..codes.lineage import Link, shipped_links
from ..errors import InputError
from ..graph.articles import Article
from ..intake.manifest import Manifest
from ..lineage.identity import stored_links
from ..store.home import Home, HomePath
from ..store.store import Store
from .naming import day_or_today, listed_articles, title_of

_NAMED = [(name, pa.string()) for name in ("code", "edition", "article", "title")]
_RELATIVES = pa.list_(pa.struct([*_NAMED, ("score", pa.float64())]))
ARTICLES = pa.schema([*_NAMED, ("successors", _RELATIVES), ("predecessors", _RELATIVES), ("synthetic", pa.bool_())])


def article(
    references: Iterable[str] | str, date: datetime.date | str | None = None, home: HomePath = None
) -> pa.Table:
    """Give each article's successors and predecessors. It needs no home; one adds titles and its own `article_lineage`.

    Args:
        references: Articles by name, as in `ЦПК/2004 88` or `ст. 625 ЦК України`.
        date: Picks the edition where a name gives none, and the titles; by default today.
        home: The home's folder.

    Returns:
        A row an article, in the order asked: `code`, `edition`, `article`, `title`, `successors`, `predecessors` and
        `synthetic`. The two lists have the first four and a `score`, best first.

    >>> article("ЦПК/2004 88")["successors"][0][0]["article"].as_py()
    '141'
    """
    day, store = day_or_today(date), _store(home)
    links = known_links(store)
    known = [Article(*names) for link in links for names in (link[:3], link[3:6]) if link.code not in CODES]
    asked = list(listed_articles([references] if isinstance(references, str) else references, day, known))
    if not asked:
        raise InputError("name an article, as in `ua-statute article 'ЦПК/2004 88'`")
    synthetic = bool(store and Manifest.load(store.home).synthetic)

    def named(*names: str) -> dict[str, Any]:
        title = title_of(store, Article(*names), day) if store else None
        return dict(zip(ARTICLES.names, (*names, title), strict=False))

    successors: dict[tuple[str, ...], list[Link]] = {}
    predecessors: dict[tuple[str, ...], list[Link]] = {}
    for link in sorted(links, key=lambda link: -link.score):
        successors.setdefault(link[:3], []).append(link)
        predecessors.setdefault(link[3:6], []).append(link)
    rows = [
        named(*each)
        | {
            "successors": [named(*link[3:6]) | {"score": link.score} for link in successors.get(each, ())],
            "predecessors": [named(*link[:3]) | {"score": link.score} for link in predecessors.get(each, ())],
            "synthetic": synthetic,
        }
        for each in asked
    ]
    return pa.Table.from_pylist(rows, ARTICLES)


def known_links(store: Store | None) -> list[Link]:
    """The home's, and unless it is synthetic the shipped ones of the other editions."""
    own = stored_links(store) if store else []
    if store and Manifest.load(store.home).synthetic:
        return own
    aligned = {link[:2] for link in own}
    return own + [link for link in shipped_links() if link[:2] not in aligned]


def _store(home: HomePath) -> Store | None:
    """A home that is named must exist; the default one need not."""
    with suppress(*([InputError] if home is None else [])):
        return Store(Home.existing(home))
    return None
