"""Extraction over a table of decisions, into the tables of the store."""

import re
from collections.abc import Collection
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..codes.catalogue import Edition
from .citations import cited_articles, read
from .laws import law_mentions
from .mentions import Mention, Reading
from .numbers import read_articles
from .parts import read_parts
from .precedents import precedents
from .readability import readability
from .tables import CASE_CITATIONS, CITATIONS, EXTRACTION_QUALITY, LAW_CITATIONS, UNRESOLVED_PHRASES

BESIDE_CODES = ("laws", "cases")

_ANY_ACT = Edition("", "", date.min, date.min, None, 1000)
"""Stands in for an act whose articles are not known."""
_NEXT_WORDS = re.compile(r"\S{0,30}(?:\s{1,20}\S{1,30}){0,2}")
_DIGITS = re.compile(r"\d+")


class Extracted(NamedTuple):
    citations: pa.Table
    quality: pa.Table
    unresolved: pa.Table
    laws: pa.Table
    cases: pa.Table


class _Rows:
    """Rows of the citations' shape. They lie end to end in flat lists, which the garbage collector need not walk."""

    def __init__(self) -> None:
        self.mentions: list[object] = []  # a row a mention; Arrow repeats it for each of its articles
        self._widths: list[int] = []
        self._articles: list[str] = []
        self._parts: list[str | None] = []
        self.free = 0
        """Where the text starts that no part has claimed."""

    def add(self, reading: Reading, mention: Mention, edition: Edition, articles: list[str]) -> None:
        self._widths.append(len(articles))
        if articles:
            parts, self.free = read_parts(reading, mention, edition, articles[0], self.free)
            self._articles += articles
            self._parts += map(parts.get, articles)

    def table(self, schema: pa.Schema) -> pa.Table:
        own = {"article": pa.array(self._articles, pa.string()), "part": pa.array(self._parts, pa.string())}
        shared = _table(pa.schema(field for field in schema if field.name not in own), self.mentions)
        shared = shared.take(np.repeat(np.arange(len(self._widths)), self._widths))
        return pa.table([own[name] if name in own else shared[name] for name in schema.names], schema=schema)


def extract_batch(decisions: pa.Table, include: Collection[str] = BESIDE_CODES) -> Extracted:
    """Read a table with `doc_id`, `adjudication_date` and `text`. Rows come out in the order of the decisions."""
    codes, laws = _Rows(), _Rows()
    quality: list[object] = []
    unresolved: list[object] = []
    cases: list[object] = []
    ids = decisions["doc_id"].cast(pa.string()).to_pylist()
    for doc_id, day, stored in zip(ids, decisions["adjudication_date"].to_pylist(), decisions["text"], strict=True):
        reading = read(stored.as_py() or "", day)
        codes.free = laws.free = 0
        counts, phrases = _read_codes(doc_id, reading, codes)
        state = "readable" if counts[0] else readability(reading.text)
        quality += doc_id, state, *counts, sum(phrases.values())
        for counted in phrases.items():
            unresolved += doc_id, *counted
        for mention, title, edition, end, implied in law_mentions(reading) if "laws" in include else ():
            laws.mentions += doc_id, title, edition, mention.start, end, implied
            laws.add(reading, mention, _ANY_ACT, _articles_of_any_act(reading, mention))
        for case in precedents(reading) if "cases" in include else ():
            cases += doc_id, *case
    return Extracted(
        codes.table(CITATIONS.schema),
        _table(EXTRACTION_QUALITY.schema, quality),
        _table(UNRESOLVED_PHRASES.schema, unresolved),
        laws.table(LAW_CITATIONS.schema),
        _table(CASE_CITATIONS.schema, cases),
    )


def _read_codes(doc_id: str, reading: Reading, rows: _Rows) -> tuple[tuple[int, int, int, int], dict[str, int]]:
    """Returns the counts of `extraction_quality`, and the unresolved articles by phrase."""
    resolved = implied = unknown = other = 0
    phrases: dict[str, int] = {}
    for mention in reading.mentions:
        if isinstance(mention.act, Edition):
            edition, found = cited_articles(reading, mention, mention.act)
            rows.mentions += doc_id, edition.code, edition.name, mention.start, mention.end, mention.implied
            rows.add(reading, mention, edition, found)
            resolved += len(found)
            if mention.implied:
                implied += len(found)
            if not edition.known.issuperset(found):
                unknown += len(set(found) - edition.known)
        elif mention.act:
            other += len(_articles_of_any_act(reading, mention))
        elif found := _articles_of_any_act(reading, mention):
            phrase = _phrase(reading.text, mention)
            phrases[phrase] = phrases.get(phrase, 0) + len(found)
    return (resolved, implied, unknown, other), phrases


def _articles_of_any_act(reading: Reading, mention: Mention) -> list[str]:
    return read_articles(reading.text, reading.folded, mention.numbers_start, mention.numbers_end, _ANY_ACT)


def _phrase(text: str, mention: Mention) -> str:
    """What stands where the act should, without the numbers, so that like phrases are counted together."""
    words = _NEXT_WORDS.match(text, mention.numbers_end)
    return " ".join(["ст. N", *_DIGITS.sub("N", words[0] if words else "").split()])


def _table(schema: pa.Schema, cells: list[object]) -> pa.Table:
    return pa.table([cells[place :: len(schema)] for place in range(len(schema))], schema=schema)
