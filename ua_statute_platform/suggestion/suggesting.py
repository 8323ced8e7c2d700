"""`suggest`: from a draft or a list of articles to the articles that are likely missing."""

import datetime
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..codes.catalogue import CODES, CONSTITUTION, Edition
from ..errors import InputError
from ..graph.articles import Article
from ..lineage.identity import Lineage
from ..store.home import Home, HomePath
from ..store.store import Store
from .articles import known_links
from .model import Model, load_model
from .naming import articles_in_text, day_or_today, listed_articles, title_of

MAX_DRAFT_CHARACTERS = 10_000_000
REASONS = 3
LEAST_REASON = 0.1
"""A cited article speaks for a suggestion if it gives this share of the strongest vote."""
LEAST_SCORE = 1e-6
NAMES_PER_WARNING = 10

SUGGESTIONS = pa.schema(
    {
        "code": pa.string(),
        "edition": pa.string(),
        "article": pa.string(),
        "title": pa.string(),
        "score": pa.float64(),
        "basis": pa.string(),
        "because": pa.list_(pa.string()),
    }
)

Warn = Callable[[str], None]


class _Found(NamedTuple):
    article: Article
    score: float
    basis: str
    because: Sequence[str]


def suggest(
    text: str | None = None,
    articles: Iterable[str] | str = (),
    date: datetime.date | str | None = None,
    *,
    top: int = 10,
    home: HomePath = None,
    warn: Warn = warnings.warn,
) -> pa.Table:
    """Suggest the articles that usually go with those that a draft cites.

    Args:
        text: A draft, whose citations are read.
        articles: Articles by name, as in `ЦК 625` or `ЦПК/2004 88`, beside the draft's or in place of one.
        date: Picks the editions, the titles and the model; by default today. Only articles in force are suggested.
        top: How many to return.
        home: A home in which `suggestion_model` is built.
        warn: Is told of cited articles that are repealed, are read as their successors, or are unknown.

    Returns:
        `code`, `edition`, `article`, `title`, `score`, `basis` and `because`, best first. With the basis `citations`,
        `because` names the cited articles that speak for the row. For a text that cites nothing that the model knows,
        the basis is `similar_decisions`, and `because` holds their ids.

    Example:
        >>> table = ua.suggest(articles=["ЦК 526", "ЦК 625"], date="2024-06-01", top=5, home="ua-statute-demo")
    """
    lists = [articles] if isinstance(articles, str) else list(articles)
    _refuse_bad_requests(text or "", lists, top)
    day = day_or_today(date)
    store = Store(Home.existing(home))
    model = load_model(store, day.year)
    cited = list(dict.fromkeys([*articles_in_text(text or "", day), *listed_articles(lists, day, model.articles)]))
    successors = _successors(store, cited, day)
    if successors:
        read = [f"{old} as {new}" for old, new in successors.items()]
        warn(f"repealed articles are read as their successors: {_names(read)}")
    cited = list(dict.fromkeys(successors.get(article, article) for article in cited))
    for warning in _warnings(cited, day, model):
        warn(warning)

    known = [article for article in cited if article in model.places]
    found = _by_citations(model, known) if known or not text else _by_similarity(store, text, warn)
    wanted = (each for each in found if each.article not in cited and _in_force(each.article, day))
    rows = [(*each.article, title_of(store, each.article, day), *each[1:]) for each in islice(wanted, top)]
    return pa.Table.from_pylist([dict(zip(SUGGESTIONS.names, row, strict=True)) for row in rows], SUGGESTIONS)


def _refuse_bad_requests(text: str, lists: Sequence[str], top: int) -> None:
    if not any(each.strip() for each in (text, *lists)):
        raise InputError("give a draft's text or some articles, as in `ua-statute suggest --article 'ЦК 625'`")
    if len(text) + sum(map(len, lists)) > MAX_DRAFT_CHARACTERS:
        raise InputError(f"a draft can have at most {MAX_DRAFT_CHARACTERS:,} characters")
    if top < 1:
        raise InputError(f"top must be at least 1, not {top}")


def _successors(store: Store, cited: Sequence[Article], day: datetime.date) -> dict[Article, Article]:
    if not (repealed := [article for article in cited if not _in_force(article, day)]):
        return {}
    lineage = Lineage.of(known_links(store), day)
    return {article: latest for article in repealed if _in_force(latest := lineage.latest(article), day)}


def _by_citations(model: Model, cited: Sequence[Article]) -> Iterator[_Found]:
    votes = model.votes(cited)
    scores = votes.sum(axis=0)
    for place in np.argsort(-scores, kind="stable")[: np.sum(scores > LEAST_SCORE)]:
        own = votes[:, place]
        voters = [
            voter for voter in np.argsort(-own, kind="stable")[:REASONS] if own[voter] >= LEAST_REASON * own.max()
        ]
        yield _Found(model.articles[place], float(scores[place]), "citations", [str(cited[voter]) for voter in voters])


def _by_similarity(store: Store, text: str, warn: Warn) -> Iterator[_Found]:
    from .similar_store import load_similar

    similar = load_similar(store)
    if similar is None:
        warn("the draft cites no article that the model knows, and this home has no model of similar decisions")
        return
    for each in similar.suggest(text):
        yield _Found(each.article, each.score, "similar_decisions", list(each.decisions))


def _edition(article: Article) -> Edition | None:
    return CODES[article.code].edition_named(article.edition) if article.code in CODES else None


def _in_force(article: Article, day: datetime.date) -> bool:
    edition = _edition(article)
    return edition is None or edition.in_force(day, article.number)


def _warnings(cited: Sequence[Article], day: datetime.date, model: Model) -> Iterator[str]:
    for edition in dict.fromkeys(map(_edition, cited)):
        if edition and not edition.in_force(day):
            names = _names([article for article in cited if _edition(article) is edition])
            if edition.end and edition.end <= day:
                yield f"{edition.code} of {edition.name} was repealed from {edition.end}: {names}"
            else:
                yield f"{edition.code} of {edition.name} is in force only from {edition.start}: {names}"
        elif edition and (cut := [each for each in cited if _edition(each) is edition and not _in_force(each, day)]):
            yield f"most of {edition.code} was repealed from {edition.cut_on}: {_names(cut)}"
    if unknown := [article for article in cited if article not in model.places and article.code != CONSTITUTION]:
        yield f"too rarely cited for the model of {model.year} to know: {_names(unknown)}"


def _names(articles: Sequence[Article | str]) -> str:
    rest = len(articles) - NAMES_PER_WARNING
    return ", ".join(map(str, articles[:NAMES_PER_WARNING])) + (f" and {rest} more" if rest > 0 else "")
