"""Edge lists: which decision cites which article, in any country's law."""

import re
from collections.abc import Callable
from datetime import date
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..codes.catalogue import CODES
from ..codes.names import find_edition
from .chunks import Chunk
from .dates import DateReader
from .statutes import article_number
from .values import DATE_NAMES, ID_NAMES, Columns, flag, justice_kind, word

CODE_NAMES, ARTICLE_NAMES = ("code", "law_number"), ("article", "law_article")
EDGE_NAMES = {*ID_NAMES, *DATE_NAMES, *CODE_NAMES, *ARTICLE_NAMES, "edition", "cause_num", "justice_kind", "synthetic"}
NAMES = pa.dictionary(pa.int32(), pa.string())

_YEAR_IN_PATH = re.compile(r"year[_=-]?(\d{4})(?:/[^/]*|(?!\d)[^/]*)$", re.IGNORECASE)
_article_number = lru_cache(maxsize=1 << 16)(article_number)


def clean_edges(chunk: Chunk, dates: DateReader) -> Chunk:
    """The edges with their names as written. The date is null only where neither a column nor the path gives one."""
    columns = Columns(chunk, dates)
    rows = {"doc_id": columns.ids(), "adjudication_date": columns.days(DATE_NAMES)}
    if columns.has(DATE_NAMES):
        columns.require(rows["adjudication_date"], "date")
    elif year := _YEAR_IN_PATH.search(chunk.file):
        rows["adjudication_date"] = pa.repeat(date(max(int(year[1]), 1), 1, 1), chunk.rows.num_rows)
    rows["code"] = columns.require(columns.distinct(CODE_NAMES, word, NAMES), "code")
    rows["article"] = columns.require(columns.distinct(ARTICLE_NAMES, word, NAMES), "article")
    optional: dict[str, Callable[[], pa.Array]] = {
        "edition": lambda: columns.distinct(["edition"], word, NAMES),
        "cause_num": lambda: columns.strings(["cause_num"]),
        "justice_kind": lambda: columns.distinct(["justice_kind"], justice_kind, pa.int8()),
        "synthetic": lambda: columns.distinct(["synthetic"], flag, pa.bool_()),
    }
    rows |= {name: read() for name, read in optional.items() if columns.has([name])}
    return chunk.refined(pa.table(rows), columns.problems)


def resolve_codes(edges: pa.Table) -> pa.Table:
    """Give Ukrainian codes their abbreviation, plain article numbers and, unless it is stated, the edition of the day.

    Any other code stays as given. The work is done on distinct names, and `code`, `edition` and `article` come back
    as dictionaries.
    """
    codes, articles = (pc.dictionary_encode(edges[name]).combine_chunks() for name in ("code", "article"))
    names = codes.dictionary.to_pylist()
    changes = sorted({date.min, *(edition.start for code in CODES.values() for edition in code.editions)})
    # Latin letters stand for Cyrillic ones in decisions, but in an edge list KK is Poland's criminal code.
    found = {
        place: [find_edition(name, day) for day in changes]
        for place, name in enumerate(names)
        if not name.isascii() and find_edition(name, date.max)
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
        written = articles.dictionary.to_pylist()
        ukrainian = np.array([place in found for place in range(len(names))])[places]
        articles = _named(
            [*written, *map(_article_number, written)], articles.indices.to_numpy() + ukrainian * np.int32(len(written))
        )
    if "edition" in edges.column_names:
        stated = pc.dictionary_encode(edges["edition"]).combine_chunks()
        places = pc.coalesce(pc.add(stated.indices, len(editions.dictionary)), editions.indices).to_numpy()
        editions = _named([*editions.dictionary.to_pylist(), *stated.dictionary.to_pylist()], places)
    rest = {name: edges[name] for name in edges.column_names}
    return pa.table(rest | {"code": codes, "article": articles, "edition": editions})


def _named(names: list[str], places: np.ndarray) -> pa.DictionaryArray:
    merged = pa.array(names, pa.string()).dictionary_encode()
    return pa.DictionaryArray.from_arrays(
        pc.take(merged.indices, places, boundscheck=False), merged.dictionary, safe=False
    )
