"""Tables of statute articles: `code`, `article`, `text`, and optionally `title` and the text's date."""

import re
from datetime import date
from functools import cache
from typing import Any

import pyarrow as pa

from ..codes.catalogue import CODES
from ..codes.names import find_code, find_edition
from .article_numbers import article_number, written_article
from .chunks import Chunk
from .dates import DateReader
from .statute_rows import STATUTE_ROWS, last_day, validity
from .values import TypedColumns, word

_FINAL = "final"
_LONGEST_TEXT = 64 << 20

_Place = tuple[str, str, date | None, date | None]


def clean_statutes(chunk: Chunk, dates: DateReader) -> Chunk:
    """The rows as STATUTE_ROWS. `edition` may hold the text's date, its month, `final`, or the name of an edition."""
    columns = TypedColumns(chunk, dates)

    def day_or_word(value: object) -> str:
        text = word(value).lower()
        if text == _FINAL or re.fullmatch(r"\d{4}", text):
            return text
        return dates.day(f"{text}-01" if re.fullmatch(r"\d{4}-\d\d", text) else value).isoformat()

    codes = columns.require(columns.distinct(["code"], word, pa.string()), "code")
    given = (
        codes,
        columns.distinct(["edition"], day_or_word, pa.string(), dates.survey),
        columns.days(["valid_from"]),
        columns.days(["valid_to"]),
    )
    places = list(map(cache(_place), *(column.to_pylist() for column in given)))
    rows: dict[str, Any] = {
        name: [place[index] for place in places] for index, name in enumerate(STATUTE_ROWS.names[:4])
    }
    written = columns.require(columns.distinct(["article"], written_article, pa.string()), "article")
    rows["article"] = list(map(_number, written.to_pylist(), places))
    rows["title"] = columns.texts(["title"]).fill_null("")
    rows["text"] = columns.require(columns.strings(["text"], _LONGEST_TEXT), "text")
    table = pa.table(rows, STATUTE_ROWS).append_column("doc_id", pa.nulls(len(codes)))
    return chunk.with_cleaned(table, columns.problems)


def _number(written: str | None, place: _Place) -> str | None:
    code = CODES.get(place[0])
    return written and article_number(written, code and code.edition_named(place[1]))


def _place(name: str | None, written: str | None, first: date | None, last: date | None) -> _Place:
    """The code, the edition, and the first and last day. A code that is not known here keeps its name."""
    name = name or ""
    code = find_code(name)
    edition = code.edition_named(written) if code and written else None
    if written and written != _FINAL and not edition:
        first = first or date.fromisoformat(written if "-" in written else f"{max(written, '0001')}-01-01")
    edition = edition or find_edition(name, first or date.max)
    if written == _FINAL and edition and not first:
        ended = [each for each in CODES[edition.code].editions if each.end]
        edition = edition if edition.end or not ended else ended[-1]
        first = last_day(edition) if edition.end else None
    return (edition.code if edition else name, edition.name if edition else "", *validity(edition, first, last))
