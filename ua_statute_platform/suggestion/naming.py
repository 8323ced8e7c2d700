"""Articles as people list them: `ЦК 625`, `ЦПК/2004 88`, `ст. 526, 625 ЦК України`, `GG 3`."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pyarrow as pa

from ..codes.catalogue import CODES
from ..codes.laws import laws_by_title, title_key
from ..codes.names import find_edition
from ..errors import InputError
from ..extraction.batches import extract_batch
from ..extraction.citations import extract_citations
from ..graph.articles import Article, articles_of
from ..sources.article_numbers import article_number
from ..sources.dates import DateReader
from ..store.settings import COURT_TIMEZONE

MAX_NAME_CHARACTERS = 300

_MARKER = r"(?:(?:ст\.?\s*)+|статт\w+\s*|art\.?\s*|§+\s*)"
_PARTS = re.compile(r"(?<!\w)(?:ч|п|пп|абз|частин\w+|пункт\w*)\.?\s*\d[\d.-]{0,9}", re.IGNORECASE)
_NUMBER = r"(?P<number>\d\S*)"
_CODE_THEN_NUMBER = re.compile(rf"(?:(?P<code>.*?\S)[\s:]+|(?P<glued>[^\W\d_]+))??{_MARKER}?{_NUMBER}", re.IGNORECASE)
_LAW_WORDS = re.compile(r"^(?:закон\w*|зу)\b", re.IGNORECASE)
_NUMBER_THEN_CODE = re.compile(rf"{_MARKER}?{_NUMBER}\s+(?P<code>\D.*)", re.IGNORECASE)


def mentions_in(text: str, day: date) -> pa.Table:
    """The rows of `citations`: those of codes, then those of laws."""
    found = extract_batch(pa.table({"doc_id": [""], "adjudication_date": [day], "text": [text]}), ["laws"])
    return pa.concat_tables([found.citations, found.laws])


def articles_in_text(text: str, day: date) -> list[Article]:
    return articles_of(mentions_in(text, day)) if text else []


def listed_articles(
    lists: Iterable[str], day: date, known: Sequence[Article], unreadable: Callable[[str], None] | None = None
) -> Iterator[Article]:
    """Read lists of names between commas, semicolons or lines. Another country's codes are matched with `known`.

    `unreadable` is told why an entry is passed over. Without it, that is an InputError.
    """
    for entry in (entry.strip() for listed in lists for entry in re.split(r"[;\n]", listed)):
        try:
            yield from list(_entry(_PARTS.sub(" ", entry), day, known))
        except InputError as error:
            if cited := articles_in_text(entry, day):
                yield from cited
            elif unreadable:
                unreadable(str(error))
            else:
                raise


def _entry(entry: str, day: date, known: Sequence[Article]) -> Iterator[Article]:
    code = None
    for name in filter(None, (name.strip() for name in entry.split(","))):
        short = name[:MAX_NAME_CHARACTERS]
        found = _CODE_THEN_NUMBER.fullmatch(short) or _NUMBER_THEN_CODE.fullmatch(short)
        code = found and (found["code"] or found.groupdict().get("glued") or code)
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
    if not edition and (law := laws_by_title().get(title_key(_LAW_WORDS.sub("", name)))):
        yield from articles_in_text(f"ст. {number} Закону України «{law.title}»", day)
        return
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
