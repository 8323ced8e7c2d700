"""A code's whole text, in the Rada's TXT or HTML: which code it is, of what date, and its articles."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date

import pyarrow as pa

from ..codes.catalogue import CODES, Code, Edition, article_order
from ..codes.names import find_code
from ..errors import InputError
from .act_articles import HEADING, split_articles
from .statute_rows import STATUTE_ROWS, last_day, validity

_STATED_DATE = re.compile(r"(?:Текст документа від|Редакція станом на|[Рр]едакція від) (\d\d)\.(\d\d)\.(\d{4})")
_NOTED_DATE = re.compile(r"від (\d\d)\.(\d\d)\.(\d{4})")
_NAMED_DATE = re.compile(r"(?<!\d)(\d{4})-?(\d\d)-?(\d\d)(?!\d)")
_GAZETTE = "Відомості Верховної Ради"
_TITLE_LINES = 15
_EDITIONS = [edition for code in CODES.values() for edition in code.editions]


def read_act(text: str, name: str) -> pa.Table | None:
    """The act's articles as STATUTE_ROWS, or None if the text is no act: a decision may quote articles too."""
    first = HEADING.search(text)
    if not first:
        return None
    header, file_name = text[: first.start()], re.split(r"[/\\]", name)[-1]
    identified = [each for each in _EDITIONS if re.split(r"[._ ]", file_name)[0] in each.rada_ids]
    code = CODES[identified[0].code] if identified else _titled_code(header)
    if code is None:
        if _GAZETTE in header[:1000]:
            raise InputError(f"{name} is an act, but its first lines name no code that is known here")
        return None
    editions = identified or [each for each in code.editions if _names_id(header, each)] or code.editions
    stated = _days(_STATED_DATE.findall(header)) or _days(each[::-1] for each in _NAMED_DATE.findall(file_name))
    if stated:
        return act_rows(text, edition_on(editions, stated[0]), stated[0])
    # The TXT bears no date, but cannot be older than the last amendment that it notes.
    amended = max((day for day in _days(_NOTED_DATE.findall(text)) if day <= date.today()), default=None)
    return act_rows(text, _likeliest_edition(text, editions, amended), amended)


def act_rows(text: str, edition: Edition, day: date | None, until: date | None = None) -> pa.Table:
    shared = (edition.code, edition.name, *validity(edition, day, until))
    rows = ((*shared, *article) for article in split_articles(text, edition.highest, edition.inserted))
    return pa.Table.from_pylist([dict(zip(STATUTE_ROWS.names, row, strict=True)) for row in rows], STATUTE_ROWS)


def edition_on(editions: Sequence[Edition], day: date) -> Edition:
    """Which of one act's editions its text of that day belongs to. A repealed act's text is its last."""
    return next((edition for edition in editions if day <= last_day(edition)), editions[-1])


def _names_id(header: str, edition: Edition) -> bool:
    return any(f"Ідентифікатор: {rada_id}" in header for rada_id in edition.rada_ids)


def _titled_code(header: str) -> Code | None:
    lines = [" ".join(line.split()) for line in header.splitlines() if line.strip()][:_TITLE_LINES]
    # A title may be wrapped, and the oldest are spaced out letter by letter.
    for start, line in enumerate(lines):
        for title in (" ".join(lines[start : start + 2]), line, re.sub(r"(?<=\b\w) (?=\w\b)", "", line)):
            if re.search("кодекс|конституція", title, re.IGNORECASE) and (code := find_code(title)):
                return code
    return None


def _likeliest_edition(text: str, editions: Sequence[Edition], amended: date | None) -> Edition:
    """Of the editions that outlived the last amendment, that whose length is nearest."""
    if re.search(r"(?:Української\s+РСР|УРСР)", text[:200], re.IGNORECASE):
        return editions[0]
    articles = split_articles(text, max(each.highest for each in editions))
    highest = article_order(articles[-1].number)[0] if articles else 0
    possible = [each for each in editions if not amended or amended <= last_day(each)] or editions[-1:]
    return min(possible, key=lambda each: abs(each.highest - highest))


def _days(written: Iterable[tuple[str, ...]]) -> list[date]:
    days = []
    for day, month, year in written:
        with suppress(ValueError):
            days.append(date(int(year), int(month), int(day)))
    return days
