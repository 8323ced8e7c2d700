"""Edge lists: which decision cites which article, in any country's law."""

import re
from collections.abc import Callable
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..codes.catalogue import CODES
from ..codes.names import find_edition
from .article_numbers import article_number, lists_several, needing_a_reading, written_article
from .chunks import Chunk
from .columns import ARTICLE_NAMES, CODE_NAMES, DATE_NAMES, REGISTER_CODES
from .dates import DateReader
from .values import TypedColumns, flag, justice_kind, word
from .withdrawals import has_ignored_zeros, nothing_withdrawn

NAMES = pa.dictionary(pa.int32(), pa.string())

_YEAR_IN_PATH = re.compile(r"year[_=-]?(\d{4})(?:/[^/]*|(?!\d)[^/]*)$", re.IGNORECASE)


def clean_edges(chunk: Chunk, dates: DateReader) -> Chunk:
    """The edges with their names as written. The date is null only where neither a column nor the path gives one."""
    columns = TypedColumns(chunk, dates)
    rows = {"doc_id": columns.ids(), "adjudication_date": columns.days(DATE_NAMES)}
    if columns.has(DATE_NAMES):
        columns.require(rows["adjudication_date"], "date")
    elif year := _YEAR_IN_PATH.search(chunk.file):
        rows["adjudication_date"] = pa.repeat(date(max(int(year[1]), 1), 1, 1), chunk.rows.num_rows)
    rows["code"] = columns.require(columns.distinct(CODE_NAMES, word, NAMES), "code")
    rows["article"] = columns.require(columns.distinct(ARTICLE_NAMES, written_article, NAMES), "article")
    _note_lists(columns, rows["code"], rows["article"])
    optional: dict[str, Callable[[], pa.Array]] = {
        "edition": lambda: columns.distinct(["edition"], word, NAMES),
        "cause_num": lambda: columns.strings(["cause_num"]),
        "justice_kind": lambda: columns.distinct(["justice_kind"], justice_kind, pa.int8()),
        "synthetic": lambda: columns.distinct(["synthetic"], flag, pa.bool_()),
    }
    rows |= {name: read() for name, read in optional.items() if columns.has([name])}
    rows |= {name: columns.distinct([name], word, pa.string()) for name in REGISTER_CODES if columns.has([name])}
    notices = [nothing_withdrawn(chunk.file)] if has_ignored_zeros(chunk) else []
    return chunk.with_cleaned(pa.table(rows), columns.problems, notices)


def _note_lists(columns: TypedColumns, codes: pa.DictionaryArray, articles: pa.DictionaryArray) -> None:
    """A list of a Ukrainian code's articles in one cell would pass for one more article."""
    lists = [lists_several(each or "") for each in articles.dictionary.to_pylist()]
    if any(lists):
        ukrainian = pa.array([is_ukrainian(each or "") for each in codes.dictionary.to_pylist()], pa.bool_())
        faulty = pc.and_(pa.array(lists).take(articles.indices), ukrainian.take(codes.indices))
        columns.note(faulty, "article lists several articles: give each its own row")


def is_ukrainian(code: str) -> bool:
    # Latin letters stand for Cyrillic ones in decisions, but in an edge list KK is Poland's criminal code.
    return not code.isascii() and find_edition(code, date.max) is not None


def resolve_codes(edges: pa.Table) -> pa.Table:
    """Give Ukrainian codes their abbreviation, plain article numbers and, unless it is stated, the edition of the day.

    Any other code stays as given. The work is done on distinct names, and `code`, `edition` and `article` come back
    as dictionaries.
    """
    codes, articles = (pc.dictionary_encode(edges[name]).combine_chunks() for name in ("code", "article"))
    names = codes.dictionary.to_pylist()
    changes = sorted({date.min, *(edition.start for code in CODES.values() for edition in code.editions)})
    found = {
        place: [find_edition(name, day) for day in changes] for place, name in enumerate(names) if is_ukrainian(name)
    }
    editions = pa.DictionaryArray.from_arrays(np.zeros(len(codes), np.int32), [""])
    if found:
        places = codes.indices.to_numpy()
        dates = edges["adjudication_date"]
        days = (dates.fill_null(date.max) if dates.null_count else dates).cast(pa.int32()).to_numpy()
        periods = np.searchsorted(pa.array(changes).cast(pa.int32()).to_numpy(), days, "right") - 1
        by_period = [found.get(place, [None] * len(changes)) for place in range(len(names))]
        editions = _named(
            [each.name if each else "" for row in by_period for each in row], places * len(changes) + periods
        )
        codes = _named([row[0].code if row[0] else name for name, row in zip(names, by_period, strict=True)], places)
    if "edition" in edges.column_names:
        stated = pc.dictionary_encode(edges["edition"]).combine_chunks()
        places = pc.coalesce(pc.add(stated.indices, len(editions.dictionary)), editions.indices).to_numpy()
        editions = _named([*editions.dictionary.to_pylist(), *stated.dictionary.to_pylist()], places)
    if found:
        ukrainian = {row[0].code for row in found.values() if row[0]}
        articles = _plain_articles(articles, codes, editions, ukrainian)
    rest = {name: edges[name] for name in edges.column_names}
    return pa.table(rest | {"code": codes, "article": articles, "edition": editions})


def _plain_articles(
    articles: pa.DictionaryArray, codes: pa.DictionaryArray, editions: pa.DictionaryArray, ukrainian: set[str]
) -> pa.DictionaryArray:
    """The articles of Ukrainian codes as `article_number` reads them, each spelling once for each edition."""
    written = articles.dictionary.to_pylist()
    doubtful = needing_a_reading(written, [edition for code in ukrainian for edition in CODES[code].editions])
    if not any(doubtful):
        return articles
    rows = pc.indices_nonzero(pc.take(pa.array(doubtful), articles.indices, boundscheck=False)).to_numpy()
    names = (codes, editions, articles)
    sizes = [len(each.dictionary) for each in names]
    keys = pc.dictionary_encode(np.ravel_multi_index([each.indices.take(rows).to_numpy() for each in names], sizes))
    distinct = zip(names, np.unravel_index(keys.dictionary.to_numpy(), sizes), strict=True)
    place_of, read = {article: place for place, article in enumerate(written)}, []
    for code, edition, article in zip(*(each.dictionary.take(at).to_pylist() for each, at in distinct), strict=True):
        meant = CODES[code].edition_named(edition) or CODES[code].editions[-1] if code in ukrainian else None
        read.append(place_of.setdefault(article_number(article, meant) if meant else article, len(place_of)))
    places = articles.indices.to_numpy().astype(np.int32)
    places[rows] = np.array(read, np.int32).take(keys.indices.to_numpy())
    return pa.DictionaryArray.from_arrays(places, pa.array(list(place_of), pa.string()), safe=False)


def _named(names: list[str], places: np.ndarray) -> pa.DictionaryArray:
    merged = pa.array(names, pa.string()).dictionary_encode()
    return pa.DictionaryArray.from_arrays(
        pc.take(merged.indices, places, boundscheck=False), merged.dictionary, safe=False
    )
