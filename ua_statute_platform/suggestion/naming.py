"""Articles as people list them: `ЦК 625`, `ЦПК/2004 88`, `ст. 526, 625 ЦК України`, `GG 3`; and their titles."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

from ..codes.catalogue import CODES
from ..codes.names import find_edition
from ..errors import InputError
from ..extraction.citations import extract_citations
from ..graph.articles import Article
from ..intake.article_texts import ArticleTexts
from ..intake.tables import STATUTE_ARTICLES
from ..sources.article_numbers import article_number
from ..sources.dates import DateReader
from ..store.settings import COURT_TIMEZONE
from ..store.store import Store

MAX_NAME_CHARACTERS = 300

_MARKER = r"(?:(?:ст\.?\s*)+|статт\w+\s*|art\.?\s*|§+\s*)"
_NUMBER = r"(?P<number>\d\S*)"
_CODE_THEN_NUMBER = re.compile(rf"(?:(?P<code>.*?\S)[\s:]+)??{_MARKER}?{_NUMBER}", re.IGNORECASE)
_NUMBER_THEN_CODE = re.compile(rf"{_MARKER}?{_NUMBER}\s+(?P<code>\D.*)", re.IGNORECASE)


def articles_in_text(text: str, day: date) -> list[Article]:
    return [Article(each.code, each.edition, each.article) for each in extract_citations(text, day)]


def listed_articles(lists: Iterable[str], day: date, known: Sequence[Article]) -> Iterator[Article]:
    """Read lists of names between commas, semicolons or lines. Another country's codes are matched with `known`."""
    for entry in (entry.strip() for listed in lists for entry in re.split(r"[;\n]", listed)):
        try:
            yield from list(_entry(entry, day, known))
        except InputError:
            if not (cited := articles_in_text(entry, day)):
                raise
            yield from cited


def _entry(entry: str, day: date, known: Sequence[Article]) -> Iterator[Article]:
    code = None
    for name in filter(None, (name.strip() for name in entry.split(","))):
        short = name[:MAX_NAME_CHARACTERS]
        found = _CODE_THEN_NUMBER.fullmatch(short) or _NUMBER_THEN_CODE.fullmatch(short)
        code = found and (found["code"] or code)
        if not found or not code:
            raise InputError(f"{short!r} does not name an article: write a code and a number, as in «ЦК 625»")
        yield from _articles(code, found["number"], day, known)


def _articles(code: str, number: str, day: date, known: Sequence[Article]) -> Iterator[Article]:
    name, _, stated = code.partition("/")
    same = [article for article in known if article.code not in CODES and article.code.casefold() == name.casefold()]
    if same:
        editions = {article.edition for article in same if article.number == number}
        yield Article(same[0].code, stated or max(editions, default=same[0].edition), number)
        return
    edition = find_edition(name, day)
    if edition and stated:
        edition = CODES[edition.code].edition_named(stated)
    if not edition:
        raise InputError(f"{code!r} is no code or edition known here")
    # The extractor knows ranges and lost superscripts; it drops a number that the code cannot have.
    numbers = [each.article for each in extract_citations(f"ст. {number} {edition.code}", edition.start)]
    yield from (Article(edition.code, edition.name, each) for each in numbers or [article_number(number)])


def day_or_today(day: date | str | None) -> date:
    if day is None:
        return datetime.now(ZoneInfo(COURT_TIMEZONE)).date()
    try:
        return DateReader("date").day(day)
    except ValueError:
        raise InputError(f"{day!r} is not a date; write it as YYYY-MM-DD") from None


def title_of(store: Store, article: Article, day: date) -> str | None:
    receipt = store.receipt(STATUTE_ARTICLES.name)
    found = receipt and _article_texts(store, receipt.fingerprint).find(*article, day)
    return found.title or None if found else None


@lru_cache(maxsize=2)
def _article_texts(store: Store, fingerprint: str) -> ArticleTexts:
    store.require_whole(STATUTE_ARTICLES)
    return ArticleTexts.stored(store)
